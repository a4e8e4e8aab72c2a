package backtest

import "math"

// bandsPerUnit makes each band of the calibration table five points of chance wide.
const bandsPerUnit = 20

// Score is how good some predictions were. Every pair of sides in a match is one prediction, and a draw counts ½.
type Score struct {
	// LogLoss is in nats. A coin toss scores 0.6931.
	LogLoss float64 `json:"log_loss"`
	// Brier is the mean squared error. A coin toss scores 0.25 where there are no draws.
	Brier float64 `json:"brier"`
	// Accuracy is the share that the favourite won.
	Accuracy    float64 `json:"accuracy"`
	Predictions int     `json:"predictions"`
	// Calibration leaves out the bands that are empty.
	Calibration []Band `json:"calibration"`
}

// Band is the predictions that gave the favourite a chance in one range.
type Band struct {
	From        float64 `json:"from"`
	To          float64 `json:"to"`
	Predictions int     `json:"predictions"`
	Predicted   float64 `json:"predicted"`
	Observed    float64 `json:"observed"`
}

// tally holds sums where a Score holds means.
type tally struct {
	sums  Score
	bands [bandsPerUnit]Band
}

func (t *tally) add(chance, outcome float64) {
	// Everything is seen from the favourite, so that the order of the sides cannot matter.
	switch {
	case math.Abs(chance-0.5) < 1e-12:
		t.sums.Brier += (outcome - 0.5) * (outcome - 0.5)
		chance, outcome = 0.5, 0.5
	case chance < 0.5:
		chance, outcome = 1-chance, 1-outcome
	}
	chance = min(chance, 1-1e-15)
	t.sums.Predictions++
	t.sums.LogLoss -= outcome*math.Log(chance) + (1-outcome)*math.Log(1-chance)
	t.sums.Brier += (outcome - chance) * (outcome - chance)
	t.sums.Accuracy += outcome

	band := &t.bands[int(chance*bandsPerUnit)]
	band.Predictions++
	band.Predicted += chance
	band.Observed += outcome
}

func (t *tally) score() Score {
	n := float64(t.sums.Predictions)
	score := Score{LogLoss: t.sums.LogLoss / n, Brier: t.sums.Brier / n, Accuracy: t.sums.Accuracy / n, Predictions: t.sums.Predictions}
	for i, band := range t.bands {
		if n := float64(band.Predictions); n > 0 {
			score.Calibration = append(score.Calibration, Band{
				From:        float64(i) / bandsPerUnit,
				To:          float64(i+1) / bandsPerUnit,
				Predictions: band.Predictions,
				Predicted:   band.Predicted / n,
				Observed:    band.Observed / n,
			})
		}
	}
	return score
}
