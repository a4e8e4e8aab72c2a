package ratingstore

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// A game adds to some of a player's values, and replaces others. What it added is subtracted: rating, volatility, habit,
// the count of games, and precision, which is 1/deviation² and is how evidence adds up. What it replaced comes back only
// if it is their latest game. Otherwise that passes to their next one, as when a link is taken out of a chain.
// So it does not matter in which order games are voided, and voiding them all leads back to the start.
//
// Later games are not rated again: that would move everybody whom these players have met since, and whom those have met.

// takeBack undoes one player's part in a match's latest revision.
func (d *draft) takeBack(playerID, matchID string, position int32) {
	a, receipt := d.accounts[playerID], d.receipt(matchID)
	change, standing := receipt.GetChanges()[position], a.player.In(receipt.GetSeason())
	before, after := change.GetBefore().With(change.GetHabitBefore()), change.GetAfter().With(change.GetHabitAfter())
	if wasRefunded(receipt, position) {
		after.Rating = before.Rating
	}
	since := change.GetPrior().GetOverrides()
	if standing.GetOverrides().GetGames() <= since {
		standing.Games = max(standing.GetGames()-1, 0)
		standing.Empty = standing.GetGames() == 0 && standing.GetOverrides() == nil
	}
	key, revision := receiptKey(d.ratings.sharer, matchID), uint32(len(receipt.GetEarlier()))
	a.unlink(standing, change.GetPrior(), slices.IndexFunc(a.history.GetAppearances(), func(game *record.Appearance) bool {
		return counts(game) && keyOf(game) == key && game.GetRevision() == revision
	}))
	d.shift(a, standing, since, after, before)
}

// giveBack returns one player's loss of rating, and reports whether it did. The game still counts.
func (d *draft) giveBack(playerID string, receipt *record.Receipt, position int32) bool {
	a, change := d.accounts[playerID], receipt.GetChanges()[position]
	standing, since := a.player.In(receipt.GetSeason()), change.GetPrior().GetOverrides()
	if standing.GetOverrides().GetRating() > since {
		return false
	}
	// The margin would have kept them the tier that the loss cost them. The shift takes it away again if they are now below that.
	fell := change.GetTierAfter()
	if fell.GetNumber() < change.GetTierBefore().GetNumber() && fell.GetName() == standing.GetHeldTier() && !skillSetSince(standing, since) {
		standing.HeldTier = change.GetPrior().GetHeldTier()
	}
	lost := change.GetAfter().Plain()
	whole := lost
	whole.Rating = change.GetBefore().GetRating()
	d.shift(a, standing, since, lost, whole)
	return true
}

// unlink takes the game at an index out of a player's history. The index is -1 for one that is too old to be in it.
func (a *account) unlink(standing *record.Standing, prior *record.Prior, index int) {
	games, standings := a.history.GetAppearances(), a.player.GetStandings()
	if index >= 0 {
		games[index].Voided, prior, games[index].Prior = true, inherit(prior, games[index].GetPrior()), nil
		next := slices.IndexFunc(games[index:], counts)
		// An appearance of format 1 has no season, and is voided only in the season in which it was played.
		if next >= 0 && cmp.Or(games[index+next].GetSeason(), standing.GetSeason()) == standing.GetSeason() {
			games[index+next].Prior = inherit(games[index+next].GetPrior(), prior)
		} else {
			standing.LastPlayedAt = prior.LastPlayedAt
			if !skillSetSince(standing, prior.GetOverrides()) {
				standing.HeldTier, standing.Skill.ShownOffset = prior.GetHeldTier(), prior.GetShownOffset()
			}
		}
	}
	var lastPlayedAt *int64
	for _, s := range standings {
		if s.GetGames() == 0 && s.GetOverrides().GetGames() == 0 {
			s.LastPlayedAt = lastPlayedAt
		}
		lastPlayedAt = s.LastPlayedAt
	}
	// Nothing says whether a game from before the history was in the run, but the run has no more games than there are.
	older := totalGames(&a.player)
	for _, game := range games {
		if counts(game) {
			older = max(older-1, 0)
		}
	}
	a.history.StreakBefore = min(max(a.history.GetStreakBefore(), -older), older)
	standings[len(standings)-1].Streak = streakAfter(a.history.GetStreakBefore(), games...)
}

// inherit returns what a game would have replaced had the one before it not been played. Either may be nil.
func inherit(own, earlier *record.Prior) *record.Prior {
	if earlier == nil {
		return own
	}
	if own == nil || own.GetOverrides() == earlier.GetOverrides() {
		return earlier
	}
	// The standing was set by hand between the two, and that stands.
	merged := proto.CloneOf(own)
	merged.LastPlayedAt = earlier.LastPlayedAt
	return merged
}

func skillSetSince(s *record.Standing, overrides uint32) bool {
	return max(s.GetOverrides().GetRating(), s.GetOverrides().GetDeviation()) > overrides
}

// shift moves a standing by the difference between two skills, and each later season by what the resets kept of that.
// It leaves alone the values that have been set by hand since the standing had so many overrides.
func (d *draft) shift(a *account, first *record.Standing, since uint32, from, to glicko2.Skill) {
	var was, now *record.Standing
	for _, s := range a.player.GetStandings()[slices.Index(a.player.GetStandings(), first):] {
		if s != first {
			since, from, to = 0, afterResets(was, d.seasons, s.GetSeason()).Plain(), afterResets(now, d.seasons, s.GetSeason()).Plain()
		}
		was, now = proto.CloneOf(s), s
		s.Keep(shifted(s, since, from, to))
		d.holdTier(s)
	}
}

func shifted(s *record.Standing, since uint32, from, to glicko2.Skill) glicko2.Skill {
	// A sum of differences could end at nothing or less, and no player can have that.
	const leastVolatility = 1e-6
	skill, set := s.Plain(), s.GetOverrides()
	if set.GetRating() <= since {
		skill.Rating = moved(skill.Rating, from.Rating, to.Rating)
	}
	if set.GetDeviation() <= since {
		skill.Deviation = movedDeviation(skill.Deviation, from.Deviation, to.Deviation)
	}
	if set.GetVolatility() <= since {
		skill.Volatility = min(max(moved(skill.Volatility, from.Volatility, to.Volatility), min(leastVolatility, to.Volatility)), glicko2.MaxVolatility)
	}
	kept := skill.Habit
	if !skillSetSince(s, since) {
		skill.Habit = glicko2.Habit{
			Mean:       moved(kept.Mean, from.Habit.Mean, to.Habit.Mean),
			Learned:    max(moved(kept.Learned, from.Habit.Learned, to.Habit.Learned), 0),
			Covariance: moved(kept.Covariance, from.Habit.Covariance, to.Habit.Covariance),
		}
	}
	if !skill.Habit.Sound(skill.Deviation) {
		skill.Habit = glicko2.Habit{Mean: skill.Habit.Mean, Learned: kept.Learned}
	}
	return skill
}

// moved adds a difference to a value. One that has not changed since comes out exact.
func moved(value, from, to float64) float64 {
	if value == from {
		return to
	}
	return value + (to - from)
}

func movedDeviation(deviation, from, to float64) float64 {
	switch from {
	case to:
		return deviation
	case deviation:
		return to
	}
	precision := func(deviation float64) float64 { return 1 / max(deviation*deviation, 1e-100) }
	return min(1/math.Sqrt(max(moved(precision(deviation), precision(from), precision(to)), 0)), glicko2.InitialDeviation)
}
