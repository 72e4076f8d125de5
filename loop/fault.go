package loop

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"

	"autoresearch/internal/capture"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// A slip is a mistake in writing an idea down, as compilers and interpreters
// report them. Running out of memory is the idea's own fault, whatever else the
// log says.
var (
	slipSigns = regexp.MustCompile(`(?i)(syntax|parse|name|type|import|attribute|indentation|reference|key|index|value|unboundlocal|modulenotfound) ?error|` +
		`undefined|undeclared|not defined|not found|cannot find|unexpected|not used|error\[E\d+\]|error TS\d+|:\d+(:\d+)?: |out of range|compil`)
	ideaSigns = regexp.MustCompile(`(?i)out ?of ?memory|memoryerror|\boom\b|cannot allocate|bad_alloc|\bnan\b|diverge`)
)

// setupFailed is the reason of a run whose slot could not be set up.
const setupFailed = "setup"

func (s *session) harnessFault(o outcome) *study.Fault {
	tail := capture.Tail(o.output, 40, 4<<10)
	switch misread, _ := errors.AsType[*metrics.Fault](o.misread); {
	case o.TimedOut:
		return s.timeout("the harness", "ran past its limit of %s (time_budget)", o)
	case o.InSetup:
		return &study.Fault{Reason: setupFailed, Detail: s.exited("setup", o)}
	case o.Code != 0:
		return &study.Fault{
			Reason: "exit_code", Detail: s.exited("the harness", o),
			Slip: o.Code < 128 && slipSigns.MatchString(tail) && !ideaSigns.MatchString(tail),
		}
	case misread != nil:
		return &study.Fault{Reason: misread.Reason, Detail: s.line(misread.Message + o.hint)}
	}
	return nil
}

// silenceOrFault is harnessFault for a run that need not print any particular metric.
func (s *session) silenceOrFault(o outcome) *study.Fault {
	if fault := s.harnessFault(o); fault != nil || len(o.values) > 0 {
		return fault
	}
	return &study.Fault{Detail: "the harness printed no line `METRIC name=value`"}
}

func (s *session) checksFault(o outcome) *study.Fault {
	switch {
	case o.TimedOut:
		return s.timeout("the checks", "ran past their limit of %s (checks_timeout)", o)
	case o.Code != 0:
		return &study.Fault{Reason: "exit_code", Detail: s.exited("the checks", o)}
	}
	return nil
}

// timeout says which limit was hit. A cluster may have a shorter one, and names it last.
func (s *session) timeout(what, overran string, o outcome) *study.Fault {
	detail := what + " " + fmt.Sprintf(overran, study.FormatSeconds(o.limit.Seconds()))
	if s.config.IsOnCluster() && o.Wall < o.limit {
		detail = s.withLastLine(fmt.Sprintf("the cluster ended %s after %s", what, study.FormatSeconds(o.Wall.Seconds())), o)
	}
	return &study.Fault{Reason: "timeout", Detail: detail}
}

// exited describes a non-zero exit, with the last line of output.
func (s *session) exited(what string, o outcome) string {
	detail := fmt.Sprintf("%s exited %d", what, o.Code)
	if signal := o.Code - 128; signal > 0 && signal < 32 {
		detail += fmt.Sprintf(" (%v)", syscall.Signal(signal))
	}
	return s.withLastLine(detail, o)
}

func (s *session) withLastLine(detail string, o outcome) string {
	if last := capture.Tail(strings.TrimSpace(textfile.Printable(o.output)), 1, 200); last != "" {
		detail += ": " + last
	}
	return s.line(detail)
}
