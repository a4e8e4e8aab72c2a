package explain_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/explain"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
)

const (
	slack = 1e-9

	duel      = "teams: {count: 2, size: 1}"
	twos      = "teams: {count: 2, size: 2}"
	fives     = "teams: {count: 2, size: 5}"
	twosRoles = twos + ", roles: {tank: 1, damage: 1}"

	ones       = "minPlayers: 1, maxPlayers: 1"
	everyLevel = "flatten(teams[*].players.attributes[level])"
	closeLevel = "{name: CloseLevel, type: batchDistance, batchAttribute: level, maxDistance: 10}"
	sameMode   = `{name: SameMode, type: comparison, operation: "=", measurements: "flatten(teams[*].players.attributes[mode])"}`
	widenLevel = `rules: [` + closeLevel + `], expansions: [{target: "rules[CloseLevel].maxDistance", steps: [{waitTimeSeconds: 10, value: 30}]}]`
)

// ruleSet has two teams of the given sizes, and a mode and a level that have defaults.
func ruleSet(sizes, more string) string {
	return `ruleset: {playerAttributes: [{name: mode, type: string, default: solo}, {name: level, type: number, default: 1}],
		teams: [{name: red, ` + sizes + `}, {name: blue, ` + sizes + `}], ` + more + `}`
}

func explained(t *testing.T, pass mmf.Pass, id string) explain.Explanation {
	t.Helper()
	e, err := explain.Ticket(t.Context(), pass, id)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestExplainCountsWhatEachRuleRemoved(t *testing.T) {
	got := explained(t, fixture.Pass(t, "teams: {size: 3}, match_on: [build]",
		"A 10s eu:30 na:200; B eu:30 x3; C eu:30 x4; D eu:30 build=8; E na:30; F eu:30 1900; G eu:30 avoid=A 1390; H eu:30 1600"), "A")
	want := explain.Explanation{
		Waited: 10 * time.Second, Rating: 1500, Window: 150, Ceiling: 100, Regions: []string{"eu"}, Floor: 0.56,
		Removed: []explain.Removal{
			{Rule: explain.Taken, Tickets: 1}, {Rule: constraint.PartySizes, Tickets: 1}, {Rule: constraint.MatchOn, Tickets: 1}, {Rule: constraint.Latency, Tickets: 1}, {Rule: constraint.Skill, Tickets: 1}, {Rule: constraint.Avoid, Tickets: 1},
		},
		Candidates: 1, Blocker: constraint.Avoid, Outlook: explain.MatchesLater, MatchIn: 40 * time.Second, // when H's window takes in F
	}
	if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b float64) bool { return a-b < slack && b-a < slack })); diff != "" {
		t.Error(diff)
	}
}

func TestExplainNamesTheBlockerAndWhenItEnds(t *testing.T) {
	const later, never = explain.MatchesLater, explain.NeverMatches
	for _, c := range []struct {
		playlist, tickets string
		blocker           constraint.Rule
		outlook           explain.Outlook
		in                time.Duration
	}{
		{duel, "A; B", "", explain.MatchesNow, 0},
		{duel, "A", explain.TooFewPlayers, never, 0},
		{duel, "A; B 1s; C 1s", explain.TooFewPlayers, never, 0},
		{"teams: {count: 2, size: 2, min_size: 1}, short_handed: {mode: bots, after: 45s}", "A 5s; B", explain.TooFewPlayers, later, 40 * time.Second},
		{fives, "A x2" + fixture.Many(9, "d", "x2"), constraint.PartySizes, never, 0},
		{duel, "A x2; B", constraint.PartySizes, never, 0},
		{duel + ", match_on: [build]", "A build=1; B build=2", constraint.MatchOn, never, 0},
		{duel, "A eu:120; B eu:20", constraint.Latency, later, 20 * time.Second},
		{duel, "A eu:20; B eu:120 5s", constraint.Latency, later, 15 * time.Second},
		{duel, "A eu:181; B eu:20", constraint.Latency, never, 0},
		{duel, "A eu:20; B na:20", constraint.Latency, never, 0},
		{duel, "A 4s; B 1650", constraint.Skill, later, 6 * time.Second},
		{duel, "A; B 1650 8s", constraint.Skill, later, 2 * time.Second}, // as B's pick
		{duel + ", skill: {policy: mutual}", "A; B 1650 8s", constraint.Skill, later, 10 * time.Second},
		{duel + ", skill: {limit: 140}", "A; B 1650", constraint.Skill, never, 0},
		{duel, "A; B 1650; C 1760", constraint.Skill, never, 0}, // B and C find each other first
		{duel + ", timeout: 8s", "A; B 1650", constraint.Skill, explain.TimesOut, 0},
		{twos + ", party: {max_mismatch: {start: 0, per_second: 0.125, limit: 1}}", "A x2; B; C", constraint.PartyMismatch, later, 8 * time.Second},
		{duel + ", no_rematch: 1m", "A met=B; B", constraint.NoRematch, later, 50 * time.Second},
		{"teams: {size: 2}", "A; B avoid=A", constraint.Avoid, never, 0},
		{duel + ", quality: {start: 0.9, limit: 0.9}", "A; B 1590", constraint.Quality, never, 0},
	} {
		e := explained(t, fixture.Pass(t, c.playlist, c.tickets), "A")
		if e.Blocker != c.blocker || e.Outlook != c.outlook || e.MatchIn != c.in {
			t.Errorf("%s with %s: got %q, %s, %v; want %q, %s, %v", c.playlist, c.tickets, e.Blocker, e.Outlook, e.MatchIn, c.blocker, c.outlook, c.in)
		}
	}
}

func TestExplanationsNameTheRule(t *testing.T) {
	const evenCounts = `rules: [{name: Even, type: comparison, operation: "=", measurements: "count(teams[*].players)"}]`
	const fewer = `expansions: [{target: "teams[*].minPlayers", steps: [{waitTimeSeconds: 30, value: 1}]}]`
	for _, c := range []struct{ keys, tickets, open, want string }{
		{
			ruleSet(ones, widenLevel), "A 20s level=#20; B 4s level=#45", "",
			"The rule CloseLevel stands in its way: the nearest match has a distance of 25, and the rule allows at most 10, " +
				"going by the wait of that match's newest ticket (4s). If nobody else came, it would match in 6s.",
		},
		{
			ruleSet(ones, widenLevel), "A 12s level=#20; B 40s level=#65", "",
			"a distance of 45, and the rule allows at most 30, going by its own wait (12s). If nobody else came, waiting would never end that.",
		},
		{
			ruleSet(ones, widenLevel+", algorithm: {expansionAgeSelection: oldest}"), "A 2s level=#20; B 7s level=#45", "",
			"at most 10, going by the wait of that match's oldest ticket (7s). If nobody else came, it would match in 3s.",
		},
		{
			ruleSet(ones, widenLevel), "A 20s level=#20", "m 3s: X level=#45 v ",
			"a distance of 25, and the rule allows at most 10, going by the open match's wait (3s). If nobody else came, it would match in 7s.",
		},
		{
			ruleSet(ones, "rules: ["+closeLevel+", "+sameMode+"]"), "A mode=duo; B mode=<secret>", "",
			"The rule SameMode stands in its way: the nearest match has 2 different values, and the rule allows only one. If",
		},
		{
			ruleSet("minPlayers: 2, maxPlayers: 2", fewer), "A 20s; B 10s", "",
			"The rule teams[red].minPlayers stands in its way: the nearest match has 1 player, and the rule allows at least 2, " +
				"going by the wait of that match's newest ticket (10s). If nobody else came, it would match in 20s.",
		},
		{ruleSet("minPlayers: 1, maxPlayers: 3", evenCounts), "A x2; B", "", "The rule Even stands in its way"},
		{
			ruleSet(ones, `rules: [{name: Fast, type: latency, maxLatency: 50}]`), "A eu:70; B eu:20", "",
			"The rule Fast stands in its way: the nearest match has 70 ms, and the rule allows at most 50 ms. If",
		},
		{
			ruleSet(ones, `rules: [{name: Veterans, type: comparison, operation: ">=", measurements: "`+everyLevel+`", referenceValue: 30}]`), "A level=#7", "",
			"The rule Veterans stands in its way: the nearest match has 7, and the rule allows at least 30. If",
		},
		{ruleSet(ones, ""), "A level=seven; B", "", "The rule playerAttributes stands in its way"},
		{twosRoles, "A roles=tank" + fixture.Many(5, "D", "roles=damage"), "", "Too few of the players who suit it will play tank. If nobody else came, waiting would never"},
		{twosRoles + ", autofill_after: 1m", "A roles=tank" + fixture.Many(3, "D", "15s roles=damage"), "", "will play tank. If nobody else came, it would match in 45s."},
	} {
		pass := fixture.Pass(t, c.keys, c.tickets)
		if c.open != "" {
			pass.Open = []*mmf.OpenMatch{fixture.Open(t, pass, c.open)}
		}
		e, err := explain.Ticket(t.Context(), pass, "A")
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(e.Summary(), c.want) {
			t.Errorf("%s:\n got: %s\nwant: %s", c.tickets, e.Summary(), c.want)
		}
		if e.Breach != nil && e.Breach.SetBy != nil && e.Breach.SetBy != pass.Tickets[0] {
			t.Errorf("%s: the explanation gives away ticket %s", c.tickets, e.Breach.SetBy.ID)
		}
	}
}

func TestExplanationsCountWhomRulesAndRolesRemove(t *testing.T) {
	pass := fixture.Pass(t, "roles: {tank: 1, damage: 1}, "+ruleSet("minPlayers: 2, maxPlayers: 2", "rules: ["+sameMode+"]"),
		"A roles=tank; B roles=damage; C mode=duo roles=damage; D mode=duo roles=tank; E x2 roles=damage")
	e, err := explain.Ticket(t.Context(), pass, "A")
	if want := []explain.Removal{{Rule: constraint.Roles, Tickets: 1}, {Rule: constraint.RuleSet, Tickets: 2}}; err != nil || !slices.Equal(e.Removed, want) || e.Candidates != 1 {
		t.Errorf("removed %v and left %d (%v), want %v and 1", e.Removed, e.Candidates, err, want)
	}
}

func TestExplainFails(t *testing.T) {
	pass := fixture.Pass(t, duel, "A; B")
	if _, err := explain.Ticket(t.Context(), pass, "C"); !errors.Is(err, explain.ErrNoSuchTicket) {
		t.Errorf("for an unknown ticket: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := explain.Ticket(ended, pass, "A"); !errors.Is(err, context.Canceled) {
		t.Errorf("once its context has ended: %v", err)
	}
}
