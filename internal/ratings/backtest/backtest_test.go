package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

var defaults = playlist.New("").Rating

func solo(place int, id string) result.Side {
	return result.Side{Place: place, Players: []result.Player{{ID: id, Participation: 1}}}
}

func history(t *testing.T, results []result.Result) *History {
	t.Helper()
	h, err := NewHistory(results)
	if err != nil {
		t.Fatal(err)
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
	if diff := cmp.Diff(want, h.Elo(400), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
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
	for _, got := range []Score{h.Glicko2(defaults), h.Elo(32)} {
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

	k := h.FitElo()
	copy(results[len(results)/2:], drifting(200, 0)[len(results)/2:])
	if again, kAgain := fit(), history(t, results).FitElo(); again != fitted || kAgain != k {
		t.Errorf("another later half changed the fit from %+v and K %v to %+v and K %v", fitted, k, again, kAgain)
	}
}
