package ruleset

import (
	"math"
	"slices"
	"time"
)

// Type is a kind of rule, in FlexMatch's spelling.
type Type string

// The types of rule.
const (
	Distance      Type = "distance"
	Comparison    Type = "comparison"
	Collection    Type = "collection"
	Latency       Type = "latency"
	BatchDistance Type = "batchDistance"
	AbsoluteSort  Type = "absoluteSort"
	DistanceSort  Type = "distanceSort"
	Compound      Type = "compound"
)

// The operations of a collection rule. Those of a comparison are its signs.
const (
	Common     = "intersection"
	Contains   = "contains"
	SharedWith = "reference_intersection_count"
)

// Rule is one rule of any type. The fields that its type has no use for are zero.
type Rule struct {
	Name string
	Type Type
	// Enforced is false for a sort, and for a rule that counts only inside a compound.
	Enforced bool

	// Measurements of a batchDistance are the one list of everybody's values.
	Measurements []*Expr
	Operation    string
	// Reference or Constant, if either, is what the measurements are held against.
	Reference *Expr
	Constant  Schedule
	// Min and Max bound a distance or a count.
	Min, Max Schedule

	MaxLatency Schedule
	// FromMean measures a latency's distance from the match's mean, and not from its lowest.
	FromMean bool
	// Aggregation makes a party's latency.
	Aggregation Aggregation

	Sort      Sort
	Statement *Statement

	// Sided says that it depends on who is on which team, and not only on who is in the match.
	Sided bool
	// NamesCopy says that it singles out some copies of a team from the others.
	NamesCopy bool
	// Spread, unless nil, is all that it says: that a column's highest and lowest value in the match are within a bound.
	Spread *Bound
	// Lasting says which of its limits, once broken, no further player can mend.
	Lasting Lasting
}

// Lasting marks a rule's lower and upper limit. A comparison has only the upper.
type Lasting struct{ Min, Max bool }

// Any reports whether the rule can say anything of a match that is not complete.
func (l Lasting) Any() bool { return l.Min || l.Max }

// Sort is an order of preference among an anchor's candidates.
type Sort struct {
	Column     int
	Descending bool
	// ByHighest picks the key of a map: that of the anchor's highest value, or else of its lowest.
	ByHighest bool
}

// Sorts reports whether the rule orders candidates, and refuses none.
func (r *Rule) Sorts() bool { return r.Type == AbsoluteSort || r.Type == DistanceSort }

// Reads reports whether the rule itself measures or sorts on the column.
func (r *Rule) Reads(column int) bool {
	reads := func(e *Expr) bool { return e != nil && e.Path().Leaf >= IDLeaf && e.Path().Column == column }
	return reads(r.Reference) || slices.ContainsFunc(r.Measurements, reads) || r.Sorts() && r.Sort.Column == column
}

// Schedule is a value that changes with waiting. Its steps ascend. It has no value before the first.
type Schedule []Step

// Step is a value from some wait on: a number, or the texts of a constant.
type Step struct {
	After  time.Duration
	Number float64
	Texts  []string
}

// StepAt returns the step that a wait has reached, or nil.
func (s Schedule) StepAt(waited time.Duration) *Step {
	for i := range slices.Backward(s) {
		if s[i].After <= max(waited, 0) {
			return &s[i]
		}
	}
	return nil
}

// Ceiling reads the schedule as an upper limit.
func (s Schedule) Ceiling(waited time.Duration) float64 {
	if step := s.StepAt(waited); step != nil {
		return step.Number
	}
	return math.Inf(1)
}

// Floor reads the schedule as a lower limit.
func (s Schedule) Floor(waited time.Duration) float64 {
	if step := s.StepAt(waited); step != nil {
		return step.Number
	}
	return math.Inf(-1)
}

// Highest is the loosest that an upper limit has been by the given wait.
func (s Schedule) Highest(by time.Duration) float64 {
	highest := s.Ceiling(0)
	for _, step := range s {
		if step.After <= by {
			highest = max(highest, step.Number)
		}
	}
	return highest
}

// Lowest is the loosest that a lower limit ever is.
func (s Schedule) Lowest() float64 {
	lowest := s.Floor(0)
	for _, step := range s {
		lowest = min(lowest, step.Number)
	}
	return lowest
}

// Forever is a wait past every step.
const Forever = time.Duration(math.MaxInt64)
