package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/testenv"
	"autoresearch/metrics"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// required is the least front matter that makes a config.
const required = "target: src\neval_harness: make bench\nprimary_metric: ms\nmetric_direction: lower\n"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\ngot  %+v\nwant %+v", what, got, want)
	}
}

// mentions requires an error whose message has all the parts.
func mentions(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// refused is mentions for an error that exits 2.
func refused(t testing.TB, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*ConfigError](err); !ok {
		t.Errorf("got %v, want a ConfigError", err)
	}
	mentions(t, err, parts...)
}

func write(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o666))
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func document(t testing.TB, front string) Document {
	t.Helper()
	doc, err := ParseDocument("---\n" + front + "\n---\n")
	check(t, err)
	return doc
}

// measuredRow is a row whose primary metric is ms. Row 1 is the baseline.
func measuredRow(iter int, status Status, ms float64) Row {
	row := Row{
		Iter: iter, Commit: fmt.Sprintf("%040d", iter), Primary: metrics.Values{"ms": ms}, Secondary: metrics.Values{},
		Status: status, Reason: "better", Description: fmt.Sprint("idea ", iter), Draft: iter - 1, Runs: 1,
		Timestamp: time.Date(2026, 1, 31, 20, iter, 0, 0, time.UTC),
	}
	if iter == 1 {
		row.Reason = ReasonBaseline
	}
	return row
}

func stateOf(rows ...Row) *State { return Start{Tag: "t", Rows: rows}.State() }
