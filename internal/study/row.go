package study

import (
	"maps"
	"slices"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/notes"
	"autoresearch/metrics"
)

// Status is the coarse outcome of an experiment.
type Status string

// Every row has one of these four statuses.
const (
	Keep         Status = "keep"
	Discard      Status = "discard"
	Crash        Status = "crash"
	ChecksFailed Status = "checks_failed"
)

// Why a draft that is within scope was never measured.
const (
	ReasonNoChange  = "no_change"
	ReasonNoIdea    = "no_idea"
	ReasonDuplicate = "duplicate"
	ReasonConflict  = "conflict"
)

// Usage is the tokens and the dollars of model calls.
type Usage = llm.Bill

// Flag is a reason for a person to look at a keep before trusting it.
type Flag struct {
	// Kind names it in a word, and Detail in a sentence.
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
}

// Row is one finished experiment, as autoresearch.jsonl has it.
type Row struct {
	Iter   int    `json:"iter"`
	Commit string `json:"commit"`
	// Primary has one entry, or is nil when the experiment gave no number.
	Primary   metrics.Values `json:"primary"`
	Secondary metrics.Values `json:"secondary"`
	// Delta is the primary metric minus the best's.
	Delta       float64   `json:"delta"`
	Status      Status    `json:"status"`
	Description string    `json:"description"`
	Timestamp   time.Time `json:"timestamp"`
	WallSeconds float64   `json:"wall_seconds"`

	// Reason refines Status in a word, and Detail in a sentence.
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
	// Runs counts the candidate's runs, and Samples has the primary metric of
	// each. Primary and Secondary are their medians.
	Runs    int       `json:"runs"`
	Samples []float64 `json:"samples,omitempty"`
	// Hardware is the kind of which those are, for a study with slots.
	Hardware string `json:"hardware,omitempty"`
	// Effect estimates the true change in the primary metric from Against, the
	// best's value at the time. Interval is its 95% interval.
	Against  *float64    `json:"against,omitempty"`
	Effect   *float64    `json:"effect,omitempty"`
	Interval *[2]float64 `json:"interval,omitempty"`
	// OtherEffects has the rest of what the mode looks at.
	OtherEffects map[string]metrics.Effect `json:"other_effects,omitempty"`
	// Parent is the best that the candidate was measured against.
	Parent string `json:"parent,omitempty"`
	// Segment counts baselines from 0. Rows of different segments are not
	// comparable.
	Segment int `json:"segment"`
	Draft   int `json:"draft,omitempty"`
	Repairs int `json:"repairs,omitempty"`
	Usage
	// Flags ask for a review of a keep.
	Flags []Flag `json:"flags,omitempty"`
	// Params are the constants that the proposer set, if it reports them.
	Params map[string]float64 `json:"params,omitempty"`
	// Fingerprint is the same for equal changes under the same rules.
	Fingerprint string `json:"fingerprint,omitempty"`
	Lineage
}

// Lineage is how a draft came about.
type Lineage struct {
	notes.Notes
	// Model wrote it, if the proposer says so.
	Model string `json:"model,omitempty"`
	// Strategy is what it was asked to try, and BuildsOn the iterations which that named.
	Strategy string `json:"strategy,omitempty"`
	BuildsOn []int  `json:"builds_on,omitempty"`
	// From is the iteration whose code it started from, unless that was the best's.
	From int `json:"from,omitempty"`
	// Sweep is the draft that asked for the sweep of which it is a point.
	Sweep int `json:"sweep,omitempty"`
}

// Reward is what a row was worth, from 0 to 1, to whoever chooses among strategies
// or models. A keep that only simplifies, and a near miss, count in part.
func Reward(r Row, direction metrics.Direction) float64 {
	switch {
	case r.Status == Keep && r.Reason == "simpler":
		return 0.3
	case r.Status == Keep:
		return 1
	case r.Status == Discard && IsNearMiss(r, direction):
		return 0.1
	}
	return 0
}

// Gain is the estimated effect on the primary metric, positive if it is better.
func (r Row) Gain(direction metrics.Direction) float64 {
	effect, _ := r.Estimate()
	return direction.Gain(0, effect.Change)
}

// IsNearMiss reports whether a change was undone although it probably gains: by more
// than its standard error, which is a quarter of the interval.
func IsNearMiss(r Row, direction metrics.Direction) bool {
	effect, measured := r.Estimate()
	return measured && r.Status != Keep && r.Reason != "equal" && r.Gain(direction) > (effect.High-effect.Low)/4
}

// LackedSize reports whether a change was undone only because no gain large enough was shown.
func LackedSize(r Row) bool { return r.Reason == "within_noise" || r.Reason == "below_threshold" }

// SaysNothing reports whether a row is no evidence about any change of its own.
func SaysNothing(r Row) bool {
	return slices.Contains([]string{ReasonBaseline, ReasonEnvironment, ReasonNoChange, ReasonNoIdea, ReasonDuplicate, ReasonConflict}, r.Reason)
}

// Estimate returns the effect on the primary metric, and whether there is one.
func (r Row) Estimate() (metrics.Effect, bool) {
	value, measured := r.Value()
	if r.Against == nil || r.Effect == nil || r.Interval == nil {
		exact := metrics.Effect{Base: Level(value - r.Delta), Change: r.Delta, Low: r.Delta, High: r.Delta}
		return exact, measured && r.Reason != ReasonBaseline
	}
	return metrics.Effect{Base: *r.Against, Change: *r.Effect, Low: r.Interval[0], High: r.Interval[1]}, true
}

// SecondsPerRun is how long a run of the harness took.
func (r Row) SecondsPerRun() float64 { return r.WallSeconds / float64(max(1, r.Runs)) }

// Values returns all of the row's metrics.
func (r Row) Values() metrics.Values {
	values := metrics.Values{}
	maps.Copy(values, r.Secondary)
	maps.Copy(values, r.Primary)
	return values
}

// Value returns the primary metric, and whether there is one.
func (r Row) Value() (float64, bool) {
	for _, v := range r.Primary {
		return v, true
	}
	return 0, false
}
