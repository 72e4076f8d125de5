package study

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"autoresearch/metrics"
)

func scalar(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
}

func text(node *yaml.Node) (string, error) {
	if node = cmp.Or(node.Alias, node); node.Kind != yaml.ScalarNode {
		return "", errors.New("this takes one value, not a list or a map; put it in quotes if it has brackets or a colon")
	}
	return strings.TrimSpace(node.Value), nil
}

func isNone(value string) bool { return strings.EqualFold(value, "none") }

func optionalText(node *yaml.Node) (string, error) {
	value, err := text(node)
	if isNone(value) {
		value = ""
	}
	return value, err
}

func parsed[T any](parse func(string) (T, error)) func(*yaml.Node) (T, error) {
	return func(node *yaml.Node) (T, error) {
		value, err := text(node)
		if err != nil {
			return *new(T), err
		}
		return parse(value)
	}
}

func oneOf(choices ...string) func(*yaml.Node) (string, error) {
	return parsed(func(value string) (string, error) {
		if word := normalWord(value); slices.Contains(choices, word) {
			return word, nil
		}
		return "", fmt.Errorf("%q is not one of %s; did you mean %s?", value, strings.Join(choices, ", "), nearest(value, choices))
	})
}

// someOf reads a list of choices.
func someOf(choices ...string) func(*yaml.Node) ([]string, error) {
	return func(node *yaml.Node) ([]string, error) {
		values, err := list(node)
		for i := 0; i < len(values) && err == nil; i++ {
			values[i], err = oneOf(choices...)(scalar(values[i]))
		}
		return values, err
	}
}

func agent(node *yaml.Node) (string, error) {
	if isNone(node.Value) {
		return "", nil
	}
	return oneOf(Agents()...)(node)
}

func sandbox(node *yaml.Node) (string, error) {
	if isNone(node.Value) || strings.EqualFold(node.Value, "false") {
		return "off", nil
	}
	return oneOf("agent", "strict", "off")(node)
}

// sentences reads a list, or one text as a list of one.
func sentences(node *yaml.Node) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	values := []string{}
	for _, item := range items {
		value, err := text(item)
		if err != nil {
			return nil, err
		}
		if value != "" && (item != node || !isNone(value)) {
			values = append(values, value)
		}
	}
	return values, nil
}

// list reads a list, or one text with commas. Commas inside a glob's braces do
// not split it.
func list(node *yaml.Node) ([]string, error) {
	values, err := sentences(node)
	if err != nil || node.Kind != yaml.ScalarNode || len(values) == 0 {
		return values, err
	}
	depth, previous := 0, ' '
	items := strings.FieldsFunc(values[0], func(r rune) bool {
		escaped := previous == '\\'
		previous = r
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == '\n' || r == ',' && depth <= 0 && !escaped
	})
	for i, item := range items {
		items[i] = strings.ReplaceAll(item, `\,`, ",")
	}
	return sentences(sequence(items))
}

func sequence(values []string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		node.Content = append(node.Content, scalar(value))
	}
	return node
}

// windowsPath matches a backslash that escapes nothing.
var windowsPath = regexp.MustCompile(`\\([\pL\pN_.]|$)`)

func patterns(node *yaml.Node) ([]string, error) {
	values, err := list(node)
	for _, value := range values {
		switch {
		case path.IsAbs(value):
			return nil, fmt.Errorf("%q is absolute; write it relative to the study's directory", value)
		case strings.HasPrefix(value, "!"):
			return nil, fmt.Errorf("%q is a negation, which is not supported; list what to leave out in off_limits", value)
		case windowsPath.MatchString(value):
			return nil, fmt.Errorf("%q has a backslash between names; write %s", value, strings.ReplaceAll(value, `\`, "/"))
		case !doublestar.ValidatePattern(value):
			return nil, fmt.Errorf("%q is not a valid glob; close its brackets, or escape them with a backslash", value)
		}
	}
	return values, err
}

// inward reads patterns that stay inside the study's directory.
func inward(node *yaml.Node) ([]string, error) {
	values, err := patterns(node)
	for _, value := range values {
		if clean := path.Clean(value); clean == "." || strings.HasPrefix(clean+"/", "../") {
			return nil, fmt.Errorf("%q is not inside the study's directory; name a file or a folder in it, or a link to one", value)
		}
	}
	return values, err
}

func metricName(node *yaml.Node) (string, error) {
	name, err := text(node)
	if strings.ContainsAny(name, " \t\n=,") {
		return "", fmt.Errorf("%q is not a metric's name; write only the NAME of `METRIC NAME=value`", name)
	}
	return name, err
}

// metricList reads a map from name to direction, or a list of name:direction.
func metricList(node *yaml.Node) ([]metrics.Metric, error) {
	pairs, err := distinctValues(node)
	if err != nil {
		return nil, err
	}
	var result []metrics.Metric
	for _, pair := range pairs {
		name, err := metricName(scalar(pair[0]))
		if err != nil {
			return nil, err
		}
		if name == "" || pair[1] == "" {
			return nil, fmt.Errorf("%q needs a name and a direction, as in %s:lower or %[2]s:higher", pair[0]+pair[1], cmp.Or(name, "ms"))
		}
		direction, err := metrics.ParseDirection(pair[1])
		if err != nil {
			return nil, err
		}
		result = append(result, metrics.Metric{Name: name, Direction: direction})
	}
	return result, nil
}

// distinctValues is [namedValues] for a map in which a second value would replace the first.
func distinctValues(node *yaml.Node) ([][2]string, error) {
	pairs, err := namedValues(node)
	seen := map[string]bool{}
	for _, pair := range pairs {
		name := strings.TrimSpace(pair[0])
		if seen[name] {
			return nil, fmt.Errorf("%s is named twice; name it once", name)
		}
		seen[name] = true
	}
	return pairs, err
}

// namedValues reads a map, a list of maps, or a list of name:value, in order.
func namedValues(node *yaml.Node) ([][2]string, error) {
	var pairs [][2]string
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			value, err := text(pair[1])
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, [2]string{pair[0].Value, value})
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			more, err := namedValues(item)
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, more...)
		}
	default:
		items, err := list(node)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			pair := [2]string{item, ""}
			if i := strings.LastIndex(item, ":"); i >= 0 {
				pair = [2]string{strings.TrimSpace(item[:i]), strings.TrimSpace(item[i+1:])}
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

var tagForm = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*(\.[\pL\pN_-]+)*$`)

func validTag(value string) bool {
	return tagForm.MatchString(value) && len(value) <= 100 && !strings.HasSuffix(value, ".lock")
}

func tag(node *yaml.Node) (string, error) {
	value, err := text(node)
	value = strings.TrimPrefix(value, branchPrefix)
	if err == nil && !validTag(value) {
		err = fmt.Errorf("%q cannot name a branch; use letters, digits, hyphens and dots, as in %s", value, Slug(value))
	}
	return value, err
}

func address(node *yaml.Node) (string, error) {
	value, err := text(node)
	if err != nil {
		return "", err
	}
	switch u, err := url.Parse(value); {
	case err == nil && u.User != nil:
		return "", errors.New("the address holds a login, which would be saved; put the key in OPENAI_API_KEY instead")
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", fmt.Errorf("%q is not an http or https address; write one such as http://localhost:8080/v1", value)
	}
	return value, nil
}

// webhooks reads addresses, which are never quoted, since they hold a secret.
func webhooks(node *yaml.Node) ([]string, error) {
	values, err := sentences(node)
	values = strings.Fields(strings.ReplaceAll(strings.Join(values, " "), ", ", " "))
	for _, value := range values {
		if u, err := url.Parse(value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("this takes http or https addresses, such as https://ntfy.sh/my-topic")
		}
	}
	return values, err
}
