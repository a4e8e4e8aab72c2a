package teams

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Proposer turns seatings into proposals. It is not safe for concurrent use.
type Proposer struct {
	sides   []playlist.Side
	bots    bool
	counts  []headCount
	tickets slab[*mmf.Ticket]
	teams   slab[mmf.Side]
}

type headCount struct{ tickets, players int }

// NewProposer returns a Proposer for the playlist.
func NewProposer(p *playlist.Playlist) *Proposer {
	return &Proposer{sides: p.Sides(), bots: p.ShortHanded.Mode == playlist.Bots}
}

// Propose returns a seated match as a proposal. A new match's anchor is its first party, and a join's is its oldest.
func (p *Proposer) Propose(m *Match, tickets []*mmf.Ticket) mmf.Proposal {
	joiners, joinersSides := m.Parties[m.Held:], m.Sides[m.Held:]
	proposal := mmf.Proposal{Anchor: tickets[joiners[0].Ticket], Region: m.Region, Quality: m.Quality, Joins: m.Open}
	count := len(p.sides)
	if m.Open != nil {
		count = len(m.Open.Sides)
	}
	p.counts = zeroed(p.counts, count)
	for i, party := range joiners {
		p.counts[joinersSides[i]].tickets++
		p.counts[joinersSides[i]].players += int(party.Size)
	}
	sides := p.teams.take(count)
	for i, heads := range p.counts {
		side := mmf.Side{Tickets: p.tickets.take(heads.tickets)}
		switch {
		case m.Open != nil:
			side.Name = m.Open.Sides[i].Name
		case p.bots:
			side.Name, side.Bots = p.sides[i].Name, p.sides[i].Size-heads.players
		default:
			side.Name = p.sides[i].Name
		}
		sides = append(sides, side)
	}
	for i, party := range joiners {
		t, side := tickets[party.Ticket], &sides[joinersSides[i]]
		side.Tickets = append(side.Tickets, t)
		if m.Open != nil && rules.OldestFirst(t, proposal.Anchor) < 0 {
			proposal.Anchor = t
		}
	}
	proposal.Sides = slices.DeleteFunc(sides, func(side mmf.Side) bool { return len(side.Tickets) == 0 && side.Bots == 0 })
	return proposal
}

// slab cuts many small slices from a few allocations.
type slab[T any] struct {
	free []T
	size int
}

// take returns an empty slice with room for exactly n, so that appending more never reaches a neighbour.
func (s *slab[T]) take(n int) []T {
	const largestBlock = 4096
	if len(s.free) < n {
		s.size = max(min(2*s.size, largestBlock), n)
		s.free = make([]T, s.size)
	}
	taken := s.free[:0:n]
	s.free = s.free[n:]
	return taken
}
