package teams

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
)

// improveRoles swaps parties of one size for as long as that gives better roles.
func (s *Seater) improveRoles() {
	r, sides, total := s.ruled, s.seating.Sides, roles.Cost(0)
	for side := range s.frame {
		total += s.roleCost(side)
	}
	for before := roles.Impossible; total > r.leastCost && total < before; {
		before = total
		for a := range sides {
			for b := 0; b < len(sides) && total > r.leastCost && s.mayCast() && s.roleCost(sides[a]) > 0; b++ {
				if gain := s.gainOfSwap(a, b); gain > 0 && s.maySwap(a, b) {
					s.swap(a, b)
					total -= gain
				}
			}
		}
	}
}

// gainOfSwap is by how much swapping two parties would lower the cost of the roles. It is negative for a swap that is no use.
func (s *Seater) gainOfSwap(a, b int) roles.Cost {
	own, other := s.seating.Sides[a], s.seating.Sides[b]
	if own == other || s.seating.Parties[a].Size != s.seating.Parties[b].Size {
		return -1
	}
	s.ruled.castings++
	gain := s.roleCost(own) + s.roleCost(other)
	s.swap(a, b)
	gain -= s.roleCost(own) + s.roleCost(other)
	s.swap(a, b)
	return gain
}

// wander makes any swap that brings the rules on sides nearer to holding, for those that even sides do not satisfy.
func (s *Seater) wander() bool {
	r, parties := s.ruled, len(s.seating.Parties)
	miss := s.lineUp().Miss(ruleeval.Sided)
	for before := math.Inf(1); miss > 0 && miss < before; {
		before = miss
		for pair := 0; pair < parties*parties && miss > 0 && s.mayJudge(); pair++ {
			// Each round of pairs moves along by one more, so that a short budget still reaches every party.
			a := pair % parties
			b := (a + 1 + pair/parties) % parties
			if s.seating.Sides[a] == s.seating.Sides[b] || s.seating.Parties[a].Size != s.seating.Parties[b].Size || !s.maySwap(a, b) {
				continue
			}
			s.swap(a, b)
			if after := s.lineUp().Miss(ruleeval.Sided); after < miss {
				miss = after
			} else {
				r.judgings++
				s.swap(a, b)
			}
			s.Work += r.table.TakeWork()
		}
	}
	return miss == 0 && s.accepted()
}
