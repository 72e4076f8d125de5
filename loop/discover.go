package loop

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// discover finds the metrics that a first run did not print as METRIC lines. It
// writes their formats into autoresearch.md, so that they are never guessed
// again, and returns the run as read that way.
func (s *session) discover(o outcome) (outcome, error) {
	discovery, wanted := study.Discovery{Formats: map[string]metrics.Source{}}, s.unread(o)
	if o.Code != 0 || o.TimedOut || len(wanted) == 0 {
		return o, nil
	}
	found := metrics.Detect(o.whole)
	if s.config.Primary.Name == "" {
		if len(found) == 0 {
			return o, s.nothingFound(o)
		}
		name, direction, err := s.Choose(found)
		if err != nil {
			return o, &validationError{err}
		}
		discovery.Primary, wanted[0] = metrics.Metric{Name: name, Direction: direction}, name
	}
	for _, name := range wanted {
		if _, known := s.config.Formats[name]; known {
			continue
		}
		match, ok := matching(name, o.whole, found)
		// A number without a label stands for one metric only.
		taken := slices.Contains(slices.Collect(maps.Values(discovery.Formats)), match.Source) && match.Source.Kind == "regex"
		if _, read := o.values[name]; ok && !read && !taken && match.Source != (metrics.Source{}) {
			discovery.Formats[name] = match.Source
			s.notice("Reading %s with the format %s, which is now in %s.", name, match.Source, study.DocumentFile)
			if match.Curve && !slices.Contains(s.config.MetricLast, name) {
				discovery.Curves = append(discovery.Curves, name)
				s.notice("It is printed many times, so its last value counts.")
			}
		}
	}
	if discovery.Primary.Name == "" && len(discovery.Formats) == 0 {
		o.hint = hint(found)
		return o, nil
	}
	if err := s.adoptDiscovery(discovery); err != nil {
		return o, &validationError{err}
	}
	reader := s.newReader(s.config.Required())
	stream := reader.Stream()
	_, _ = io.WriteString(stream, o.whole) // a reader takes anything
	_ = stream.Close()
	s.read(&o, reader, s.config.Required())
	return o, nil
}

// unread lists the metrics that a run gave no value for, the primary first. One
// that is only recorded is left out where its format could not be written down.
func (s *session) unread(o outcome) []string {
	names := s.config.Required()
	for _, metric := range s.config.Secondary {
		if len(s.config.Formats) == 0 && !slices.Contains(names, metric.Name) {
			names = append(names, metric.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, read := o.values[name]
		return read
	})
}

// matching finds a metric by name. A built-in one needs no output.
func matching(name, output string, found []metrics.Found) (metrics.Found, bool) {
	source, err := metrics.ParseSource(name)
	builtIn := err == nil && source.BuiltIn()
	// A number without a label is not the one that a built-in name asks for.
	if match, ok := metrics.Locate(name, output, found); ok && (!builtIn || match.Source.Kind != "regex") {
		return match, true
	}
	return metrics.Found{Name: name, Source: source}, builtIn
}

func hint(found []metrics.Found) string {
	const most = 8
	var names []string
	for _, f := range found[:min(most, len(found))] {
		names = append(names, fmt.Sprintf("%s (%s)", f.Name, study.FormatNumber(f.Value)))
	}
	if len(names) == 0 {
		return ""
	}
	return "; the output has " + strings.Join(names, ", ")
}

func (s *session) nothingFound(o outcome) error {
	if strings.TrimSpace(o.output) == "" {
		return invalid("the harness printed nothing. Make it print a line `METRIC name=value` on stdout or stderr, " +
			"and not into a file, or time it: --metrics wall_time:lower")
	}
	return invalid("the harness printed no number that looks like a metric. Its output ends with:\n%s\n"+
		"Make it print a line `METRIC name=value`, or time it: --metrics wall_time:lower", capture.Tail(o.output, 20, 2<<10))
}

// adoptDiscovery goes on under the amended config.
func (s *session) adoptDiscovery(discovery study.Discovery) error {
	if err := s.undo.remember(s.dir, study.DocumentFile); err != nil {
		return err
	}
	if err := discovery.Amend(s.dir); err != nil {
		return err
	}
	doc, err := study.ReadDocument(s.dir)
	if err != nil {
		return err
	}
	if s.config, err = study.LoadConfig(s.dir, doc, s.journal.Flags); err != nil {
		return err
	}
	s.doc = doc
	return s.begin(s.journal.Flags)
}
