package testbed

import (
	"net"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
)

// Isolation returns a command prefix that leaves only loopback, or nil if none
// works here. It needs Linux, unshare and ip.
func Isolation() []string {
	for _, flags := range []string{"-n", "-rn"} {
		prefix := []string{"unshare", flags, "sh", "-c", `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"`, "sh"}
		if call(nil, prefix[0], append(prefix[1:], "true")...) == nil {
			return prefix
		}
	}
	return nil
}

// Isolated reports whether this process can reach nothing but loopback.
func Isolated() bool {
	addresses, err := net.InterfaceAddrs()
	return err == nil && !slices.ContainsFunc(addresses, func(address net.Addr) bool {
		network, isIP := address.(*net.IPNet)
		return !isIP || !network.IP.IsLoopback()
	})
}

// ShellLine returns the shell command that has exactly these words.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = textfile.ShellWord(word)
	}
	return strings.Join(quoted, " ")
}
