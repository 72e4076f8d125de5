package llm

import (
	_ "embed" // for the prompts
	"strings"
	"text/template"
)

var (
	//go:embed prompts/propose.md
	proposePrompt string
	//go:embed prompts/repair.md
	repairPrompt string
	//go:embed prompts/tools.md
	toolsPrompt string
	//go:embed prompts/plain.md
	plainPrompt string
	//go:embed prompts/correct.md
	correctPrompt string
	//go:embed prompts/tools.json
	toolSchemas []byte
)

// correction tells a model why its reply failed, and how to go on from the files that it has edited.
func correction(cause error, edited []string) string {
	var text strings.Builder
	data := map[string]string{"Cause": cause.Error(), "Edited": strings.Join(edited, ", "), "Form": plainPrompt}
	_ = template.Must(template.New("").Parse(correctPrompt)).Execute(&text, data) // strings into a builder cannot fail
	return text.String()
}
