package ruleeval

import (
	"math"
	"time"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
)

// lineup is the match in hand.
type lineup struct {
	region string
	// sides has the tickets on each side of a full match, and all has them in the order in which they were put.
	sides [][]int32
	all   []placed
	// inPlay marks the sides that count as teams even with no players.
	inPlay []bool
	names  map[string]int // of the rule set's sides
}

type placed struct {
	ticket int32
	side   int
	// timer is the ticket whose wait sets the limits of the line-up as far as here.
	timer int32
}

// Begin starts an empty line-up of so many sides in the region.
func (t *Table) Begin(region string, sides int) {
	for _, p := range t.all {
		t.sides[p.side] = t.sides[p.side][:0]
	}
	for len(t.sides) < max(sides, t.Set.Sides()) {
		t.sides, t.inPlay = append(t.sides, nil), append(t.inPlay, false)
	}
	t.region, t.all = region, t.all[:0]
	clear(t.inPlay)
}

// Put adds a ticket to a side. For rules that are not Sided, any side will do.
func (t *Table) Put(side int, ticket int32) {
	timer := ticket
	if len(t.all) > 0 {
		before := t.all[len(t.all)-1].timer
		if own, other := t.rows[ticket].waited, t.rows[before].waited; own == other || (own < other) == t.Set.Algorithm.ByOldest {
			timer = before
		}
	}
	t.sides[side], t.all = append(t.sides[side], ticket), append(t.all, placed{ticket, side, timer})
}

// Undo takes back the last Put.
func (t *Table) Undo() {
	side := t.all[len(t.all)-1].side
	t.sides[side], t.all = t.sides[side][:len(t.sides[side])-1], t.all[:len(t.all)-1]
}

// Waited is the wait that sets the line-up's limits: its newest ticket's, or its oldest's if the rule set says so.
func (t *Table) Waited() time.Duration {
	if len(t.all) == 0 {
		return 0
	}
	return t.rows[t.all[len(t.all)-1].timer].waited
}

// Scope selects rules.
type Scope uint8

// The scopes. Add Whole, Sided or both to SoFar.
const (
	// Whole rules depend only on who is in the match, and Sided ones also on who is on which team.
	Whole Scope = 1 << iota
	Sided
	// SoFar asks of a line-up that is not complete only what no further player could mend.
	SoFar
	allScopes = Whole | Sided | SoFar
)

func (s Scope) covers(r *ruleset.Rule) bool {
	return (s&SoFar == 0 || r.Lasting.Any()) && (r.Sided && s&Sided != 0 || !r.Sided && s&Whole != 0)
}

// Has reports whether any rule is in the scope.
func (t *Table) Has(scope Scope) bool {
	return len(t.rules[scope]) > 0 || scope&Whole != 0 && len(t.Set.Plan.Spans) > 0
}

// Holds reports whether the line-up obeys the rules in the scope.
func (t *Table) Holds(scope Scope) bool {
	for _, r := range t.rules[scope] {
		if r.Spread != nil && !t.within(r.Spread) || r.Spread == nil && t.judge(r, scope&SoFar != 0).miss > 0 {
			return false
		}
	}
	return scope&(Whole|SoFar) != Whole|SoFar || t.withinSpans()
}

// Miss is 0 if the line-up obeys the rules in the scope, and grows with how far it is from that.
func (t *Table) Miss(scope Scope) (miss float64) {
	for _, r := range t.rules[scope] {
		// Rules differ in scale, so no one of them counts for more than 1.
		m := t.judge(r, scope&SoFar != 0).miss
		miss += m / (m + 1)
	}
	return miss
}

// withinSpans applies the bounds that follow from rules which cannot themselves be judged early.
func (t *Table) withinSpans() bool {
	for i := range t.Set.Plan.Spans {
		if span := &t.Set.Plan.Spans[i]; span.Factor > 1 && !t.Set.Plan.Tightens && !t.within(span) {
			return false
		}
	}
	return true
}

// within is the short way to judge the commonest rules, equality and distance among all the players.
func (t *Table) within(spread *ruleset.Bound) bool {
	low, high, width := math.Inf(1), math.Inf(-1), len(t.Set.Columns)
	for _, p := range t.all {
		r := &t.rows[p.ticket]
		for player := int(r.first); player < int(r.first+r.players); player++ {
			// The built-in min and max would pass on the NaN of a missing value.
			x := t.cells[player*width+spread.Column]
			if x < low {
				low = x
			}
			if x > high {
				high = x
			}
		}
	}
	t.Work += len(t.all) / 16
	return high <= low || spread.Factor > 0 && high-low <= spread.At(t.Waited())+rounding
}

// TakeWork returns the Work done since it was last called.
func (t *Table) TakeWork() int {
	work := t.Work
	t.Work = 0
	return work
}

// BeginOpen adds an open match's tickets, and starts a line-up of them. For each of the match's sides it returns the
// line-up's, or else nil if the rule set has no such teams, as when it has changed since the match began.
func (t *Table) BeginOpen(open *mmf.OpenMatch) (sides []int) {
	t.Begin(open.Region, len(open.Sides))
	if t.playlist.RuleSet != nil && t.names == nil {
		t.names = map[string]int{}
		for at, side := range t.playlist.Sides() {
			t.names[side.Name] = at
		}
	}
	for at := range open.Sides {
		side := &open.Sides[at]
		if t.names != nil {
			var known bool
			if at, known = t.names[side.Name]; !known {
				return nil
			}
		}
		sides, t.inPlay[at] = append(sides, at), !side.Optional
		for _, ticket := range side.Tickets {
			index, _ := t.add(ticket, row{waited: t.now.Sub(open.OpenedAt), held: true})
			t.Put(at, index)
		}
	}
	return sides
}
