package backtest

import (
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// glicko is Lineup's own ratings.
type glicko struct {
	settings playlist.Rating
	skills   []glicko2.Skill
	// lastPlayed is in Unix milliseconds, since a Duration holds only 292 years.
	lastPlayed []int64
	// spreads are by mode.
	spreads map[string]glicko2.Spreads
	sides   []glicko2.Side
}

func newGlicko(players int, settings playlist.Rating) *glicko {
	g := &glicko{settings: settings, skills: make([]glicko2.Skill, players), lastPlayed: make([]int64, players), spreads: map[string]glicko2.Spreads{}}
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
			g.sides[i].Players[k].Score = p.Score
		}
	}
	for i, after := range g.rate(m.Mode) {
		for k, n := range m.seats[i] {
			if g.sides[i].Players[k].Counts() {
				g.skills[n], g.lastPlayed[n] = after[k], m.PlayedAt.UnixMilli()
			}
		}
	}
}

func (g *glicko) rate(mode string) [][]glicko2.Skill {
	if !g.settings.Scores {
		return glicko2.Rate(g.sides, g.settings.Tau)
	}
	spreads := g.spreads[mode]
	after := glicko2.RateWithScores(g.sides, g.settings.Tau, &spreads)
	g.spreads[mode] = spreads
	return after
}
