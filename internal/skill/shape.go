package skill

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Shape is the structure of an answer in Markdown.
type Shape struct {
	// Headings has the level of each heading, and Code the language of each fenced
	// block, which may be empty.
	Headings      []int
	Code          []string
	Tables, Lists int
}

// ShapeOf reads an answer's structure. A fence around all of it counts as code
// unless it holds prose.
func ShapeOf(answer string) Shape {
	inner, language, wrapped := Unwrap(answer)
	shape := parseShape(inner)
	prose := slices.Contains([]string{"markdown", "md", "text", "txt", "plaintext"}, language) ||
		language == "" && len(shape.Headings)+len(shape.Code) > 0
	if wrapped && !prose {
		return Shape{Code: []string{language}}
	}
	return shape
}

// visit calls do for each block of a Markdown text. What is inline stays unparsed,
// since that takes quadratic time on a run of unclosed links.
func visit(source []byte, do func(ast.Node)) {
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	root := goldmark.New(goldmark.WithParser(blocks), goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if entering {
			do(node)
		}
		return ast.WalkContinue, nil
	})
}

// SplitTemplates gives a body without what its fences hold, and what those of them
// hold that are marked as Markdown.
func SplitTemplates(body string) (prose, templates string) {
	var outside, inside strings.Builder
	source, at := []byte(body), 0
	visit(source, func(node ast.Node) {
		block, fenced := node.(*ast.FencedCodeBlock)
		if !fenced || block.Lines().Len() == 0 {
			return
		}
		lines := block.Lines()
		outside.WriteString(body[at:lines.At(0).Start])
		at = lines.At(lines.Len() - 1).Stop
		if language := strings.ToLower(string(block.Language(source))); language == "markdown" || language == "md" {
			inside.WriteString(string(lines.Value(source)) + "\n")
		}
	})
	return outside.String() + body[at:], inside.String()
}

func parseShape(markdown string) (shape Shape) {
	source := []byte(markdown)
	visit(source, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			shape.Headings = append(shape.Headings, node.Level)
		case *ast.FencedCodeBlock:
			shape.Code = append(shape.Code, string(node.Language(source)))
		case *extast.Table:
			shape.Tables++
		case *ast.List:
			shape.Lists++
		}
	})
	return shape
}
