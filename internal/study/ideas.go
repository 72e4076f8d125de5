package study

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"autoresearch/internal/textfile"
)

// mostIdeas is how many of the owner's are read.
const mostIdeas = 1000

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	bullet      = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\[([ xX✓]?)\](?:\s+|$))?`)
	noIdea      = regexp.MustCompile(`^(#{1,6}(\s.*)?|[-=*_ ]{3,})$`)
)

// Visible is Markdown without its comments.
func Visible(text string) string { return htmlComment.ReplaceAllString(text, "") }

// ReadIdeas returns the owner's open ideas in dir. A missing file has none.
func ReadIdeas(dir string) ([]string, error) {
	text, err := textfile.Read(filepath.Join(dir, IdeasFile), maxDocumentBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return parseIdeas(text), err
}

// parseIdeas takes each outermost list item and each paragraph for one idea, with
// whatever is indented or fenced below it. Those that are ticked or struck out are done.
func parseIdeas(text string) []string {
	if from, to, ok := between([]byte(text), []byte(beginMarker), []byte(endMarker)); ok {
		text = text[:from] + text[to:]
	}
	var items [][]string
	// A line that is indented beyond depth belongs to the last item.
	depth, fenced, apart := -1, false, true
	for line := range strings.Lines(strings.ReplaceAll(Visible(textfile.Printable(text)), "\u00a0", " ")) {
		if len(items) > mostIdeas {
			break
		}
		line = strings.TrimRight(line, " \t\n")
		bare := strings.TrimLeft(line, " \t")
		indent, fence := len(line)-len(bare), strings.HasPrefix(bare, "```")
		switch {
		case bare == "" && !fenced:
			apart = true
			continue
		case len(items) > 0 && (fenced || fence || depth >= 0 && indent > depth+1):
			items[len(items)-1] = append(items[len(items)-1], line)
		case noIdea.MatchString(bare):
			depth, apart = -1, true
			continue
		case apart || bullet.MatchString(bare):
			items, depth = append(items, []string{bare}), indent
		default:
			items[len(items)-1] = append(items[len(items)-1], bare)
		}
		fenced, apart = fenced != fence, false
	}
	var ideas []string
	for _, lines := range items {
		idea := strings.Join(lines, "\n")
		if mark := bullet.FindStringSubmatch(idea); mark != nil {
			if idea = idea[len(mark[0]):]; strings.TrimSpace(mark[1]) != "" {
				continue
			}
		}
		if idea = strings.TrimSpace(idea); idea != "" && !strings.HasPrefix(idea, "~~") {
			ideas = append(ideas, idea)
		}
	}
	return ideas
}

// updateIdeas rewrites the generated part of the ideas file, which is made once
// there is something to say.
func updateIdeas(dir string, state *State) error {
	data := struct {
		Open, Dropped []string
		Tried         []Row
	}{
		Open: state.Backlog(nil), Dropped: state.Memory.dropped,
		Tried: LastRows(state.Rows, remembered, func(row *Row) bool { return len(row.Uses) > 0 && state.Memory.closed[gist(row.Uses[0])] }),
	}
	if len(data.Open)+len(data.Dropped)+len(data.Tried) == 0 {
		return nil
	}
	generated, err := render(ideasTemplate, state, data)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, IdeasFile)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return textfile.Replace(path, []byte("# Ideas\n\n"+beginMarker+"\n"+generated+endMarker+"\n"))
	}
	return replaceGenerated(path, generated)
}
