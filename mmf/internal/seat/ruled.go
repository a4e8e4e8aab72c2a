package seat

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ruleset"
	"github.com/lineup-mm/lineup/mmf/internal/cast"
	"github.com/lineup-mm/lineup/mmf/internal/judge"
	"github.com/lineup-mm/lineup/mmf/internal/shape"
)

// However little is left of the Limit, a seating may have its rules judged so many times, and its roles cast so many.
const (
	fewestJudgings = 24
	fewestCastings = 512
)

// ruled is what a Seater needs for a playlist with a rule set or roles.
type ruled struct {
	table    *judge.Table
	playlist *playlist.Playlist
	stages   *shape.Stages
	roles    int
	seats    cast.Seats // of one side
	// picky says that a legal shape without clashes may still be no legal seating, or not the best one.
	picky bool

	// The problem in hand. The Seater works on balanced, whose ratings are what the rule set wants even.
	terms           Terms
	rated, balanced []Party
	// leastCost is a lower bound on the cost of the roles.
	leastCost          cast.Cost
	judgings, castings int
	// judgeLeaves makes a search accept only what obeys every rule.
	judgeLeaves bool

	best struct {
		cost cast.Cost
		gap  float64
	}
	kept   []int
	firsts []cast.Firsts // by party
	solver cast.Solver
	wishes []cast.Wish
}

func newRuled(p *playlist.Playlist, table *judge.Table) *ruled {
	if table == nil {
		return nil
	}
	return &ruled{
		table: table, playlist: p, stages: shape.StagesOf(p, table.Set), roles: len(p.Roles), seats: cast.SeatsOf(p, 1),
		picky: len(p.Roles) > 0 || table.Has(judge.Sided) || table.Set.Plan.Balance != ruleset.None,
	}
}

func (s *Seater) seatByRules(parties []Party, terms Terms) *Seating {
	r := s.ruled
	r.table.Begin(terms.Region, 1)
	for _, party := range parties {
		r.table.Put(0, party.Ticket)
	}
	holds := r.table.Holds(judge.Whole)
	s.Work += r.table.TakeWork()
	if !holds || !s.HasRolesFor(parties) {
		return nil
	}
	s.shape = r.stages.At(r.table.Waited()).Shape()
	r.terms, r.rated, r.judgings, r.castings = terms, parties, 0, 0
	if column := r.table.Set.Plan.Balance; column != ruleset.None {
		r.balanced = append(r.balanced[:0], parties...)
		for i := range r.balanced {
			r.balanced[i].Rating = r.table.Mean(parties[i].Ticket, column)
		}
		parties = r.balanced
	}
	seating := s.seatInAnyFrame(parties, terms)
	s.seating.Parties = r.rated
	return seating
}

// HasRolesFor reports whether the parties could all have roles in one match, if it had no sides.
func (s *Seater) HasRolesFor(parties []Party) bool {
	r := s.ruled
	if r.leastCost = 0; r.roles == 0 {
		return true
	}
	r.wishes = r.wishes[:0]
	for _, party := range parties {
		r.wishes = append(r.wishes, r.table.WishesOf(party.Ticket)...)
	}
	sides := s.loosest.Sides
	s.Work += 2 + len(r.wishes)/2
	r.leastCost = r.solver.Solve(r.wishes, cast.SeatsOf(r.playlist, sides), r.roles).SpreadOver(sides)
	return r.leastCost < cast.Impossible
}

// roleCost is the cost of the roles on one side.
func (s *Seater) roleCost(side int) cast.Cost {
	r := s.ruled
	if r.roles == 0 {
		return 0
	}
	r.wishes = r.wishes[:0]
	for i, at := range s.seating.Sides {
		if at == side {
			r.wishes = append(r.wishes, r.table.WishesOf(s.seating.Parties[i].Ticket)...)
		}
	}
	s.Work += 2 + len(s.seating.Sides)/16
	return r.solver.Solve(r.wishes, r.seats, r.roles).SpreadOver(1)
}

// lineUp hands the seated parties to the judge. Those that are still to be seated count only for their wait.
func (s *Seater) lineUp() *judge.Table {
	table, beside := s.ruled.table, len(s.frame)
	table.Begin(s.ruled.terms.Region, beside+1)
	for i, side := range s.seating.Sides {
		if side == unseated {
			side = beside
		}
		table.Put(side, s.seating.Parties[i].Ticket)
	}
	s.Work += 1 + len(s.seating.Sides)/8
	return table
}

func (s *Seater) obeys(scope judge.Scope) bool {
	if !s.ruled.table.Has(scope) {
		return true
	}
	holds := s.lineUp().Holds(scope)
	s.Work += s.ruled.table.TakeWork()
	return holds
}

// settled reports whether the party, where it sits, breaks nothing that further parties could not mend.
func (s *Seater) settled(party int) bool {
	return s.atPeace(party) && (s.ruled == nil || s.roleCost(s.seating.Sides[party]) < cast.Impossible && s.obeys(judge.Sided|judge.SoFar))
}

// accepted reports whether a complete seating obeys the rules on sides, and reaches the floor by its true ratings.
func (s *Seater) accepted() bool {
	s.ruled.judgings++
	if !s.obeys(judge.Sided) {
		return false
	}
	balanced := s.seating.Parties
	s.seating.Parties = s.ruled.rated
	reaches := s.reachesFloor()
	s.seating.Parties = balanced
	return reaches
}

// acceptedAsLeaf is accepted for a search, which goes on with the sums that it had.
func (s *Seater) acceptedAsLeaf() bool {
	accepted := s.accepted()
	s.sumTeams()
	return accepted
}

func (s *Seater) mayJudge() bool { return s.ruled.judgings < fewestJudgings || s.Work <= s.Limit }
func (s *Seater) mayCast() bool  { return s.ruled.castings < fewestCastings || s.Work <= s.Limit }

func (s *Seater) seatInFrameByRules() bool {
	if len(s.frame) == 2 && len(s.seating.Parties) <= exactParties {
		return s.oneSided() && s.roleCost(0) < cast.Impossible && s.accepted() || s.splitByRules()
	}
	if !s.followHint() && (!s.deal() || !s.mend() && !s.search(0)) {
		return false
	}
	s.improveRoles()
	s.ruled.kept = append(s.ruled.kept[:0], s.seating.Sides...)
	if s.polish(); s.accepted() {
		return true
	}
	if s.wander() {
		return true
	}
	if copy(s.seating.Sides, s.ruled.kept); s.accepted() {
		return true
	}
	s.ruled.judgeLeaves = true
	found := len(s.seating.Parties) <= exactParties && s.search(0)
	s.ruled.judgeLeaves = false
	return found
}

// followHint takes the caller's sides, if they are within the frame and break nothing.
func (s *Seater) followHint() bool {
	hint := s.ruled.terms.Hint
	if len(hint) != len(s.seating.Parties) {
		return false
	}
	copy(s.seating.Sides, hint)
	s.sumTeams()
	s.searching.leads = zeroed(s.searching.leads, len(s.frame))
	for i, party := range s.seating.Parties {
		if !s.atPeace(i) {
			return false
		}
		if int(party.Size) >= s.lead {
			s.searching.leads[hint[i]]++
		}
	}
	for side, room := range s.frame {
		if s.teams[side].Players > room.Max {
			return false
		}
	}
	return s.seatsOwed() == 0 && s.allLed()
}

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
	if r.roles > 0 && s.players <= cast.MostFirsts {
		for i, party := range s.seating.Parties {
			r.firsts[i] = cast.FirstsOf(r.table.WishesOf(party.Ticket))
		}
		// Hoping for roles as good as can be lets most splits be passed over at a glance.
		if r.best.cost, r.best.gap = r.leastCost, math.Inf(1); s.split(widest, s.weighSplit) && s.accepted() {
			return true
		}
	}
	r.best.cost, r.best.gap = cast.Impossible, math.Inf(1)
	return s.split(widest, s.weighSplit) && s.accepted() || s.followHint() && s.accepted()
}

// weighSplit says whether a split is the best so far, and whether only a smaller gap could now beat the best.
func (s *Seater) weighSplit(gap float64) (better, onlyGap bool) {
	r := s.ruled
	if !s.mayJudge() || !math.IsInf(r.best.gap, 1) && !s.mayCast() {
		return false, true
	}
	var firsts [2]cast.Firsts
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
	if cost >= cast.Impossible || cost > r.best.cost || cost == r.best.cost && gap >= r.best.gap || !s.accepted() {
		return false, false
	}
	r.judgings-- // only those that fail are rationed
	r.best.cost, r.best.gap = cost, gap
	return true, cost <= r.leastCost
}

// improveRoles swaps parties of one size for as long as that gives better roles.
func (s *Seater) improveRoles() {
	r, sides, total := s.ruled, s.seating.Sides, cast.Cost(0)
	for side := range s.frame {
		total += s.roleCost(side)
	}
	for before := cast.Impossible; total > r.leastCost && total < before; {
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
func (s *Seater) gainOfSwap(a, b int) cast.Cost {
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
	miss := s.lineUp().Miss(judge.Sided)
	for before := math.Inf(1); miss > 0 && miss < before; {
		before = miss
		for pair := 0; pair < parties*parties && miss > 0 && s.mayJudge(); pair++ {
			// Each round of pairs moves along by one more, so that a short ration still reaches every party.
			a := pair % parties
			b := (a + 1 + pair/parties) % parties
			if s.seating.Sides[a] == s.seating.Sides[b] || s.seating.Parties[a].Size != s.seating.Parties[b].Size || !s.maySwap(a, b) {
				continue
			}
			s.swap(a, b)
			if after := s.lineUp().Miss(judge.Sided); after < miss {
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

// namesSides reports whether the rules could tell two sides of one kind apart.
func (s *Seater) namesSides() bool {
	return s.ruled != nil && s.ruled.table.Has(judge.Sided) && slices.ContainsFunc(s.ruled.table.Set.Rules, func(r ruleset.Rule) bool { return r.NamesCopy })
}
