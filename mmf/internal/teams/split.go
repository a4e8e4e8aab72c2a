package teams

import "math"

// halves lists the subsets of each half of the parties. Any side is a subset of one half plus a subset of the other,
// and only those whose players add up need to be tried together.
type halves struct {
	low, high []subset // indexed by the bit mask of their parties
	// lastOf[n] is the mask of the last low subset with n players, plus one. Zero is none.
	lastOf []int32
}

type subset struct {
	rating   float64 // summed over its players
	players  int32
	previous int32 // the one before it with as many players, in the form of lastOf
}

func (h *halves) list(low, high []Party, players int) {
	h.low, h.high = subsetsOf(h.low, low), subsetsOf(h.high, high)
	h.lastOf = zeroed(h.lastOf, players+1)
	for mask := range h.low {
		own := &h.low[mask]
		own.previous = h.lastOf[own.players]
		h.lastOf[own.players] = int32(mask + 1)
	}
}

func subsetsOf(subsets []subset, parties []Party) []subset {
	subsets = append(subsets[:0], subset{})
	for _, party := range parties {
		for _, without := range subsets {
			subsets = append(subsets, subset{rating: without.rating + party.Rating*float64(party.Size), players: without.players + party.Size})
		}
	}
	return subsets
}

// oneSided puts everybody on one side, if the other may stay empty.
func (s *Seater) oneSided() bool {
	for side, room := range s.frame {
		if !s.frame[1-side].Optional || s.m.Players < room.Min || s.m.Players > room.Max {
			continue
		}
		s.applySplit(side * math.MaxInt)
		if s.allTiesKept() && s.totalCost(Impossible) < Impossible && s.accepted() {
			return true
		}
	}
	return false
}

// splitInTwo finds the accepted seating on two sides with the least cost, and of those the smallest gap.
func (s *Seater) splitInTwo() bool {
	if s.rules.Prices {
		// Hoping for the least cost that there could be lets most splits be passed over at a glance.
		if s.weighSplits(s.leastCost) {
			return true
		}
	} else {
		// Quality wants the sides even, as do most rules on sides. So the most even split is the one to ask about first.
		if !s.split(false) {
			return false
		}
		if s.accepted() {
			return true
		}
		if !s.rules.Refuses && s.rules.Balance == nil {
			return false
		}
	}
	return s.weighSplits(Impossible-1) || s.followHint() && s.accepted()
}

func (s *Seater) weighSplits(maxCost Cost) bool {
	s.best = merit{cost: maxCost, gap: math.Inf(1)}
	return s.split(true) && s.accepted()
}

// split tries every seating on two sides that keeps the ties. It takes the one with the smallest gap or, if it is to
// weigh them, the accepted one of most merit.
func (s *Seater) split(weigh bool) bool {
	m, h := s.m, &s.halves
	// A mask names the parties on the second side. If the sides are alike, the first party can stay on the first.
	fixed := 0
	if s.alike(0, 1) {
		fixed = 1
	}
	middle := (fixed + len(s.parties)) / 2
	h.list(s.parties[fixed:middle], s.parties[middle:], m.Players)
	total := 0.0
	for _, party := range s.parties {
		total += party.Rating * float64(party.Size)
	}
	best, toBeat := 0, m.MaxGap+closeEnough
	fewest, most := max(s.frame[1].Min, m.Players-s.frame[0].Max), min(s.frame[1].Max, m.Players-s.frame[0].Min)
	for second := fewest; second <= most; second++ {
		// The gap is proportional to how far the second side's ratings are from its even share.
		share := total * float64(second) / float64(m.Players)
		weight := 1/float64(second) + 1/float64(m.Players-second)
		m.Work += len(h.low) * len(h.high) / 64
		for highMask, high := range h.high {
			if int(high.players) > second {
				continue
			}
			for at := h.lastOf[second-int(high.players)]; at > 0; at = h.low[at-1].previous {
				gap := math.Abs(h.low[at-1].rating+high.rating-share) * weight
				if gap >= toBeat {
					continue
				}
				switch mask := highMask<<middle | int(at-1)<<fixed; {
				case !s.allowsSplit(mask):
				case weigh:
					best, toBeat = s.weigh(mask, gap, best, toBeat)
				default:
					best, toBeat = mask, gap
				}
			}
		}
	}
	s.applySplit(best)
	return best != 0
}

// weigh returns the better of a split and the best so far, and the gap that the next one has to be below.
func (s *Seater) weigh(mask int, gap float64, best int, toBeat float64) (int, float64) {
	if !s.mayJudge() || best != 0 && !s.mayPrice() {
		return best, 0
	}
	s.applySplit(mask)
	s.pricings++
	own := merit{cost: s.totalCost(s.best.cost), gap: gap}
	if !own.beats(s.best) || !s.accepted() {
		return best, toBeat
	}
	s.best = own
	if own.cost <= s.leastCost {
		return mask, gap // only a smaller gap can beat it now
	}
	return mask, toBeat
}

func (s *Seater) applySplit(mask int) {
	for i := range s.m.Sides {
		s.m.Sides[i] = mask >> i & 1
	}
}

func (s *Seater) allowsSplit(mask int) bool {
	if s.m.ties == 0 && s.lead <= 1 {
		return true
	}
	s.m.Work++
	s.applySplit(mask)
	var led [2]bool
	for i, party := range s.parties {
		if int(party.Size) >= s.lead {
			led[s.m.Sides[i]] = true
		}
	}
	return led[0] && led[1] && s.allTiesKept()
}

func (s *Seater) allTiesKept() bool {
	for party := range s.parties {
		if !s.m.KeepsTies(party) {
			return false
		}
	}
	return true
}
