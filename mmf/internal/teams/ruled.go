package teams

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// However little is left of the Limit, a seating may have its rules judged so many times, and its roles cast so many.
const (
	fewestJudgings = 24
	fewestCastings = 512
)

// ruled is what a Seater needs for a playlist with a rule set or roles.
type ruled struct {
	table    *ruleeval.Table
	playlist *playlist.Playlist
	stages   *sizes.Stages
	roles    int
	seats    roles.Seats // of one side
	// picky says that a legal shape without conflicts may still be no legal seating, or not the best one.
	picky bool

	// The problem in hand. The Seater works on balanced, whose ratings are what the rule set wants even.
	terms           Terms
	rated, balanced []Party
	// leastCost is a lower bound on the cost of the roles.
	leastCost          roles.Cost
	judgings, castings int
	// judgeLeaves makes a search accept only what obeys every rule.
	judgeLeaves bool

	best struct {
		cost roles.Cost
		gap  float64
	}
	kept   []int
	firsts []roles.Firsts // by party
	solver roles.Solver
	wishes []roles.Wish
}

func newRuled(p *playlist.Playlist, table *ruleeval.Table) *ruled {
	if table == nil {
		return nil
	}
	return &ruled{
		table: table, playlist: p, stages: sizes.StagesOf(p, table.Set), roles: len(p.Roles), seats: roles.SeatsOf(p, 1),
		picky: len(p.Roles) > 0 || table.Has(ruleeval.Sided) || table.Set.Plan.Balance != ruleset.None,
	}
}

func (s *Seater) seatByRules(parties []Party, terms Terms) *Seating {
	r := s.ruled
	r.table.Begin(terms.Region, 1)
	for _, party := range parties {
		r.table.Put(0, party.Ticket)
	}
	holds := r.table.Holds(ruleeval.Whole)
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
	r.leastCost = r.solver.Solve(r.wishes, roles.SeatsOf(r.playlist, sides), r.roles).SpreadOver(sides)
	return r.leastCost < roles.Impossible
}

// roleCost is the cost of the roles on one side.
func (s *Seater) roleCost(side int) roles.Cost {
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
func (s *Seater) lineUp() *ruleeval.Table {
	table, beside := s.ruled.table, len(s.frame)
	table.Begin(s.ruled.terms.Region, beside+1)
	for i, side := range s.seating.Sides {
		if side == unseated {
			side = beside
		}
		table.Put(side, s.seating.Parties[i].Ticket)
	}
	s.Work += 2 + len(s.seating.Sides)/4
	return table
}

func (s *Seater) obeys(scope ruleeval.Scope) bool {
	if !s.ruled.table.Has(scope) {
		return true
	}
	holds := s.lineUp().Holds(scope)
	s.Work += s.ruled.table.TakeWork()
	return holds
}

// settled reports whether the party, where it sits, breaks nothing that further parties could not mend.
func (s *Seater) settled(party int) bool {
	return s.atPeace(party) && (s.ruled == nil || s.roleCost(s.seating.Sides[party]) < roles.Impossible && s.obeys(ruleeval.Sided|ruleeval.SoFar))
}

// accepted reports whether a complete seating obeys the rules on sides, and reaches the floor by its true ratings.
func (s *Seater) accepted() bool {
	s.ruled.judgings++
	if !s.obeys(ruleeval.Sided) {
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
		return s.oneSided() && s.roleCost(0) < roles.Impossible && s.accepted() || s.splitByRules()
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

// namesSides reports whether the rules could tell two sides of one kind apart.
func (s *Seater) namesSides() bool {
	return s.ruled != nil && s.ruled.table.Has(ruleeval.Sided) && slices.ContainsFunc(s.ruled.table.Set.Rules, func(r ruleset.Rule) bool { return r.NamesCopy })
}
