package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const raidRules = `{
  "name": "raid", // a boss against pairs
  "playerAttributes": [
    {"name": "gear", "type": "number", "default": "40"},
    {"name": "speaks", "type": "string_list"}
  ],
  "algorithm": {"expansionAgeSelection": "oldest"},
  "teams": [
    {"name": "boss", "minPlayers": 1, "maxPlayers": 1},
    {"name": "pair", "minPlayers": 2, "maxPlayers": 2, "quantity": 3}
  ],
  "rules": [
    {"name": "Gear", "type": "distance", "measurements": "avg(teams[pair].players.attributes[gear])",
     "referenceValue": "max(teams[boss].players.attributes[gear])", "maxDistance": 5, "partyAggregation": "max"},
    {"name": "Talk", "type": "comparison", "operation": ">", "referenceValue": 0,
     "measurements": "count(set_intersection(teams[*].players.attributes[speaks]))"},
    {"name": "Ping", "type": "latency", "maxLatency": 70},
    {"name": "Playable", "type": "compound", "statement": "or(Talk, Ping)"}
  ],
  "expansions": [{"target": "rules[Gear].maxDistance", "steps": [{"waitTimeSeconds": 90, "value": 15}]}]
}`

func TestCheckSaysWhatEachRuleMeans(t *testing.T) {
	const want = `The rule set "raid" is valid. It has 4 rules.

  Team          boss: 1 player
  Team          pair: 3 teams of 2 players, named pair_1 and so on
  Attribute     gear: a number, by default 40
  Attribute     speaks: a list of strings, which every player must send
  Rule          Gear: Each team's average gear, among team pair must differ from the highest gear on team boss by at most 5 (15 after 1m30s); a party goes by its highest.
  Rule          Talk: The number of the values common to each player's speaks within each team must be above 0; a party goes by the values that any member has. It counts only inside a compound rule.
  Rule          Ping: Each player's latency to the match's region must be at most 70 ms; a party goes by its average. It counts only inside a compound rule.
  Rule          Playable: This must hold: Talk or Ping.
  Expansions    follow the wait of a match's oldest ticket
`
	got, _, err := runLineup(t, raidRules, "check", "--ruleset", "-")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got)\n%s", err, diff)
	}

	inConfig, _, err := runLineup(t, `{"playlists": [{"id": "raid", "ruleset": `+raidRules+`}]}`, "check", "-")
	if _, topics, _ := strings.Cut(want, "\n\n"); err != nil || !strings.Contains(inConfig, topics) {
		t.Errorf("a config's playlist is described otherwise (%v):\n%s", err, inConfig)
	}
}

func TestCheckRefusesABadRuleSet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "raid.json")
	if err := os.WriteFile(path, []byte(strings.Replace(raidRules, "teams[boss]", "teams[bos]", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"\n" + path + `:14: rules[Gear].referenceValue: unknown team "bos" (did you mean boss?)`: {"--ruleset", path},
		path + ".missing":        {"--ruleset", path + ".missing"},
		"or else --ruleset FILE": {"--ruleset", path, "lineup.yaml"},
	} {
		if out, _, err := runLineup(t, "", append([]string{"check"}, args...)...); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("check %v printed %q and gave %v; want an error with %q", args, out, err, want)
		}
	}
}
