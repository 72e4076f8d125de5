package study

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"autoresearch/metrics"
)

func isUnlimited(value string) bool {
	return slices.Contains([]string{"infinity", "inf", ".inf", "unlimited", "none", "never"}, strings.ToLower(value))
}

// counted is the noun that may follow a count of experiments.
var counted = regexp.MustCompile(`(?i)\s*(experiment|run|iteration)s?$`)

func count(node *yaml.Node) (int, error) {
	value, err := text(node)
	if err != nil || isUnlimited(value) {
		return Unlimited, err
	}
	n, err := strconv.Atoi(counted.ReplaceAllString(value, ""))
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a count; write a whole number such as 50, or infinity", value)
	}
	return n, nil
}

func threshold(value string) (metrics.Amount, error) {
	if slices.Contains([]string{"none", "any", "any_improvement"}, normalWord(value)) {
		return metrics.Amount{}, nil
	}
	return metrics.ParseAmount(value)
}

func duration(node *yaml.Node) (time.Duration, error) {
	return parsed(func(value string) (time.Duration, error) { return parseDuration(value, "s") })(node)
}

func hours(node *yaml.Node) (time.Duration, error) {
	value, err := text(node)
	if err != nil || isUnlimited(value) {
		return 0, err
	}
	return parseDuration(value, "h")
}

var days = regexp.MustCompile(`^(\d+(?:\.\d+)?)d(?:ays?)?(.*)$`)

// parseDuration reads 90s, 5 min, 1h30m or 2 days, and a bare number in bareUnit.
func parseDuration(value, bareUnit string) (time.Duration, error) {
	short := strings.NewReplacer(" ", "",
		"seconds", "s", "second", "s", "secs", "s", "sec", "s", "minutes", "m", "minute", "m",
		"mins", "m", "min", "m", "hours", "h", "hour", "h", "hrs", "h", "hr", "h",
	).Replace(strings.ToLower(value))
	if _, err := strconv.ParseFloat(short, 64); err == nil {
		short += bareUnit
	}
	if match := days.FindStringSubmatch(short); match != nil {
		n, _ := strconv.ParseFloat(match[1], 64)
		short = fmt.Sprintf("%fh%s", 24*n, match[2])
	}
	d, err := time.ParseDuration(short)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration; write one such as 90s, 5m or 8h", value)
	}
	return d, nil
}

func size(node *yaml.Node) (int64, error) {
	value, err := text(node)
	if err != nil {
		return 0, err
	}
	upper := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(value), "B"), "I")
	for unit, bytes := range map[string]float64{"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40} {
		number, found := strings.CutSuffix(upper, unit)
		n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if found && err == nil && n > 0 && n*bytes < math.MaxInt64 {
			return int64(n * bytes), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size; write one such as 500MB or 2GB", value)
}
