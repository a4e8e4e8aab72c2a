package batch_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// withRoles is fives in which so many players in a hundred tank. A team needs twenty.
func withRoles(tanks int) poolgen.Shape {
	shape := poolgen.Named("fives")
	shape.Name = fmt.Sprintf("roles-%d-tanks", tanks)
	shape.Tune = func(p *playlist.Playlist) {
		p.Roles = []playlist.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 2}, {Name: "support", Count: 2}}
	}
	shape.Edit = func(rng *rand.Rand, _ int, player *mmf.Player) {
		player.Roles = [][]string{{"damage"}, {"support"}, {"damage", "support"}}[rng.IntN(3)]
		if rng.IntN(100) < tanks {
			player.Roles = []string{"tank"}
		}
	}
	return shape
}

func TestRolesAreKeptAndStillMakeMatches(t *testing.T) {
	t.Parallel()
	for _, tanks := range []int{20, 5} {
		for _, autofillAfter := range []time.Duration{0, 20 * time.Second} {
			pass := withRoles(tanks).Pass(2000, 1)
			pass.Playlist.AutofillAfter = autofillAfter
			theirs, _ := widening.New().Match(t.Context(), pass)
			if ours := run(t, pass); len(ours) == 0 || 10*len(ours) < 9*len(theirs) {
				t.Errorf("%d%% tanks, autofill after %v: %d matches, and widening makes %d", tanks, autofillAfter, len(ours), len(theirs))
			}
		}
	}
}

func TestARoleIsFetchedFromBeyondTheRun(t *testing.T) {
	t.Parallel()
	pass := fixture.Pass(t, twos+", roles: {tank: 1, damage: 1}", "A 1500; B 1501; C 1502; D 1503; E 1560")
	for i, role := range []string{"damage", "damage", "damage", "tank", "tank"} {
		pass.Tickets[i].Players[0].Roles = []string{role}
	}
	if got := run(t, pass); len(got) != 1 || spreadOf(pass.Playlist, got[0]) < 59 {
		t.Errorf("got %q, want one match with both tanks", fixture.Matches(got...))
	}
}

func TestARuleSetIsKept(t *testing.T) {
	t.Parallel()
	const keys = `skill: {start: 100}, ruleset: {
		playerAttributes: [{name: faction, type: string}], teams: [{name: all, minPlayers: 2, maxPlayers: 2}],
		rules: [{name: Rivals, type: comparison, operation: "!=", measurements: "flatten(teams[*].players.attributes[faction])"}]}`
	if got := groups(t, keys, "", "A 5s faction=elf; B 1501 faction=elf; C 1550 faction=orc"); got != "A C" {
		t.Errorf("got %q, want the elf who has waited and the orc", got)
	}
}
