package rulesets

import (
	"reflect"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

type formed struct{ Matches, Joins, Parties int }

// play runs a pass, opens some of its matches to a second one, and has the naive evaluator confirm both.
func (f *formed) play(t *testing.T, function string, c *crowd, tickets int) {
	t.Helper()
	second := c.pool(tickets / 2)
	for _, proposal := range f.confirm(t, function, c.subject, c.pool(tickets)) {
		second.Open = append(second.Open, c.reopen(proposal).Joins)
	}
	if len(second.Open) > 0 { // otherwise it would only spend its whole budget on the same hopeless crowd
		f.confirm(t, function, c.subject, second)
	}
}

func (f *formed) confirm(t *testing.T, function string, s subject, pass mmf.Pass) []mmf.Proposal {
	t.Helper()
	proposals := run(t, function, pass)
	for _, proposal := range proposals {
		if rule := s.broken(proposal, pass.Now); rule != "" {
			t.Fatalf("%s made a match that breaks %s\n%s%s", function, rule, s.text, show(proposal))
		}
		if proposal.Joins == nil {
			f.Matches++
		} else {
			f.Joins++
		}
		if tickets := ticketsIn(proposal); headcount(tickets) > len(tickets) {
			f.Parties++
		}
	}
	return proposals
}

func TestEachRuleSetFormsMatchesThatObeyIt(t *testing.T) {
	t.Parallel()
	forEachFile(t, func(t *testing.T, s subject) {
		seats := 0
		for _, side := range s.sides() {
			seats += side.seats
		}
		for _, function := range ruleSetFunctions {
			var f formed
			for seed := range seeds(20) {
				f.play(t, function, newCrowd(s, seeded(seed)), 10+3*seats)
			}
			// Where every team is one seat, a party cannot play.
			if t.Logf("%s: %+v", function, f); f.Matches == 0 || f.Joins == 0 || (f.Parties == 0 && s.playlist.Party.MaxSize > 1) {
				t.Errorf("%s did not make matches, joins and parties' matches", function)
			}
		}
	})
}

func TestMatchesObeyRandomRules(t *testing.T) {
	t.Parallel()
	for _, function := range ruleSetFunctions {
		t.Run(function, func(t *testing.T) {
			t.Parallel()
			var f formed
			for seed := range seeds(100) {
				rng := seeded(seed)
				f.play(t, function, newCrowd(randomSubject(t, rng), rng), 16)
			}
			if t.Logf("%+v", f); min(f.Matches, f.Joins, f.Parties) == 0 {
				t.Error("it did not make matches, joins and parties' matches")
			}
		})
	}
}

func TestBatchIsWideningUnderARuleSet(t *testing.T) {
	t.Parallel()
	matches := 0
	forEachFile(t, func(t *testing.T, s subject) {
		// With no skill window, batch would hand over for that reason too.
		s.playlist.Skill.Ramp = playlist.Ramp{Start: 150, Limit: 150}
		for seed := range seeds(3) {
			pass := newCrowd(s, seeded(seed)).pool(16)
			want := run(t, "widening", pass)
			if matches += len(want); !reflect.DeepEqual(run(t, "batch", pass), want) {
				t.Errorf("batch makes other matches\n%s%s", s.text, showTickets(pass.Tickets))
			}
		}
	})
	if matches == 0 {
		t.Error("no pool had a match")
	}
}
