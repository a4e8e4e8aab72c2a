package backtest

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

var eloKs = []float64{8, 12, 16, 24, 32, 40, 48, 64, 80, 96, 128, 192}

// eloDoubling is the lead that doubles a side's odds. Elo's chance is Glicko-2's when nothing is uncertain.
var eloDoubling = glicko2.Lead(2.0/3, 0, 0)

// EloScore is how well Elo with one K predicted the later half.
type EloScore struct {
	K float64 `json:"k"`
	Score
}

// Elo scores Elo twice: with the K that best predicts the earlier half, which is on the same terms as Fit, and with
// the K that is best on the later half itself, which no real system could have known.
func (h *History) Elo() (fitted, inHindsight EloScore) {
	earlier, later := make([]float64, len(eloKs)), make([]float64, len(eloKs))
	for i, k := range eloKs {
		e := newElo(h.players, k)
		earlier[i] = e.lossOver(h.matches[:h.half()])
		later[i] = e.lossOver(h.matches[h.half():])
	}
	best := func(losses []float64) float64 { return eloKs[slices.Index(losses, slices.Min(losses))] }
	fitted = h.elo(best(earlier))
	if best(later) == fitted.K {
		return fitted, fitted
	}
	return fitted, h.elo(best(later))
}

func (h *History) elo(k float64) EloScore {
	return EloScore{k, run(newElo(h.players, k), h.matches, h.half()).score()}
}

// elo is the baseline. A side's rating is its players' mean, and K is shared among its opponents.
type elo struct {
	k       float64
	ratings []float64
	// odds are each side's against a newcomer. With them a pair's chance takes a division, and no exponential.
	odds []float64
	// loss is that of the matches learned from. It is all that the search for K needs of a tally.
	loss float64
}

func newElo(players int, k float64) *elo {
	return &elo{k: k, ratings: make([]float64, players)}
}

// lossOver plays on through some matches, and returns the sum of their log loss.
func (e *elo) lossOver(matches []match) float64 {
	e.loss = 0
	run(e, matches, len(matches))
	return e.loss
}

func (e *elo) meet(m match) func(a, b int) float64 {
	const maxDoublings = 1000 // any more would overflow
	e.odds = e.odds[:0]
	for _, seats := range m.seats {
		var sum float64
		for _, n := range seats {
			sum += e.ratings[n]
		}
		doublings := sum / float64(len(seats)) / eloDoubling
		e.odds = append(e.odds, math.Exp2(min(max(doublings, -maxDoublings), maxDoublings)))
	}
	return e.chance
}

func (e *elo) chance(a, b int) float64 {
	return e.odds[a] / (e.odds[a] + e.odds[b])
}

func (e *elo) learn(m match) {
	loss, surprises := newLogLoss(), make([]float64, len(m.Sides))
	for a, side := range m.Sides {
		surprise := surprises[a]
		for b := a + 1; b < len(m.Sides); b++ {
			chance, outcome := e.chance(a, b), glicko2.Score(side.Place, m.Sides[b].Place)
			loss = loss.add(chance, outcome)
			surprise += outcome - chance
			surprises[b] -= outcome - chance
		}
		for k, n := range m.seats[a] {
			e.ratings[n] += side.Players[k].Participation * e.k * surprise / float64(len(m.Sides)-1)
		}
	}
	e.loss += loss.total()
}
