// Package backtest measures how well ratings predict a history of matches. It predicts each match before
// rating it, and scores the later half, when the ratings have had time to settle.
package backtest

import (
	"errors"
	"math"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// History is matches in order of play, with the players numbered so that many runs are quick.
type History struct {
	matches []match
	players int
}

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
	return run(newGlicko(h.players, settings), h.matches, h.half())
}

// Elo scores Elo with a given K on the later half.
func (h *History) Elo(k float64) Score {
	return run(newElo(h.players, k), h.matches, h.half())
}

// model is a rating system part of the way through a history.
type model interface {
	// meet starts a match. It returns the chance that one side beats another, knowing nothing of the result.
	meet(m match) func(a, b int) float64
	// learn rates the match that was last met.
	learn(m match)
}

func run(system model, matches []match, scoreFrom int) Score {
	var t tally
	for i, m := range matches {
		chance := system.meet(m)
		for a := 0; a < len(m.Sides) && i >= scoreFrom; a++ {
			for b := a + 1; b < len(m.Sides); b++ {
				t.add(chance(a, b), glicko2.Score(m.Sides[a].Place, m.Sides[b].Place))
			}
		}
		system.learn(m)
	}
	return t.score()
}

type glicko struct {
	settings playlist.Rating
	skills   []glicko2.Skill
	// lastPlayed is in Unix milliseconds, since a Duration holds only 292 years.
	lastPlayed []int64
	sides      []glicko2.Side
}

func newGlicko(players int, settings playlist.Rating) *glicko {
	g := &glicko{settings: settings, skills: make([]glicko2.Skill, players), lastPlayed: make([]int64, players)}
	for i := range g.skills {
		g.skills[i] = glicko2.Newcomer()
	}
	return g
}

func (g *glicko) meet(m match) func(a, b int) float64 {
	g.sides = make([]glicko2.Side, len(m.Sides))
	strengths := make([]glicko2.Strength, len(m.Sides))
	for i, seats := range m.seats {
		players := make([]glicko2.Player, len(seats))
		for k, n := range seats {
			periods := float64(m.PlayedAt.UnixMilli()-g.lastPlayed[n]) * float64(time.Millisecond) / float64(g.settings.Period)
			// Who will leave early is part of the result, so the prediction counts everybody in full.
			players[k] = glicko2.Player{Skill: g.skills[n].AfterAbsence(periods), Participation: 1}
		}
		g.sides[i] = glicko2.Side{Place: m.Sides[i].Place, Players: players}
		strengths[i] = g.sides[i].Strength()
	}
	return func(a, b int) float64 { return glicko2.WinChance(strengths[a], strengths[b]) }
}

func (g *glicko) learn(m match) {
	for i, side := range m.Sides {
		for k, p := range side.Players {
			g.sides[i].Players[k].Participation = p.Participation
			g.sides[i].Players[k].Leaver = p.Leaver && g.settings.Ranked
		}
	}
	for i, after := range glicko2.Rate(g.sides, g.settings.Tau) {
		for k, n := range m.seats[i] {
			if p := g.sides[i].Players[k]; p.Participation > 0 || p.Leaver {
				g.skills[n], g.lastPlayed[n] = after[k], m.PlayedAt.UnixMilli()
			}
		}
	}
}

// elo is the baseline. A side's rating is its players' mean, and K is shared among its opponents.
type elo struct {
	k       float64
	ratings []float64
	means   []float64
}

func newElo(players int, k float64) *elo {
	return &elo{k: k, ratings: make([]float64, players)}
}

func (e *elo) meet(m match) func(a, b int) float64 {
	e.means = make([]float64, len(m.seats))
	for i, seats := range m.seats {
		for _, n := range seats {
			e.means[i] += e.ratings[n] / float64(len(seats))
		}
	}
	return e.chance
}

func (e *elo) chance(a, b int) float64 {
	return 1 / (1 + math.Exp((e.means[b]-e.means[a])*math.Ln10/400))
}

func (e *elo) learn(m match) {
	for a, side := range m.Sides {
		var surprise float64
		for b, other := range m.Sides {
			surprise += glicko2.Score(side.Place, other.Place) - e.chance(a, b)
		}
		for k, n := range m.seats[a] {
			e.ratings[n] += side.Players[k].Participation * e.k * surprise / float64(len(m.Sides)-1)
		}
	}
}
