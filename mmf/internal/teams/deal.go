package teams

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// dealing is the memory of the greedy method.
type dealing struct {
	mix   sizes.Mix
	order []int
	// excess is, for each side, how far its players so far are above the match's mean, added up.
	excess []float64
	// wanted is how many more parties of the size in hand each side takes, and open lists the sides that take any.
	wanted, open []int
}

// deal seats the joiners greedily, with no regard to ties or rules: the large parties first, and each round's strongest
// to the side that is weakest so far. It fails only if the party sizes allow no seating.
func (s *Seater) deal() bool {
	m, d := s.m, &s.dealing
	order := s.largestFirst()
	d.mix = zeroed(d.mix, int(s.parties[order[0]].Size)+1)
	for _, party := range order {
		d.mix[s.parties[party].Size]++
	}
	places := m.Shape.Plan(s.frame, d.mix, s.lead)
	m.Work += 3*len(order) + m.Shape.TakeWork()
	if places == nil {
		return false
	}
	var all Team
	for _, party := range s.parties {
		all.Add(party)
	}
	d.excess, d.wanted = zeroed(d.excess, len(s.frame)), zeroed(d.wanted, len(s.frame))
	seat := func(party, side int) {
		m.Sides[party] = side
		d.excess[side] += (s.parties[party].Rating - all.strength()) * float64(s.parties[party].Size)
	}
	for party := range m.Held {
		seat(party, m.Sides[party])
	}
	for next := 0; next < len(places); {
		d.open = d.open[:0]
		for _, place := range places[next : next+d.mix[places[next].Size]] {
			if d.wanted[place.Side] == 0 {
				d.open = append(d.open, place.Side)
			}
			d.wanted[place.Side]++
		}
		for len(d.open) > 0 {
			slices.SortFunc(d.open, func(a, b int) int { return cmp.Or(cmp.Compare(d.excess[a], d.excess[b]), a-b) })
			for _, side := range d.open {
				seat(order[next], side)
				d.wanted[side]--
				next++
			}
			d.open = slices.DeleteFunc(d.open, func(side int) bool { return d.wanted[side] == 0 })
		}
	}
	return true
}

// largestFirst lists the joiners by size and then by rating, both descending.
func (s *Seater) largestFirst() []int {
	parties, order := s.parties, s.dealing.order[:0]
	for party := s.m.Held; party < len(parties); party++ {
		order = append(order, party)
	}
	slices.SortFunc(order, func(a, b int) int {
		if parties[a].Size != parties[b].Size {
			return int(parties[b].Size - parties[a].Size)
		}
		return cmp.Or(cmp.Compare(parties[b].Rating, parties[a].Rating), a-b)
	})
	s.dealing.order = order
	return order
}
