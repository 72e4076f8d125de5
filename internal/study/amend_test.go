package study

import (
	"path/filepath"
	"strings"
	"testing"

	"autoresearch/metrics"
)

func TestADiscoveryGoesIntoTheFrontMatter(t *testing.T) {
	const added, rest = "primary_metric: ms\nmetric_direction: lower_is_better\n", "target: src\n---\nMy notes.\n"
	discovery, dir := Discovery{Primary: metrics.Metric{Name: "ms", Direction: metrics.Lower}}, t.TempDir()
	path := filepath.Join(dir, DocumentFile)
	for _, save := range []func(string) string{
		func(s string) string { return s },
		func(s string) string { return inUTF16("\ufeff"+strings.ReplaceAll(s, "\n", "\r\n"), false) },
	} {
		for _, top := range []string{"---\n", "--- \n", "# Café ---\n\n---\n"} {
			write(t, path, save(top+rest))
			check(t, discovery.Amend(dir))
			equal(t, top, read(t, path), save(top+added+rest))
		}
	}
	write(t, path, "---\r\n"+rest)
	refused(t, discovery.Amend(dir), added)
	equal(t, "a file with mixed line ends", read(t, path), "---\r\n"+rest)
}
