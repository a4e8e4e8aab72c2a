package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"
)

func TestCheckSaysWhatEachPlaylistDoes(t *testing.T) {
	got, _, err := runLineup(t, `
regions: [{id: eu}, {id: us}]
playlists:
  - {id: duel, teams: {count: 2, size: 1}}
  - id: hunt
    description: "One against\nfour"
    function: "mmf:50502"
    teams: [{name: monster, size: 1}, {name: hunters, size: 4, min_size: 3}]
    short_handed: {mode: bots, after: 90s, max_imbalance: 1}
    skill: {limit: 400, policy: mutual}
    latency: {limit: 60}
    quality: {per_second: 1e-300}
    party: {max_mismatch: 1}
    accept: {timeout: 0}
    timeout: 1d12h
    abandon_after: 0
    match_on: [build]
    no_rematch: 10m
    maps: [harbour, foundry]
    backfill: auto
    server: {reservation: 30s, reconnect: 1m}
    rating: {from: duel}
    allocator: {type: static, servers: [{address: "a:1"}, {address: "a:2", capacity: 4}]}
`, "check", "-")
	if err != nil {
		t.Fatal(err)
	}
	const want = `The config is valid. It has 2 playlists, and players may report only these regions: eu, us.

duel
  Teams         2 teams of 1
  Short-handed  never: only full matches start
  Function      widening, built in
  Skill         everybody is within the longest waiter's window: 100 points at first, and 5 more each second without limit
  Latency       at most 80 ms at first, reaching 180 ms after 50s
  Quality       at least 0.6 at first, reaching 0 after 2m30s
  Parties       none: players queue alone
  Searching     never gives up; a player's ticket ends when nobody has watched it for 2m
  Ready check   20s to accept; whoever does not sits out 1m, then 5m, then 15m; forgiven after 1h
  Servers       none: matches start with no connection
  Match         ends after 2h at the latest
  Backfill      when the game server asks, until the server is silent for 2m
  Ratings       ranked, with a place on the leaderboard after 10 games (tau 0.5, period 14d)

hunt: One against four
  Teams         1 team of 1 (monster) against 1 team of 4 (hunters)
  Short-handed  after 1m30s, as few as 1 team of 1 (monster) against 1 team of 3 (hunters) may start, none more than 1 player shorter than another; bots take the empty seats
  Function      the Open Match function at mmf:50502
  Skill         best and worst are within everybody's own window: 100 points at first, reaching 400 points after 1m
  Latency       at most 60 ms, however long the wait
  Quality       at least 0.6 at first, reaching 0 after more than a year
  Parties       up to 4 players, rated 50% of the way from their mean to their best, plus 20 for each player after the first; the sides' largest parties may differ by 1, however long the wait
  Must share    build
  Rematches     the same opponents do not meet again for 10m
  Searching     gives up after 1d12h
  Ready check   none: matches start at once
  Maps          harbour, foundry
  Servers       2 servers on a static list; matches at once: 5
  Match         ends after 2h at the latest; players have 30s to join; a dropped player's seat is held for 1m
  Backfill      whenever a seat is empty, until the server is silent for 2m
  Ratings       matches on the ratings of duel, and never moves them
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCheckWarnsOfASettingThatCanNeverTakeEffect(t *testing.T) {
	out, stderr, err := runLineup(t, "playlists:\n- {id: p, teams: {size: 4}, timeout: 10s, short_handed: {mode: bots, after: 30s}}", "check", "-")
	const want = ":2: playlists[0].short_handed.after: no match starts short after 30s, because a search ends at the timeout (10s)\n"
	if err != nil || !strings.HasPrefix(out, "The config is valid.") || !strings.HasPrefix(stderr, "warning: ") || !strings.HasSuffix(stderr, want) {
		t.Errorf("got %q, %q and %v", out, stderr, err)
	}
	const rules = "{teams: [{name: a, minPlayers: 1, maxPlayers: 1}], algorithm: {expansionAgeSelection: oldest}}"
	if _, stderr, err := runLineup(t, rules, "check", "--ruleset", "-"); err != nil || !strings.HasPrefix(stderr, "warning: algorithm.expansionAgeSelection") {
		t.Errorf("a rule set got %q and %v", stderr, err)
	}
}

func TestTheShippedConfigsGetNoWarning(t *testing.T) {
	const folder = "../../install/examples/"
	paths, err := filepath.Glob(folder + "*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %q and %v", paths, err)
	}
	for _, path := range append(paths, folder+"tuning/lineup.yaml", folder+"tuning/fives.yaml", folder+"measurements/batch.yaml") {
		if _, stderr, err := runLineup(t, "", "check", path); err != nil || stderr != "" {
			t.Errorf("%s: got %q and %v", path, stderr, err)
		}
	}
}

func writeFaultyConfig(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bad.yaml")
	if err := os.WriteFile(path, []byte("playlists:\n  - id: a\n    function: widenning\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheckListsEachFaultOnItsOwnLine(t *testing.T) {
	path := writeFaultyConfig(t)
	out, _, err := runLineup(t, "", "check", path)
	if err == nil || out != "" {
		t.Fatalf("got %q, %v", out, err)
	}
	for _, want := range []string{":2: playlists[0].teams: is missing", `:3: playlists[0].function: unknown function "widenning" (did you mean widening?)`} {
		if !strings.Contains(err.Error(), "\n"+path+want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
	if _, _, err := runLine(t, "check"); err == nil || !strings.Contains(err.Error(), "one config file") {
		t.Errorf("no file gave %v", err)
	}
}

func TestConfigFlags(t *testing.T) {
	var config configFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.register(flags)
	if source, err := config.open(logrus.New()); err != nil || source.Current().Playlist("ranked5") == nil {
		t.Errorf("with no flag, want the built-in example; got error %v", err)
	}
	if err := flags.Parse([]string{"--config", writeFaultyConfig(t)}); err != nil {
		t.Fatal(err)
	}
	if _, err := config.open(logrus.New()); err == nil || !strings.Contains(err.Error(), "unknown function") {
		t.Errorf("an unknown function gave %v", err)
	}
}

func TestCheckSaysWhenBatchStandsAside(t *testing.T) {
	for keys, want := range map[string]bool{
		"teams: {size: 2}":                       false,
		"teams: {size: 2}, skill: {start: none}": true,
		"skill: {start: 50}, ruleset: {teams: [{name: a, minPlayers: 2, maxPlayers: 2}]}": true,
	} {
		path := filepath.Join(t.TempDir(), "lineup.yaml")
		if err := os.WriteFile(path, []byte("playlists: [{id: p, function: batch, "+keys+"}]"), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, _, err := runLineup(t, "", "check", path); err != nil || strings.Contains(out, "to widening") != want {
			t.Errorf("%s: got %s and %v", keys, out, err)
		}
	}
}
