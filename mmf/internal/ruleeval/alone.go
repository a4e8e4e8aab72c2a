package ruleeval

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// LoneBreach returns a rule that keeps a ticket out of every match, whatever its side, region, company and wait, or nil.
// It ends the line-up in hand.
func (t *Table) LoneBreach(ticket int32) *Breach {
	sides := 1
	if t.Has(Sided | SoFar) {
		sides = t.Set.Sides()
	}
	return t.afterAnyWait(ticket, func() (first *Breach) {
		for side := range sides {
			t.Begin("") // where every latency is 0
			t.Put(side, ticket)
			breach := t.Breach(Whole | Sided | SoFar)
			if breach == nil {
				return nil
			}
			first = cmp.Or(first, breach)
		}
		return first
	})
}

// ReachBreach returns a latency rule that keeps a ticket out of every match in the region, whatever its attributes,
// company and wait, or nil. It ends the line-up in hand.
func (t *Table) ReachBreach(ticket int32, region string) *Breach {
	t.Begin(region)
	t.Put(0, ticket)
	judged := func(r *ruleset.Rule) (v verdict) {
		t.judgeLatency(&v, r, true)
		return v
	}
	return t.afterAnyWait(ticket, func() *Breach {
		r := t.Set.Fatal(func(r *ruleset.Rule) bool { return r.Type == ruleset.Latency && judged(r).miss > 0 })
		if r == nil {
			return nil
		}
		return t.breachOf(r, judged(r), true)
	})
}

// afterAnyWait tries the ticket at each stage. It returns the last stage's breach, or nil if any stage has none.
func (t *Table) afterAnyWait(ticket int32, try func() *Breach) (last *Breach) {
	r := &t.rows[ticket]
	defer func(own row) { *r = own }(*r)
	for _, r.waited = range slices.Backward(t.Set.Stages) {
		breach := try()
		if breach == nil {
			return nil
		}
		last = cmp.Or(last, breach)
	}
	return last
}
