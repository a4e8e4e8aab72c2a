package constraint

import (
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// These kinds are written as a real one would be, and nothing outside this file knows of them.
// For want of a config key, a playlist asks for one by having its name as its description.

var _ = register(kind{
	rule: "one_clan", order: 72,
	compile: func(s *Set) Constraint {
		if s.Playlist.Description != "one_clan" {
			return nil
		}
		return &oneClan{set: s}
	},
	cause: says("Every possible match mixes two clans."),
})

// oneClan lets those with no clan play with anybody, so it cannot split the pool as match_on does.
type oneClan struct {
	indifferent
	set *Set
}

func (c *oneClan) Prepare() Scope { return Admits }

func (c *oneClan) Admits(m *teams.Match) bool {
	own := c.clanOf(m.Parties[m.Last()])
	return own == "" || !slices.ContainsFunc(m.Parties, func(party teams.Party) bool { return c.clanOf(party) != "" && c.clanOf(party) != own })
}

func (c *oneClan) clanOf(party teams.Party) string {
	return c.set.Tickets[party.Ticket].Players[0].Attributes["clan"].String
}

var _ = register(kind{
	rule: "one_party", order: 74,
	compile: func(s *Set) Constraint {
		if s.Playlist.Description != "one_party" {
			return nil
		}
		return oneParty{}
	},
	cause: says("Every possible match has two parties on a side."),
})

// oneParty allows a side at most one party of two or more.
type oneParty struct{ indifferent }

func (oneParty) Prepare() Scope { return Fits | Refuses }

func (oneParty) Fits(m *teams.Match, party int) bool {
	for other, side := range m.Sides {
		if other != party && side == m.Sides[party] && min(m.Parties[other].Size, m.Parties[party].Size) > 1 {
			return false
		}
	}
	return true
}

func (c oneParty) Miss(m *teams.Match) (miss float64) {
	for party := range m.Parties {
		if !c.Fits(m, party) {
			miss++
		}
	}
	return miss
}
