package service

import (
	"crypto/sha256"
	"embed"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"autoresearch/internal/capture"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

//go:embed *.tmpl
var templates embed.FS

// A Manager starts services.
type Manager string

// The managers of Linux and of macOS.
const (
	Systemd Manager = "systemd"
	Launchd Manager = "launchd"
)

// Unit describes the service that resumes one study. Its paths are absolute.
type Unit struct {
	Manager Manager
	Binary  string
	// Dir is a checkout from which Tag finds the study.
	Dir, Tag, Store string
	// Home and ConfigHome are the user's.
	Home, ConfigHome string
	// Environ is the present environment, of which no secret is written.
	Environ []string
}

type variable struct{ Name, Value string }

// filling is what the templates are given.
type filling struct {
	Unit
	Name, KeyFile, Log string
	Command            []string
	Variables          []variable
	// Withheld names the variables that belong in KeyFile.
	Withheld []string
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// Write writes the unit to file, and how to install it to advice.
func (u Unit) Write(file, advice io.Writer) error {
	f := filling{
		Unit: u, KeyFile: filepath.Join(u.ConfigHome, "autoresearch", "env"), Log: LogPath(u.Store),
		// Two repositories may have the same tag.
		Name:    fmt.Sprintf("autoresearch-%s-%.3x", notInName.ReplaceAllString(u.Tag, "_"), sha256.Sum256([]byte(u.Store))),
		Command: []string{u.Binary, "-C", u.Dir, "run", "--if-cut-off", "--tag", u.Tag},
	}
	f.sortVariables()
	for _, path := range []string{u.Binary, u.Dir, f.Log, f.KeyFile} {
		if !writable(path) {
			return study.Refuse("a service cannot name the path %q; move it to one of printable UTF-8", path)
		}
	}
	if u.Manager == Systemd && strings.ContainsAny(u.Binary, `$"'\`) { // it refuses those in a program's path
		f.Command = append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, f.Command...)
	}
	parsed, err := template.New("").Funcs(template.FuncMap{
		"shell": textfile.ShellWord, "join": strings.Join, "dir": filepath.Dir,
		// systemd expands % everywhere, $ only in commands, and patterns in EnvironmentFile.
		"argument": strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$").Replace,
		"value":    strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace,
		"pattern":  strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "%", "%%").Replace,
		"xml": func(text string) (string, error) {
			var escaped strings.Builder
			err := xml.EscapeText(&escaped, []byte(text))
			return escaped.String(), err
		},
	}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return err
	}
	if err := parsed.ExecuteTemplate(file, string(u.Manager)+".tmpl", f); err != nil {
		return err
	}
	return parsed.ExecuteTemplate(advice, "install.tmpl", f)
}

// sortVariables carries over what says where things are and what the study may do,
// such as a budget, and withholds what may be secret.
func (f *filling) sortVariables() {
	secrets := capture.Secrets(f.Environ)
	places := []string{
		"PATH", "VIRTUAL_ENV", "LANG", "OPENAI_BASE_URL", "RAY_ADDRESS", "RAY_API_SERVER_ADDRESS", "RAY_AUTH_TOKEN", "SLURM_CONF", "SLURM_CLUSTERS",
		"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", capture.MoreKeys,
	}
	for _, entry := range slices.Sorted(slices.Values(f.Environ)) {
		name, value, _ := strings.Cut(entry, "=")
		key, ours := strings.CutPrefix(name, "AUTORESEARCH_")
		key = strings.ToLower(key)
		setting := ours && slices.Contains(study.Keys(), key)
		// A command line may hold a token, and so may the query of an address.
		private := key == "notify_url" || name == "RAY_AUTH_TOKEN" || strings.HasSuffix(key, "_command") || key == "agent_args" || strings.HasSuffix(key, "_experiment") ||
			(strings.HasSuffix(key, "_url") || strings.HasSuffix(key, "_address")) && strings.ContainsAny(value, "?@")
		switch {
		case value == "" || !setting && !slices.Contains(places, name) && !capture.IsModelKey(name):
		case capture.IsModelKey(name) || private || capture.Mask(value, secrets) != value || !writable(value):
			f.Withheld = append(f.Withheld, name)
		default:
			f.Variables = append(f.Variables, variable{name, value})
		}
	}
}

func writable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}
