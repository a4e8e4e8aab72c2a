package constraint

import (
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// RuleSet is every rule of a FlexMatch or PGOS rule set.
const RuleSet Rule = "rule_set"

var _ = register(kind{rule: RuleSet, order: 90, compile: compileRuleSet, cause: breachInWords})

// ruleSet asks a table of the tickets' attributes. Its rules of equality split the pool, so the table leaves those out.
type ruleSet struct {
	equal
	set   *Set
	rules *ruleset.Set
	table *ruleeval.Table
	// rows has the table's index of each ticket of the pass, until Renumber.
	rows  []int32
	axis  axis
	needs []*ruleNeed
	// sides has the table's side for each of the match in hand, and newSides is that for a new match.
	sides, newSides []int
}

func compileRuleSet(s *Set) Constraint {
	p := s.Playlist
	if p.RuleSet == nil {
		return nil
	}
	c := &ruleSet{set: s, rules: ruleset.In(p.RuleSet), table: ruleeval.NewPartitioned(p, s.Now)}
	c.by = &playlist.Playlist{RuleSet: p.RuleSet, RatingAttribute: p.RatingAttribute}
	c.table.Grow(len(s.Tickets))
	c.rows = make([]int32, len(s.Tickets))
	for side := range c.rules.Sides() {
		c.newSides = append(c.newSides, side)
	}
	s.Stages, s.Shapes = c.rules.Stages, nil
	for _, wait := range s.Stages {
		s.Shapes = append(s.Shapes, c.shapeAt(wait))
	}
	s.ByOldest, s.OpenLast, s.Tightens = c.rules.Algorithm.ByOldest, c.rules.Algorithm.BackfillLast, c.rules.Plan.Tightens
	s.Seating.NamesSides = slices.ContainsFunc(c.rules.Rules, func(r ruleset.Rule) bool { return r.NamesCopy })
	if c.rules.Plan.Balance != ruleset.None {
		s.Seating.Balance = c.balanceOf
	}
	c.chooseAxis()
	c.listNeeds()
	return c
}

// Branches returns a stricter playlist for each way of keeping an "or" in its rule set, if it has one.
func Branches(p *playlist.Playlist) (branches []*playlist.Playlist) {
	if p.RuleSet == nil {
		return nil
	}
	for _, rules := range ruleset.In(p.RuleSet).Branches() {
		branch := *p
		branch.RuleSet = ruleset.Seal(rules)
		branches = append(branches, &branch)
	}
	return branches
}

// shapeAt applies the expansions of the teams' sizes. Rules on head counts become an imbalance, if the teams are alike.
func (c *ruleSet) shapeAt(wait time.Duration) *sizes.Shape {
	groups, imbalance := sizes.GroupsOf(c.set.Playlist), c.set.Playlist.ShortHanded.MaxImbalance
	for i, team := range c.rules.Teams {
		groups[i].MinSize, groups[i].MaxSize = int(team.MinPlayers.Floor(wait)), int(team.MaxPlayers.Ceiling(wait))
		groups[i].MinCount = int(team.MinCount.Floor(wait)) * min(groups[i].MinSize, 1)
	}
	if !slices.ContainsFunc(groups, func(g sizes.Group) bool { return g.Size != groups[0].Size }) {
		imbalance = int(min(float64(imbalance), c.rules.Plan.HeadGap.Ceiling(wait)))
	}
	return sizes.New(groups, imbalance)
}

// ownImbalance is the playlist's max_imbalance. One that only repeats the rule set's rules on head counts is left to those.
func ownImbalance(p *playlist.Playlist) int {
	if p.RuleSet != nil && float64(p.ShortHanded.MaxImbalance) >= math.Floor(ruleset.In(p.RuleSet).Plan.HeadGap.Highest(ruleset.Forever)) {
		return math.MaxInt16
	}
	return p.ShortHanded.MaxImbalance
}

func (c *ruleSet) balanceOf(ticket int32) float64 {
	if mean := c.table.Mean(ticket, c.rules.Plan.Balance); !math.IsNaN(mean) {
		return mean
	}
	return 0 // one who holds a seat may lack the attribute
}

func (c *ruleSet) Enter(e *Entry, t *mmf.Ticket) bool {
	ticket, fit := c.table.Add(t)
	c.rows[e.Index], e.Stage = ticket, c.rules.StageAt(e.Waited)
	if !fit || !c.equal.Enter(e, t) {
		return false
	}
	loosest := max(e.Waited, 0)
	if c.set.ByOldest {
		loosest = ruleset.Forever // an older ticket may bring it in
	}
	e.Regions = slices.DeleteFunc(e.Regions, func(ping mmf.Ping) bool { return !c.table.HoldsAlone(ticket, ping.Region, loosest) })
	c.locate(e, ticket)
	for _, need := range c.needs {
		if need.read(ticket) > 0 {
			e.Shelves |= 1 << need.shelves[0]
		}
	}
	return len(e.Regions) > 0
}

func (c *ruleSet) Renumber(from []int32) {
	rows := pick(c.rows, from)
	c.table.Keep(rows)
	for _, need := range c.needs {
		need.supply = pick(need.supply, rows)
	}
}

func (c *ruleSet) Reopen(e *Entry, open *mmf.OpenMatch) {
	c.equal.Reopen(e, open)
	if c.axis.column != ruleset.None {
		e.Along = math.NaN() // an open match's wait may allow more than a ticket's own window does
	}
	e.Stage = len(c.rules.Stages) - 1 // with nobody left in it, only its joiners' waits count
	for i := range open.Sides {
		for _, t := range open.Sides[i].Tickets {
			e.Stage = c.rules.StageAt(e.Waited)
			ticket := c.table.Hold(t, open)
			for _, need := range c.needs {
				need.read(ticket)
			}
		}
	}
}

func (c *ruleSet) Prepare() Scope {
	scope := Begins | Holds
	if len(c.rules.Stages) > 1 && !c.set.ByOldest {
		scope |= Suits
	}
	if c.table.Has(ruleeval.Whole | ruleeval.SoFar) {
		scope |= Admits
	}
	if c.table.Has(ruleeval.Sided | ruleeval.SoFar) {
		scope |= Fits
	}
	if c.table.Has(ruleeval.Sided) {
		scope |= Refuses
	}
	// They go before any roles, since whoever is drawn for one of these also takes a role.
	slices.SortStableFunc(c.needs, func(a, b *ruleNeed) int { return b.total - a.total })
	for _, need := range c.needs {
		c.set.Needs = slices.Insert(c.set.Needs, 0, Need(need))
	}
	return scope
}

func (c *ruleSet) Begin(m *teams.Match) bool {
	if m.Open == nil {
		c.sides = c.newSides
		c.table.Begin(m.Region)
		return true
	}
	c.sides = c.table.BeginOpen(m.Open)
	// Where the newest ticket sets the limits, no joiner can make them looser than the match's own wait does.
	return c.sides != nil && (c.set.ByOldest || c.obeys(m, ruleeval.Whole|ruleeval.Sided|ruleeval.SoFar))
}

// Suits leaves out a ticket that needs a later stage than the search is at, so that it is not counted on.
// For an open match Admits does that, since judging a ticket alone would clear the table of those who hold seats.
func (c *ruleSet) Suits(m *teams.Match, party teams.Party) bool {
	return m.Open != nil || c.table.HoldsAlone(party.Ticket, m.Region, c.rules.Stages[m.Stage])
}

// Admits goes by the wait so far. With ByOldest an older ticket could still loosen that, but that one has had its own turn.
func (c *ruleSet) Admits(m *teams.Match) bool { return c.obeys(m, ruleeval.Whole|ruleeval.SoFar) }

// Holds also gives the match the terms of the wait that its tickets turn out to have.
func (c *ruleSet) Holds(m *teams.Match) bool {
	holds := c.obeys(m, ruleeval.Whole)
	if m.Open == nil {
		m.Shape = c.set.Shapes[c.rules.StageAt(c.table.Waited())]
	}
	if gap := c.rules.Plan.TeamGap; gap != nil {
		m.MaxGap = gap.At(c.table.Waited())
	}
	return holds
}

func (c *ruleSet) Fits(m *teams.Match, _ int) bool { return c.obeys(m, ruleeval.Sided|ruleeval.SoFar) }

func (c *ruleSet) Miss(m *teams.Match) float64 {
	c.lineUp(m, ruleeval.Sided)
	miss := c.table.Miss(ruleeval.Sided)
	m.Work += c.table.TakeWork()
	return miss
}

func (c *ruleSet) obeys(m *teams.Match, scope ruleeval.Scope) bool {
	c.lineUp(m, scope)
	holds := c.table.Holds(scope)
	m.Work += c.table.TakeWork()
	return holds
}

// lineUp hands the match to the table. For rules that do not care about sides, everybody may as well be on the first.
func (c *ruleSet) lineUp(m *teams.Match, scope ruleeval.Scope) {
	c.table.Clear()
	for i, side := range m.Sides {
		switch {
		case scope&ruleeval.Sided == 0:
			side = 0
		case side == teams.Unseated:
			side = c.table.Bench()
		default:
			side = c.sides[side]
		}
		c.table.Put(side, m.Parties[i].Ticket)
	}
	m.Work += 1 + len(m.Sides)/8
}
