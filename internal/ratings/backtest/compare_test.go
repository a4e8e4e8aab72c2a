package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// fives is 5v5 among 300 players, where a side plays at its mean. A score is noise, plus so much of the player's skill.
func fives(seed uint64, matches int, skillInScore float64) []result.Result {
	random := rand.New(rand.NewPCG(seed, 3))
	skills := make([]float64, 300)
	for i := range skills {
		skills[i] = 300 * random.NormFloat64()
	}
	results := make([]result.Result, matches)
	for m := range results {
		sides := []result.Side{{Place: 1}, {Place: 2}}
		var strengths [2]glicko2.Strength
		for i, p := range random.Perm(len(skills))[:10] {
			strengths[i%2].Rating += skills[p] / 5
			score := skillInScore*skills[p] + 450*random.NormFloat64()
			sides[i%2].Players = append(sides[i%2].Players, result.Player{ID: fmt.Sprint(p), Participation: 1, Score: &score})
		}
		if random.Float64() > glicko2.WinChance(strengths[0], strengths[1]) {
			sides[0].Place = 3
		}
		results[m].Sides = sides
	}
	return results
}

// rescore changes every score of a match.
func rescore(r result.Result, factor float64) {
	for _, side := range r.Sides {
		for _, p := range side.Players {
			*p.Score *= factor
		}
	}
}

func TestOnlyAScoreThatShowsSkillIsSaidToHelp(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	for seed := range uint64(5) {
		for _, c := range []struct {
			matches      int
			skillInScore float64
			want         Verdict
		}{{2000, 1, Helps}, {2000, -1, Hurts}, {40, 1, TooShort}} {
			if got := history(t, fives(seed, c.matches, c.skillInScore)).CompareScores(defaults); got.Verdict != c.want {
				t.Errorf("seed %d, %+v: %s, by %.4f ± %.4f", seed, c, got.Verdict, got.Change, got.Margin)
			}
		}
	}
	for seed := range uint64(10) {
		if got := history(t, fives(seed, 2000, 0)).CompareScores(defaults); got.Verdict == Helps {
			t.Errorf("seed %d: noise is said to help, by %.4f ± %.4f", seed, got.Change, got.Margin)
		}
	}
}

func TestEqualScoresHaveNoEffect(t *testing.T) {
	results := fives(1, 100, 1)
	for _, r := range results {
		rescore(r, 0)
	}
	if got := history(t, results).CompareScores(defaults); got.Verdict != NoEffect || got.With.LogLoss != got.Without.LogLoss {
		t.Errorf("got %+v", got)
	}
}

func TestEachModeHasItsOwnUnit(t *testing.T) {
	loss := func(unit float64) float64 {
		results := fives(1, 200, 1)
		for m := 0; m < len(results); m += 2 {
			results[m].Mode = "damage"
			rescore(results[m], unit)
		}
		return history(t, results).CompareScores(defaults).With.LogLoss
	}
	if same, larger := loss(1), loss(1000); math.Abs(same-larger) > 1e-9 {
		t.Errorf("the unit of one mode took the loss from %v to %v", same, larger)
	}
}

func TestAMatchIsOneSampleHoweverManyPairsItHas(t *testing.T) {
	// The values 1, 2 and 6 have a mean of 3 and a variance of 7.
	for _, pairs := range []float64{1, 4950} {
		mean, margin := meanLoss([]matchLoss{{pairs, pairs}, {2 * pairs, pairs}, {6 * pairs, pairs}})
		if want := 2 * math.Sqrt(7.0/3); mean != 3 || math.Abs(margin-want) > 1e-12 {
			t.Errorf("with %v pairs a match, got %v ± %v, want 3 ± %v", pairs, mean, margin, want)
		}
	}
}
