package constants

import (
	"fmt"
	"slices"
	"strings"
)

// walker visits every literal in a file of code.
type walker struct {
	language
	source []byte
	sites  []site
	// variables are the indexes of the sites whose names could be assigned to
	// again, and changed has the names that are.
	variables []int
	changed   map[string]bool
	// assigned counts the assignments to each scoped name.
	assigned map[string]int
	// seeded has the names that are passed as seeds.
	seeded map[string]bool
}

func (lang language) read(source []byte) (document, error) {
	tokens, comments := lang.lex(source)
	w := &walker{language: lang, source: source, changed: map[string]bool{}, assigned: map[string]int{}, seeded: map[string]bool{}}
	w.body(tokens, scope{settings: lang == json})
	for _, i := range w.variables {
		if s := &w.sites[i]; w.changed[s.path[len(s.path)-1]] || w.assigned[strings.Join(s.path, ".")] > 1 {
			s.declared = false
		} else if lang != python && s.Kind == Int && s.Value == 0 {
			// Whatever counts on from here may be in another file.
			s.Doubtful = true
		}
	}
	for i := range w.sites {
		if s := &w.sites[i]; s.named && w.seeded[s.path[len(s.path)-1]] {
			s.Seed = true
		}
	}
	return document{sites: w.sites, comments: comments}, nil
}

func (w *walker) body(tokens []token, outer scope) {
	blocks := []block{{indent: -1, scope: outer}}
	for _, statement := range w.statements(tokens) {
		first := statement[0]
		for first.opensLine && first.indent <= blocks[len(blocks)-1].indent {
			blocks = blocks[:len(blocks)-1]
		}
		s := blocks[len(blocks)-1].scope
		if w.language == python && first.is("def class for while async") && len(blocks) < maxDepth {
			s = s.suite(statement)
			blocks = append(blocks, block{first.indent, s})
		}
		w.statement(statement, s)
	}
}

func (w *walker) statement(tokens []token, s scope) {
	if w.language == python && tokens[0].is("global nonlocal") {
		for _, t := range tokens {
			w.changed[t.text] = true
		}
	}
	if pairs := w.unpack(tokens); pairs != nil {
		for _, b := range pairs {
			w.declare(b, tokens[:1], s)
		}
		return
	}
	clauses := [][]token{tokens}
	if w.language == script || w.language == clang {
		clauses = splitAtCommas(tokens)
	}
	for _, clause := range clauses {
		b, ok := w.assignment(clause)
		if !ok || clause[0].is("if for while switch") && w.language != python {
			w.expression(clause, s.exporting(clause), "")
			continue
		}
		w.expression(b.head, s, "")
		// In "const a = 1, b = 2" the first clause has the keywords for both.
		keywords, _ := w.assignment(clauses[0])
		w.declare(b, keywords.head, s)
	}
}

// exporting treats the object of "export default { ... }" as settings.
func (s scope) exporting(clause []token) scope {
	s.settings = s.settings || len(clause) > 2 && clause[0].is("export") && clause[1].is("default")
	return s
}

func (w *walker) declare(b binding, keywords []token, s scope) {
	constant := s.constant || has(keywords, "const constexpr define readonly")
	member := has(b.head, ". -> [") && !constant && !has(keywords, "var let static :")
	switch {
	case w.language == python:
		w.assigned[strings.Join(s.named(b.name).path, ".")]++
		w.changed[b.name] = w.changed[b.name] || member && s.local && !isHyperparameter(b.name)
	case s.local && (len(b.head) == 1 || member) && !constant:
		w.changed[b.name] = true
	}
	s.fixed = s.fixed || w.isMachinery(b, keywords, constant)
	s.field = s.field && !constant && !has(keywords, "static")
	declared := constant || !s.local && (!member || isConfig(b.head[0].text)) || has(keywords, "static")
	// Among other objects only those with a telling name hold settings, since
	// most are tables, schemas or state.
	s.settings = s.settings || isConfig(b.name) || !s.local && (b.name == "exports" || isSmallObject(b.value))
	switch i, ok := w.bind(b, s, declared); {
	case ok && !constant:
		w.variables = append(w.variables, i)
	case ok && w.language == clang && has(keywords, "define"):
		// These are include guards and feature tests.
		found := &w.sites[i]
		found.Doubtful = found.Kind == Int && (found.Value == 0 || found.Value == 1)
	}
}

// isMachinery recognises declarations that only look like constants.
func (lang language) isMachinery(b binding, keywords []token, constant bool) bool {
	switch lang {
	case golang:
		// A value of an enumeration, like "Red Colour = 1".
		kind := last(b.head).text
		return constant && kind != b.name && !among(kind, numericTypes)
	case clang:
		// A pure virtual function or a reserved name.
		return has(b.head, "(") && !has(b.head, "define") || strings.HasPrefix(b.name, "_")
	case rust:
		kind := last(b.head).text
		return constant && kind != b.name && kind != strings.ToLower(kind) && !among(kind, numericTypes)
	case script:
		return has(keywords, "type") && b.name != "type"
	default:
		return false
	}
}

const numericTypes = `bool byte int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float float32 float64 Duration`

func isSmallObject(value []token) bool {
	i := index(value, "{")
	return i >= 0 && !has(value[:i], "( => [") && len(splitAtCommas(value[i].inner)) <= 12
}

// bind visits a value, and returns its site's index if it is one literal.
func (w *walker) bind(b binding, s scope, declared bool) (int, bool) {
	inner := s.named(b.name)
	if isSeed([]string{b.name}) && len(b.value) == 1 {
		w.seeded[b.value[0].text] = true
	}
	if found, rest, ok := w.amount(b.value); ok && b.name != "" {
		found.path, found.Seed, found.named = inner.path, s.seed, true
		found.declared = (declared || isHyperparameter(b.name)) && !s.fixed && !s.isSwitch(found.Kind)
		found.Doubtful = s.local && found.Kind == Int && found.Value == 0
		w.sites = append(w.sites, found)
		i := len(w.sites) - 1
		w.expression(rest, inner, "")
		return i, true
	}
	if found, ok := w.choice(b.value); ok && b.name != "" {
		found.path, found.Seed, found.named = inner.path, s.seed, true
		w.sites = append(w.sites, found)
		w.seeded[found.Text] = w.seeded[found.Text] || s.seed
		return 0, false
	}
	if declared && !s.fixed && b.name != "" && w.pair(b, s) {
		return 0, false
	}
	w.expression(b.value, inner, b.name)
	return 0, false
}

// amount reads a value that one literal stands for: the literal alone, wrapped
// as in float32(0.5), or times a unit. It also returns the unit.
func (w *walker) amount(value []token) (found site, rest []token, ok bool) {
	wrapper := last(value)
	if before := value[:max(len(value)-1, 0)]; wrapper.is("(") || wrapper.is("{") && w.language == clang {
		isPath := !slices.ContainsFunc(before, func(t token) bool { return t.isLiteral() || t.kind != word && !t.is(". ::") })
		if len(before) == 0 || isPath && last(before).is(numericTypes+" from_secs from_millis from_micros milliseconds") {
			return w.amount(wrapper.inner)
		}
	}
	found, length := w.literal(value)
	if length == 0 {
		return site{}, nil, false
	}
	rest = value[length:]
	isUnit := func(t token) bool {
		return t.kind == number || t.is("* . time") || mentions(t.text, "second millisecond microsecond minute hour kb mb kib mib")
	}
	times := len(rest) > 1 && rest[0].is("*") && !slices.ContainsFunc(rest, func(t token) bool { return !isUnit(t) })
	return found, rest, len(rest) == 0 || times || len(rest) == 2 && rest[0].is("as")
}

// pair takes the two floats of a value like Adam's betas. Longer lists and
// integers are mostly data and shapes.
func (w *walker) pair(b binding, s scope) bool {
	if len(b.value) != 1 || !b.value[0].is("( [") {
		return false
	}
	parts := splitAtCommas(b.value[0].inner)
	var pair []site
	for i, part := range parts {
		found, length := w.literal(part)
		if len(parts) != 2 || length != len(part) || found.Kind != Float {
			return false
		}
		found.path, found.Seed, found.named, found.declared = s.named(fmt.Sprintf("%s[%d]", b.name, i)).path, s.seed, true, true
		pair = append(pair, found)
	}
	w.sites = append(w.sites, pair...)
	return pair != nil
}

// literal reads the literal that tokens start with, and returns how many of
// them it takes. A power counts only if no operator could bind to a part of it.
func (w *walker) literal(tokens []token) (site, int) {
	length := 1
	switch {
	case len(tokens) == 0:
		return site{}, 0
	case len(tokens) == 3 && tokens[0].kind == number && tokens[1].is("** <<") && tokens[2].kind == number:
		length = 3
	case len(tokens) > 1 && tokens[0].is("- +") && tokens[1].kind == number:
		if at := tokens[0].offset; at > 0 && isWordByte(w.source[at-1]) {
			return site{}, 0 // a value without the sign would join that word
		}
		length = 2
	case !tokens[0].isLiteral():
		return site{}, 0
	}
	end := tokens[length-1]
	l, ok := parseLiteral(string(w.source[tokens[0].offset : end.offset+len(end.text)]))
	if !ok {
		return site{}, 0
	}
	return site{Constant: Constant{Literal: l, Line: end.line, Offset: tokens[0].offset}}, length
}

// choice reads tokens that are all of one simple string or dotted name.
func (w *walker) choice(tokens []token) (site, bool) {
	if len(tokens) == 0 || last(tokens).kind != quoted && last(tokens).kind != word {
		return site{}, false
	}
	start, end := tokens[0], last(tokens)
	if len(tokens) > 1 && slices.ContainsFunc(tokens, func(t token) bool { return t.kind != word && !t.is(". ::") }) {
		return site{}, false
	}
	l, ok := parseChoice(string(w.source[start.offset : end.offset+len(end.text)]))
	return site{Constant: Constant{Literal: l, Line: end.line, Offset: start.offset}}, ok
}

// expression visits literals that only a mark makes constants, and the groups
// among them. The whole is the value of owner, if that is not empty.
func (w *walker) expression(tokens []token, s scope, owner string) {
	near := ""
	for i := 0; i < len(tokens); i++ {
		t, previous := tokens[i], last(tokens[:i])
		// Between two operands a sign is an operator, and after a point a
		// number is a field.
		found, length := w.literal(tokens[i:])
		if t.kind == quoted {
			if text, ok := w.choice(tokens[i : i+1]); ok {
				found, length = text, 1
			}
		}
		if length > 0 && !previous.is(".") && (length == 1 || w.startsOperand(previous)) {
			found.path, found.Seed, found.unsigned = s.path, s.seed, !w.startsOperand(previous)
			if owner == "" {
				found.path = s.named(near).path
			}
			w.sites = append(w.sites, found)
			i += length - 1
			continue
		}
		switch {
		case t.kind == group:
			// The tokens that can matter are few, and a statement can be huge.
			w.group(t, tokens[max(i-24, 0):i], s, owner)
		case t.kind == word:
			near = t.text
			w.seeded[t.text] = w.seeded[t.text] || s.seed && len(tokens) == 1
		case t.is("++ --") && i == 0:
			w.changed[lastWord(tokens)] = true
		case t.is("+= -= *= /= //= %= |= &= ^= <<= >>= **= ++ --"):
			w.changed[near] = true
		}
	}
}

func (w *walker) startsOperand(previous token) bool {
	return previous.kind == symbol && !previous.is("** <<") || previous.is("return else in and or if case yield")
}

func (w *walker) group(t token, before []token, s scope, owner string) {
	callee := last(before)
	s.seed = s.seed || t.is("( {") && (seeds(callee.label()) || w.language == clang && seeds(lastWord(before[:max(len(before)-1, 0)])))
	switch {
	case t.is("(") && w.language == golang && callee.is("const var"):
		s.constant = callee.is("const")
		w.body(t.inner, s)
	case t.is("("):
		w.call(callee, splitAtCommas(t.inner), s, owner)
	case t.is("["):
		s.fixed = true
		w.entries(splitAtCommas(t.inner), s)
	default:
		if inner, statements := w.braces(s, before, t.inner); statements {
			w.body(t.inner, inner)
		} else {
			w.entries(splitAtCommas(t.inner), inner)
		}
	}
}

func (w *walker) entries(clauses [][]token, s scope) {
	for _, clause := range clauses {
		b, ok := w.entry(clause)
		if !ok {
			w.expression(clause, s, "")
			continue
		}
		inner := s
		inner.settings = s.settings || isConfig(b.name) && !s.local
		if len(b.head) > 1 {
			w.expression(b.head, s, "")
		}
		w.bind(b, inner, s.settings)
	}
}

func (w *walker) call(callee token, arguments [][]token, s scope, owner string) {
	if w.option(callee, arguments, s, owner) {
		return
	}
	if owner == "" && callee.kind == word && !slices.Contains(s.path, callee.text) && !callee.is("if for while switch return func function") {
		s = s.named(callee.text)
	}
	s.settings = w.buildsSettings(callee.label()) || callee.is("dict freeze SimpleNamespace Namespace") && (s.settings || !s.local)
	if callee.is("for") {
		s.local = true
		w.body(slices.Concat(arguments...), s)
		return
	}
	w.entries(arguments, s)
}

// buildsSettings tells TrainConfig(...) and defineConfig(...) from a function
// that merely handles settings, like read_config(...).
func (lang language) buildsSettings(callee string) bool {
	return isConfig(callee) && (lang == python && callee[0] < '_' || mentions(callee, "define make create new"))
}

// option visits a call that declares a command-line option or a field, whose
// default is a constant. It reports whether the call is one.
func (w *walker) option(callee token, arguments [][]token, s scope, owner string) bool {
	name, value := "", -1
	for i, argument := range arguments {
		switch {
		case len(argument) == 1 && argument[0].kind == quoted && (name == "" || strings.HasPrefix(argument[0].label(), "--")):
			name = argument[0].label()
			if w.definesFlag(callee.text, len(arguments)) {
				value = len(arguments) - 2
			}
		case len(argument) > 2 && argument[0].is("default") && argument[1].is("=") && callee.is("add_argument add_option option Option field Field"):
			arguments[i], value = argument[2:], i
		}
	}
	if value < 0 {
		return false
	}
	if name = strings.TrimLeft(name, "-"); owner != "" {
		name, s.path = owner, s.path[:len(s.path)-1]
	}
	s.settings = false
	w.bind(binding{name: name, value: arguments[value]}, s, true)
	w.entries(slices.Delete(arguments, value, value+1), s.named(name))
	return true
}

// definesFlag recognises Go's flag and pflag, and Abseil: a name, then the
// default, then the help.
func (w *walker) definesFlag(callee string, arguments int) bool {
	kind := strings.TrimSuffix(strings.TrimSuffix(callee, "P"), "Var")
	return w.language == golang && arguments >= 3 && among(kind, "Bool Int Int64 Uint Uint64 Float64 Duration") ||
		arguments == 3 && strings.HasPrefix(callee, "DEFINE_")
}
