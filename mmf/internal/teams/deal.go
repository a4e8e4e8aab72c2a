package teams

import (
	"cmp"
	"math"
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

// deal seats the parties greedily, with no regard to conflicts: the large ones first, and each round's strongest
// to the side that is weakest so far. It fails only if the party sizes allow no seating.
func (s *Seater) deal() bool {
	parties, d := s.seating.Parties, &s.dealing
	d.order = s.largestFirst(d.order)
	d.mix = zeroed(d.mix, int(parties[d.order[0]].Size)+1)
	var all Team
	for _, party := range parties {
		d.mix[party.Size]++
		all.Add(party)
	}
	places := s.packer.Plan(s.frame, d.mix, s.lead)
	s.Work += 3*len(parties) + s.packer.TakeWork()
	if places == nil {
		return false
	}
	d.excess, d.wanted = zeroed(d.excess, len(s.frame)), zeroed(d.wanted, len(s.frame))
	for next := 0; next < len(places); {
		d.open = d.open[:0]
		for _, place := range places[next : next+d.mix[places[next].Size]] {
			if d.wanted[place.Side]++; d.wanted[place.Side] == 1 {
				d.open = append(d.open, place.Side)
			}
		}
		for len(d.open) > 0 {
			slices.SortFunc(d.open, func(a, b int) int { return cmp.Or(cmp.Compare(d.excess[a], d.excess[b]), a-b) })
			for _, side := range d.open {
				party := d.order[next]
				next++
				s.seating.Sides[party] = side
				d.excess[side] += (parties[party].Rating - all.strength()) * float64(parties[party].Size)
				d.wanted[side]--
			}
			d.open = slices.DeleteFunc(d.open, func(side int) bool { return d.wanted[side] == 0 })
		}
	}
	return true
}

// largestFirst lists the parties by size and then by rating, both descending.
func (s *Seater) largestFirst(order []int) []int {
	parties := s.seating.Parties
	order = resize(order, len(parties))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		if parties[a].Size != parties[b].Size {
			return int(parties[b].Size - parties[a].Size)
		}
		return cmp.Or(cmp.Compare(parties[b].Rating, parties[a].Rating), a-b)
	})
	return order
}

// mend tries to settle each conflict with one swap, and reports whether all are settled.
func (s *Seater) mend() bool {
	parties := s.seating.Parties
	for a := range parties {
		for b := 0; !s.settled(a); b++ {
			if b == len(parties) {
				return false
			}
			if parties[a].Size == parties[b].Size && s.maySwap(a, b) {
				s.swap(a, b)
			}
		}
	}
	return true
}

func (s *Seater) swap(a, b int) {
	sides := s.seating.Sides
	sides[a], sides[b] = sides[b], sides[a]
}

func (s *Seater) maySwap(a, b int) bool {
	if s.ruled != nil && s.ruled.roles > 0 && s.gainOfSwap(a, b) < 0 {
		return false
	}
	s.swap(a, b)
	peace := s.settled(a) && s.settled(b)
	s.swap(a, b)
	return peace
}

// closeEnough is a gap in rating points that is not worth another swap.
const closeEnough = 0.01

// polish swaps parties of one size for as long as that brings the strongest or the weakest side in.
func (s *Seater) polish() {
	s.sumTeams()
	for range s.seating.Parties {
		weakest, strongest := s.extremes()
		if s.teams[strongest].strength()-s.teams[weakest].strength() < closeEnough {
			return
		}
		lowered, raised := s.bringIn(strongest), s.bringIn(weakest)
		if !lowered && !raised {
			return
		}
	}
}

func (s *Seater) extremes() (weakest, strongest int) {
	least, most := math.Inf(1), math.Inf(-1)
	for side := range s.teams {
		if s.teams[side].Players == 0 {
			continue
		}
		strength := s.teams[side].strength()
		if strength < least {
			weakest, least = side, strength
		}
		if strength > most {
			strongest, most = side, strength
		}
	}
	return weakest, strongest
}

// bringIn makes the swap with another side that narrows the gap between the two the most, if there is one.
// Neither side ends up beyond where the other was, so the match's own gap never grows.
func (s *Seater) bringIn(side int) bool {
	parties, sides, own := s.seating.Parties, s.seating.Sides, &s.teams[side]
	bestA, bestB, bestGain, bestShift := 0, 0, closeEnough/2, 0.0
	for a := range parties {
		if sides[a] != side {
			continue
		}
		s.Work += len(parties) / 16
		for b := range parties {
			if parties[b].Size != parties[a].Size || sides[b] == side {
				continue
			}
			other, shift := &s.teams[sides[b]], (parties[a].Rating-parties[b].Rating)*float64(parties[a].Size)
			gap := own.strength() - other.strength()
			after := gap - shift/float64(own.Players) - shift/float64(other.Players)
			gain := math.Abs(gap) - math.Abs(after)
			if gain > bestGain && math.Abs(shift) <= math.Abs(gap)*float64(min(own.Players, other.Players)) && s.maySwap(a, b) {
				bestA, bestB, bestGain, bestShift = a, b, gain, shift
			}
		}
	}
	if bestA == bestB {
		return false
	}
	// The variances go stale, until the teams are next summed.
	own.rating -= bestShift
	s.teams[sides[bestB]].rating += bestShift
	s.swap(bestA, bestB)
	return true
}
