package sim_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/sim"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

const (
	fives      = "teams: {count: 2, size: 5}"
	withScores = ", rating: {scores: true}"
)

func TestRatingsFindTheTrueSkill(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	curve := run(t, scenario(t, duel, "returning: {players: 300, game: 10s}", 10, 25*time.Minute)).Convergence
	if len(curve) < 41 {
		t.Fatalf("the curve ends after %d games", len(curve))
	}
	near(t, "the error before any game", curve[0].Error, 300, 0.1)
	if last := curve[40]; last.Error > 110 || last.Correlation < 0.93 || curve[5].Error <= last.Error {
		t.Errorf("got %+v, and then %+v", curve[5], last)
	}
}

// afterGames plays 1,000 newcomers of 1500 ± 300 for long enough, and returns their curve of convergence.
func afterGames(t *testing.T, keys, scores string, games int, seed uint64) []sim.Convergence {
	t.Helper()
	s := scenario(t, keys, "returning: {players: 1000, scores: {"+scores+"}}", 1, time.Duration(games+8)*1000*time.Second)
	s.Interval, s.Traffic.Seed = 5*time.Second, seed
	curve := run(t, s).Convergence
	if len(curve) <= games {
		t.Fatalf("the curve ends after %d games", len(curve)-1)
	}
	return curve
}

func TestTeamRatingsFindSkillAndKnowHowWell(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	// One crowd's error is off by some 4 points either way, so these are means of three.
	const seeds = 3
	for _, c := range []struct {
		keys   string
		games  int
		errors map[int]float64
	}{
		{fives, 50, map[int]float64{20: 259, 50: 216}},
		{fives + withScores, 20, map[int]float64{20: 151}},
	} {
		t.Run(c.keys, func(t *testing.T) {
			t.Parallel()
			errors, within := map[int]float64{}, map[int]float64{}
			for seed := range uint64(seeds) {
				for games, point := range afterGames(t, c.keys, "", c.games, seed+1) {
					errors[games] += point.Error / seeds
					within[games] += point.WithinTwoDeviations / seeds
				}
			}
			for games, want := range c.errors {
				near(t, fmt.Sprintf("the error after %d games", games), errors[games], want, 0.03)
				if within[games] < 0.93 || within[games] > 0.98 {
					t.Errorf("after %d games %.3f are within two deviations; want 0.93 to 0.98", games, within[games])
				}
			}
		})
	}
}

func TestAUselessScoreIsWorseThanNone(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	if got := afterGames(t, fives+withScores, "skill: 0", 10, 1)[10]; got.Error < 320 || got.WithinTwoDeviations > 0.8 {
		t.Errorf("got %+v", got)
	}
}

func TestScoresChangeNoOtherDraw(t *testing.T) {
	// Under fifo no rating decides who meets, and these smurfs are too far up to place, so their wins are the dice alone.
	const population = "skill: {mean: 90000, deviation: 100}\nreturning: {players: 100, new: 0, game: 20s, smurfs: {players: 50}}"
	var results []*sim.Result
	for _, keys := range []string{duel, duel + withScores} {
		s := scenario(t, keys, population, 2, 5*time.Minute)
		s.Function = fifo.New()
		results = append(results, run(t, s))
	}
	without, with := results[0], results[1]
	if diff := cmp.Diff(without.Tally, with.Tally) + cmp.Diff(without.TrueSkill, with.TrueSkill); diff != "" {
		t.Error(diff)
	}
	if with.Smurfs.WinRate != without.Smurfs.WinRate || with.MeanSpread == without.MeanSpread {
		t.Errorf("want the same wins and other ratings, but got %+v and %+v", without.Smurfs, with.Smurfs)
	}
}

func TestAShiftThatEverybodySharesIsNoError(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	at := func(mean string) *sim.Result {
		return run(t, scenario(t, duel, "skill: {mean: "+mean+"}\nreturning: {players: 200, game: 10s, smurfs: {players: 20}}", 5, 15*time.Minute))
	}
	usual, low := at("1500"), at("500")
	near(t, "the share within two deviations", low.Convergence[10].WithinTwoDeviations, usual.Convergence[10].WithinTwoDeviations, 1e-9)
	if !slices.Equal(low.Smurfs.Games, usual.Smurfs.Games) || usual.Smurfs.Placed == 0 {
		t.Errorf("got %+v and %+v", usual.Smurfs, low.Smurfs)
	}
	if counted := usual.Convergence[0].Players; counted != 200 {
		t.Errorf("the curve has %d players, want the 200 who are no smurfs", counted)
	}
}

func TestSmurfsPlaceSoonerInDuelsAndWithScores(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	placement := func(keys string) *sim.Placement {
		s := scenario(t, keys, "returning: {players: 300, new: 0, game: 1m, smurfs: {players: 20}}", 2, 2*time.Hour)
		s.Interval = 2 * time.Second
		return run(t, s).Smurfs
	}
	duels, scored, plain := placement(duel), placement(fives+withScores), placement(fives)
	for _, quick := range []*sim.Placement{duels, scored} {
		if quick.Placed < 2*plain.Placed || quick.MatchShare > plain.MatchShare/2 {
			t.Errorf("got %+v, against %+v by a team's results alone", quick, plain)
		}
	}
	// Each of the 320 players queues every 160 s.
	near(t, "the time to place", scored.P50Time, 160*scored.P50Games, 0.25)
	// A lead of some 450 points is 90 on a side of five.
	near(t, "the win rate in fives", plain.WinRate, glicko2.WinChance(glicko2.Strength{Rating: 90}, glicko2.Strength{}), 0.1)
}

func TestAPlaylistThatMovesNoRatingsPlacesNobody(t *testing.T) {
	got := run(t, scenario(t, duel+", rating: {from: other}", "returning: {players: 50, game: 5s, smurfs: {players: 5}}", 2, time.Minute))
	if got.Matches == 0 || got.Smurfs != nil {
		t.Errorf("got %d matches and %+v", got.Matches, got.Smurfs)
	}
}
