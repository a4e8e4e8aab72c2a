package cli

import (
	"strings"
	"testing"
)

func TestCheckDescribesATeamThatMayBeEmpty(t *testing.T) {
	const (
		ghost = "{name: ghost, minPlayers: 0, maxPlayers: 2}"
		crew  = "{name: crew, minPlayers: 2, maxPlayers: 2}, "
		bots  = "short_handed: {mode: bots, after: 5s, max_imbalance: 0}, "
	)
	for keys, want := range map[string]string{
		"ruleset: {teams: [" + crew + ghost + "]}":        "ghost: 0 to 2 players",
		bots + "ruleset: {teams: [" + crew + ghost + "]}": "as few as 1 team of 2 (crew) may start",
		bots + "ruleset: {teams: [" + ghost + "]}":        "as few as 1 player may start",
		`ruleset: {teams: [` + crew + `{name: ghost, minPlayers: 1, maxPlayers: 2}],
			expansions: [{target: "teams[ghost].minPlayers", steps: [{waitTimeSeconds: 30, value: 0}]}]}`: "ghost: 1 (0 after 30s) to 2 players",
	} {
		got, _, err := runLineup(t, "playlists: [{id: haunt, "+keys+"}]", "check", "-")
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: want %q in (%v):\n%s", keys, want, err, got)
		}
	}
}

func TestCheckDescribesTiersAndSharedRatings(t *testing.T) {
	got, _, err := runLineup(t, `playlists: [{id: duos, teams: {count: 2, size: 2}, rating: {shares: duel}},
		{id: duel, teams: {count: 2, size: 1}, rating: {tiers: [{name: Bronze}, {name: Gold, from: 1400}, {name: Champion, top: 200}]}}]`, "check", "-")
	for _, want := range []string{"shares the ratings of duel, and moves them too", "tiers Bronze, Gold from 1400, Champion for the top 200, each kept down to 25 points"} {
		if err != nil || !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("want %q in (%v):\n%s", want, err, got)
		}
	}
}
