package backtest

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

var defaults = playlist.New("").Rating

func solo(place int, id string) result.Side {
	return result.Side{Place: place, Players: []result.Player{{ID: id, Participation: 1}}}
}

func history(tb testing.TB, results []result.Result) *History {
	tb.Helper()
	h, err := NewHistory(results)
	if err != nil {
		tb.Fatal(err)
	}
	return h
}

func TestScoresOfACaseWorkedByHand(t *testing.T) {
	h := history(t, []result.Result{
		{Sides: []result.Side{solo(1, "ada"), solo(2, "bo")}},
		{Sides: []result.Side{solo(1, "alone")}},
		{Sides: []result.Side{solo(2, "bo"), solo(1, "ada"), solo(2, "cy")}},
	})
	// With K 400, ada is 200 above cy and 400 above bo. She beats both, and they draw.
	far, near := 10.0/11, 1/(1+math.Pow(10, -0.5))
	want := Score{
		LogLoss:     -(math.Log(far) + math.Log(near) + (math.Log(near)+math.Log(1-near))/2) / 3,
		Brier:       ((1-far)*(1-far) + (1-near)*(1-near) + (0.5-near)*(0.5-near)) / 3,
		Accuracy:    2.5 / 3,
		Predictions: 3,
		Calibration: []Band{{0.75, 0.8, 2, near, 0.75}, {0.9, 0.95, 1, far, 1}},
	}
	if diff := cmp.Diff(want, h.elo(400).Score, cmpopts.EquateApprox(0, 1e-7)); diff != "" {
		t.Errorf("Elo (-want +got):\n%s", diff)
	}
	// After one game Glicko-2 has ada at 1662.3 and bo at 1337.7, both ± 290.3.
	if got := h.Glicko2(defaults).Calibration; len(got) != 2 || math.Abs(got[1].Predicted-0.7572) > 0.0005 {
		t.Errorf("Glicko-2's calibration is %+v, want ada at 0.757 against bo", got)
	}
}

func TestAMatchIsPredictedBeforeItIsRated(t *testing.T) {
	h := history(t, []result.Result{
		{Sides: []result.Side{solo(1, "ada"), solo(2, "bo")}},
		{Sides: []result.Side{solo(1, "cy"), solo(2, "di")}},
	})
	for _, got := range []Score{h.Glicko2(defaults), h.elo(32).Score} {
		if got.LogLoss != math.Ln2 || got.Brier != 0.25 || got.Accuracy != 0.5 {
			t.Errorf("two strangers score %+v, want a coin toss", got)
		}
	}
}

// drifting is a daily duel for everybody, among players whose strength moves by a step each day.
func drifting(days int, step float64) []result.Result {
	random := rand.New(rand.NewPCG(1, 1))
	strengths := make([]float64, 40)
	var results []result.Result
	for d := range days {
		for i := range strengths {
			strengths[i] += step * random.NormFloat64()
		}
		for order := random.Perm(len(strengths)); len(order) > 0; order = order[2:] {
			a, b, place := order[0], order[1], 1
			if random.Float64() > 1/(1+math.Pow(10, (strengths[b]-strengths[a])/400)) {
				place = 3
			}
			sides := []result.Side{solo(place, fmt.Sprint(a)), solo(2, fmt.Sprint(b))}
			results = append(results, result.Result{PlayedAt: time.Unix(0, 0).AddDate(0, 0, d), Sides: sides})
		}
	}
	return results
}

func TestFitLearnsFromTheEarlierHalfOnly(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	results := drifting(200, 40)
	fit := func() playlist.Rating {
		settings, err := history(t, results).Fit(t.Context(), defaults, func() {})
		if err != nil {
			t.Fatal(err)
		}
		return settings
	}
	h, fitted := history(t, results), fit()
	if before, after := h.Glicko2(defaults).LogLoss, h.Glicko2(fitted).LogLoss; fitted.Period > day || after >= before {
		t.Errorf("fitted %+v, which takes the loss from %v to %v; want a short period and a gain", fitted, before, after)
	}

	elo, _ := h.Elo()
	copy(results[len(results)/2:], drifting(200, 0)[len(results)/2:])
	eloAgain, _ := history(t, results).Elo()
	if again := fit(); again != fitted || eloAgain.K != elo.K {
		t.Errorf("another later half changed the fit from %+v and K %v to %+v and K %v", fitted, elo.K, again, eloAgain.K)
	}
}

// crowds is matches of many players, whose sides finish roughly in order of skill. Every tenth side ties with the one before.
func crowds(matches, sides, size int) []result.Result {
	random := rand.New(rand.NewPCG(2, 2))
	results := make([]result.Result, matches)
	for m := range results {
		form := make([]float64, sides*size)
		for p := range form {
			form[p] = float64(p) + float64(len(form))/3*random.NormFloat64()
		}
		order := random.Perm(len(form))
		sort.Slice(order, func(i, j int) bool { return form[order[i]] < form[order[j]] })
		for i := range sides {
			side := result.Side{Place: i + 1 - i%10/9}
			for _, p := range order[i*size:][:size] {
				side.Players = append(side.Players, result.Player{ID: fmt.Sprint(p), Participation: 1})
			}
			results[m].Sides = append(results[m].Sides, side)
		}
	}
	return results
}

// plainElo is Elo as a textbook has it, for sides of one. It returns the mean log loss of each half.
func plainElo(results []result.Result, k float64) (losses [2]float64) {
	ratings := map[string]float64{}
	var pairs [2]float64
	for i, r := range results {
		half, before := i/(len(results)/2), maps.Clone(ratings)
		for _, a := range r.Sides {
			for _, b := range r.Sides {
				if own, other := a.Players[0].ID, b.Players[0].ID; own != other {
					chance, outcome := 1/(1+math.Pow(10, (before[other]-before[own])/400)), glicko2.Score(a.Place, b.Place)
					ratings[own] += k * (outcome - chance) / float64(len(r.Sides)-1)
					losses[half] -= outcome*math.Log(chance) + (1-outcome)*math.Log(1-chance)
					pairs[half]++
				}
			}
		}
	}
	return [2]float64{losses[0] / pairs[0], losses[1] / pairs[1]}
}

func TestEloAgreesWithTheTextbook(t *testing.T) {
	// Sixty sides have enough pairs for the product of their chances to underflow.
	for _, results := range [][]result.Result{crowds(8, 60, 1), drifting(60, 20)} {
		var want [2]EloScore
		lowest := [2]float64{math.Inf(1), math.Inf(1)}
		for _, k := range eloKs {
			losses := plainElo(results, k)
			for half, loss := range losses {
				if loss < lowest[half] {
					lowest[half], want[half].K, want[half].LogLoss = loss, k, losses[1]
				}
			}
		}
		fitted, hindsight := history(t, results).Elo()
		for half, got := range []EloScore{fitted, hindsight} {
			if got.K != want[half].K || math.Abs(got.LogLoss-want[half].LogLoss) > 1e-7 {
				t.Errorf("the best for half %d is K %v with %v, want K %v with %v", half, got.K, got.LogLoss, want[half].K, want[half].LogLoss)
			}
		}
	}
}

// The baseline is to rate the history once. The ratio to it must not grow with the size of a match.
// Each figure is the median of the iterations.
func BenchmarkBacktest(b *testing.B) {
	for _, shape := range [][2]int{{100, 1}, {1000, 1}, {100, 10}, {2, 50}, {2, 500}} {
		b.Run(fmt.Sprintf("%d sides of %d", shape[0], shape[1]), func(b *testing.B) {
			h := history(b, crowds(50, shape[0], shape[1]))
			var times, ratios []float64
			for b.Loop() {
				began := time.Now()
				h.Glicko2(defaults)
				h.Elo()
				between := time.Now()
				run(newGlicko(h.players, defaults), h.matches, len(h.matches))
				whole, rating := between.Sub(began).Seconds(), time.Since(between).Seconds()
				times, ratios = append(times, whole), append(ratios, whole/rating)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times)*1000, "backtest-ms")
			b.ReportMetric(median(ratios), "backtest/rating")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
