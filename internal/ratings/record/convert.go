// Package record holds the messages that the rating service stores and exports.
package record

import (
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// NewSkill returns the stored form of a skill, less its habit.
func NewSkill(s glicko2.Skill) *Skill {
	return &Skill{Rating: s.Rating, Deviation: s.Deviation, Volatility: s.Volatility, ShownOffset: s.ShownOffset}
}

// Plain returns the skill as the arithmetic takes it.
func (s *Skill) Plain() glicko2.Skill {
	return glicko2.Skill{Rating: s.GetRating(), Deviation: s.GetDeviation(), Volatility: s.GetVolatility(), ShownOffset: s.GetShownOffset()}
}

// Plain returns the standing's skill with its habit.
func (s *Standing) Plain() glicko2.Skill {
	skill, habit := s.GetSkill().Plain(), s.GetHabit()
	skill.Habit = glicko2.Habit{Mean: habit.GetMean(), Learned: habit.GetLearned(), Covariance: habit.GetCovariance()}
	return skill
}

// Keep stores a skill and its habit in the standing.
func (s *Standing) Keep(skill glicko2.Skill) {
	s.Skill, s.Habit = NewSkill(skill), nil
	if habit := skill.Habit; habit != (glicko2.Habit{}) {
		s.Habit = &Habit{Mean: habit.Mean, Learned: habit.Learned, Covariance: habit.Covariance}
	}
}

// NewSpreads returns the stored form of a mode's spreads.
func NewSpreads(s glicko2.Spreads) *Spreads {
	return &Spreads{PlayerSquares: s.Player.Squares, PlayerSamples: s.Player.Samples, SideSquares: s.Side.Squares, SideSamples: s.Side.Samples}
}

// Plain returns the spreads as the arithmetic takes them.
func (s *Spreads) Plain() glicko2.Spreads {
	return glicko2.Spreads{
		Player: glicko2.Spread{Squares: s.GetPlayerSquares(), Samples: s.GetPlayerSamples()},
		Side:   glicko2.Spread{Squares: s.GetSideSquares(), Samples: s.GetSideSamples()},
	}
}

// NewSettings returns the stored form of a playlist's settings.
func NewSettings(r playlist.Rating) *Settings {
	return &Settings{Ranked: r.Ranked, Tau: r.Tau, PeriodNanos: int64(r.Period), PlacementGames: int32(r.PlacementGames), Scores: r.Scores, From: r.From}
}

// Plain returns the settings as the config gives them.
func (s *Settings) Plain() playlist.Rating {
	return playlist.Rating{
		Ranked:         s.GetRanked(),
		Tau:            s.GetTau(),
		Period:         time.Duration(s.GetPeriodNanos()),
		PlacementGames: int(s.GetPlacementGames()),
		Scores:         s.GetScores(),
		From:           s.GetFrom(),
	}
}

// Current returns the number of the season that is being played.
func (s *Seasons) Current() int32 {
	return int32(len(s.GetResets())) + 1
}

// Ending returns the reset that ended a season, or nil if the season is not over.
func (s *Seasons) Ending(season int32) *SoftReset {
	if season < 1 || season >= s.Current() {
		return nil
	}
	return s.GetResets()[season-1]
}

// In returns the player's standing in a season, or nil if they have none.
func (p *Player) In(season int32) *Standing {
	for _, standing := range p.GetStandings() {
		if standing.GetSeason() == season {
			return standing
		}
	}
	return nil
}
