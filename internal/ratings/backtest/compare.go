package backtest

import (
	"math"

	"github.com/lineup-mm/lineup/api/playlist"
)

// minMatches is how many scored matches a verdict needs. With fewer, the margin is itself too uncertain.
const minMatches = 30

// Verdict is what a history shows of its players' scores.
type Verdict string

// The verdicts.
const (
	Helps    Verdict = "helps"
	Hurts    Verdict = "hurts"
	TooShort Verdict = "too_short"
	// NoEffect means that the scores changed no prediction, as when they are all equal.
	NoEffect Verdict = "no_effect"
)

// Comparison sets ratings that learn from players' scores against those that do not.
// Each margin is two standard errors of the figure beside it, so about 95% of histories fall within it.
type Comparison struct {
	With    Estimate `json:"with"`
	Without Estimate `json:"without"`
	// Change is what the scores add to the log loss, so it is negative if they help.
	Change  float64 `json:"log_loss_change"`
	Margin  float64 `json:"log_loss_change_margin"`
	Verdict Verdict `json:"verdict"`
}

// Estimate is a score, and the margin of its log loss.
type Estimate struct {
	Score
	Margin float64 `json:"log_loss_margin"`
}

// CompareScores runs Glicko-2 with and without the players' scores, whichever the settings ask for.
//
// Both runs predict the same matches, and an upset costs both. So the margin of the change comes from the
// differences match by match, and is far smaller than the margin of either log loss.
func (h *History) CompareScores(settings playlist.Rating) Comparison {
	estimate := func(scores bool) (Estimate, []matchLoss) {
		settings.Scores = scores
		t := run(newGlicko(h.players, settings), h.matches, h.half())
		_, margin := meanLoss(t.matches)
		return Estimate{t.score(), margin}, t.matches
	}
	with, changes := estimate(true)
	without, plain := estimate(false)
	for i := range changes {
		changes[i].sum -= plain[i].sum
	}
	c := Comparison{With: with, Without: without}
	switch c.Change, c.Margin = meanLoss(changes); {
	case len(changes) < minMatches:
		c.Verdict = TooShort
	case c.Change == 0 && c.Margin == 0:
		c.Verdict = NoEffect
	case c.Change < -c.Margin:
		c.Verdict = Helps
	case c.Change > c.Margin:
		c.Verdict = Hurts
	default:
		c.Verdict = TooShort
	}
	return c
}

// meanLoss returns the loss for each pair, and two standard errors of it, which are 0 for a single match.
// A match is one sample however many pairs it has, because one side's bad day shows in all of its pairs.
func meanLoss(matches []matchLoss) (mean, margin float64) {
	var sum, pairs, squares float64
	for _, m := range matches {
		sum, pairs = sum+m.sum, pairs+m.pairs
	}
	mean = sum / pairs
	for _, m := range matches {
		residual := m.sum - mean*m.pairs
		squares += residual * residual
	}
	n := float64(len(matches))
	return mean, 2 * math.Sqrt(squares*n/max(n-1, 1)) / pairs
}
