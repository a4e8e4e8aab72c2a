package ratingstore

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// The soft reset that a season starts with, unless another is asked for.
const (
	DefaultKeep         = 0.5
	DefaultMinDeviation = 150.0
)

// Seasons returns the playlist's seasons at a time.
func (b *Store) Seasons(ctx context.Context, now time.Time) (*record.Seasons, error) {
	seasons := &record.Seasons{}
	err := b.get(ctx, seasonsKey, seasons)
	seasons.Advance(now.UnixMilli())
	return seasons, err
}

// Start is how a season starts.
type Start struct {
	Season             int32
	Keep, MinDeviation float64
	// At is zero for now.
	At time.Time
}

func (s Start) check() error {
	switch {
	case s.Season < 2:
		return apierror.Field("season", "is %d; it must be the number of the season to start, and the first that can be started is 2", s.Season)
	case !within(s.Keep, 0, 1):
		return apierror.Field("keep", "is %v; it must be from 0 to 1", s.Keep)
	case !within(s.MinDeviation, 0, glicko2.InitialDeviation):
		return apierror.Field("min_deviation", "is %v; it must be from 0 to %v", s.MinDeviation, glicko2.InitialDeviation)
	}
	return nil
}

// StartSeason starts the next season, or sets its time, and returns the seasons. One that has started in the same way is left as it is.
//
// It writes one record however many players there are. Readers apply the reset to a player's old standing, and
// the new season's leaderboard is a new, empty index, so the change is atomic and no crash can leave it half done.
// For the same reason a season that is set to start needs no process to be running when it does.
func (b *Store) StartSeason(ctx context.Context, now time.Time, start Start) (*record.Seasons, error) {
	if err := start.check(); err != nil {
		return nil, err
	}
	return b.changeSeasons(ctx, now, func(seasons *record.Seasons) error {
		reset := &record.SoftReset{At: now.UnixMilli(), Keep: start.Keep, MinDeviation: start.MinDeviation, EndedWith: record.NewSettings(b.settings)}
		if !start.At.IsZero() {
			reset.At = start.At.UnixMilli()
		}
		switch past, current := seasons.Ending(start.Season-1), seasons.Current(); {
		case start.Season > current+1:
			return SeasonConflict.Errorf("playlist %q is in season %d, so the next is %d and not %d", b.name(), current, current+1, start.Season)
		case past == nil && reset.GetAt() < now.UnixMilli():
			return apierror.Field("start_at", "is %s, which has passed; leave it out to start the season now", timeText(reset.GetAt()))
		case past == nil:
			seasons.Coming = reset
			seasons.Advance(now.UnixMilli())
		case past.GetKeep() != start.Keep || past.GetMinDeviation() != start.MinDeviation || !start.At.IsZero() && past.GetAt() != reset.GetAt():
			return SeasonConflict.Errorf("season %d of playlist %q has already started, at %s, with keep %v and min_deviation %v",
				start.Season, b.name(), timeText(past.GetAt()), past.GetKeep(), past.GetMinDeviation())
		}
		return nil
	})
}

// CancelSeason calls off a season that has yet to start, if it is set to, and returns the seasons.
func (b *Store) CancelSeason(ctx context.Context, now time.Time, season int32) (*record.Seasons, error) {
	if err := (Start{Season: season}).check(); err != nil {
		return nil, err
	}
	return b.changeSeasons(ctx, now, func(seasons *record.Seasons) error {
		switch current := seasons.Current(); {
		case season <= current:
			return SeasonConflict.Errorf("season %d of playlist %q has already started, and cannot be called off", season, b.name())
		case season > current+1:
			return SeasonConflict.Errorf("playlist %q is in season %d, so the next is %d and not %d", b.name(), current, current+1, season)
		}
		seasons.Coming = nil
		return nil
	})
}

func (b *Store) changeSeasons(ctx context.Context, now time.Time, change func(*record.Seasons) error) (seasons *record.Seasons, err error) {
	if err := b.OwnRatings(); err != nil {
		return nil, err
	}
	err = retry(ctx, func() error {
		d, err := b.begin(ctx, now.UnixMilli(), nil, nil)
		if err != nil {
			return err
		}
		if err := change(d.seasons); err != nil {
			return err
		}
		seasons, d.seasonsChanged = d.seasons, true
		return d.commit(ctx)
	})
	return seasons, err
}

// keepComingSeason saves the start of a season whose time has come, so that no result can still count in the old one.
// Until then, it keeps the settings that the old one will have ended with up to date. It reports whether it wrote.
func (b *Store) keepComingSeason(ctx context.Context, now int64, seen *record.Seasons) (bool, error) {
	settings := record.NewSettings(b.settings)
	if coming := seen.GetComing(); coming == nil || coming.GetAt() > now && proto.Equal(coming.GetEndedWith(), settings) {
		return false, nil
	}
	return true, retry(ctx, func() error {
		d, err := b.begin(ctx, now, nil, nil)
		if err != nil {
			return err
		}
		if coming := d.seasons.GetComing(); coming != nil {
			coming.EndedWith, d.seasonsChanged = settings, true
		}
		return d.commit(ctx)
	})
}

func timeText(unixMilli int64) string { return time.UnixMilli(unixMilli).UTC().Format(time.RFC3339) }
