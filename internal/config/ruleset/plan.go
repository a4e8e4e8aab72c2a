package ruleset

import (
	"slices"
	"time"
)

// None is the column of a Plan that has no use for one.
const None = -1

// Plan is what the enforced rules imply, in the forms that can narrow a search. It never replaces judging a match.
type Plan struct {
	// Keys are the columns in which everybody in a match has the same value.
	Keys []int
	// Spans bound the highest value of a column in a match, minus its lowest.
	Spans []Bound
	// TeamGap, unless nil, bounds the difference between two teams' means of Balance.
	TeamGap *Bound
	// HeadGap bounds the difference between any two teams' numbers of players.
	HeadGap Schedule
	// Axis is the column in which a match's players should be close, and Balance that in which its teams should be.
	Axis, Balance int
	// Sorts are the indexes of the sort rules.
	Sorts []int
	// Tightens says that an expansion may forbid what a shorter wait allowed.
	Tightens bool
}

// Bound is a limit on a column that follows from a rule.
type Bound struct {
	Column int
	Limit  Schedule
	Factor float64
}

// At is the bound for a match of the given wait.
func (b Bound) At(waited time.Duration) float64 { return b.Factor * b.Limit.Ceiling(waited) }

// Widest is the most that the bound has been by the given wait.
func (b Bound) Widest(by time.Duration) float64 { return b.Factor * b.Limit.Highest(by) }

func (s *Set) plan() Plan {
	p := Plan{Axis: None, Balance: None}
	for i := range s.Rules {
		r := &s.Rules[i]
		if r.Sorts() {
			p.Sorts = append(p.Sorts, i)
		}
		if r.Enforced {
			s.learn(&p, r)
		}
		p.Tightens = p.Tightens || r.tightens()
	}
	if s.Algorithm.Balanced != "" && p.Balance == None {
		p.Balance = s.ColumnFor(s.AttributeNamed(s.Algorithm.Balanced), "")
	}
	if p.Axis = p.Balance; len(p.Spans) > 0 {
		p.Axis = p.Spans[0].Column
	}
	for _, at := range p.Sorts {
		if r := &s.Rules[at]; p.Axis == None && r.Type == DistanceSort && !r.Sort.Descending && s.KindOf(r.Sort.Column) == Number {
			p.Axis = r.Sort.Column
		}
	}
	return p
}

func (r *Rule) tightens() bool {
	rises, falls := r.Constant.moves(1), r.Constant.moves(-1)
	switch r.Operation {
	case "<", "<=":
		rises = false
	case ">", ">=":
		falls = false
	}
	startsLate := func(s Schedule) bool { return len(s) > 0 && s[0].After > 0 }
	return rises || falls || r.Min.moves(1) || r.Max.moves(-1) || r.MaxLatency.moves(-1) || startsLate(r.Min) || startsLate(r.Max) || startsLate(r.MaxLatency)
}

// moves reports whether any step goes in the direction of the sign. A change of text goes in both.
func (s Schedule) moves(sign float64) bool {
	for i := 1; i < len(s); i++ {
		if sign*(s[i].Number-s[i-1].Number) > 0 || !slices.Equal(s[i].Texts, s[i-1].Texts) {
			return true
		}
	}
	return false
}

func (s *Set) learn(p *Plan, r *Rule) {
	if r.Type == Compound {
		s.learnFromAll(p, r.Statement)
		return
	}
	if column := s.keyOf(r); column != None && !slices.ContainsFunc(p.Keys, func(key int) bool { return s.Columns[key].Attribute == s.Columns[column].Attribute }) {
		p.Keys = append(p.Keys, column)
	}
	if span := s.spanOf(r); span.Factor > 0 {
		p.Spans = append(p.Spans, span)
	}
	if gap := s.headGapOf(r); gap != nil && (p.HeadGap == nil || gap.Highest(Forever) < p.HeadGap.Highest(Forever)) {
		p.HeadGap = gap
	}
	if p.Balance == None && r.Type == Distance && r.Sided && r.Max != nil && r.Min.Lowest() <= 0 && r.Reference != nil {
		p.Balance, p.TeamGap = s.balanceOf(r)
	}
}

// learnFromAll follows a statement for as long as every operand has to hold.
func (s *Set) learnFromAll(p *Plan, statement *Statement) {
	if statement.Operator == "" {
		s.learn(p, &s.Rules[statement.Rule])
	}
	if statement.Operator == And {
		for _, operand := range statement.Operands {
			s.learnFromAll(p, operand)
		}
	}
}

func (s *Set) keyOf(r *Rule) int {
	allEqual := r.Type == Comparison && r.Operation == "=" && r.Reference == nil && r.Constant == nil ||
		r.Type == BatchDistance && r.Measurements[0].Shape.Element == Strings
	if !allEqual {
		return None
	}
	if column := s.everyone(r.Measurements[0]); column != None && s.Columns[column].Attribute != PlayerIDs {
		return column
	}
	return None
}

// spanOf returns a Bound whose Factor is 0 if the rule implies none.
func (s *Set) spanOf(r *Rule) Bound {
	if r.Max == nil || r.Type != Distance && r.Type != BatchDistance {
		return Bound{}
	}
	m, reference := r.Measurements[0], r.Reference
	span := Bound{Column: s.everyone(m), Limit: r.Max, Factor: 1}
	switch {
	case r.Type == BatchDistance:
	case span.Column != None && span.Column == s.everyone(reference.of(Min, Max)):
	case span.Column != None && span.Column == s.everyone(reference.of(Avg, Median)):
		span.Factor = 2
	case extremes(m, reference) && s.everyone(m.Arg) != None && s.everyone(m.Arg) == s.everyone(reference.Arg):
		span.Column = s.everyone(m.Arg)
	default:
		return Bound{}
	}
	if len(r.Measurements) > 1 {
		span.Factor = max(span.Factor, 2) // still a bound, but no longer all that the rule says
	}
	return span
}

// extremes reports whether one expression is a highest and the other a lowest.
func extremes(a, b *Expr) bool {
	return a.of(Max) != nil && b.of(Min) != nil || a.of(Min) != nil && b.of(Max) != nil
}

// comparesTeams reports whether a measurement and a reference set every team against the others, by a function
// of each team's players.
func (s *Set) comparesTeams(m, reference *Expr, by Func) bool {
	all := func(e *Expr) bool { return s.everyTeam(e.of(by)) && e.Shape.Depth == 1 }
	one := func(e *Expr) bool {
		path := e.of(by)
		return path != nil && path.Arg == nil && len(path.Sides) == 1 && e.Shape.Depth == 0
	}
	if reference == nil || m.Path().Leaf != reference.Path().Leaf || m.Path().Column != reference.Path().Column {
		return false
	}
	return all(m) && all(reference.of(Min, Max)) ||
		extremes(m, reference) && all(m.Arg) && all(reference.Arg) ||
		s.Sides() == 2 && one(reference) && (all(m) || one(m) && m.Arg.Sides[0] != reference.Arg.Sides[0])
}

func (s *Set) headGapOf(r *Rule) Schedule {
	if r.Type != Distance && r.Type != Comparison || r.Measurements[0].Path().Leaf != PlayerLeaf {
		return nil
	}
	m := r.Measurements[0]
	switch compares := s.comparesTeams(m, r.Reference, Count); {
	case r.Type == Distance && compares:
		return r.Max
	case r.Operation == "=" && (compares || r.Reference == nil && r.Constant == nil && s.everyTeam(m.of(Count))):
		return Schedule{{}}
	default:
		return nil
	}
}

// balanceOf returns the column whose team means or sums a distance rule holds together, or None.
func (s *Set) balanceOf(r *Rule) (column int, gap *Bound) {
	m, path := r.Measurements[0], r.Measurements[0].Path()
	if path.Shape.Element != Numbers || r.Reference.Path().Shape.Element != Numbers || path.Column != r.Reference.Path().Column || m.raw() {
		return None, nil
	}
	switch {
	case s.comparesTeams(m, r.Reference, Avg):
		gap = &Bound{path.Column, r.Max, 1}
	case s.everyTeam(m.of(Avg)) && s.everyone(r.Reference.of(Avg)) == path.Column:
		gap = &Bound{path.Column, r.Max, 2}
	}
	return path.Column, gap
}
