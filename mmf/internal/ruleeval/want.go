package ruleeval

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/ruleset"
)

// Want is a kind of player that a rule asks for, such as a medic, or somebody whose level is above the required mean.
// No partial match breaks such a rule, so a search that did not look for these players would only meet them by luck.
type Want struct {
	// Sides are the teams that it speaks of. It asks of each of them, or else of all together.
	Sides    []int
	EachSide bool
	// Count is how many it asks for at least. A Vague want may need any number more, as a mean does.
	Count ruleset.Schedule
	Vague bool
	// Certain says that no match is legal without them. Otherwise they only help, as with one branch of an "or".
	Certain bool

	rule ruleset.Rule // with a single measurement
}

var one = ruleset.Schedule{{Number: 1}}

// Wants returns those of the enforced rules.
func (t *Table) Wants() (wants []Want) {
	var inRule func(r *ruleset.Rule, certain bool)
	var inStatement func(s *ruleset.Statement, certain bool)
	inRule = func(r *ruleset.Rule, certain bool) {
		if r.Type == ruleset.Compound {
			inStatement(r.Statement, certain)
		}
		for _, m := range r.Measurements {
			if r.Constant != nil && m.Path().Leaf >= ruleset.IDLeaf {
				wants = append(wants, wantsOf(*r, m, certain)...)
			}
		}
	}
	inStatement = func(s *ruleset.Statement, certain bool) {
		if s.Operator == "" {
			inRule(&t.Set.Rules[s.Rule], certain)
		}
		for _, operand := range s.Operands {
			if s.Operator != ruleset.Not {
				inStatement(operand, certain && s.Operator == ruleset.And)
			}
		}
	}
	for _, r := range t.rules[Whole|Sided] {
		inRule(r, true)
	}
	return wants
}

// wantsOf returns what a rule asks for by holding one measurement against its constant.
func wantsOf(r ruleset.Rule, m *ruleset.Expr, certain bool) (wants []Want) {
	r.Measurements = []*ruleset.Expr{m}
	w := Want{Sides: m.Path().Sides, Count: one, Vague: !m.Only(ruleset.Flatten), Certain: certain, rule: r}
	switch {
	case r.Type != ruleset.Collection && w.Vague:
		// A mean, a median or an extreme lies between those of the tickets, so some ticket must obey an inequality alone.
		inequality := r.Type == ruleset.Comparison && r.Operation != "=" && r.Operation != "!="
		w.Certain = certain && inequality && m.Only(ruleset.Flatten, ruleset.Avg, ruleset.Median, ruleset.Min, ruleset.Max)
		w.EachSide = m.Shape.Depth == 1 && m.Path().Several
		return []Want{w}
	case r.Type != ruleset.Collection || r.Min == nil || r.Lasting.Min || len(r.Constant) > 1:
		return nil
	case r.Operation == ruleset.Contains:
		w.Count, w.EachSide = r.Min, m.Only()
		return []Want{w}
	}
	// A team that must cover several values wants somebody for each.
	texts := r.Constant[0].Texts
	w.Certain, w.EachSide = certain && r.Min.Lowest() >= float64(len(texts)), m.Only()
	w.rule.Operation = ruleset.Contains
	for i := range texts {
		w.rule.Constant = ruleset.Schedule{{Texts: texts[i : i+1]}}
		wants = append(wants, w)
	}
	return wants
}

// Supply is how much a ticket brings towards a want's Count. It ends the line-up in hand.
func (t *Table) Supply(w *Want, ticket int32) int {
	t.Begin("")
	clear(t.inPlay)
	t.Put(w.Sides[0], ticket)
	if w.rule.Type == ruleset.Collection {
		// A count that misses an endless minimum is reported as it is.
		var v verdict
		t.judgeCollection(&v, &w.rule, bounds{math.MaxInt32, math.Inf(1)})
		return int(v.measured)
	}
	if m := w.rule.Measurements[0]; !m.Only(ruleset.Flatten, ruleset.Avg, ruleset.Median, ruleset.Min, ruleset.Max) {
		t.fillWith(ticket, w.Sides) // a sum needs a whole team of such players to show
	}
	for _, t.all[len(t.all)-1].waited = range t.Set.Stages {
		if t.judge(&w.rule, false).miss == 0 {
			return 1
		}
	}
	return 0
}

// fillWith replaces the line-up with copies of one ticket, on every seat of the sides.
func (t *Table) fillWith(ticket int32, sides []int) {
	t.Clear()
	side := 0
	for _, team := range t.playlist.Teams {
		for range team.Count {
			for seated := 0; seated < team.Size && slices.Contains(sides, side); seated += int(t.rows[ticket].players) {
				t.Put(side, ticket)
			}
			side++
		}
	}
}
