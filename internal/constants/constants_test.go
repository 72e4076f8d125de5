package constants

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func samples(t testing.TB) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/languages.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestFindsConstantsInEachLanguage(t *testing.T) {
	files := samples(t)
	for i := 0; i < len(files); i += 2 {
		file, want := files[i], strings.Join(strings.Fields(string(files[i+1].Data)), " ")
		windows := append([]byte("\uFEFF"), bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n"))...)
		for style, source := range map[string][]byte{"LF": file.Data, "BOM and CRLF": windows} {
			found, err := Find(file.Name, source)
			var got []string
			for _, c := range found.Constants {
				got = append(got, c.Name+"="+c.Text+map[bool]string{true: "?"}[c.Doubtful])
			}
			if strings.Join(got, " ") != want || err != nil || found.Marked {
				t.Errorf("%s with %s (error %v, marked %v):\n got %s\nwant %s", file.Name, style, err, found.Marked, strings.Join(got, " "), want)
			}
		}
	}
}

func TestRewriteKeepsTypeAndStyle(t *testing.T) {
	for _, c := range []struct {
		file, source string
		to           float64
		want         string
	}{
		{"a.py", "A = 0.5 # half\r\n", 2, "A = 2.0 # half\r\n"},
		{"a.py", "A = 3e-4", 0.0015, "A = 1.5e-3"},
		{"a.py", "A = 0.001", 0.00002, "A = 2e-5"},
		{"a.py", "A = -3", -12, "A = -12"},
		{"a.py", "A = -0.5", 0, "A = 0.0"},
		{"a.py", "A = 10_000", 1234567, "A = 1_234_567"},
		{"a.py", "A = 2**19", 1 << 21, "A = 2**21"},
		{"a.py", "A = True", 0, "A = False"},
		{"a.go", "const a = 3 << 10", 3 << 8, "const a = 3 << 8"},
		{"a.go", "const size = 0x0F00", 0xAB, "const size = 0x00AB"},
		{"a.go", "const a = false", 1, "const a = true"},
		{"a.rs", "const A: f32 = 1f32;", 3, "const A: f32 = 3.0f32;"},
		{"a.rs", "const A: u64 = 8_u64;", 4096, "const A: u64 = 4096_u64;"},
		{"a.c", "#define A 1.f", 0.25, "#define A 0.25f"},
		{"a.cc", "const long a = 1'000L;", 25000, "const long a = 25'000L;"},
		{"a.yaml", "a: 0.001", 0.00001, "a: 1.0e-05"},
		{"a.yaml", "a: 1.0e+3", 2000, "a: 2.0e+03"},
		{"a.json", `{"a": 1E3}`, 2500, `{"a": 2.5E3}`},
	} {
		found, err := Find(c.file, []byte(c.source))
		if err != nil || len(found.Constants) != 1 {
			t.Fatalf("%q: found %+v, %v", c.source, found, err)
		}
		if got := Rewrite([]byte(c.source), []Change{{found.Constants[0], c.to}}); string(got) != c.want {
			t.Errorf("%q with %v is %q, want %q", c.source, c.to, got, c.want)
		}
	}
}

var markSamples = []struct {
	file, source, name string
	want               Mark
}{
	{"a.py", "LR = 0.01  # tune: 0.001..0.1 log", "LR", Mark{Low: 0.001, High: 0.1, Log: true}},
	{"a.py", "# tune: 64, 16, 32\n# Rows at once.\nn = 32", "n", Mark{Values: []float64{16, 32, 64}}},
	{"a.py", "def f():\n    g(x, eps=1e-8, gain=2.0)  # noqa  # tune: 1 .. 4 (a guess)", "f.g.gain", Mark{Low: 1, High: 4}},
	{"a.py", "def f(x):\n    return x[0] * -0.3  # slope, tune: -1..-0.1", "f.x", Mark{Low: -1, High: -0.1}},
	{"a.py", "f(seed=1, scale=2)  #tune:", "f.scale", Mark{}},
	{"a.py", "PORT = 2**10  # tune: 2**8..2**12", "PORT", Mark{Low: 256, High: 4096}},
	{"a.go", "func f() {\n\tfor i := 0; i < 4; i++ { // tune: 1..8\n\t}\n}", "f.i", Mark{Low: 1, High: 8}},
	{"a.c", "void f() {\n  int n = 20; /* tune: 1..8 */\n}", "f.n", Mark{Low: 1, High: 8}},
	{"a.yaml", "a:\n  # tune: 1..8\n  b: 2\n", "a.b", Mark{Low: 1, High: 8}},
	{"a.yaml", "a:\r\n  - 5 # tune: 1..8\r\n", "a", Mark{Low: 1, High: 8}},
	{"a.toml", "[t]\na = true # tune:\n", "t.a", Mark{}},
	{"a.toml", "a = [\n  # tune: 1..8\n  3,\n]\n", "a", Mark{Low: 1, High: 8}},
	{"a.jsonc", "{\"a\": 3 // tune: 1..8\n}", "a", Mark{Low: 1, High: 8}},
}

func TestMarks(t *testing.T) {
	for _, c := range markSamples {
		found, err := Find(c.file, []byte(c.source))
		var got []string
		for _, k := range found.Constants {
			if k.Mark != nil && reflect.DeepEqual(*k.Mark, c.want) {
				got = append(got, k.Name)
			}
		}
		if err != nil || !found.Marked || len(got) != 1 || got[0] != c.name {
			t.Errorf("%q: %v have the mark, want %s; error %v", c.source, got, c.name, err)
		}
	}
}

var choiceSamples = []struct{ file, source, name, to, want string }{
	{"a.py", `ACT = "relu"  # tune: relu, gelu, silu`, "ACT", "gelu", `ACT = "gelu"`},
	{"a.py", `add_argument("--opt", default='adam', help="how")  # tune: "adam", "sgd" (or so)`, "opt", "sgd", `add_argument("--opt", default='sgd',`},
	{"a.py", `opt = make("adam", 3, "fast")  # tune: sgd, adam`, "opt", "sgd", `opt = make("sgd", 3`},
	{"a.py", `f(x, act=nn.ReLU)  # tune: nn.GELU, nn.ReLU`, "f.act", "nn.GELU", `f(x, act=nn.GELU)`},
	{"a.rs", `const MODE: Mode = Mode::Fast; // tune: Mode::Fast, Mode::Small`, "MODE", "Mode::Small", `const MODE: Mode = Mode::Small;`},
	{"a.go", `const level = "2" // tune: "1", "2", ""`, "level", "", `const level = "" `},
	{"a.yaml", `norm: layer-norm # tune: layer-norm, rms`, "norm", "rms", `norm: rms #`},
	{"a.yaml", `norm: rms # tune: off, rms`, "norm", "off", `norm: "off" #`},
	{"a.toml", `lto = 'thin' # tune: thin, fat`, "lto", "fat", `lto = 'fat' #`},
	{"a.jsonc", `{"a": "x" // tune: x, y`, "a", "y", `{"a": "y" //`},
}

func TestChoices(t *testing.T) {
	for _, c := range choiceSamples {
		found, err := Find(c.file, []byte(c.source))
		if err != nil || len(found.Constants) != 1 || found.Constants[0].Name != c.name {
			t.Fatalf("%q: found %+v, %v", c.source, found, err)
		}
		if got := Rewrite([]byte(c.source), []Change{{found.Constants[0], Code(c.to)}}); !strings.HasPrefix(string(got), c.want) {
			t.Errorf("%q with %q is %q", c.source, c.to, got)
		}
	}
}

func TestProseIsNoMark(t *testing.T) {
	source := "A = 1.5  # fine-tune: 1..2\nB = 2.5  # what to tune: this, that\nC = '# tune: 1..2'\n"
	if found, err := Find("a.py", []byte(source)); err != nil || found.Marked {
		t.Errorf("marked %v, error %v", found.Marked, err)
	}
}

func TestMarkedSeedsStayOut(t *testing.T) {
	for _, line := range []string{
		"SEED = 1", "dataSeed = 1", "f(random_state=1)", "RNG_STREAM = 1", "torch.manual_seed(1)",
		"key = jax.random.PRNGKey(1)", "r = random.Random(1)", "seeds = [1]", "N = 1; f(seed=N)", "f(seed=base + 1)",
	} {
		if found, err := Find("a.py", []byte(line+" # tune: 1..9")); err != nil || len(found.Constants) > 0 || !found.Marked {
			t.Errorf("%s: found %+v, error %v", line, found, err)
		}
	}
}

func TestBadMarksNameLineAndFix(t *testing.T) {
	for source, want := range map[string]string{
		"A = 1 # tune: 1-8":              `write "tune: 1..8"`,
		"A = 1 # tune: 1...8":            `write "tune: 1..8"`,
		"A = 1 # tune: 1..8 lgo":         `write "tune: 1..8"`,
		"A = 1 # tune: 4":                "single value",
		"A = 1 # tune: 8..1":             "lower bound first",
		"A = 1. # tune: 0..1 log":        `drop "log"`,
		"A = 1 # tune: 0.5..2":           "like 1.0",
		"A = True # tune: 1..8":          `bare "tune:"`,
		"A = 1 << 16 # tune: 10..20":     "whole values",
		"A = 2**4 # tune: 16, 24":        "plain number",
		"A = 'x' # tune:":                "list its choices",
		"A = 1 # tune: 1, 2x":            `write "tune: 1..8"`,
		`A = None # tune: "a", "b"`:      "must be names",
		"A = 'x' # tune: 1..8":           "no number",
		"# tune: 1..8\n\nA = 1":          "no number",
		"f(a=1, b=2) # tune: 1..8":       "line of its own",
		"A = x-1 # tune: -1..1":          "parentheses",
		"assert 0 # tune: -1..1":         "parentheses",
		"A = 1 # tune: 1..2\n# tune: 1,": "a.py:3:",
	} {
		_, err := Find("a.py", []byte("import x\n"+source))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.HasPrefix(got, "a.py:2: ") && !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %v, want line 2 and %q", source, err, want)
		}
	}
	if _, err := Find("a.yaml", []byte("a: [1 # tune: 1..8")); err == nil {
		t.Error("a mark in broken YAML went unreported")
	}
}

// another returns a value that the constant could be tuned to.
func another(c Constant) float64 {
	switch m := c.Mark; {
	case c.Kind == Bool:
		return 1 - c.Value
	case m != nil && m.Values != nil:
		return m.Values[0]
	case m != nil && !m.Bare() && c.Kind == Power:
		return c.Powers(m.Low, m.High)[0]
	case m != nil && !m.Bare():
		return m.Low
	case c.Kind == Power:
		return c.Powers(0, c.Value)[0]
	case c.Value < 0:
		return -1234
	default:
		return 1234
	}
}

func FuzzRewrite(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file.Name, file.Data)
	}
	for _, c := range markSamples {
		f.Add(c.file, []byte(c.source))
	}
	for _, c := range choiceSamples {
		f.Add(c.file, []byte(c.source))
	}
	f.Fuzz(func(t *testing.T, file string, source []byte) {
		before, err := Find(file, source)
		if err != nil {
			return
		}
		var changes []Change
		for _, c := range before.Constants {
			changes = append(changes, Change{c, another(c)})
		}
		rewritten := Rewrite(source, changes)
		after, err := Find(file, rewritten)
		if err != nil || len(after.Constants) != len(changes) {
			t.Fatalf("%q has %d constants, but %q has %d and error %v", source, len(changes), rewritten, len(after.Constants), err)
		}
		names := map[string]bool{}
		oldEnd, newEnd := 0, 0
		for i, c := range after.Constants {
			old := changes[i]
			if c.Name != old.Name || c.Kind != old.Kind || c.Value != old.To || names[c.Name] {
				t.Fatalf("%q: %+v came back from %q as %+v", source, old, rewritten, c)
			}
			if !bytes.Equal(source[oldEnd:old.Offset], rewritten[newEnd:c.Offset]) {
				t.Fatalf("%q became %q before %s", source, rewritten, c.Name)
			}
			names[c.Name], oldEnd, newEnd = true, old.Offset+len(old.Text), c.Offset+len(c.Text)
		}
		if !bytes.Equal(source[oldEnd:], rewritten[newEnd:]) {
			t.Fatalf("%q became %q after the last constant", source, rewritten)
		}
	})
}
