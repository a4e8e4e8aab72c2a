package widening_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// ruleSet has two teams of one, and a mode and a level that have defaults.
func ruleSet(more string) string {
	return `ruleset: {playerAttributes: [{name: mode, type: string, default: solo}, {name: level, type: number, default: 1}],
		teams: [{name: red, minPlayers: 1, maxPlayers: 1}, {name: blue, minPlayers: 1, maxPlayers: 1}], ` + more + `}`
}

const (
	widenLevel = `rules: [` + closeLevel + `], expansions: [{target: "rules[CloseLevel].maxDistance", steps: [{waitTimeSeconds: 10, value: 30}]}]`
	twosRoles  = "teams: {count: 2, size: 2}, roles: {tank: 1, damage: 1}"
)

func TestRuleSetScenarios(t *testing.T) {
	for _, c := range []struct{ name, keys, tickets, open, want string }{
		{"no skill window unless it is named", ruleSet(""), "A 1s 500; B 2500", "", "A v B"},
		{"a named skill window holds", "skill: {start: 50}, " + ruleSet(""), "A 1s 500; B 2500", "", ""},
		{"the nearest in the rule's attribute", ruleSet(widenLevel), "A 2s level=#20; B 1s level=#29; C 900 level=#22", "", "A v C"},
		{"the nearest in rating once skill is named", "skill: {start: 900}, " + ruleSet(widenLevel), "A 2s level=#20; B 1s level=#29; C 900 level=#22; D level=#31", "", "A v B; C v D"},
		{"exactly at the limit, across a cell's edge", "skill: {start: 9}, " + ruleSet("rules: ["+closeLevel+"]"), "A 1s level=#15; B level=#25", "", "A v B"},
		{"a newcomer does not get an expansion", ruleSet(widenLevel), "A 20s level=#20; B 1s level=#45", "", ""},
		{"nor take it from those who have it", ruleSet(widenLevel), "A 20s level=#20; B 1s level=#35; C 12s level=#48", "", "A v C"},
		{"unless the oldest sets the limits", ruleSet(widenLevel + ", algorithm: {expansionAgeSelection: oldest}"), "A 20s level=#20; B 1s level=#45", "", "A v B"},
		{"the rating is the attribute", "rating_attribute: level, " + ruleSet(widenLevel), "A 2s 1500; B 1s 1511; C 1491 level=#900", "", "A v C"},
		{"a sort picks before nearness", ruleSet("rules: [{name: S, type: absoluteSort, sortAttribute: level, sortDirection: descending}]"), "A 2s; B 1s level=#5; C 900 level=#9", "", "A v C"},
		{"open matches come first", ruleSet(""), "A 2s; B 1s", "m 9s: X v ", "m: - v A"},
		{"or last", ruleSet("algorithm: {backfillPriority: low}"), "A 2s; B 1s; C", "m 9s: X v ", "m: - v C; A v B"},
		{"a first choice before a nearer second choice", twosRoles, "A 9s roles=tank; B roles=damage; C roles=damage; D roles=damage,tank; E 1590 roles=tank", "", "A B v C E"},
		{"the anchor plays what nobody else will", twosRoles, "A 9s roles=damage,tank; B roles=damage; C roles=damage; D roles=tank", "", "A B v C D"},
		{"a real tank before an autofill", twosRoles + ", autofill_after: 5s", "A 9s roles=tank; B 8s roles=damage; C 7s roles=damage; D 6s roles=damage; E 1590 roles=tank", "", "A B v C E"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass := fixture.Pass(t, c.keys, c.tickets)
			if c.open != "" {
				pass.Open = []*mmf.OpenMatch{fixture.Open(t, pass, c.open)}
			}
			proposals, err := widening.New().Match(t.Context(), pass)
			if err != nil {
				t.Fatal(err)
			}
			for _, proposal := range proposals {
				if err := rules.Check(pass.Playlist, proposal, pass.Now); err != nil {
					t.Error(err)
				}
			}
			if got := fixture.Matches(proposals...); whoPlays(got) != whoPlays(c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// whoPlays forgets the sides of new matches.
func whoPlays(matches string) string {
	var sorted []string
	for match := range strings.SplitSeq(matches, "; ") {
		if !strings.Contains(match, ":") {
			match = strings.Join(slices.Sorted(strings.FieldsSeq(match)), " ")
		}
		sorted = append(sorted, match)
	}
	return strings.Join(sorted, "; ")
}

// The search's effort is counted in steps, so what a large pool matches is the same on any machine.
func TestRulesAndRolesMatchNearlyAllThatTheyCan(t *testing.T) {
	for _, c := range []struct {
		keys  string
		tanks int
		least float64
	}{
		{fivesWith(sameMode + ", " + closeLevel), 0, 0.97},
		{fivesRamps + fivesWith(sameMode+", "+closeLevel), 0, 0.85},
		{fivesRamps + fivesWith(sameMode+", "+evenTeams), 0, 0.9},
		{fivesRoles, 5, 0.22}, // a fifth of the seats need one of the 5%
	} {
		pass, _ := ruledFives(t, c.keys, c.tanks, 4000)
		proposals, err := widening.New().Match(t.Context(), pass)
		if share := matchedShare(pass, proposals); err != nil || share < c.least {
			t.Errorf("%s: matched %.3f (%v), want at least %.2f", c.keys, share, err, c.least)
		}
		for _, proposal := range proposals {
			if err := rules.Check(pass.Playlist, proposal, pass.Now.Add(time.Second)); err != nil {
				t.Fatal(err)
			}
		}
	}
}
