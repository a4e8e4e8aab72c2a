package playlist_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
)

// mistake is one change to arena, and the start of the one fault that it must give.
type mistake struct{ old, new, want string }

func wantOneFaultEach(t *testing.T, mistakes []mistake) {
	for _, m := range mistakes {
		t.Run(m.want, func(t *testing.T) {
			_, err := playlist.ParseRuleSet("p", "r.json", []byte(strings.Replace(arena, m.old, m.new, 1)))
			if err == nil || !strings.HasPrefix(err.Error(), "r.json:"+m.want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got:\n%v\nwant only:\nr.json:%s…", err, m.want)
			}
		})
	}
}

const (
	fairMeasurement = "avg(teams[*].players.attributes[skill])"
	fairReference   = "max(teams[red].players.attributes[skill])"
)

func TestOneMistakeInARuleSetIsOneFault(t *testing.T) {
	wantOneFaultEach(t, []mistake{
		{arena, "", `1: the file is empty; it needs a rule set`},
		{`"maxLatency": 80}`, `"maxLatency" 80}`, `16: not valid JSON`},
		{`"playerAttributes"`, `"playerAtributes"`, `2: playerAtributes: unknown key (did you mean playerAttributes?)`},
		{`"teams":`, `"team":`, `7: team: unknown key (did you mean teams?)`},
		{`"rules":`, `"rule":`, `10: rule: unknown key (did you mean rules?)`},

		{`"type": "number"`, `"type": "integer"`, `3: playerAttributes[skill].type: is "integer"`},
		{`"default": "10"`, `"default": "ten"`, `3: playerAttributes[skill].default: is "ten"`},
		{`["dock"]`, `"dock"`, `5: playerAttributes[maps].default: is "dock"; it must be a list`},
		{`{"dock": 1}`, `{"dock": "yes"}`, `6: playerAttributes[likes].default.dock: is "yes"`},
		{`"name": "mode"`, `"name": "skill"`, `4: playerAttributes[1].name: "skill" is a duplicate of the one on line 3`},
		{`"name": "mode", `, ``, `4: playerAttributes[1].name: is missing`},

		{`"minPlayers": 2`, `"minPlayers": 4`, `8: teams[red].minPlayers: is 4; it must be at most maxPlayers (3)`},
		{`"minPlayers": 2, `, ``, `8: teams[red].minPlayers: is missing`},
		{`"maxPlayers": 3`, `"maxPlayers": 2.5`, `8: teams[red].maxPlayers: is "2.5"`},
		{`"name": "blue"`, `"name": "b[1]"`, `9: teams["b[1]"].name: is "b[1]"; it must be a name without any of`},
		{`"quantity": 1`, `"quantity": 1, "maxQuantity": 2`, `9: teams[blue].quantity: cannot stand beside`},
		{`"quantity": 1`, `"minQuantity": 3, "maxQuantity": 2`, `9: teams[blue].minQuantity: is 3; it must be at most maxQuantity (2)`},
		{`"quantity": 1}`, `"quantity": 2}, {"name": "blue_2", "minPlayers": 1, "maxPlayers": 1}`, `7: teams: "blue_2" names both a team and a copy of "blue"`},

		{`"type": "distance"`, `"type": "distanse"`, `11: rules[Fair].type: unknown type of rule "distanse" (did you mean distance?)`},
		{`"type": "distance", `, ``, `11: rules[Fair].type: is missing`},
		{`"maxDistance": 5,`, `"maxDistanse": 5,`, `11: rules[Fair].maxDistanse: unknown key (did you mean maxDistance?)`},
		{`"maxDistance": 5,`, ``, `11: rules[Fair]: sets no limit`},
		{`"maxDistance": 5,`, `"maxDistance": -5,`, `11: rules[Fair].maxDistance: is "-5"`},
		{`"maxDistance": 5,`, `"maxDistance": 5, "maxDistance": 6,`, `11: rules[Fair].maxDistance: is given twice`},
		{`"maxDistance": 5,`, `"maxDistance": 5, "minDistance": 6,`, `11: rules[Fair].minDistance: is 6; it must be at most maxDistance (5)`},
		{`"name": "Ping"`, `"name": "Fair"`, `16: rules[3].name: "Fair" is a duplicate of the one on line 11`},
		{`"name": "Mode", `, ``, `14: rules[1].name: is missing`},
		{`"name": "Mode", "type": "comparison"`, `"name": "Mode", "type": "compare"`, `14: rules[Mode].type: unknown type of rule`},

		{fairMeasurement, "avg(teams[*].players.attributes[skil])", `12: rules[Fair].measurements[0]: unknown attribute "skil" (did you mean skill?)`},
		{fairMeasurement, "avg(teams[bleu].players.attributes[skill])", `12: rules[Fair].measurements[0]: unknown team "bleu" (did you mean blue?)`},
		{fairMeasurement, "avg(teams[*].player.attributes[skill])", `12: rules[Fair].measurements[0]: unknown property of a team "player" (did you mean players?)`},
		{fairMeasurement, "avg(teams[*].players.attributes[skill]", `12: rules[Fair].measurements[0]: expected ")" at character 39, and found the end`},
		{fairMeasurement, "avg(teams[*].players.attributes[mode])", `12: rules[Fair].measurements[0]: avg takes numbers`},
		{fairMeasurement, "set_intersection(teams[*].players.attributes[skill])", `12: rules[Fair].measurements[0]: set_intersection takes lists of strings`},
		{fairMeasurement, "teams[*].players.attributes[mode]", `12: rules[Fair].measurements[0]: teams[*].players.attributes[mode] is lists of strings, and a distance needs numbers`},
		{`"` + fairMeasurement + `"`, ``, `12: rules[Fair].measurements: has 0 expressions`},
		{fairReference, "max(teams[*].players.attributes[skill])", `13: rules[Fair].referenceValue: max(teams[*].players.attributes[skill]) is a list of numbers; it must be one number`},
		{fairReference, "high", `13: rules[Fair].referenceValue: is "high"`},
		{fairReference, "max(team[red].players.attributes[skill])", `13: rules[Fair].referenceValue: unknown function or path "team" (did you mean teams?)`},

		{`"operation": "="`, `"operation": "=="`, `14: rules[Mode].operation: is "=="`},
		{`"operation": "="`, `"operation": "<", "referenceValue": 1`, `14: rules[Mode].measurements: flatten(teams[*].players.attributes[mode]) is a list of strings, and a comparison with < needs numbers`},
		{`"operation": "="`, `"operation": "=", "referenceValue": "team[red].players.attributes[mode]"`, `14: rules[Mode].referenceValue: unknown function or path "team"`},
		{`"=", "measurements": "flatten(teams[*].players.attributes[mode])"`, `">", "measurements": "count(teams[*].players)"`, `14: rules[Mode].referenceValue: is missing`},
		{`attributes[mode])"`, `attributes[maps])"`, `14: rules[Mode].measurements: flatten(teams[*].players.attributes[maps]) is lists of strings, and a comparison takes single values`},
		{`attributes[maps])"`, `attributes[skill])"`, `15: rules[Map].measurements: flatten(teams[*].players.attributes[skill]) is a list of numbers, and a collection rule needs strings`},
		{`"intersection"`, `"reference_intersection_count", "referenceValue": ["flatten(teams[*].players[playerId])"]`, `15: rules[Map].referenceValue[0]: is "flatten(teams[*].players[playerId])"; it must be plain text`},
		{`"intersection"`, `"contains"`, `15: rules[Map].referenceValue: is missing`},
		{`"intersection"`, `"intersection", "referenceValue": "dock"`, `15: rules[Map].referenceValue: has no meaning in an intersection`},
		{`"minCount": 1`, `"minCount": 1, "partyAggregation": "avg"`, `15: rules[Map].partyAggregation: is "avg"`},
		{`"maxLatency": 80`, `"maxLatency": 80, "distanceReference": "min"`, `16: rules[Ping].distanceReference: counts only with maxDistance`},
		{`"batchAttribute": "skill"`, `"batchAttribute": "mode"`, `17: rules[Band].maxDistance: has no meaning for a string`},
		{`"batchAttribute": "skill"`, `"batchAttribute": "maps"`, `17: rules[Band].batchAttribute: "maps" is a string_list; it must be a number or string`},
		{`, "mapKey": "maxValue"`, ``, `18: rules[Liked].mapKey: is missing`},
		{`"sortAttribute": "likes"`, `"sortAttribute": "skill"`, `18: rules[Liked].mapKey: counts only in a sort on a string_number_map`},
		{"or(Mode, Map)", "or(Mode, Mapp)", `19: rules[Either].statement: unknown earlier rule "Mapp" (did you mean Map?)`},
		{"or(Mode, Map)", "or(Mode, Either)", `19: rules[Either].statement: unknown earlier rule "Either"`},
		{"or(Mode, Map)", "not(Mode, Map)", `19: rules[Either].statement: not takes one rule, and has 2`},
		{"or(Mode, Map)", "or(Mode, Liked)", `19: rules[Either].statement: "Liked" is a sort`},

		{`"exhaustiveSearch"`, `"balanced"`, `20: algorithm.balancedAttribute: is missing`},
		{`"exhaustiveSearch"`, `"balanced", "balancedAttribute": "mode"`, `20: algorithm.balancedAttribute: "mode" is a string; it must be a number`},
		{`"exhaustiveSearch"`, `"exhaustiveSearch", "sortByAttributes": ["skill"]`, `20: algorithm.sortByAttributes: counts only with the sorted batchingPreference`},
		{"rules[Fair].maxDistance", "rules[Fare].maxDistance", `22: expansions[0].target: unknown rule "Fare" (did you mean Fair?)`},
		{"rules[Fair].maxDistance", "rules[Fair]", `22: expansions[0].target: expected "."`},
		{`"waitTimeSeconds": 30`, `"waitTimeSeconds": 10`, `23: expansions[0](rules[Fair].maxDistance).steps[1].waitTimeSeconds: is 10; it must be above the step before`},
		{`"value": 40`, `"value": "far"`, `23: expansions[0](rules[Fair].maxDistance).steps[1].value: is "far"`},
		{`"value": 1}`, `"value": -1}`, `24: expansions[1](teams[*].minPlayers).steps[0].value: is "-1"`},
		{"teams[*].minPlayers", "rules[Fair].maxDistance", `24: expansions[1].target: maxDistance of the rule "Fair" has an expansion already`},
		{"teams[*].minPlayers", "teams[red].maxPlayers", `21: expansions: after 1m0s the team "red" needs 2 players and takes only 1`},
	})
}

func TestWhatLineupCannotHonourIsRefusedByName(t *testing.T) {
	wantOneFaultEach(t, []mistake{
		{`"1.0"`, `"2.0"`, `1: ruleLanguageVersion: is "2.0"`},
		{`"type": "latency"`, `"type": "scriptRule"`, `16: rules[Ping].type: unknown type of rule "scriptRule"`},
		{`"maxLatency": 80`, `"maxLatency": 80, "minCount": 1`, `16: rules[Ping].minCount: unknown key`},
		{`"maxLatency": 80`, `"maxLatency": 80, "partyAggregation": "median"`, `16: rules[Ping].partyAggregation: is "median"`},
		{fairMeasurement, "variance(teams[*].players.attributes[skill])", `12: rules[Fair].measurements[0]: unknown function or path "variance"`},
		{fairMeasurement, "avg(teams[*].players.attributes[likes])", `12: rules[Fair].measurements[0]: "likes" is a string_number_map, which only a sort can use`},
		{"or(Mode, Map)", "nand(Mode, Map)", `19: rules[Either].statement: unknown operator "nand"`},
		{`"exhaustiveSearch"`, `"greedy"`, `20: algorithm.strategy: is "greedy"`},
		{`"strategy"`, `"shuffleTeams"`, `20: algorithm.shuffleTeams: unknown key`},
		{"rules[Fair].maxDistance", "rules[Fair].referenceValue", `22: expansions[0].target: "referenceValue" of the rule "Fair" cannot be expanded`},
		{"rules[Fair].maxDistance", "rules[Either].statement", `22: expansions[0].target: "statement" of the rule "Either" cannot be expanded`},
		{"teams[*].minPlayers", "teams[*].quantity", `24: expansions[1].target: "quantity" of the team "red" cannot be expanded`},
	})
}

func TestOneMistakeAroundARuleSetOrRolesIsOneFault(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"playlists:\n- {id: p, ruleset: no-such.json}", `2: playlists[0].ruleset: cannot be read`},
		{"playlists:\n- {id: p, ruleset: [r.json]}", `2: playlists[0].ruleset: is a list`},
		{"playlists:\n- {id: p, ruleset: }", `2: playlists[0].ruleset: is empty`},
		{strings.Replace(withRuleSet(), "[skill]", "[skil]", 1), `3: playlists[0].ruleset.rules[Fair].measurements[0]: unknown attribute "skil"`},
		{withRuleSet("teams: {size: 3}"), `4: playlists[0].teams: cannot stand beside a ruleset`},
		{withRuleSet("rating_attribute: skil"), `4: playlists[0].rating_attribute: unknown attribute "skil" (did you mean skill?)`},
		{withRuleSet("rating_attribute: mode"), `4: playlists[0].rating_attribute: "mode" is a string in the rule set`},
		{withRuleSet("rating_attribute: skill", "match_on: [skill]"), `4: playlists[0].rating_attribute: "skill" is also in match_on`},
		{withRuleSet("function: fifo"), `4: playlists[0].function: fifo has an order of its own, and cannot honour the rule set's sort "Liked"`},
		{withKeys("rating_attribute: skill"), `4: playlists[0].rating_attribute: needs a ruleset`},
		{withKeys("roles: [tank]"), `4: playlists[0].roles: is a list`},
		{withKeys("roles: {tank: 1, damage: 2}"), `4: playlists[0].roles: add up to 3 seats`},
		{withKeys("roles: {tank: 0, damage: 5}"), `4: playlists[0].roles.tank: is "0"`},
		{withKeys("roles: {tank: 1, damage: 4, tank: 1}"), `4: playlists[0].roles.tank: is given twice`},
		{withKeys("roles: {a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: 1, i: 1}"), `4: playlists[0].roles: has 9 entries; the limit is 8`},
		{withKeys("autofill_after: 1m"), `4: playlists[0].autofill_after: needs roles`},
	} {
		t.Run(c.want, func(t *testing.T) {
			if got := faultsOf(t, c.text); len(got) != 1 || !strings.HasPrefix(got[0], "c.yaml:"+c.want) {
				t.Errorf("got:\n%s\nwant only:\nc.yaml:%s…", strings.Join(got, "\n"), c.want)
			}
		})
	}
}

// numbered writes the text n times with commas between, and with 1, 2 and so on in place of each #.
func numbered(text string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i+1))
	}
	return strings.Join(items, ",")
}

func TestARuleSetMayReachEachLimitAndNotPassIt(t *testing.T) {
	const team, ping = `"teams": [{"name": "t", "minPlayers": 1, "maxPlayers": 1}]`, `{"name": "r#", "type": "latency", "maxLatency": 9}`
	rules := func(text string) string { return team + `, "rules": [` + text + `]` }
	measuring := func(text string) string {
		return rules(`{"name": "r", "type": "comparison", "operation": "=", "measurements": [` + text + `]}`)
	}
	attributes := func(text string) string { return team + `, "playerAttributes": [` + text + `]` }
	expanding := func(property, steps string) string {
		return `{"target": "rules[` + property + `", "steps": [` + steps + `]}`
	}
	const step = `{"waitTimeSeconds": #, "value": 9}`
	for name, c := range map[string]struct {
		limit int
		with  func(n int) string
	}{
		"attributes": {64, func(n int) string { return attributes(numbered(`{"name": "a#", "type": "number"}`, n)) }},
		"items of a default": {100, func(n int) string {
			return attributes(`{"name": "a", "type": "string_list", "default": [` + numbered(`"#"`, n) + `]}`)
		}},
		"length of a default": {256, func(n int) string {
			return attributes(`{"name": "a", "type": "string", "default": "` + strings.Repeat("x", n) + `"}`)
		}},
		"teams": {1000, func(n int) string {
			return fmt.Sprintf(`"teams": [{"name": "t", "minPlayers": 1, "maxPlayers": 1, "quantity": %d}, {"name": "u", "minPlayers": 1, "maxPlayers": 1}]`, n-1)
		}},
		"seats": {2000, func(n int) string {
			return fmt.Sprintf(`"teams": [{"name": "t", "minPlayers": 1, "maxPlayers": 999, "quantity": 2}, {"name": "u", "minPlayers": 1, "maxPlayers": %d}]`, n-1998)
		}},
		"rules":                   {100, func(n int) string { return rules(numbered(ping, n)) }},
		"measurements":            {16, func(n int) string { return measuring(numbered(`"count(teams[*])"`, n)) }},
		"length of an expression": {1024, func(n int) string { return measuring(fmt.Sprintf(`"%*s"`, n, "count(teams[*])")) }},
		"depth of an expression": {16, func(n int) string {
			return measuring(`"` + strings.Repeat("flatten(", n-1) + "teams[*].players[playerId]" + strings.Repeat(")", n-1) + `"`)
		}},
		"rules in a compound": {256, func(n int) string {
			return rules(numbered(ping, 1) + `, {"name": "c", "type": "compound", "statement": "or(` + numbered("r1", n) + `)"}`)
		}},
		"steps": {32, func(n int) string {
			return rules(numbered(ping, 1)) + `, "expansions": [` + expanding("r1].maxLatency", numbered(step, n)) + `]`
		}},
		"expansions": {100, func(n int) string {
			return rules(numbered(ping, 100)) + `, "expansions": [` + numbered(expanding("r#].maxLatency", numbered(step, 1)), n) + `]`
		}},
		"waiting times": {64, func(n int) string {
			return rules(numbered(ping, n)) + `, "expansions": [` + numbered(expanding("r#].maxLatency", step), n) + `]`
		}},
	} {
		t.Run(name, func(t *testing.T) {
			mustParseRuleSet(t, "{"+c.with(c.limit)+"}")
			_, err := playlist.ParseRuleSet("p", "r.json", []byte("{"+c.with(c.limit+1)+"}"))
			if err == nil || !strings.Contains(err.Error(), fmt.Sprint(" ", c.limit)) || strings.Contains(err.Error(), "\n") {
				t.Errorf("past the limit of %d, got: %.400v", c.limit, err)
			}
		})
	}
}
