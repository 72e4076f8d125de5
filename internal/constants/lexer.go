package constants

import (
	"regexp"
	"strings"
)

type language int

const (
	golang language = iota
	python
	script
	rust
	clang
	json
)

type tokenKind int

const (
	word tokenKind = iota
	number
	quoted
	symbol
	// group is a bracket, and holds the tokens up to its partner.
	group
)

type token struct {
	kind         tokenKind
	text         string
	offset, line int
	// opensLine means that the token is the first of a line that does not
	// continue the one before, and then indent is its column.
	opensLine bool
	indent    int
	inner     []token
}

// maxDepth bounds the recursion on brackets. Deeper ones are plain symbols.
const maxDepth = 100

// lexer splits source just far enough to tell code from strings and comments.
// It accepts anything, since a target need not compile.
type lexer struct {
	language
	source          string
	at              int
	line, lineStart int
	lineIsNew       bool
	previous        token
	comments        []comment
}

var (
	numberPattern   = regexp.MustCompile(`^(?:0[xX][\w]*(?:'\w+)*(?:\.\w*[-+]?\w*)?|\.?[0-9](?:[eE][-+]|'[0-9]|\w)*)`)
	fractionPattern = regexp.MustCompile(`^\.(?:(?:[0-9]|[eE][-+0-9])(?:[eE][-+]|'[0-9]|\w)*|[fF]\b)?`)
	symbolPattern   = regexp.MustCompile(`^(?:<<=|>>=|\*\*=|//=|===|!==|\.\.[.=]?|[-+*/%&|^<>=!:]=|<<|\*\*|::|->|=>|\+\+|--|&&|\|\|)`)
	rustRawPattern  = regexp.MustCompile(`^[bc]?r(#*)"`)
	rustCharPattern = regexp.MustCompile(`^'(?:\\.[^'\n]*|[^\\'\n])'`)
	cRawPattern     = regexp.MustCompile(`^(?:u8|[uUL])?R"([^\s()\\]{0,16})\(`)
	regexpPattern   = regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)
)

func (lang language) lex(source []byte) ([]token, []comment) {
	l := &lexer{language: lang, source: string(source), line: 1, lineIsNew: true, previous: token{kind: symbol}}
	if strings.HasPrefix(l.source, "\uFEFF") {
		l.at, l.lineStart = 3, 3
	}
	return l.until("", 0), l.comments
}

// until reads tokens up to a closing bracket. Any bracket closes a group, so one
// that is lost to a macro or to markup does not swallow the rest of the file.
func (l *lexer) until(closers string, depth int) []token {
	var tokens []token
	for l.skipBlanks(); l.at < len(l.source); l.skipBlanks() {
		t := token{offset: l.at, line: l.line, opensLine: l.lineIsNew, indent: l.at - l.lineStart}
		var length int
		t.kind, length = l.measure(l.source[l.at:], depth)
		t.text = l.advance(length)
		l.previous, l.lineIsNew = t, false
		switch {
		case t.kind != symbol:
		case strings.Contains(closers, t.text):
			return tokens
		case among(t.text, "( [ {") && depth < maxDepth:
			t.kind, t.inner = group, l.until(") ] }", depth+1)
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) advance(length int) string {
	text := l.source[l.at:min(l.at+length, len(l.source))]
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		l.line += strings.Count(text, "\n")
		l.lineStart = l.at + last + 1
	}
	l.at += len(text)
	return text
}

func (l *lexer) skipBlanks() {
	for l.at < len(l.source) {
		rest := l.source[l.at:]
		switch length := l.commentLength(rest); {
		case length > 0:
			c := comment{line: l.line, alone: l.lineIsNew}
			c.text = l.advance(length)
			l.comments = append(l.comments, c)
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
			l.advance(strings.IndexByte(rest, '\n') + 1)
		case rest[0] <= ' ':
			l.lineIsNew = l.lineIsNew || rest[0] == '\n'
			l.advance(1)
		default:
			return
		}
	}
}

func (l *lexer) commentLength(rest string) int {
	switch {
	case l.language == python && rest[0] == '#', l.language != python && strings.HasPrefix(rest, "//"):
		return through(rest, 0, "\n") - 1
	case l.language == python || !strings.HasPrefix(rest, "/*"):
		return 0
	case l.language != rust:
		return through(rest, 2, "*/")
	}
	// Rust's comments nest.
	depth := 0
	for i := 0; i+1 < len(rest); i++ {
		switch rest[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(rest)
}

// through returns the length of text up to and including the first closer after
// from, as if there were one just past the end.
func through(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text) + len(closer)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (l *lexer) measure(rest string, depth int) (tokenKind, int) {
	if length := l.quotedLength(rest, depth); length > 0 {
		return quoted, length
	}
	// After a word or a bracket, .0 is a field of a tuple.
	afterOperand := l.at > 0 && (isWordByte(l.source[l.at-1]) || strings.IndexByte(")]", l.source[l.at-1]) >= 0)
	// After a broken number such as 1e+ it is no literal either, since another value would mend that.
	afterOperand = afterOperand || l.previous.kind == number && l.previous.offset+len(l.previous.text) == l.at
	switch {
	case isDigit(rest[0]), rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]) && !afterOperand:
		length := len(numberPattern.FindString(rest))
		fraction := fractionPattern.FindString(rest[length:])
		// The point of 1..8 or 1.max(x) is not the number's.
		if next := length + 1; fraction == "." && next < len(rest) && (rest[next] == '.' || isWordByte(rest[next])) {
			fraction = ""
		}
		return number, length + len(fraction)
	case isWordByte(rest[0]):
		length := 1
		for length < len(rest) && isWordByte(rest[length]) {
			length++
		}
		return word, length
	}
	return symbol, max(len(symbolPattern.FindString(rest)), 1)
}

// quotedLength is that of the string, character or regular expression at the
// start of rest, or 0.
func (l *lexer) quotedLength(rest string, depth int) int {
	switch c := rest[0]; {
	case l.language == rust && c == '\'':
		return len(rustCharPattern.FindString(rest))
	case l.language == python && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
		return escapedLength(rest, rest[:3], true)
	case c == '"', c == '\'':
		return escapedLength(rest, rest[:1], l.language == rust)
	case l.language == golang && c == '`':
		return through(rest, 1, "`")
	case l.language == script && c == '`':
		return templateLength(rest, depth)
	case l.language == script && c == '/' && l.expectsOperand():
		return len(regexpPattern.FindString(rest))
	case l.language == rust:
		if m := rustRawPattern.FindStringSubmatch(rest); m != nil {
			return through(rest, len(m[0]), `"`+m[1])
		}
	case l.language == clang:
		if m := cRawPattern.FindStringSubmatch(rest); m != nil {
			return through(rest, len(m[0]), ")"+m[1]+`"`)
		}
	}
	return 0
}

func (l *lexer) expectsOperand() bool {
	if l.previous.kind == symbol {
		return !among(l.previous.text, ") ] } < ++ --")
	}
	return among(l.previous.text, "return typeof case yield")
}

func escapedLength(text, quote string, multiline bool) int {
	for i := len(quote); i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "\\\r\n"):
			i += 2
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && !multiline:
			return i
		}
	}
	return len(text)
}

// templateLength reads the code in each ${...}, which may hold more templates.
func templateLength(text string, depth int) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '`':
			return i + 1
		case strings.HasPrefix(text[i:], "${") && depth < maxDepth:
			inner := &lexer{language: script, source: text, at: i + 2, previous: token{kind: symbol}}
			inner.until("}", depth+1)
			i = inner.at - 1
		}
	}
	return len(text)
}
