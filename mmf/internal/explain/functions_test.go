package explain_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/explain"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
)

func TestAnExplanationIsOfThePlaylistsOwnFunction(t *testing.T) {
	const steep = duel + ", skill: {start: 100, per_second: 50}, quality: {start: 0}"
	for _, c := range []struct {
		function, keys, tickets string
		blocker                 constraint.Rule
		want                    string
	}{
		{"widening", duel + ", no_rematch: 1m", "A met=B; B 1900", constraint.Skill, "Too few players fit its skill window of 1500 ± 100. If nobody else came, it would match in"},
		{"fifo", duel + ", no_rematch: 1m", "A met=B; B 1900", constraint.NoRematch, "recent opponents against each other again. If nobody else came, it would match in 50s."},
		{"fifo", duel, "A 500; B 2500", "", "Nothing blocks it"},
		{"widening", steep, "A 1425 2s; B 1575 2s", "", "Nothing blocks it"},
		{"batch", steep, "A 1425 2s; B 1575 2s", explain.CloserMatch, "holding out for a closer match. If nobody else came, it would match in 18s."},
		{"batch", duel, "A; B 1650", constraint.Skill, "skill window"},
		{outside, duel, "A 500; B 2500", explain.Function, "No hard rule keeps it from a match. The playlist's own function decides."},
		{outside, duel, "A eu:170; B eu:20", explain.Function, "No hard rule"},
		{outside, duel, "A eu:190; B eu:20", constraint.Latency, "ceiling of 180 ms. If nobody else came, waiting would never end that."},
		{outside, duel + ", no_rematch: 1m", "A met=B; B", constraint.NoRematch, "Whether waiting would end that is not known."},
	} {
		pass := fixture.Pass(t, c.keys, c.tickets)
		pass.Playlist.Function = c.function
		if e := explained(t, pass, "A"); e.Blocker != c.blocker || !strings.Contains(e.Summary(), c.want) {
			t.Errorf("%s with %s:\n got: %q, %s\nwant: %q, %s", c.function, c.tickets, e.Blocker, e.Summary(), c.blocker, c.want)
		}
	}
}

// Ten even levels never add up to an odd number, but a search can only find that out by trying every ten.
func TestASearchThatRunsOutSaysSoAndNotNever(t *testing.T) {
	t.Parallel()
	keys := ruleSet("minPlayers: 5, maxPlayers: 5", `rules: [{name: Odd, type: comparison, operation: "=", measurements: "sum(`+everyLevel+`)", referenceValue: 301}]`)
	for _, c := range []struct {
		others  int
		timeout string
		blocker constraint.Rule
		outlook explain.Outlook
	}{
		{10, "0s", constraint.RuleSet, explain.NeverMatches},
		{40, "0s", explain.SearchEffort, explain.Unknown},
		{40, "10s", explain.SearchEffort, explain.Unknown},
	} {
		tickets := "A level=#30"
		for n := range c.others {
			tickets += fmt.Sprintf("; t%d level=#%d", n, 2*n)
		}
		if e := explained(t, fixture.Pass(t, "timeout: "+c.timeout+", "+keys, tickets), "A"); e.Blocker != c.blocker || e.Outlook != c.outlook {
			t.Errorf("among %d others with a timeout of %s: got %s and %s, want %s and %s", c.others, c.timeout, e.Blocker, e.Outlook, c.blocker, c.outlook)
		}
	}
}

func TestARuleIsNotBlamedBecauseTheSearchGaveUpOnIt(t *testing.T) {
	t.Parallel()
	keys := ruleSet("minPlayers: 5, maxPlayers: 5", `rules: [{name: Odd, type: comparison, operation: "=", measurements: "sum(`+everyLevel+`)", referenceValue: 301},
		{name: Medic, type: collection, operation: contains, measurements: "teams[*].players.attributes[mode]", referenceValue: medic, minCount: 1}]`)
	tickets := "A level=#30"
	for n := range 40 {
		tickets += fmt.Sprintf("; t%d level=#%d", n, 2*n)
	}
	if e := explained(t, fixture.Pass(t, keys, tickets), "A"); e.Breach == nil || e.Breach.Rule != "Medic" {
		t.Errorf("got %q, want the rule Medic blamed", e.Summary())
	}
}

func TestAJoinerIsToldOfTheOpenMatchsFloor(t *testing.T) {
	pass := fixture.Pass(t, twos+", skill: {start: none, limit: none}, quality: {start: 0.9, per_second: 0.01, limit: 0}", "A 30s 2500")
	open := fixture.Open(t, pass, "m: X; Y v Z")
	open.OpenedAt = pass.Now.Add(-5 * time.Second)
	pass.Open = append(pass.Open, open)
	if got := explained(t, pass, "A").Summary(); !strings.Contains(got, "quality floor of 0.85") {
		t.Errorf("got %q, want the floor of a match that opened 5s ago", got)
	}
}
