package backtest

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

const day = 24 * time.Hour

// The values that are searched. They are round, because the loss is flat near its lowest and people read them.
var (
	periods = []time.Duration{
		time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 3 * day, 5 * day, 7 * day,
		10 * day, 14 * day, 21 * day, 30 * day, 45 * day, 60 * day, 90 * day, 180 * day, 365 * day,
	}
	// Glickman advises a tau from 0.3 to 1.2, or as low as 0.2.
	taus  = []float64{0.2, 0.3, 0.5, 0.8, 1.2}
	eloKs = []float64{8, 12, 16, 24, 32, 40, 48, 64, 80, 96, 128, 192}
)

// leastGain is the drop in log loss that is worth changing a setting for.
const leastGain = 1e-5

// FitSteps is how many times Fit calls progress.
var FitSteps = len(periods) + len(taus)

// Fit returns the settings that best predict the earlier half. It never looks at the later one.
// Period matters far more than tau and hardly depends on it, so each is searched once, in that order.
func (h *History) Fit(ctx context.Context, start playlist.Rating, progress func()) (playlist.Rating, error) {
	loss := func(settings playlist.Rating) float64 {
		return run(newGlicko(h.players, settings), h.matches[:h.half()], 0).LogLoss
	}
	best, lowest := start, loss(start)
	try := func(settings playlist.Rating) {
		if ctx.Err() != nil {
			return
		}
		if got := loss(settings); got < lowest-leastGain {
			best, lowest = settings, got
		}
		progress()
	}
	for _, period := range periods {
		settings := best
		settings.Period = period
		try(settings)
	}
	for _, tau := range taus {
		settings := best
		settings.Tau = tau
		try(settings)
	}
	return best, ctx.Err()
}

// FitElo returns the K that best predicts the earlier half, which is Elo on the same terms as Fit.
func (h *History) FitElo() float64 {
	return bestK(func(k float64) Score { return run(newElo(h.players, k), h.matches[:h.half()], 0) })
}

// EloInHindsight returns the K that scores best on the later half itself, which no real system could have known.
func (h *History) EloInHindsight() float64 {
	return bestK(h.Elo)
}

func bestK(score func(k float64) Score) float64 {
	best, lowest := eloKs[0], score(eloKs[0]).LogLoss
	for _, k := range eloKs[1:] {
		if loss := score(k).LogLoss; loss < lowest {
			best, lowest = k, loss
		}
	}
	return best
}
