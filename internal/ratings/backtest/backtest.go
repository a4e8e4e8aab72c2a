// Package backtest measures how well ratings predict a history of matches. It predicts each match before
// rating it, and scores the later half, when the ratings have had time to settle.
package backtest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// History is matches in order of play, with the players numbered so that many runs are quick.
type History struct {
	matches []match
	players int
}

// match has its sides in order of place.
type match struct {
	result.Result
	// seats holds each player's number, by side.
	seats [][]int
}

// NewHistory prepares results that are in order of play. Those with one side predict nothing, and are left out.
func NewHistory(results []result.Result) (*History, error) {
	h := &History{}
	numbers := map[string]int{}
	for _, r := range results {
		if len(r.Sides) < 2 {
			continue
		}
		r.Sides = slices.SortedStableFunc(slices.Values(r.Sides), func(a, b result.Side) int { return cmp.Compare(a.Place, b.Place) })
		m := match{Result: r, seats: make([][]int, len(r.Sides))}
		for i, side := range r.Sides {
			for _, p := range side.Players {
				if _, known := numbers[p.ID]; !known {
					numbers[p.ID] = len(numbers)
				}
				m.seats[i] = append(m.seats[i], numbers[p.ID])
			}
		}
		h.matches = append(h.matches, m)
	}
	if h.players = len(numbers); len(h.matches) < 2 {
		return nil, errors.New("a backtest needs at least two matches with two or more sides: one to learn from and one to score")
	}
	return h, nil
}

// Matches returns how many matches there are, and how many of them are in the later half.
func (h *History) Matches() (all, scored int) {
	return len(h.matches), len(h.matches) - h.half()
}

// Players returns how many different players there are.
func (h *History) Players() int { return h.players }

func (h *History) half() int { return len(h.matches) / 2 }

// Glicko2 scores Lineup's ratings on the later half.
func (h *History) Glicko2(settings playlist.Rating) Score {
	return run(newGlicko(h.players, settings), h.matches, h.half()).score()
}

// model is a rating system part of the way through a history.
type model interface {
	// meet starts a match. It returns the chance that one side beats another, knowing nothing of the result.
	meet(m match) func(a, b int) float64
	// learn rates the match that was last met.
	learn(m match)
}

func run(system model, matches []match, scoreFrom int) *tally {
	t := &tally{}
	for i, m := range matches {
		if chance := system.meet(m); i >= scoreFrom {
			t.addMatch(m, chance)
		}
		system.learn(m)
	}
	return t
}
