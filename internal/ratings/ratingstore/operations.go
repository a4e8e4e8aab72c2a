package ratingstore

import (
	"context"
	"math"
	"time"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// maxSetRating bounds a rating that is set by hand, far outside any that play can reach.
const maxSetRating = 100_000

// Override is the values to give a player. Those that are nil stay as they are.
type Override struct {
	Rating, Deviation, Volatility *float64
	Games                         *int32
}

func (o Override) check() error {
	switch {
	case o == Override{}:
		return apierror.Field("rating", "nothing to set; give a rating, deviation, volatility or games")
	case o.Rating != nil && !within(*o.Rating, -maxSetRating, maxSetRating):
		return apierror.Field("rating", "is %v; it must be from %d to %d", *o.Rating, -maxSetRating, maxSetRating)
	case o.Deviation != nil && !within(*o.Deviation, math.SmallestNonzeroFloat64, glicko2.InitialDeviation):
		return apierror.Field("deviation", "is %v; it must be above 0 and at most %v", *o.Deviation, glicko2.InitialDeviation)
	case o.Volatility != nil && !within(*o.Volatility, math.SmallestNonzeroFloat64, glicko2.MaxVolatility):
		return apierror.Field("volatility", "is %v; it must be above 0 and at most %v", *o.Volatility, glicko2.MaxVolatility)
	case o.Games != nil && !within(float64(*o.Games), 0, 1e9):
		return apierror.Field("games", "is %d; it must be from 0 to 1000000000", *o.Games)
	}
	return nil
}

// within is false for NaN.
func within(x, lowest, highest float64) bool {
	return x >= lowest && x <= highest
}

// Set overwrites some of a player's values, and returns their new standing.
func (b *Store) Set(ctx context.Context, now time.Time, playerID string, o Override) (Standing, error) {
	if err := o.check(); err != nil {
		return Standing{}, err
	}
	if err := b.OwnRatings(); err != nil {
		return Standing{}, err
	}
	var after []Standing
	err := retry(ctx, func() error {
		d, err := b.begin(ctx, now.UnixMilli(), []string{playerID}, nil)
		if err != nil {
			return err
		}
		standing := d.standing(playerID, d.now)
		skill := skillAt(standing, d.now, b.settings.Period)
		if o.Rating != nil || o.Deviation != nil {
			// What was known of the old rating says nothing of this one.
			skill.ShownOffset, skill.Habit, standing.HeldTier = 0, glicko2.Habit{}, ""
		}
		skill.Rating = valueOr(o.Rating, skill.Rating)
		skill.Deviation = valueOr(o.Deviation, skill.Deviation)
		skill.Volatility = valueOr(o.Volatility, skill.Volatility)
		standing.Keep(skill)
		standing.Games = valueOr(o.Games, standing.GetGames())
		standing.AsOf = d.now
		standing.Overrides = o.after(standing.GetOverrides())
		d.save(playerID, standing)
		if after, err = d.standings(ctx, []string{playerID}); err != nil {
			return err
		}
		return d.commit(ctx)
	})
	if err != nil {
		return Standing{}, err
	}
	return after[0], nil
}

// after returns a standing's overrides with this one.
func (o Override) after(earlier *record.Overrides) *record.Overrides {
	count := earlier.GetCount() + 1
	latest := func(given bool, earlier uint32) uint32 {
		if given {
			return count
		}
		return earlier
	}
	return &record.Overrides{
		Count:      count,
		Rating:     latest(o.Rating != nil, earlier.GetRating()),
		Deviation:  latest(o.Deviation != nil, earlier.GetDeviation()),
		Volatility: latest(o.Volatility != nil, earlier.GetVolatility()),
		Games:      latest(o.Games != nil, earlier.GetGames()),
	}
}

func valueOr[T float64 | int32](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// Erase forgets a player in every playlist and season, and returns the playlists that knew them.
// Receipts hold no player ids, so they stay as they are. After an error it is safe to call again.
func (all Deployment) Erase(ctx context.Context, playerID string) (knew []string, err error) {
	err = all.each(ctx, func(b *Store) error {
		found, err := b.erase(ctx, playerID)
		if found {
			knew = append(knew, b.playlist)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return knew, all.eraseBan(ctx, playerID)
}

func (b *Store) erase(ctx context.Context, playerID string) (found bool, err error) {
	err = retry(ctx, func() error {
		d, err := b.begin(ctx, 0, []string{playerID}, nil)
		if err != nil {
			return err
		}
		standings := d.accounts[playerID].player.GetStandings()
		if len(standings) == 0 {
			return b.confirm(ctx)
		}
		found = true
		d.txn.Delete = []string{playerPrefix + playerID, historyPrefix + playerID, accountKey(d.accounts[playerID].player.GetAccount())}
		for _, standing := range standings {
			d.txn.Unindex = append(d.txn.Unindex, store.IndexChange{Index: boardIndex(standing.GetSeason()), Entry: store.Entry{Member: playerID}})
		}
		return d.commit(ctx)
	})
	return found, err
}
