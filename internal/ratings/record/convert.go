// Package record holds the messages that the rating service stores and exports.
package record

import (
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// NewSkill returns the stored form of a skill.
func NewSkill(s glicko2.Skill) *Skill {
	return &Skill{Rating: s.Rating, Deviation: s.Deviation, Volatility: s.Volatility}
}

// Plain returns the skill as the arithmetic takes it.
func (s *Skill) Plain() glicko2.Skill {
	return glicko2.Skill{Rating: s.GetRating(), Deviation: s.GetDeviation(), Volatility: s.GetVolatility()}
}

// NewSettings returns the stored form of a playlist's settings.
func NewSettings(r playlist.Rating) *Settings {
	return &Settings{Ranked: r.Ranked, Tau: r.Tau, PeriodNanos: int64(r.Period), PlacementGames: int32(r.PlacementGames), From: r.From}
}

// Plain returns the settings as the config gives them.
func (s *Settings) Plain() playlist.Rating {
	return playlist.Rating{
		Ranked:         s.GetRanked(),
		Tau:            s.GetTau(),
		Period:         time.Duration(s.GetPeriodNanos()),
		PlacementGames: int(s.GetPlacementGames()),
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
