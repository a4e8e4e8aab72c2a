package teams

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/roles"
)

// splitByRules finds the seating on two sides with the best roles, and of those the smallest gap.
func (s *Seater) splitByRules() bool {
	r := s.ruled
	widest := math.Inf(1)
	if gap := r.table.Set.Plan.TeamGap; gap != nil {
		widest = gap.At(r.table.Waited()) + closeEnough
	}
	// Most rules on sides want them even, so the most even split is the one to ask about first.
	if r.roles == 0 {
		if !s.split(widest, nil) {
			return false
		}
		if s.accepted() {
			return true
		}
	}
	r.firsts = zeroed(r.firsts, len(s.seating.Parties))
	if r.roles > 0 && s.players <= roles.MaxFirsts {
		for i, party := range s.seating.Parties {
			r.firsts[i] = roles.FirstsOf(r.table.WishesOf(party.Ticket))
		}
		// Hoping for roles as good as can be lets most splits be passed over at a glance.
		if r.best.cost, r.best.gap = r.leastCost, math.Inf(1); s.split(widest, s.weighSplit) && s.accepted() {
			return true
		}
	}
	r.best.cost, r.best.gap = roles.Impossible, math.Inf(1)
	return s.split(widest, s.weighSplit) && s.accepted() || s.followHint() && s.accepted()
}

// weighSplit says whether a split is the best so far, and whether only a smaller gap could now beat the best.
func (s *Seater) weighSplit(gap float64) (better, onlyGap bool) {
	r := s.ruled
	if !s.mayJudge() || !math.IsInf(r.best.gap, 1) && !s.mayCast() {
		return false, true
	}
	var firsts [2]roles.Firsts
	for i, side := range s.seating.Sides {
		firsts[side] += r.firsts[i]
	}
	if firsts[0].LeastCost(&r.seats)+firsts[1].LeastCost(&r.seats) > r.best.cost {
		return false, false
	}
	r.castings++
	cost := s.roleCost(0)
	if cost <= r.best.cost {
		cost += s.roleCost(1)
	}
	if cost >= roles.Impossible || cost > r.best.cost || cost == r.best.cost && gap >= r.best.gap || !s.accepted() {
		return false, false
	}
	r.judgings-- // only those that fail are rationed
	r.best.cost, r.best.gap = cost, gap
	return true, cost <= r.leastCost
}
