package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"autoresearch/internal/capture"
	"autoresearch/internal/textfile"
)

// warnf writes a line on stderr that may hold a file's or a model's text.
func warnf(format string, args ...any) {
	safely(notify)(fmt.Sprintf(format, args...))
}

// safely takes secrets and control codes out of notices.
func safely(notice func(string)) func(string) {
	return func(text string) { notice(textfile.Printable(capture.Masked(text))) }
}

func warnAll(warnings []string) {
	for _, warning := range warnings {
		warnf("Warning: %s.", warning)
	}
}

// progress redraws one line on a terminal, and elsewhere prints each quarter.
func progress(out io.Writer, redraw bool) func(stage string, done, total int) {
	return func(stage string, done, total int) {
		switch {
		case redraw && done < total:
			fmt.Fprintf(out, "%s: %d of %d\r", stage, done, total)
		case redraw, 4*done/total > 4*(done-1)/total:
			fmt.Fprintf(out, "%s: %d of %d\n", stage, done, total)
		}
	}
}

// countOnTerminal is progress that leaves nothing between a study's rows.
func countOnTerminal(stage string, done, total int) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	if fmt.Fprint(os.Stderr, "\x1b[K"); done < total {
		fmt.Fprintf(os.Stderr, "%s: %d of %d\r", stage, done, total)
	}
}
