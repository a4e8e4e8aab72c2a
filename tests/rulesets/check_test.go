package rulesets

import (
	"errors"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// verdicts counts line-ups by what they break. The legal ones are under "".
type verdicts map[string]int

// compare holds rules.Check to the naive evaluator, on a random line-up and on a join made from it.
func (v verdicts) compare(t *testing.T, c *crowd) {
	t.Helper()
	proposals := []mmf.Proposal{c.lineUp()}
	if proposals[0].Sides != nil {
		proposals = append(proposals, c.reopen(proposals[0]))
	}
	for _, proposal := range proposals {
		want, got := c.broken(proposal, noon), rules.Check(c.playlist, proposal, noon)
		breach, named := errors.AsType[*rules.Breach](got)
		isRule := slices.ContainsFunc(c.Rules, func(r specRule) bool { return r.Name == want })
		if (want == "") != (got == nil) || (named && isRule && breach.Rule != want) {
			t.Fatalf("the naive evaluator finds %q broken, and Check says: %v\n%s%s", want, got, c.text, show(proposal))
		}
		if v[want]++; want == "" {
			wantAdmitted(t, c, proposal)
		}
	}
}

// wantAdmitted wants the front door open to every ticket that has a legal match.
func wantAdmitted(t *testing.T, c *crowd, legal mmf.Proposal) {
	t.Helper()
	for _, ticket := range ticketsIn(legal) {
		if err := rules.CheckTicket(c.playlist, ticket); err != nil {
			t.Fatalf("%s is refused: %v\n%s%s", ticket.ID, err, c.text, show(legal))
		}
		if breach := rules.OutOfReach(c.playlist, ticket, legal.Region); breach != nil {
			t.Fatalf("%s is out of reach: %v\n%s%s", ticket.ID, breach, c.text, show(legal))
		}
	}
}

func TestCheckAgreesWithTheNaiveEvaluator(t *testing.T) {
	t.Parallel()
	forEachFile(t, func(t *testing.T, s subject) {
		v := verdicts{}
		for seed := range seeds(200) {
			v.compare(t, newCrowd(s, seeded(seed)))
		}
		if t.Log(v); v[""] == 0 || len(v) < 3 {
			t.Error("the line-ups do not cover both verdicts")
		}
	})
}

func TestCheckAgreesWithTheNaiveEvaluatorUnderRandomRules(t *testing.T) {
	t.Parallel()
	v := verdicts{}
	for seed := range seeds(300) {
		rng := seeded(seed)
		s := randomSubject(t, rng)
		for range 8 {
			v.compare(t, newCrowd(s, rng))
		}
	}
	if t.Log(v); min(v[""], v["r0"], v["all"], v["minPlayers"], v["maxPlayers"], v["minQuantity"]) == 0 {
		t.Error("the line-ups do not cover every verdict")
	}
}
