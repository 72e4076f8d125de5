package metrics

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

const (
	kindColon      = "colon"
	kindEquals     = "equals"
	kindJSON       = "json"
	kindRegex      = "regex"
	kindGoBench    = "go-bench"
	kindCriterion  = "criterion"
	kindPytest     = "pytest-benchmark"
	kindHyperfine  = "hyperfine"
	kindLighthouse = "lighthouse"
	kindWallTime   = "wall_time"
	kindCPUTime    = "cpu_time"
	kindPeakMemory = "peak_memory"
	kindSize       = "size"
)

// A Source says where a metric's value comes from. The zero Source stands for
// METRIC lines.
type Source struct {
	// Kind is the name of a format, such as json or wall_time, and Argument what the
	// config has after its colon.
	Kind, Argument string
}

// ParseSource reads "KIND" or "KIND:ARGUMENT". The empty text is the zero
// Source.
func ParseSource(text string) (Source, error) {
	kind, argument, _ := strings.Cut(text, ":")
	s := Source{strings.TrimSpace(kind), argument}
	// Spaces are part of a pattern.
	if s.Kind != kindRegex {
		s.Argument = strings.TrimSpace(argument)
	}
	if err := s.check(); err != nil {
		return Source{}, err
	}
	return s, nil
}

// String is the inverse of [ParseSource].
func (s Source) String() string {
	if s.Argument == "" {
		return s.Kind
	}
	return s.Kind + ":" + s.Argument
}

// BuiltIn reports whether the value is measured by whoever runs the harness,
// and not read from its output.
func (s Source) BuiltIn() bool {
	return s.Kind == kindWallTime || s.Kind == kindCPUTime || s.Kind == kindPeakMemory || s.Kind == kindSize
}

// Express gives a built-in source's seconds or bytes in the unit that the
// metric's name is or ends in. Without one, that is seconds, MB for memory and kB
// for a size. Both of those are powers of 1024 here.
func (s Source) Express(name string, amount float64) float64 {
	unit := strings.ToLower(cmp.Or(unitOfName(name), name))
	if s.Kind == kindWallTime || s.Kind == kindCPUTime {
		value, _ := quantity{amount, "s"}.in(unit) // no run is long enough to overflow
		return value
	}
	if scaleOf(unit).dimension != volume {
		unit = map[string]string{kindPeakMemory: "mb", kindSize: "kb"}[s.Kind]
	}
	if len(unit) == 2 {
		unit = unit[:1] + "ib"
	}
	value, _ := quantity{amount, "bytes"}.in(unit)
	return value
}

func (s Source) check() error {
	switch s.Kind {
	case kindColon, kindEquals, kindGoBench, kindCriterion, kindPytest, kindHyperfine, kindLighthouse:
		return nil
	case kindWallTime, kindCPUTime, kindPeakMemory:
		if s.Argument != "" {
			return fmt.Errorf("%s takes no argument; remove %s", s.Kind, quote(":"+s.Argument))
		}
		return nil
	case kindJSON:
		return s.needs("a path, as in json:results.0.mean")
	case kindSize:
		return s.needs("a file or directory, as in size:dist")
	case kindRegex:
		if _, err := compilePattern(s.Argument); err != nil {
			return err
		}
		return s.needs(`a pattern, as in regex:took (\S+)`)
	}
	if s == (Source{}) {
		return nil
	}
	kinds := []string{
		kindColon, kindEquals, kindJSON, kindRegex, kindGoBench, kindCriterion, kindPytest,
		kindHyperfine, kindLighthouse, kindWallTime, kindCPUTime, kindPeakMemory, kindSize,
	}
	if near := nearest(s.Kind, kinds); near != "" {
		return fmt.Errorf("%s is not a metric format; did you mean %s?", quote(s.Kind), near)
	}
	return fmt.Errorf("%s is not a metric format; use one of %s", quote(s.Kind), strings.Join(kinds, ", "))
}

func (s Source) needs(argument string) error {
	if s.Argument == "" {
		return fmt.Errorf("%s needs %s", s.Kind, argument)
	}
	return nil
}

func compilePattern(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%w; write the pattern in RE2 syntax, which has no look-around", err)
	}
	if pattern.NumSubexp() > 1 {
		return nil, fmt.Errorf("the pattern %s has %d groups; keep one, around the number, and write the others as (?:...)",
			quote(text), pattern.NumSubexp())
	}
	return pattern, nil
}
