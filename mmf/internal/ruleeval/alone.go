package ruleeval

import (
	"cmp"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// HoldsAlone reports whether a ticket could be in a match of the given wait in the region, by the rules that no company
// could mend and that do not care about sides. It ends the line-up in hand.
func (t *Table) HoldsAlone(ticket int32, region string, waited time.Duration) bool {
	t.alone(ticket, 0, region, waited)
	return !slices.ContainsFunc(t.rules[Whole|SoFar], func(r *ruleset.Rule) bool { return r.Spread == nil && t.judge(r, true).miss > 0 })
}

// alone makes a line-up of one ticket, as if it had waited so long.
func (t *Table) alone(ticket int32, side int, region string, waited time.Duration) {
	t.Begin(region)
	t.Put(side, ticket)
	t.all[0].waited = waited
}

// LoneBreach returns a rule that keeps a ticket out of every match, whatever its side, region, company and wait, or nil.
// It ends the line-up in hand.
func (t *Table) LoneBreach(ticket int32) (last *Breach) {
	sides := 1
	if t.Has(Sided | SoFar) {
		sides = t.Set.Sides()
	}
	for _, waited := range slices.Backward(t.Set.Stages) {
		for side := range sides {
			t.alone(ticket, side, "", waited) // where every latency is 0
			breach := t.Breach(Whole | Sided | SoFar)
			if breach == nil {
				return nil
			}
			last = cmp.Or(last, breach)
		}
	}
	return last
}

// ReachBreach returns a latency rule that keeps a ticket out of every match in the region, whatever its attributes,
// company and wait, or nil. It ends the line-up in hand.
func (t *Table) ReachBreach(ticket int32, region string) (last *Breach) {
	judged := func(r *ruleset.Rule) (v verdict) {
		t.judgeLatency(&v, r, true)
		return v
	}
	for _, waited := range slices.Backward(t.Set.Stages) {
		t.alone(ticket, 0, region, waited)
		r := t.Set.Fatal(func(r *ruleset.Rule) bool { return r.Type == ruleset.Latency && judged(r).miss > 0 })
		if r == nil {
			return nil
		}
		last = cmp.Or(last, t.breachOf(r, judged(r), true))
	}
	return last
}
