// Package record holds the messages that the rating service stores and exports.
package record

import (
	"slices"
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

// With returns the skill with a habit.
func (s *Skill) With(habit *Habit) glicko2.Skill {
	skill := s.Plain()
	skill.Habit = glicko2.Habit{Mean: habit.GetMean(), Learned: habit.GetLearned(), Covariance: habit.GetCovariance()}
	return skill
}

// NewHabit returns the stored form of a habit, which is nil for none.
func NewHabit(h glicko2.Habit) *Habit {
	if h == (glicko2.Habit{}) {
		return nil
	}
	return &Habit{Mean: h.Mean, Learned: h.Learned, Covariance: h.Covariance}
}

// Plain returns the standing's skill with its habit.
func (s *Standing) Plain() glicko2.Skill { return s.GetSkill().With(s.GetHabit()) }

// Keep stores a skill and its habit in the standing.
func (s *Standing) Keep(skill glicko2.Skill) {
	s.Skill, s.Habit = NewSkill(skill), NewHabit(skill.Habit)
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
	s := &Settings{Ranked: r.Ranked, Tau: r.Tau, PeriodNanos: int64(r.Period), PlacementGames: int32(r.PlacementGames), Scores: r.Scores, From: r.From, Shares: r.Shares}
	if r.Ladder != nil {
		s.TierMargin = r.Ladder.Margin
		for _, tier := range r.Ladder.Tiers {
			s.Tiers = append(s.Tiers, &TierSetting{Name: tier.Name, From: tier.From, Top: int32(tier.Top)})
		}
	}
	return s
}

// Plain returns the settings as the config gives them.
func (s *Settings) Plain() playlist.Rating {
	r := playlist.Rating{
		Ranked:         s.GetRanked(),
		Tau:            s.GetTau(),
		Period:         time.Duration(s.GetPeriodNanos()),
		PlacementGames: int(s.GetPlacementGames()),
		Scores:         s.GetScores(),
		From:           s.GetFrom(),
		Shares:         s.GetShares(),
	}
	if len(s.GetTiers()) > 0 {
		r.Ladder = &playlist.Ladder{Margin: s.GetTierMargin()}
		for _, tier := range s.GetTiers() {
			r.Ladder.Tiers = append(r.Ladder.Tiers, playlist.Tier{Name: tier.GetName(), From: tier.GetFrom(), Top: int(tier.GetTop())})
		}
	}
	return r
}

// Advance starts the coming season if its time has come, and reports whether it did.
func (s *Seasons) Advance(now int64) bool {
	if s.GetComing() == nil || s.GetComing().GetAt() > now {
		return false
	}
	s.Resets, s.Coming = append(s.Resets, s.Coming), nil
	return true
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

// Revisions returns every result that the match has had, from the first. It has none if the receipt is nil.
func (r *Receipt) Revisions() []*Receipt {
	if r == nil {
		return nil
	}
	return append(slices.Clip(r.GetEarlier()), r)
}

// Void returns the correction that voided the result, or nil if it counts.
func (r *Receipt) Void() *Correction {
	if all := r.GetCorrections(); len(all) > 0 && all[len(all)-1].GetVoidReason() != "" {
		return all[len(all)-1]
	}
	return nil
}

// Of returns what the correction did to the player at a position, or nil.
func (c *Correction) Of(position int32) *Adjustment {
	for _, adjustment := range c.GetAdjustments() {
		if adjustment.GetPosition() == position {
			return adjustment
		}
	}
	return nil
}

// Share returns how much of the match the player played.
func (c *Change) Share() float64 {
	if c.Participation == nil {
		return 1
	}
	return c.GetParticipation()
}

// NewBan returns one that lasts until a time, or has no end if that is zero.
func NewBan(until time.Time) *Ban {
	if until.IsZero() {
		return &Ban{}
	}
	return &Ban{Until: new(until.UnixMilli())}
}

// Holds reports whether the ban is in force.
func (b *Ban) Holds(now int64) bool { return b != nil && (b.Until == nil || b.GetUntil() > now) }
