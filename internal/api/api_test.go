// Package api holds the public packages to what they have promised.
package api

import (
	"errors"
	"flag"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	// These are built with the test, and a change in one runs it again.
	_ "autoresearch/gitops"
	_ "autoresearch/loop"
	_ "autoresearch/metrics"
	_ "autoresearch/scout"
	_ "autoresearch/templates"
	_ "autoresearch/wizard"
)

var update = flag.Bool("update", false, "add what is new to "+promises)

const promises = "testdata/api.txt"

func TestThePublicPackagesKeepTheirPromises(t *testing.T) {
	now := describe(publicPackages(t))
	for _, leak := range now.leaks {
		t.Errorf("%s, which no outside caller can name; give it an alias, or unexport what names it", leak)
	}
	data, err := os.ReadFile(promises)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lacking(now.lines, promised) {
		t.Errorf("this is promised, and is gone or has changed; bring it back:\n%s", line)
	}
	added := lacking(promised, now.lines)
	if !*update {
		for _, line := range added {
			t.Errorf("this is new; unexport it, or promise it for ever with `go test ./internal/api -update`:\n%s", line)
		}
	} else if !t.Failed() {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		if err := os.WriteFile(promises, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func lacking(have, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { return slices.Contains(have, line) })
}

// publicPackages reads the compiler's account of each package that another module can import.
func publicPackages(t *testing.T) (packages []*types.Package) {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}",
		"./gitops", "./loop", "./metrics", "./scout", "./templates", "./wizard")
	list.Dir, list.Stderr = "../..", t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for _, path := range slices.Sorted(maps.Keys(files)) {
		p, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}

type oneImport struct{ *types.Package }

func (o oneImport) Import(string) (*types.Package, error) { return o.Package, nil }

func TestAListingFollowsAliasesAndFindsLeaks(t *testing.T) {
	check := func(path, source string, imported *types.Package) *types.Package {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		p, err := (&types.Config{Importer: oneImport{imported}}).Check(path, files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	inner := check("m/internal/in", `package in
		type Row struct { Flags []Flag "json"; part; hidden int }
		type part struct{ Next *Row }
		type Flag string
		func (*Row) Add(names ...string) (n int, err error) { return }`, nil)
	got := describe([]*types.Package{check("m/out", `package out
		import "m/internal/in"
		type Row = in.Row
		type Doer interface{ Do(map[string]Row); Undo() }
		type secret int
		const Most = 2 << 3
		var Rows <-chan Row
		func Open(func(secret)) {}`, inner)})
	want := []string{
		"const out.Most untyped int = 16",
		"field out.Row.Flags []in.Flag `json`",
		"field out.Row.Next *out.Row",
		"func out.Open(func(out.secret))",
		"method (*out.Row).Add(...string) (int, error)",
		"type out.Doer interface{Do(map[string]out.Row); Undo()}",
		"type out.Row struct",
		"var out.Rows <-chan out.Row",
	}
	if !slices.Equal(got.lines, want) {
		t.Errorf("the listing is\n%s", strings.Join(got.lines, "\n"))
	}
	if want := []string{"out.Open names out.secret", "out.Row names in.Flag"}; !slices.Equal(got.leaks, want) {
		t.Errorf("the leaks are %q, want %q", got.leaks, want)
	}
}
