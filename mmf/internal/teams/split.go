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

func subsetsOf(subsets []subset, parties []Party) []subset {
	subsets = append(subsets[:0], subset{})
	for _, party := range parties {
		for _, without := range subsets {
			subsets = append(subsets, subset{rating: without.rating + party.Rating*float64(party.Size), players: without.players + party.Size})
		}
	}
	return subsets
}

// weigh says whether the split in hand is the best so far, and whether only a smaller gap could beat the best from now on.
type weigh func(gap float64) (better, onlyGap bool)

// split finds the legal seating on two sides that has the smallest gap in strength, below the widest.
// If it is given a way to weigh them, it finds the best by that.
func (s *Seater) split(widest float64, weigh weigh) bool {
	parties, h := s.seating.Parties, &s.halves
	total := 0.0
	for _, party := range parties {
		total += party.Rating * float64(party.Size)
	}
	// A mask names the parties on the second side. If the sides are alike, the first party can stay on the first.
	fixed := 0
	if s.frame[0].Kind == s.frame[1].Kind && !s.namesSides() {
		fixed = 1
	}
	middle := (fixed + len(parties)) / 2
	h.low, h.high = subsetsOf(h.low, parties[fixed:middle]), subsetsOf(h.high, parties[middle:])
	h.lastOf = zeroed(h.lastOf, s.players+1)
	for mask := range h.low {
		low := &h.low[mask]
		low.previous, h.lastOf[low.players] = h.lastOf[low.players], int32(mask+1)
	}

	best, bestGap := 0, widest
	for second := max(s.frame[1].Min, s.players-s.frame[0].Max); second <= min(s.frame[1].Max, s.players-s.frame[0].Min); second++ {
		// The gap is proportional to how far the second side's ratings are from its even share.
		share, weight := total*float64(second)/float64(s.players), 1/float64(second)+1/float64(s.players-second)
		s.Work += len(h.low) * len(h.high) / 64
		for highMask, high := range h.high {
			if int(high.players) > second {
				continue
			}
			for at := h.lastOf[second-int(high.players)]; at > 0; at = h.low[at-1].previous {
				gap := math.Abs(h.low[at-1].rating+high.rating-share) * weight
				if mask := highMask<<middle | int(at-1)<<fixed; gap < bestGap && s.allowsSplit(mask) {
					best, bestGap = s.choose(mask, gap, weigh, best, bestGap)
				}
			}
		}
	}
	s.applySplit(best)
	return best != 0
}

// choose returns the better of a split and the best so far, and the gap that the next one has to be below.
func (s *Seater) choose(mask int, gap float64, weigh weigh, best int, toBeat float64) (int, float64) {
	if weigh == nil {
		return mask, gap
	}
	s.applySplit(mask)
	switch better, onlyGap := weigh(gap); {
	case better && onlyGap:
		return mask, gap
	case better:
		return mask, toBeat
	case onlyGap:
		return best, 0 // it has no effort left
	default:
		return best, toBeat
	}
}

// oneSided puts everybody on the first side, if the second may stay empty.
func (s *Seater) oneSided() bool {
	if !s.frame[1].Optional || s.players > s.frame[0].Max {
		return false
	}
	s.applySplit(0)
	for party := range s.seating.Parties {
		if !s.atPeace(party) {
			return false
		}
	}
	return true
}

func (s *Seater) applySplit(mask int) {
	for i := range s.seating.Sides {
		s.seating.Sides[i] = mask >> i & 1
	}
}

func (s *Seater) allowsSplit(mask int) bool {
	if s.conflicts == nil && s.lead <= 1 {
		return true
	}
	s.Work++
	s.applySplit(mask)
	var led [2]bool
	for i, party := range s.seating.Parties {
		if !s.atPeace(i) {
			return false
		}
		if int(party.Size) >= s.lead {
			led[s.seating.Sides[i]] = true
		}
	}
	return led[0] && led[1]
}
