package ask

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"autoresearch/internal/textfile"
)

//go:embed prompts
var prompts embed.FS

// Prompt fills in the template prompts/<name>.md. Templates are embedded and
// tested, so a fault in one is a bug and panics.
func Prompt(files fs.FS, name string, data any) string {
	var out strings.Builder
	funcs := template.FuncMap{"quote": quote, "readable": readable, "next": func(i int) int { return i + 1 }}
	if err := template.Must(template.New(name+".md").Funcs(funcs).ParseFS(files, "prompts/"+name+".md")).Execute(&out, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(out.String())
}

// quote puts text between tags that it cannot close, since they hold its own
// hash. Unlike a random mark, that leaves the question the same for the cache.
func quote(tag, text string) string {
	tag = fmt.Sprintf("%s-%.6x", tag, sha256.Sum256([]byte(text)))
	return "<" + tag + ">\n" + strings.TrimSuffix(text, "\n") + "\n</" + tag + ">"
}

// readable is a file's content as a model without tools can be given it.
func readable(content string) string {
	text, err := textfile.Decode([]byte(content))
	if err != nil {
		return fmt.Sprintf("(%d bytes that are not text)", len(content))
	}
	return text
}
