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
	// inPlay marks the sides that count as teams even with no players, and mayBeEmpty those that always do.
	inPlay, mayBeEmpty []bool
	names              map[string]int // of the rule set's sides
}

// newLineup has one side more than the set, for tickets that count only for their wait.
func newLineup(set *ruleset.Set) lineup {
	l := lineup{sides: make([][]int32, set.Sides()+1), inPlay: make([]bool, set.Sides()+1)}
	for _, team := range set.Teams {
		for n := range team.Count {
			l.mayBeEmpty = append(l.mayBeEmpty, team.MinPlayers.Lowest() == 0 && float64(n) < team.MinCount.Lowest())
		}
	}
	return l
}

type placed struct {
	ticket int32
	side   int
	// waited sets the limits of the line-up as far as here, and is the wait of the ticket timer.
	timer  int32
	waited time.Duration
}

// Begin starts an empty line-up of a new match in the region.
func (t *Table) Begin(region string) {
	t.Clear()
	t.region = region
	copy(t.inPlay, t.mayBeEmpty)
}

// BeginOpen starts an empty line-up of an open match. For each of the match's sides it returns the line-up's, or else
// nil if the rule set has no such teams, as when it has changed since the match began.
func (t *Table) BeginOpen(open *mmf.OpenMatch) (sides []int) {
	t.Begin(open.Region)
	if t.names == nil {
		t.names = map[string]int{}
		for at, side := range t.playlist.Sides() {
			t.names[side.Name] = at
		}
	}
	for i := range open.Sides {
		at, known := t.names[open.Sides[i].Name]
		if !known {
			return nil
		}
		sides = append(sides, at)
		t.inPlay[at] = t.inPlay[at] || !open.Sides[i].Optional
	}
	return sides
}

// Clear takes every ticket out of the line-up.
func (t *Table) Clear() {
	for _, p := range t.all {
		t.sides[p.side] = t.sides[p.side][:0]
	}
	t.all = t.all[:0]
}

// Bench is the side for a ticket that has none yet. Only its wait counts.
func (t *Table) Bench() int { return len(t.mayBeEmpty) }

// Put adds a ticket to a side. For rules that are not Sided, any side will do.
func (t *Table) Put(side int, ticket int32) {
	next := placed{ticket, side, ticket, t.rows[ticket].waited}
	if len(t.all) > 0 {
		before := &t.all[len(t.all)-1]
		if next.waited == before.waited || (next.waited < before.waited) == t.Set.Algorithm.ByOldest {
			next.timer, next.waited = before.timer, before.waited
		}
	}
	t.sides[side] = append(t.sides[side], ticket)
	t.all = append(t.all, next)
}

// Waited is the wait that sets the line-up's limits: its newest ticket's, or its oldest's if the rule set says so.
func (t *Table) Waited() time.Duration {
	if len(t.all) == 0 {
		return 0
	}
	return t.all[len(t.all)-1].waited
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
