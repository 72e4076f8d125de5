package brief

import (
	"strings"
)

const cutMark = "[cut for length]"

// cutEnd, cutStart and cutMiddle shorten a text to room bytes, at line ends where they
// can, and say so. They return "" if there is no room for anything.
func cutEnd(text string, room int) string    { return cut(text, room, 1) }
func cutStart(text string, room int) string  { return cut(text, room, 0) }
func cutMiddle(text string, room int) string { return cut(text, room, 0.7) }

// cut gives a share of the room to the text's start, and the rest to its end.
func cut(text string, room int, share float64) string {
	if text = strings.Trim(text, "\n"); len(text) <= room {
		return text
	}
	if room -= len(cutMark) + 2; room <= 0 {
		return ""
	}
	split := int(share * float64(room))
	head, tail := text[:split], text[len(text)-(room-split):]
	if i := strings.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	}
	return strings.Trim(strings.ToValidUTF8(head, "")+"\n"+cutMark+"\n"+strings.ToValidUTF8(tail, ""), "\n")
}

func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

// compact leaves of a patch each file's name, and its changed lines with one of context.
func compact(patch string) string {
	lines := strings.Split(patch, "\n")
	changed := func(i int) bool { return i >= 0 && i < len(lines) && strings.IndexAny(lines[i], "+-") == 0 }
	var kept []string
	inHunk := false
	for i, line := range lines {
		switch header, isHeader := strings.CutPrefix(line, "diff --git "); {
		case isHeader && i == len(lines)-1: // the patch was cut here
		case isHeader:
			kept, inHunk = append(kept, "--- "+strings.Replace(header[len(header)/2+1:], "b/", "", 1)), false
		case strings.HasPrefix(line, "@@"):
			_, place, _ := strings.Cut(line[2:], "@@")
			kept, inHunk = append(kept, "@@"+place), true
		case inHunk && line != "" && (changed(i-1) || changed(i) || changed(i+1)):
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}
