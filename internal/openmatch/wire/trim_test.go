package wire

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/filter"
)

func TestACopyHasWhatItsPlaylistsReadAndIsOutdatedWhenThatChanges(t *testing.T) {
	const teams = "teams: {count: 2, size: 2}"
	const ruleSet = `ruleset: {ruleLanguageVersion: "1.0", teams: [{name: all, minPlayers: 2, maxPlayers: 2}], playerAttributes: [{name: level, type: number}]}`
	cases := []struct {
		keys         string
		attributes   []string
		roles, avoid bool
	}{
		{"teams: {count: 2, size: 1}", nil, false, false},
		{teams, nil, false, true},
		{teams + ", match_on: [build]", []string{"build"}, false, true},
		{teams + ", roles: {tank: 1, healer: 1}", nil, true, true},
		{ruleSet, []string{"level"}, false, true},
		{teams + `, function: "own:50502"`, []string{"aim", "build", "level", "modes"}, true, true},
	}
	playlists := make([]*playlist.Playlist, len(cases))
	for i, c := range cases {
		config, err := playlist.Parse("config", []byte("playlists: [{id: p, "+c.keys+"}]"))
		if err != nil {
			t.Fatal(err)
		}
		playlists[i] = config.Playlists[0]
	}
	for i, c := range cases {
		// The playlist that reads least comes first, and must not decide for the other.
		views := []View{{playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}), fullTicket()}, {playlists[i], fullTicket()}}
		ticket, err := EncodeTrimmedCopy("game", 1, views)
		if err != nil {
			t.Fatal(err)
		}
		e, err := read(t, ticket, playlists[i], "game")
		if err != nil {
			t.Fatal(err)
		}
		got := e.Players[0]
		if !slices.Equal(slices.Sorted(maps.Keys(got.Attributes)), c.attributes) || len(got.Roles) > 0 != c.roles || len(got.Avoid) > 0 != c.avoid {
			t.Errorf("%s: the player is %+v", c.keys, got)
		}
		if diff := cmp.Diff(fullTicket(), views[0].Ticket); diff != "" {
			t.Errorf("%s: the source was changed:\n%s", c.keys, diff)
		}
		for j, now := range playlists {
			outdated := slices.ContainsFunc(OutdatedPools("game", now), func(pool *openmatch.Pool) bool {
				wanted, _ := filter.New(pool)
				return wanted.Keeps(ticket.SearchFields, noon)
			})
			if whole := len(c.attributes) == 4; outdated != (i != j && !whole) {
				t.Errorf("made for %s, it is outdated for %s: %v", c.keys, cases[j].keys, outdated)
			}
		}
	}
}
