package constraint

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// The rules on parties.
const (
	PartySizes    Rule = "party_sizes"
	PartyMismatch Rule = "party_mismatch"
)

var _ = register(kind{
	rule: PartySizes, order: 10,
	compile: func(s *Set) Constraint { return &parties{set: s} },
	cause:   says("The sizes of the waiting parties cannot make up the teams with it."),
})

// parties is what every playlist has: parties of a bounded size, a match that is full until it may start short, and
// nobody in a match twice. Whether the sizes add up is for the match's Shape to say.
type parties struct {
	indifferent
	set *Set
	// barred has the players who are in the open match, or have left it. It is read only once a candidate comes.
	barred   []string
	barredBy *mmf.OpenMatch
}

func (c *parties) Enter(_ *Entry, t *mmf.Ticket) bool {
	return len(t.Players) <= c.set.Playlist.Party.MaxSize
}

func (c *parties) Prepare() Scope {
	if len(c.set.Open) > 0 {
		return Begins | Suits
	}
	return Begins
}

func (c *parties) Begin(m *teams.Match) bool {
	if m.Open == nil && !rules.MayStartShort(c.set.Playlist, m.Waited) {
		m.Fewest = m.Shape.Seats()
	}
	return true
}

func (c *parties) Suits(m *teams.Match, party teams.Party) bool {
	if m.Open == nil {
		return true
	}
	if c.barredBy != m.Open {
		c.barredBy = m.Open
		c.barred = append(c.barred[:0], m.Open.Departed...)
		for _, held := range m.Parties[:m.Held] {
			players := c.set.Tickets[held.Ticket].Players
			for i := range players {
				c.barred = append(c.barred, players[i].ID)
			}
		}
	}
	players := c.set.Tickets[party.Ticket].Players
	for i := range players {
		if slices.Contains(c.barred, players[i].ID) {
			return false
		}
	}
	return true
}

var _ = register(kind{
	rule: PartyMismatch, order: 50,
	compile: func(s *Set) Constraint {
		if s.Playlist.Party.MaxMismatch == nil {
			return nil
		}
		return &mismatch{ramp: *s.Playlist.Party.MaxMismatch}
	},
	cause: says("Every possible match sets a party against much smaller ones."),
})

// mismatch bounds how much the sides' largest parties differ.
type mismatch struct {
	indifferent
	ramp playlist.Ramp
}

func (c *mismatch) Prepare() Scope { return Begins }

func (c *mismatch) Begin(m *teams.Match) bool {
	if allowed := c.ramp.At(m.Waited); m.Open == nil {
		m.Mismatch = int(min(allowed, sizes.AnyMismatch))
	} else {
		m.MaxParty = min(m.MaxParty, sizes.PartyLimit(m.Open, allowed))
	}
	return true
}
