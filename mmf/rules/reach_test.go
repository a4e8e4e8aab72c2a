package rules_test

import (
	"testing"

	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/rules"
)

func TestALatencyRuleThatNoMatchCanDoWithoutPutsARegionOutOfReach(t *testing.T) {
	const parts = `{name: Near, type: latency, maxLatency: 50}, {name: Fast, type: latency, maxLatency: 100},
		{name: Veteran, type: comparison, operation: ">", measurements: "teams[*].players.attributes[level]", referenceValue: 9}`
	for _, c := range []struct{ statement, ticket, want string }{
		{"and(Veteran, or(Near, Fast))", "A eu:101", "Near"},
		{"and(Veteran, or(Near, Fast))", "A eu:100", ""},
		{"and(Veteran, xor(Fast, Near))", "A eu:101", "Fast"},
		{"and(Fast, or(Near, Veteran))", "A eu:101", "Fast"},
		{"and(Fast, or(Near, Veteran))", "A eu:100", ""},
		{"and(Veteran, Fast, Near)", "A eu:70", ""}, // Near expands that far
		{"and(Veteran, Fast, Near)", "A eu:71", "Near"},
		{"or(Veteran, Fast, Near)", "A eu:900", ""},
		{"and(Veteran, Fast, not(Near))", "A eu:10", ""}, // a farther player would mend it
		{"and(Veteran, not(Near))", "A eu:101", "Fast"},  // enforced alone, beside a compound that fails too
	} {
		pass := fixture.Pass(t, `ruleset: {playerAttributes: [{name: level, type: number, default: 1}], teams: [{name: all, minPlayers: 2, maxPlayers: 2}],
			rules: [`+parts+`, {name: All, type: compound, statement: "`+c.statement+`"}],
			expansions: [{target: "rules[Near].maxLatency", steps: [{waitTimeSeconds: 10, value: 70}]}]}`, c.ticket)
		got := ""
		if breach := rules.OutOfReach(pass.Playlist, pass.Tickets[0], "eu"); breach != nil {
			got = breach.Rule
		}
		if got != c.want {
			t.Errorf("%s under %s is kept out by %q, want %q", c.ticket, c.statement, got, c.want)
		}
	}
}
