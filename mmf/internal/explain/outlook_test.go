package explain_test

import (
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/explain"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
)

func TestAForecastFollowsWhatTheOthersDo(t *testing.T) {
	for _, c := range []struct {
		name, keys, tickets, open string
		blocker                   constraint.Rule
		outlook                   explain.Outlook
		in                        time.Duration
	}{
		{
			"its only partner is taken a moment sooner", duel + ", quality: {start: 0}", "A 2s 1000; B 1500; C 1999 1900ms", "",
			constraint.Skill, explain.NeverMatches, 0,
		},
		{
			"a joiner moves an open match into its window", twos + ", skill: {limit: 150}, quality: {start: 0}", "A 1m 1690; B 1640", "m: X; Y v ",
			constraint.Skill, explain.MatchesLater, 8*time.Second + time.Millisecond,
		},
		{
			"it can follow a joiner in the next pass", twos + ", skill: {limit: 150}, quality: {start: 0}", "A 1m 1690; B 1m 1640", "m: X; Y v ",
			explain.Taken, explain.MatchesLater, time.Millisecond,
		},
		{
			"a joiner takes its role as a second choice", "teams: {size: 3}, roles: {tank: 1, damage: 1, healer: 1}",
			"A 1650 roles=tank; B roles=damage,tank", "m: X roles=damage",
			constraint.Skill, explain.NeverMatches, 0,
		},
	} {
		pass := fixture.Pass(t, c.keys, c.tickets)
		if c.open != "" {
			pass.Open = append(pass.Open, fixture.Open(t, pass, c.open))
		}
		if e := explained(t, pass, "A"); e.Blocker != c.blocker || e.Outlook != c.outlook || e.MatchIn != c.in {
			t.Errorf("%s: got %q, %s, %v; want %q, %s, %v", c.name, e.Blocker, e.Outlook, e.MatchIn, c.blocker, c.outlook, c.in)
		}
	}
}
