package admission_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission"
	"github.com/lineup-mm/lineup/internal/sim/poolfile"
	"github.com/lineup-mm/lineup/mmf"
)

const config = `
playlists:
  - {id: pairs, teams: {count: 2, size: 2}, match_on: [build]}
  - {id: duel, teams: {count: 2, size: 1}, latency: {limit: 300}}
  - {id: raid, teams: {size: 2}, roles: {tank: 1, support: 1}}
  - {id: race, teams: {size: 2}, roles: {driver: 1, support: 1}, autofill_after: 90s}
  - id: ruled
    rating_attribute: skill
    match_on: [build]
    ruleset:
      playerAttributes: [{name: skill, type: number}, {name: mode, type: string, key: m}, {name: maps, type: string_list, default: []}]
      teams: [{name: all, minPlayers: 2, maxPlayers: 2}]
      rules:
        - {name: SameMode, type: batchDistance, batchAttribute: mode}
        - {name: Able, type: comparison, measurements: ["teams[all].players.attributes[skill]"], operation: ">=", referenceValue: 1000}
        - {name: Fast, type: latency, maxLatency: 50}
      expansions: [{target: "rules[Fast].maxLatency", steps: [{waitTimeSeconds: 60, value: 90}]}]
`

// asking returns some playlists and a ticket. Each player is the keys of a pool file, with ' for ", and is named a, b and so on.
func asking(t *testing.T, ids string, players ...string) (playlists []*playlist.Playlist, ticket *mmf.Ticket) {
	t.Helper()
	parsed, err := playlist.Parse("lineup.yaml", []byte(config))
	if err != nil {
		t.Fatal(err)
	}
	for id := range strings.FieldsSeq(ids) {
		playlists = append(playlists, parsed.Playlist(id))
	}
	var objects []json.RawMessage
	for i, keys := range players {
		keys = strings.TrimSuffix("'id': '"+string(rune('a'+i))+"', "+keys, ", ")
		objects = append(objects, json.RawMessage("{"+strings.ReplaceAll(keys, "'", `"`)+"}"))
	}
	list, err := json.Marshal(objects)
	if err != nil {
		t.Fatal(err)
	}
	tickets, err := poolfile.Read("pool", strings.NewReader(`{"id":"t","players":`+string(list)+"}"), poolfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return playlists, tickets[0]
}

func TestWhoMayQueue(t *testing.T) {
	const ctf = `'attributes': {'mode': 'ctf'}`
	for _, c := range []struct {
		playlists string
		players   []string
		reason    admission.Reason
		words     string
	}{
		{"pairs", []string{``, ``}, 0, ""},
		{"pairs duel", []string{``, ``}, admission.PartyTooLarge, `a party of 2 is too large for playlist "duel", whose party.max_size is 1`},
		{"pairs", []string{`'attributes': {'build': 1}`, ``}, admission.PartyDiffers, `playlist "pairs" needs all of a party to have the same attributes ["build"]`},

		{"pairs", []string{`'latency': {'eu': 180}`}, 0, ""},
		{"pairs", []string{`'latency': {'eu': 181}`}, admission.NoRegion, "within the limit of 180 ms"},
		{"pairs duel", []string{`'latency': {'eu': 181}`}, 0, ""},
		{"duel pairs", []string{`'latency': {'eu': 301}`}, admission.NoRegion, "within the limit of 300 ms"},
		{"pairs", []string{`'latency': {'eu': 1}`, ``}, admission.NoRegion, "within the limit of 180 ms"},
		{"ruled", []string{ctf + `, 'latency': {'eu': 90}`}, 0, ""},
		{"ruled", []string{ctf + `, 'latency': {'eu': 200, 'us': 91}`}, admission.NoRegion, "the rule Fast finds 91 ms, and allows at most 90 ms"},
		{"ruled", []string{ctf + `, 'latency': {'eu': 1}`, ctf + `, 'latency': {'us': 1}`}, admission.NoRegion, "no region to which every player reported a latency"},

		{"ruled", []string{`'attributes': {'m': 'ctf', 'unread': 1}`}, 0, ""},
		{"ruled", []string{ctf, ``}, admission.BadAttributes, `player "b": the attribute "mode" is missing; playlist "ruled" needs a string, and has no default`},
		{"ruled", []string{`'attributes': {'Mode': 'ctf'}`}, admission.BadAttributes, `"mode" is missing (is "Mode" a slip for it?)`},
		{"ruled", []string{`'attributes': {'mode': 'ctf', 'maps': 'dust'}`}, admission.BadAttributes, `"maps" is a string, and playlist "ruled" needs a string_list`},
		{"ruled", []string{`'attributes': {'mode': 'ctf', 'm': 'ctf'}`}, admission.BadAttributes, `"mode" and "m" are one attribute`},
		{"pairs ruled", []string{`'attributes': {'mode': 'ctf', 'skill': 1}`}, admission.BadAttributes, `"skill" cannot be given`},

		{"pairs", []string{`'roles': ['any']`}, 0, ""},
		{"raid", []string{`'roles': ['tnak']`}, admission.BadRoles, `player "a": unknown role "tnak" (did you mean "tank"?); the roles are tank, support`},
		{"raid race", []string{`'roles': ['tank', 'driver']`}, 0, ""},
		{"raid race", []string{`'roles': ['tank']`}, admission.BadRoles, `none is a role of playlist "race"`},
		{"raid", []string{`'roles': ['support']`, `'roles': ['support']`}, admission.NotEligible, "cannot all have a role"},
		{"race", []string{`'roles': ['support']`, `'roles': ['support']`}, 0, ""},

		{"ruled", []string{ctf + `, 'rating': 1000`}, 0, ""},
		{"ruled", []string{ctf + `, 'rating': 999`}, admission.NotEligible, `playlist "ruled" could put them in no match: the rule Able finds 999`},
		{"ruled", []string{ctf, `'attributes': {'mode': 'siege'}`}, admission.NotEligible, "the rule SameMode"},
	} {
		playlists, ticket := asking(t, c.playlists, c.players...)
		got := admission.Unrated(playlists, ticket)
		for _, p := range playlists {
			got = cmp.Or(got, admission.Rated(p, ticket))
		}
		if (got == nil) != (c.reason == 0) || got != nil && (got.Reason != c.reason || !strings.Contains(got.String(), c.words)) {
			t.Errorf("%s, %s: got %#v, want reason %d with %q", c.playlists, c.players, got, c.reason, c.words)
		}
	}
}

func TestOnlyTheBreachHoldsARating(t *testing.T) {
	playlists, ticket := asking(t, "ruled", `'attributes': {'mode': 'ctf'}, 'rating': 987`)
	if got := admission.Unrated(playlists, ticket); got != nil {
		t.Errorf("before ratings count, got %v", got)
	}
	if got := admission.Rated(playlists[0], ticket); got == nil || got.Breach.Rule != "Able" || strings.Contains(got.Cause, "987") {
		t.Errorf("got %#v", got)
	}
}

func TestAnAttributeMustBeOfUseToSomePlaylist(t *testing.T) {
	for _, c := range []struct{ playlists, attributes, want string }{
		{"ruled", `'m': 'ctf', 'build': 3`, ""},
		{"ruled", `'mdoe': 'ctf'`, `unknown attribute "mdoe" (did you mean "mode"?); the rule set does not declare it`},
		{"ruled pairs", `'hat': 'red'`, ""},
	} {
		got := ""
		if refusal := admission.Declared(asking(t, c.playlists, "'attributes': {"+c.attributes+"}")); refusal != nil {
			got = refusal.Cause
		}
		if got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.playlists, c.attributes, got, c.want)
		}
	}
}
