package sim

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

func TestSmurfsWhoNeverPlaceRankLast(t *testing.T) {
	p := placement{Smurfs: traffic.Smurfs{Players: 4, Skill: 2100, Within: 100}}
	for range 3 {
		p.smurfs = append(p.smurfs, &career{truth: traffic.Truth{Skill: 2100, Smurf: true}, firstQueued: time.Minute})
	}
	duel := func(smurf, place int, rating float64, end time.Duration) {
		own := p.smurfs[smurf]
		own.Rating, own.games = rating, own.games+1
		p.add([][]*career{{own}, {{}}}, []glicko2.Side{{Place: place}, {Place: 1 - place}}, shift{}, end)
	}
	duel(0, 0, 2300, 2*time.Minute)
	duel(0, 1, 1900, 3*time.Minute) // Once placed, a smurf is a player like any other.
	duel(1, 0, 1999, 4*time.Minute)
	duel(1, 0, 2000, 5*time.Minute)
	duel(2, 1, 1400, 6*time.Minute)
	want := &Placement{
		Players: 4, Skill: 2100, Within: 100, Placed: 2, Unseen: 1, P50Games: 2, P50Time: 240,
		UnplacedGames: 1, UnplacedShortfall: 700, WinRate: 0.75, MatchShare: 0.8, Games: []float64{1, 2},
	}
	if diff := cmp.Diff(want, p.result(shift{})); diff != "" {
		t.Error(diff)
	}
}
