package constraint

import (
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// Avoid is the rule that nobody has a team-mate from their avoid list.
const Avoid Rule = "avoid"

var _ = register(kind{
	rule: Avoid, order: 70,
	compile: func(s *Set) Constraint {
		return &ties{set: s, names: func(ids []string, player *mmf.Player) []string { return append(ids, player.Avoid...) }}
	},
	cause: says("Every possible match breaks an avoid list."),
})

// ties keeps the tickets of a match on different sides, or else on the same one, if a player of either names one of the other.
type ties struct {
	indifferent
	set      *Set
	names    conflict.Names
	together bool

	// anyNamed spares a pass in which nobody names anybody a second reading of its tickets.
	anyNamed bool
	ids      []string
	graph    *conflict.Graph
}

func (c *ties) Enter(_ *Entry, t *mmf.Ticket) bool {
	for i := 0; i < len(t.Players) && !c.anyNamed; i++ {
		c.ids = c.names(c.ids[:0], &t.Players[i])
		c.anyNamed = len(c.ids) > 0
	}
	return true
}

func (c *ties) Reopen(e *Entry, open *mmf.OpenMatch) {
	for i := range open.Sides {
		for _, t := range open.Sides[i].Tickets {
			c.Enter(e, t)
		}
	}
}

func (c *ties) Prepare() Scope {
	if c.anyNamed {
		c.graph = conflict.Among(c.set.Tickets, c.names)
	}
	if c.graph == nil {
		return 0
	}
	return Admits
}

// Admits refuses nobody. Whether the ties can all be kept is for the seating to find out.
func (c *ties) Admits(m *teams.Match) bool {
	others := c.graph.Of(m.Parties[m.Last()].Ticket)
	if len(others) == 0 {
		return true
	}
	m.Work += m.Last() / 8
	for i, party := range m.Parties[:m.Last()] {
		if _, named := slices.BinarySearch(others, party.Ticket); named {
			m.TieLast(i, c.together)
		}
	}
	return true
}
