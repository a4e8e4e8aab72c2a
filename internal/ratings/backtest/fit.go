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
	taus = []float64{0.2, 0.3, 0.5, 0.8, 1.2}
)

// minGain is the drop in log loss that is worth changing a setting for.
const minGain = 1e-5

// FitSteps is how many times Fit calls progress.
var FitSteps = len(periods) + len(taus)

// Fit returns the settings that best predict the earlier half. It never looks at the later one.
// Period matters far more than tau and hardly depends on it, so each is searched once, in that order.
func (h *History) Fit(ctx context.Context, start playlist.Rating, progress func()) (playlist.Rating, error) {
	loss := func(settings playlist.Rating) float64 {
		return run(newGlicko(h.players, settings), h.matches[:h.half()], 0).score().LogLoss
	}
	best, lowest := start, loss(start)
	try := func(settings playlist.Rating) {
		if ctx.Err() != nil {
			return
		}
		if got := loss(settings); got < lowest-minGain {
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
