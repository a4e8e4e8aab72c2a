package constraint

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// axis is how a rule set's rules on distance narrow the pool. With no skill window, one attribute orders the lanes in
// place of the rating. A rule on another cuts them into cells.
//
// A cell is twice as wide as the rule's distance, and there are two grids of them that overlap by half. With a distance
// of 10, the cells are 0–20, 10–30, 20–40 and so on. Any tickets within 10 of one another share one of those.
type axis struct {
	// column is ruleset.None if the lanes keep their order. The spans bound it.
	column int
	spans  []ruleset.Bound
	// cellWidth is 0 if there are no cells.
	cellColumn int
	cellWidth  float64
}

func (c *ruleSet) chooseAxis() {
	a := &c.axis
	a.column = ruleset.None
	if !c.set.Nearest {
		return
	}
	c.set.Sort = c.table.Preference()
	if math.IsInf(c.set.Playlist.Skill.Start, 1) && c.rules.Plan.Axis != ruleset.None {
		a.column, c.set.Mutual = c.rules.Plan.Axis, false
	}
	for _, span := range c.rules.Plan.Spans {
		switch widest := span.Widest(ruleset.Forever); {
		case span.Column == a.column:
			a.spans = append(a.spans, span)
		case a.cellWidth == 0 && !math.IsInf(widest, 1):
			a.cellColumn, a.cellWidth = span.Column, 2*loosened(widest)
		}
	}
}

// loosened keeps a bound from cutting off, by rounding, a ticket that its rule allows.
func loosened(bound float64) float64 {
	const slack = 1e-6
	return bound*(1+slack) + slack
}

func (c *ruleSet) locate(e *Entry, ticket int32) {
	a := &c.axis
	if a.column != ruleset.None {
		e.Along = c.table.Mean(ticket, a.column)
		for _, span := range a.spans {
			e.Window = min(e.Window, loosened(span.Widest(max(e.Waited, 0))))
		}
	}
	if a.cellWidth > 0 {
		// A cell is named by its middle, in half widths. The one in whose middle the ticket is comes first.
		halves := 2 * c.table.Mean(ticket, a.cellColumn) / a.cellWidth
		below := math.Floor(halves)
		e.Cells = append(e.Cells, below, below+1)
		if halves-below >= 0.5 {
			slices.Reverse(e.Cells)
		}
	}
}

// ruleNeed is the Need of a rule that wants some kind of player.
type ruleNeed struct {
	ruleeval.Want
	of      *ruleSet
	shelves []int
	supply  []int16 // by ticket
	total   int
}

func (c *ruleSet) listNeeds() {
	wants := c.table.Wants()
	for _, want := range wants[:min(len(wants), maxShelves-c.set.Shelves)] {
		c.needs = append(c.needs, &ruleNeed{Want: want, of: c, shelves: []int{c.set.Shelves}, supply: make([]int16, len(c.set.Tickets))})
		c.set.Shelves++
		c.set.Greedy = c.set.Greedy || want.Vague
	}
}

// read notes a ticket's supply, and returns it.
func (n *ruleNeed) read(ticket int32) int {
	if int(ticket) == len(n.supply) {
		n.supply = append(n.supply, 0)
	}
	n.supply[ticket] = int16(n.of.table.Supply(&n.Want, ticket))
	n.total += n.Supply(ticket)
	return n.Supply(ticket)
}

func (n *ruleNeed) Shelves() []int { return n.shelves }

func (n *ruleNeed) Supply(ticket int32) int { return int(n.supply[ticket]) }

func (n *ruleNeed) speaksOf(side int) bool { return slices.Contains(n.Sides, n.of.sides[side]) }

func (n *ruleNeed) Lacks(m *teams.Match, greed int, bySide []int) {
	count := int(max(n.Count.Floor(n.of.rules.Stages[m.Stage]), 0))
	if n.Vague {
		count *= greed
	}
	clear(bySide)
	total := 0
	for i, side := range m.Sides {
		if n.speaksOf(side) {
			bySide[side] += n.Supply(m.Parties[i].Ticket)
			total += n.Supply(m.Parties[i].Ticket)
		}
	}
	for side, own := range bySide {
		switch {
		case !n.speaksOf(side):
		case n.EachSide:
			bySide[side] = count - own
		default:
			bySide[side] = count - total
		}
	}
}

// Demand counts only the sides that are sure to have players, since a rule says nothing of a team that has none.
func (n *ruleNeed) Demand(m *teams.Match, _ int) int {
	if !n.Certain {
		return 0
	}
	sides := 0
	for side := range n.of.sides {
		if n.speaksOf(side) && (m.Shape.Requires(side) || slices.Contains(m.Sides[:m.Held], side)) {
			sides++
		}
	}
	if !n.EachSide {
		sides = min(sides, 1)
	}
	// A new match may turn out to be at a later stage than the search is, but that stage has a search of its own.
	count := n.Count.Floor(n.of.rules.Stages[m.Stage])
	if m.Open != nil {
		count = n.Count.Lowest()
	}
	demand := sides * int(max(count, 0))
	for _, held := range m.Parties[:m.Held] {
		demand -= n.Supply(held.Ticket)
	}
	return demand
}
