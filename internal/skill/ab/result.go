package ab

import (
	"time"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
)

// Result is one comparison.
type Result struct {
	Skill   string  `json:"skill"`
	A       Version `json:"version_a"`
	B       Version `json:"version_b"`
	Subject string  `json:"subject"`
	Judge   string  `json:"judge"`
	Runs    int     `json:"repeats"`
	// Timestamp is the start in UTC, and Stamp the local time that names the folder.
	Timestamp time.Time `json:"timestamp"`
	Stamp     string    `json:"-"`
	// Dir holds the answers and the report.
	Dir string `json:"dir"`
	Quality
	Recommendation string     `json:"recommendation"`
	MetricRule     MetricRule `json:"metric_rule"`
	Inputs         []Input    `json:"inputs"`
	Warnings       []string   `json:"warnings"`
	Usage          ask.Usage  `json:"usage"`
}

// Version is one side of a comparison.
type Version struct {
	Path string `json:"path"`
	// References is the folder that its other files came from.
	References string `json:"references"`
	// Markers are what an answer needs to count as structured. If there are none,
	// any marker will do.
	Markers []string `json:"markers"`
}

func describe(s skill.Skill) Version { return Version{s.Path, shortened(s.Dir), markersAsked(s)} }

// Input is how the versions did on one input.
type Input struct {
	Label string `json:"input"`
	Where string `json:"where"`
	// Winner won more of the pairs, which Judged counts.
	Winner Winner `json:"winner"`
	Judged Tally  `json:"by_pair"`
	// Delta is positive where B is better.
	A            Metrics `json:"a"`
	B            Metrics `json:"b"`
	Delta        Metrics `json:"delta"`
	MetricWinner Winner  `json:"metric_winner"`
	// Pairs set B against A, and NoisePairs A against itself, run by run.
	Pairs      []Pair `json:"pairs"`
	NoisePairs []Pair `json:"noise_pairs"`
}
