package teams

import "math"

// Every step here swaps two joiners of one size, so a seating stays within its frame.

// closeEnough is a gap in rating points that is not worth another swap.
const closeEnough = 0.01

func (s *Seater) swap(a, b int) { s.m.Sides[a], s.m.Sides[b] = s.m.Sides[b], s.m.Sides[a] }

// maySwap reports whether a swap would leave both parties settled, at no greater cost.
func (s *Seater) maySwap(a, b int) bool {
	if s.parties[a].Size != s.parties[b].Size || s.m.Sides[a] == s.m.Sides[b] {
		return false
	}
	s.pricings++
	cost := func() Cost { return s.cost(s.m.Sides[a], Impossible) + s.cost(s.m.Sides[b], Impossible) }
	before := cost()
	s.swap(a, b)
	may := cost() <= before && s.settled(a) && s.settled(b)
	s.swap(a, b)
	return may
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

// descend makes any swap that lowers a measure of the seating, until it is 0 or no swap helps.
// A swap that leaves the parties unsettled, or costs more, is never made.
func (s *Seater) descend(measure func() float64, mayGoOn func() bool) (reached bool) {
	joiners, now := len(s.parties)-s.m.Held, measure()
	for before := math.Inf(1); now > 0 && now < before; {
		before = now
		for pair := 0; pair < joiners*joiners && now > 0 && mayGoOn(); pair++ {
			// Each round of pairs moves along by one more, so that a short budget still reaches every party.
			a, b := s.m.Held+pair%joiners, s.m.Held+(pair+1+pair/joiners)%joiners
			if !s.maySwap(a, b) {
				continue
			}
			s.swap(a, b)
			if after := measure(); after < now {
				now = after
			} else {
				s.swap(a, b)
			}
		}
	}
	return now <= 0
}

// lowerCost descends by what the cost has above the least that it could be.
func (s *Seater) lowerCost() {
	s.descend(func() float64 { return float64(s.totalCost(Impossible) - s.leastCost) }, s.mayPrice)
}

// wander descends by the judge's Miss. It is for the rules that even sides do not satisfy.
func (s *Seater) wander() bool { return s.descend(s.miss, s.mayJudge) && s.accepted() }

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
