package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"autoresearch/internal/textfile"
)

// artifactPattern is a glob in a form that the worker's program can match.
type artifactPattern struct {
	// Base is where to look. Regexp matches the files covered, from the study's directory.
	Base   string `json:"base"`
	Regexp string `json:"regexp"`
}

var globToken = regexp.MustCompile(`(?s)\\.|\[[!^]?(\\.|[^]])+]|\*\*/|/\*\*$|.`)

func patternOf(glob string) artifactPattern {
	glob = path.Clean(glob)
	depth := 0
	expression := globToken.ReplaceAllStringFunc(glob, func(token string) string {
		switch {
		case token == "**/":
			return "(.*/)?"
		case token == "/**":
			return ""
		case token == "*":
			return "[^/]*"
		case token == "?":
			return "[^/]"
		case token == "{":
			depth++
			return "("
		case token == "," && depth > 0:
			return "|"
		case token == "}" && depth > 0:
			depth--
			return ")"
		case strings.HasPrefix(token, "[!"):
			return "[^" + token[2:]
		case len(token) > 1 && token[0] == '[':
			return token
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
	base, _ := doublestar.SplitPattern(glob)
	if !strings.ContainsAny(glob, `*?[{\`) {
		base = glob
	}
	return artifactPattern{base, "^" + expression + "(/|$)"}
}

// receiveArtifact begins a file, or adds to it.
func (t *transcript) receiveArtifact(f frame) error {
	if f.Data == nil {
		return t.saveArtifact(f.File, os.O_TRUNC, f.Mode, bytes.NewReader(nil))
	}
	return t.saveArtifact(f.File, os.O_APPEND, 0, bytes.NewReader(f.Data))
}

// fetchArtifacts copies those that were left on shared storage.
func (t *transcript) fetchArtifacts() error {
	for _, name := range t.exit.Artifacts {
		source, err := textfile.Open(filepath.Join(t.exit.Dir, name))
		if err != nil {
			return fmt.Errorf("cannot fetch an artifact: %w", err)
		}
		info, err := source.Stat()
		if err == nil {
			err = t.saveArtifact(name, os.O_TRUNC, info.Mode(), source)
		}
		if err = errors.Join(err, source.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (t *transcript) saveArtifact(name string, flag int, mode fs.FileMode, content io.Reader) error {
	if !filepath.IsLocal(name) || t.job.ArtifactsDir == "" {
		return fmt.Errorf("the worker sent %q, which is no artifact", name)
	}
	name = filepath.Join(t.job.ArtifactsDir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
