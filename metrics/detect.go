package metrics

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// DetectBytes is how much of a run's output [Detect] should get uncut. A JSON
// document with a hole in it cannot be read, and a Lighthouse report of a heavy
// page has several megabytes. Of longer output, pass the start and the end.
const DetectBytes = 8 << 20

const (
	maxFound      = 100
	maxLabelWords = 4
	maxPathDepth  = 4
)

// bareNumber is a line that is only a number, as `wc -c <file` prints.
const bareNumber = `^[-+]?[\d.]*\d(?:[eE][-+]?\d+)?$`

// diskUsage is a line as `du -s dist` prints it: a number, a tab and a path.
const diskUsage = `^(\d+)\t[^\s\d]\S*$`

// Found is a metric that can be read from a run's output.
type Found struct {
	Name   string
	Source Source
	Value  float64
	// Curve says that it was printed with several values, of which Value is the
	// last.
	Curve bool
	// Direction is empty unless the format implies one.
	Direction Direction
}

// The ranks of what is found, likeliest first.
const (
	rankMetricLine = iota
	rankTool
	rankResult
	rankShellTime
	rankOther
	rankCounter
)

var (
	shellTime = regexp.MustCompile(`(?m)^real\s+(\d+m[\d.,]+s|[\d.]+)\s*$`)
	plainName = regexp.MustCompile(`^\p{Ll}[\pL\d_]*$`)

	resultWords = regexp.MustCompile(`(^|_)(loss|bpb|bpc|perplexity|ppl|acc|accuracy|f1|auc|precision|recall|rmse|mse|mae|r2|bleu|reward|score|` +
		`error_rate|latency|p50|p9\d+|throughput|qps|rps|fps|size|cost)(_|$)`)
	heldOutWords = regexp.MustCompile(`(^|_)(val|valid|validation|eval|test|final)_`)
	costWords    = regexp.MustCompile(`(^|_)(time|duration|elapsed|seconds|ms|ns|us|memory|mem|vram|rss|bytes|kb|mb)(_|$)`)
	counterWords = regexp.MustCompile(`(^|_)(epochs?|steps?|iters?|iterations?|batch|seed|lr|learning_rate|workers?|threads?|` +
		`(vocab|hidden|block|window|sample|dataset|train|test|world)_size|eta|remaining|progress)(_|$)`)
	noiseWords = regexp.MustCompile(`(^|_)(version|timestamp|ts|date|pid|port|id|line|localhost|python|node|cuda|code|status|(start|end)_?time|at)$|` +
		`^(info|debug|warn|warning|error|note)$`)
	// A file and its line, or a host and its port.
	location = regexp.MustCompile(`\.\pL{1,4}$`)
)

// Detect returns the metrics that can be read from a run's output, likeliest
// first, under different names. The output may have its middle cut out; see
// [DetectBytes].
func Detect(output string) []Found {
	d := detector{index: map[string]int{}}
	d.readMetricLines(output)
	tools := d.readTools(output)
	text := d.readDocuments(output)
	lines := &stream{all: true, emit: func(raw string, cut bool) {
		for _, line := range visibleLines(raw) {
			if !cut && len(parsePairs(line)) == 0 {
				d.readLine(line)
			}
		}
	}}
	_, _ = io.WriteString(lines, text)
	_ = lines.Close()
	d.readDiskUsage(output)
	if found := d.ranked(tools); len(found) > 0 || strings.Contains(output, keyword) {
		return found
	}
	f := Found{Name: "value", Source: Source{kindRegex, bareNumber}}
	if value, ok := NewReader(nil, nil).From(map[string]Source{f.Name: f.Source}).readAll(output)[f.Name]; ok {
		f.Value = value
		return []Found{f}
	}
	return nil
}

type candidate struct {
	Found
	rank int
	// weight orders a rank.
	weight int
	// unreadable says that the last value printed is no number.
	unreadable bool
}

type detector struct {
	candidates []candidate
	index      map[string]int // by source, or by name for METRIC lines
}

func (d *detector) note(key string, c candidate) {
	at, seen := d.index[key]
	switch {
	case seen:
		old := &d.candidates[at]
		old.Curve = old.Curve || old.unreadable || old.Value != c.Value
		old.Value, old.unreadable, old.weight = c.Value, c.unreadable, max(old.weight, c.weight)
	case c.Name != "" && len(c.Name) <= maxNameBytes && (len(d.candidates) < maxOtherNames || c.rank < rankOther && len(d.candidates) < 2*maxOtherNames):
		d.index[key] = len(d.candidates)
		d.candidates = append(d.candidates, c)
	}
}

func (d *detector) readMetricLines(output string) {
	lines := &stream{emit: func(raw string, cut bool) {
		for _, p := range parsePairs(visibleText(raw)) {
			value, err := parseNumber(p.value)
			d.note(keyword+foldMicro(p.name), candidate{Found: Found{Name: p.name, Value: value}, unreadable: cut || err != nil})
		}
	}}
	_, _ = io.WriteString(lines, output)
	_ = lines.Close()
}

// readTools reports whether a benchmark tool wrote any of the output.
func (d *detector) readTools(output string) (found bool) {
	offers := []Found{
		{Name: "time_ns", Source: Source{kindGoBench, ""}, Direction: Lower},
		{Name: "time_ns", Source: Source{kindCriterion, ""}, Direction: Lower},
		{Name: "time_seconds", Source: Source{kindPytest, ""}, Direction: Lower},
		{Name: "time_seconds", Source: Source{kindHyperfine, ""}, Direction: Lower},
		{Name: "performance_score", Source: Source{kindLighthouse, ""}, Direction: Higher},
		{Name: "bytes_per_op", Source: Source{kindGoBench, "B/op"}, Direction: Lower},
		{Name: "allocs_per_op", Source: Source{kindGoBench, "allocs/op"}, Direction: Lower},
		{Name: "accessibility_score", Source: Source{kindLighthouse, "accessibility"}, Direction: Higher},
		{Name: "best_practices_score", Source: Source{kindLighthouse, "best-practices"}, Direction: Higher},
		{Name: "seo_score", Source: Source{kindLighthouse, "seo"}, Direction: Higher},
		{Name: "lcp_ms", Source: Source{kindLighthouse, "largest-contentful-paint"}, Direction: Lower},
		{Name: "tbt_ms", Source: Source{kindLighthouse, "total-blocking-time"}, Direction: Lower},
		{Name: "benchmarks", Source: Source{kindGoBench, countColumn}, Direction: Higher},
		{Name: "benchmarks", Source: Source{kindCriterion, countColumn}, Direction: Higher},
		{Name: "benchmarks", Source: Source{kindPytest, countColumn}, Direction: Higher},
		{Name: "benchmarks", Source: Source{kindHyperfine, countColumn}, Direction: Higher},
	}
	sources := map[string]Source{}
	for _, f := range offers {
		sources[f.Source.Kind] = f.Source
	}
	r := NewReader(nil, nil).From(sources)
	r.readAll(output)
	for _, f := range offers {
		var fault *Fault
		if f.Value, fault = r.suites[f.Source.Kind].value(f.Name, f.Source); fault == nil {
			d.note(f.Source.String(), candidate{Found: f, rank: rankTool})
			found = true
		}
	}
	return found
}

// readDiskUsage takes a size that ends the output, unless it is one row of a table.
func (d *detector) readDiskUsage(output string) {
	output = strings.TrimRight(output, "\r\n")
	f := Found{Name: "size", Source: Source{kindRegex, diskUsage}}
	if last, ok := readAs(f.Name, f.Source, output[strings.LastIndexByte(output, '\n')+1:]); !ok || last.Value == 0 {
		return
	}
	if value, ok := NewReader(nil, nil).From(map[string]Source{f.Name: f.Source}).readAll(output)[f.Name]; ok {
		f.Value = value
		d.note(f.Source.String(), candidate{Found: f, rank: rankResult})
	}
}

// readDocuments returns the output without its JSON.
func (d *detector) readDocuments(output string) string {
	var text strings.Builder
	kept := 0
	scanner := &documents{tooLong: func() {}, emit: func(document string, end int) {
		// "[3]" is far more often a counter than a result.
		if !strings.Contains(document, `"`) {
			return
		}
		text.WriteString(output[kept:end-len(document)] + " ")
		kept = end
		parsed := parseDocument(document)
		for _, kind := range []string{kindLighthouse, kindHyperfine, kindPytest, kindCriterion} {
			if len(readReport(kind, parsed)) > 0 {
				return
			}
		}
		d.readJSON(parsed, nil, nil)
	}}
	_, _ = io.WriteString(scanner, output)
	return text.String() + output[kept:]
}

func (d *detector) readJSON(value gjson.Result, path, words []string) {
	switch {
	case value.Type == gjson.Number:
		number, err := parseNumber(value.Raw)
		f := Found{Name: nameOf(strings.Join(words, "_")), Source: Source{kindJSON, strings.Join(path, ".")}, Value: number}
		d.weigh(f.Source.String(), f, err, len(path) == 1)
	case len(path) == maxPathDepth:
	case value.IsArray():
		// The items of a longer list are samples, and none of them is the result.
		if value.Get("#").Int() == 1 {
			d.readJSON(value.Get("0"), append(path, "0"), words)
		}
	case value.IsObject():
		value.ForEach(func(key, member gjson.Result) bool {
			if key.Str != "" && key.Str == strings.TrimSpace(key.Str) {
				d.readJSON(member, append(path, gjson.Escape(key.Str)), append(words, key.Str))
			}
			return true
		})
	}
}

func (d *detector) readLine(line string) {
	if match := shellTime.FindStringSubmatch(line); match != nil {
		if q, err := parseQuantity(strings.ReplaceAll(match[1], ",", ".")); err == nil {
			f := Found{Name: "duration_seconds", Source: Source{Kind: kindWallTime}, Value: q.number, Direction: Lower}
			// A key of its own, since a second command's time makes no curve.
			d.note(line, candidate{Found: f, rank: rankShellTime})
		}
	}
	for _, kind := range []string{kindColon, kindEquals} {
		for _, p := range parseLabelled(line, separatorOf(kind)) {
			// What is left of JSON here is broken, and its keys have lost their place.
			if !p.inJSON && strings.Count(p.label, " ") < maxLabelWords && !location.MatchString(p.label) && !inURL(line, p.label) {
				d.readLabelled(kind, p)
			}
		}
	}
}

func (d *detector) readLabelled(kind string, p labelled) {
	f := Found{Name: nameOf(p.label), Source: Source{Kind: kind}}
	key := kind + ":" + foldLabel(p.label)
	if _, unit := cutUnit(p.label); strings.Contains(p.label, " ") && unit == "" {
		f.Source.Argument = p.label
	}
	// The first unit printed is kept, so that the values look as the user knows them.
	named := scaleOf(unitOfName(f.Name)).dimension == scaleOf(p.unit).dimension
	if plain, _ := p.in(); !named && plain != p.number {
		f.Source.Argument = cmp.Or(f.Source.Argument, f.Name) + " in " + p.unit
	}
	if at, seen := d.index[key]; seen {
		f = d.candidates[at].Found
	}
	if p.err == nil {
		_, unit := cutUnit(f.Source.Argument)
		f.Value, p.err = p.in(unit, unitOfName(f.Name))
	}
	d.weigh(key, f, p.err, p.alone)
}

// weigh ranks a number by its name. prominent says that it stands by itself.
func (d *detector) weigh(key string, f Found, err error, prominent bool) {
	c := candidate{Found: f, rank: rankOther, unreadable: err != nil}
	name := foldLabel(f.Name)
	switch {
	case noiseWords.MatchString(name):
		return
	case counterWords.MatchString(name) && !costWords.MatchString(name) && !strings.Contains(name, "loss"):
		c.rank = rankCounter
	case resultWords.MatchString(name):
		c.rank = rankResult
		if heldOutWords.MatchString(name) {
			c.weight += 2
		}
	case costWords.MatchString(name):
		c.weight += 2
	}
	if prominent {
		c.weight++
	}
	d.note(key, c)
}

// ranked leaves out, beside a tool's results, the pairs that the tool itself
// prints, such as "User: 0.5 ms".
func (d *detector) ranked(tools bool) []Found {
	slices.SortStableFunc(d.candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.weight, a.weight))
	})
	var found []Found
	for _, c := range d.candidates {
		taken := slices.ContainsFunc(found, func(f Found) bool { return f.Name == c.Name })
		if !taken && !c.unreadable && len(found) < maxFound && (!tools || c.rank < rankOther) {
			found = append(found, c.Found)
		}
	}
	return found
}

func nameOf(label string) string {
	if plainName.MatchString(label) {
		return label
	}
	return foldLabel(label)
}

func inURL(line, label string) bool {
	if !strings.Contains(line, "://") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return strings.Contains(word, "://") && strings.Contains(word, label)
	})
}
