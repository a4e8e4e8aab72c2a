package teams

import "math"

// Every step here swaps two joiners of one size, so a seating stays within its frame.

// closeEnough is a gap in rating points that is not worth another swap.
const closeEnough = 0.01

func (s *Seater) swap(a, b int) { s.m.Sides[a], s.m.Sides[b] = s.m.Sides[b], s.m.Sides[a] }

func (s *Seater) swappable(a, b int) bool {
	return s.parties[a].Size == s.parties[b].Size && s.m.Sides[a] != s.m.Sides[b]
}

// maySwap reports whether a swap would leave both parties settled, at no greater cost.
func (s *Seater) maySwap(a, b int) bool {
	if !s.swappable(a, b) || s.rules.Prices && s.saving(a, b) < 0 {
		return false
	}
	s.swap(a, b)
	settled := s.settled(a) && s.settled(b)
	s.swap(a, b)
	return settled
}

// saving is by how much a swap would lower the cost.
func (s *Seater) saving(a, b int) Cost {
	own, other := s.m.Sides[a], s.m.Sides[b]
	s.pricings++
	before := s.cost(own, Impossible) + s.cost(other, Impossible)
	s.swap(a, b)
	after := s.cost(own, Impossible) + s.cost(other, Impossible)
	s.swap(a, b)
	return before - after
}

// mend tries to settle each party with one swap, and reports whether all are settled.
func (s *Seater) mend() bool {
	for a := s.m.Held; a < len(s.parties); a++ {
		if s.settled(a) {
			continue
		}
		b := s.m.Held
		for b < len(s.parties) && !s.maySwap(a, b) {
			b++
		}
		if b == len(s.parties) {
			return false
		}
		s.swap(a, b)
	}
	return true
}

// lowerCost swaps for as long as that saves anything.
func (s *Seater) lowerCost() {
	total := s.totalCost(Impossible)
	for before := Impossible; total > s.leastCost && total < before; {
		before = total
		for a := s.m.Held; a < len(s.parties); a++ {
			for b := s.m.Held; b < len(s.parties) && total > s.leastCost && s.mayPrice() && s.cost(s.m.Sides[a], 0) > 0; b++ {
				if !s.swappable(a, b) {
					continue
				}
				if saving := s.saving(a, b); saving > 0 && s.maySwap(a, b) {
					s.swap(a, b)
					total -= saving
				}
			}
		}
	}
}

// polish swaps for as long as that brings the strongest or the weakest side in.
func (s *Seater) polish() {
	s.teams = s.m.sum(s.teams, s.parties, len(s.frame))
	for range s.parties {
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
	parties, sides, own := s.parties, s.m.Sides, &s.teams[side]
	bestA, bestB, bestGain, bestShift := 0, 0, closeEnough/2, 0.0
	for a := s.m.Held; a < len(parties); a++ {
		if sides[a] != side {
			continue
		}
		s.m.Work += len(parties) / 16
		for b := s.m.Held; b < len(parties); b++ {
			if parties[b].Size != parties[a].Size || sides[b] == side {
				continue
			}
			other := &s.teams[sides[b]]
			shift := (parties[a].Rating - parties[b].Rating) * float64(parties[a].Size)
			gap := own.strength() - other.strength()
			gain := math.Abs(gap) - math.Abs(gap-shift/float64(own.Players)-shift/float64(other.Players))
			if gain > bestGain && math.Abs(shift) <= math.Abs(gap)*float64(min(own.Players, other.Players)) && s.maySwap(a, b) {
				bestA, bestB, bestGain, bestShift = a, b, gain, shift
			}
		}
	}
	if bestA == bestB {
		return false
	}
	// The variances go stale, which does no harm: quality is measured on sums of its own.
	own.rating -= bestShift
	s.teams[sides[bestB]].rating += bestShift
	s.swap(bestA, bestB)
	return true
}

// wander makes any swap that brings the rules on sides nearer to holding. It is for rules that even sides do not satisfy.
func (s *Seater) wander() bool {
	joiners := len(s.parties) - s.m.Held
	miss := s.rules.Judge.Miss(s.m)
	for before := math.Inf(1); miss > 0 && miss < before; {
		before = miss
		for pair := 0; pair < joiners*joiners && miss > 0 && s.mayJudge(); pair++ {
			// Each round of pairs moves along by one more, so that a short budget still reaches every party.
			a, b := s.m.Held+pair%joiners, s.m.Held+(pair+1+pair/joiners)%joiners
			if !s.maySwap(a, b) {
				continue
			}
			s.swap(a, b)
			if after := s.rules.Judge.Miss(s.m); after < miss {
				miss = after
			} else {
				s.refusals++
				s.swap(a, b)
			}
		}
	}
	return miss == 0 && s.accepted()
}
