package backtest

import (
	"math"

	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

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
	// matches has the loss of each match that was scored.
	matches []matchLoss
}

// matchLoss is the log loss of one match, summed over its pairs of sides.
type matchLoss struct {
	sum, pairs float64
}

func (t *tally) addMatch(m match, chance func(a, b int) float64) {
	loss, before := newLogLoss(), t.sums.Predictions
	for a := range m.Sides {
		for b := a + 1; b < len(m.Sides); b++ {
			predicted, outcome := chance(a, b), glicko2.Score(m.Sides[a].Place, m.Sides[b].Place)
			loss = loss.add(predicted, outcome)
			t.add(predicted, outcome)
		}
	}
	t.sums.LogLoss += loss.total()
	t.matches = append(t.matches, matchLoss{loss.total(), float64(t.sums.Predictions - before)})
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
	t.sums.Predictions++
	t.sums.Brier += (outcome - chance) * (outcome - chance)
	t.sums.Accuracy += outcome

	band := &t.bands[min(int(chance*bandsPerUnit), bandsPerUnit-1)]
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

// logLoss sums the log loss of predictions. It multiplies their chances, because a logarithm for each pair would be
// most of the cost of a large match. The product is scaled up whenever it nears underflow, and sum makes up for that.
type logLoss struct {
	sum, product float64
}

func newLogLoss() logLoss { return logLoss{product: 1} }

// add counts a side's chance against one that it beat, with an outcome of 1, or drew with.
func (l logLoss) add(chance, outcome float64) logLoss {
	if outcome != 1 {
		chance = math.Sqrt(chance * (1 - chance))
	}
	// The addend keeps the loss of a certainty that failed finite, and is lost in any other chance.
	if l.product *= chance + 1e-50; l.product < 1e-200 {
		l.sum += 200 * math.Ln10
		l.product *= 1e200
	}
	return l
}

func (l logLoss) total() float64 { return l.sum - math.Log(l.product) }
