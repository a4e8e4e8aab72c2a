package teams

import (
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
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

// Propose returns the seating as a proposal, anchored on its first party. The parties' indexes point into tickets.
func (p *Proposer) Propose(seating *Seating, tickets []*mmf.Ticket, region string) mmf.Proposal {
	p.counts = zeroed(p.counts, len(p.sides))
	for i, party := range seating.Parties {
		p.counts[seating.Sides[i]].tickets++
		p.counts[seating.Sides[i]].players += int(party.Size)
	}
	sides := p.teams.take(len(p.sides))
	for i, side := range p.sides {
		sides = append(sides, mmf.Side{Name: side.Name, Tickets: p.tickets.take(p.counts[i].tickets)})
		if p.bots {
			sides[i].Bots = side.Size - p.counts[i].players
		}
	}
	for i, party := range seating.Parties {
		side := &sides[seating.Sides[i]]
		side.Tickets = append(side.Tickets, tickets[party.Ticket])
	}
	kept := sides[:0]
	for _, side := range sides {
		if len(side.Tickets) > 0 || side.Bots > 0 {
			kept = append(kept, side)
		}
	}
	return mmf.Proposal{Anchor: tickets[seating.Parties[0].Ticket], Region: region, Sides: kept, Quality: seating.Quality}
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
