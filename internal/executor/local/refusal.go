package local

import (
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
)

// How programs report what a sandbox has refused them.
var (
	refusedWrite   = regexp.MustCompile(`(?i)read-only file system|permission denied|\b(EROFS|EACCES)\b`)
	refusedNetwork = regexp.MustCompile(`(?i)network is unreachable|name resolution|resolve host|connection refused|\b(ENETUNREACH|EAI_AGAIN)\b|` +
		`\b(socket|connect|bind|listen|dial|tcp)\b.*(permission denied|EACCES)`)
	// CUDA names its threads through /proc, and does not start if it cannot.
	refusedCUDA = regexp.MustCompile(`cudaErrorOperatingSystem|CUDA_ERROR_OPERATING_SYSTEM|OS call failed or operation not supported`)
)

// explainRefusal returns a line for the end of a failed run's output, if the
// sandbox may be the cause. It repeats the sign, since a row quotes only the last line.
func explainRefusal(output string) string {
	const width = 200
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		switch {
		case refusedCUDA.MatchString(line) && proc.Confinement().Name == proc.Landlock:
			return "\n[sandbox: strict keeps CUDA from starting; install bubblewrap, or add /proc to `caches`] " + textfile.Line(line, width) + "\n"
		case refusedNetwork.MatchString(line):
			return "\n[sandbox: strict allows no network] " + textfile.Line(line, width) + "\n"
		case refusedWrite.MatchString(line):
			return "\n[sandbox: strict allows writes only to the tree and `caches`] " + textfile.Line(line, width) + "\n"
		}
	}
	return ""
}
