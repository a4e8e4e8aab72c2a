package ruleeval

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// rounding keeps a mean that is exactly at its limit from failing by its last bit.
const rounding = 1e-9

// verdict is how far a line-up is from obeying a rule. It obeys if miss is 0.
type verdict struct {
	miss float64
	// measured is the value that missed by the most, worst by how much, and reference what a comparison held it against.
	measured, worst, reference float64
	// apart says that what missed was a latency's distance from the others.
	apart bool
}

func (v *verdict) missed(measured, by float64) {
	if v.miss += by; by > v.worst {
		v.measured, v.worst = measured, by
	}
}

type bounds struct{ least, most float64 }

func (v *verdict) hold(measured float64, b bounds) {
	if measured > b.most+rounding {
		v.missed(measured, measured-b.most)
	} else if measured < b.least-rounding {
		v.missed(measured, b.least-measured)
	}
}

func (t *Table) judge(r *ruleset.Rule, soFar bool) (v verdict) {
	if soFar && !r.Lasting.Any() {
		return v
	}
	waited := t.Waited()
	b := bounds{r.Min.Floor(waited), r.Max.Ceiling(waited)}
	if soFar && !r.Lasting.Min {
		b.least = math.Inf(-1)
	}
	if soFar && !r.Lasting.Max {
		b.most = math.Inf(1)
	}
	switch r.Type {
	case ruleset.Compound:
		v.miss = t.statementMiss(r.Statement, soFar)
	case ruleset.Latency:
		t.judgeLatency(&v, r, soFar)
	case ruleset.Collection:
		t.judgeCollection(&v, r, b)
	default:
		t.judgeValues(&v, r, b)
	}
	return v
}

// judgeValues judges a distance, a comparison or a batchDistance.
func (t *Table) judgeValues(v *verdict, r *ruleset.Rule, b bounds) {
	if r.Reference == nil && r.Constant == nil {
		t.judgeAmongThemselves(v, r, b)
		return
	}
	reference := t.referenceOf(r)
	if len(reference) == 0 {
		return // of a team that has nobody
	}
	v.reference = reference[0]
	for _, m := range r.Measurements {
		t.evaluate(m, &t.measured)
		for _, x := range t.measured.items {
			switch {
			case r.Type == ruleset.Distance:
				v.hold(math.Abs(x-v.reference), b)
			case compares(x, r.Operation, v.reference):
			case m.Shape.Element == ruleset.Strings:
				v.missed(x, 1)
			default:
				v.missed(x, math.Abs(x-v.reference)+rounding)
			}
		}
	}
}

func (t *Table) referenceOf(r *ruleset.Rule) []float64 {
	if r.Reference != nil {
		t.evaluate(r.Reference, &t.reference)
		return t.reference.items
	}
	t.reference.reset()
	step := r.Constant.StepAt(t.Waited())
	if step.Texts == nil {
		t.reference.items = append(t.reference.items, step.Number)
	}
	for _, text := range step.Texts {
		t.reference.items = append(t.reference.items, t.word(text))
	}
	return t.reference.items
}

func compares(x float64, operation string, reference float64) bool {
	if math.Abs(x-reference) <= rounding {
		x = reference
	}
	switch operation {
	case "=":
		return x == reference
	case "!=":
		return x != reference
	case "<":
		return x < reference
	case "<=":
		return x <= reference
	case ">":
		return x > reference
	default:
		return x >= reference
	}
}

// judgeAmongThemselves pools the measurements that are one value or one list. Lists of lists go list by list.
func (t *Table) judgeAmongThemselves(v *verdict, r *ruleset.Rule, b bounds) {
	pool := t.reference.items[:0]
	for _, m := range r.Measurements {
		if t.evaluate(m, &t.measured); m.Shape.Depth < 2 {
			pool = append(pool, t.measured.items...)
			continue
		}
		for i := range t.measured.lists {
			v.among(t.measured.list(i), r, b)
		}
	}
	v.among(pool, r, b)
	t.reference.items = pool
}

// among measures the span of a batchDistance's numbers, and otherwise counts different or repeated values.
func (v *verdict) among(values []float64, r *ruleset.Rule, b bounds) {
	switch {
	case len(values) < 2:
	case r.Max != nil:
		v.hold(slices.Max(values)-slices.Min(values), b)
	case r.Operation == "!=":
		v.hold(float64(len(values)-len(distinct(values))), bounds{0, 0})
	case slices.ContainsFunc(values, func(x float64) bool { return x != values[0] }):
		v.hold(float64(len(distinct(values))), bounds{1, 1})
	}
}

func (t *Table) judgeCollection(v *verdict, r *ruleset.Rule, b bounds) {
	var reference []float64
	if r.Operation != ruleset.Common {
		reference = distinct(t.referenceOf(r))
	}
	isReferred := func(item float64) bool {
		_, found := slices.BinarySearch(reference, item)
		return found
	}
	for _, m := range r.Measurements {
		n := &t.measured
		t.evaluate(m, n)
		for g := range n.groups {
			switch first, end := n.group(g); {
			case r.Operation == ruleset.Common:
				if first < end {
					v.hold(float64(len(t.common(n, first, end))), b)
				}
			case r.Operation == ruleset.Contains && m.Shape.Owned:
				v.hold(countOf(n.between(first, end), isReferred), b)
			default:
				for i := int(first); i < int(end); i++ {
					v.hold(countOf(countable(n.list(i), r), isReferred), b)
				}
			}
		}
	}
}

// countable returns a list's values: each once for an intersection, and as often as they occur for contains.
func countable(list []float64, r *ruleset.Rule) []float64 {
	if r.Operation == ruleset.Contains {
		return list
	}
	return distinct(list)
}

func countOf(items []float64, counts func(float64) bool) (count float64) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}

// statementMiss, while the match is not complete, is 0 for whatever a further player could change.
func (t *Table) statementMiss(s *ruleset.Statement, soFar bool) float64 {
	switch {
	case s.Operator == "":
		return t.judge(&t.Set.Rules[s.Rule], soFar).miss
	case soFar && (s.Operator == ruleset.Not || s.Operator == ruleset.Xor):
		return 0
	}
	sum, least, held := 0.0, math.Inf(1), 0
	for _, operand := range s.Operands {
		miss := t.statementMiss(operand, soFar)
		if sum, least = sum+miss, min(least, miss); miss == 0 {
			held++
		}
	}
	switch {
	case s.Operator == ruleset.And:
		return sum
	case s.Operator == ruleset.Not:
		return float64(held)
	case s.Operator == ruleset.Xor && held > 1:
		return float64(held - 1)
	default:
		return least
	}
}
