package director

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/store"
)

// publishBackfill makes, updates or deletes the backfill object that shows a match's open seats.
func (d *director) publishBackfill(ctx context.Context, effect lifecycle.BackfillEffect) {
	var id string
	switch {
	case effect.Open != nil:
		err := d.callPool(ctx, func(ctx context.Context) (err error) {
			id, err = d.OpenMatch.PublishBackfill(ctx, effect.ID, d.playlist(effect.Playlist), effect.Open, effect.Revision)
			return err
		})
		if d.errlog.Failed("show open seats in Open Match", err) {
			return
		}
	case effect.ID != "" && !d.withdraw(ctx, effect.ID):
		return
	}
	d.note(ctx, func(w *lifecycle.World) { w.BackfillPublished(effect, id) })
}

func (d *director) withdraw(ctx context.Context, backfillObjectID string) (gone bool) {
	return !d.errlog.Failed("delete a backfill in Open Match", d.callPool(ctx, func(ctx context.Context) error {
		return d.OpenMatch.Withdraw(ctx, backfillObjectID)
	}))
}

// keepBackfillObjects has the leader acknowledge every backfill object, which is the only thing that keeps one alive.
// It writes to the store only for one that has been lost.
func (d *director) keepBackfillObjects(ctx context.Context) {
	var keptAt time.Time
	every(ctx, min(d.BackfillObjectRefresh/4, time.Second), func(ctx context.Context) {
		if !d.leading.Load() || time.Since(keptAt) < d.BackfillObjectRefresh {
			return
		}
		began := time.Now()
		objects, err := d.Runner.Entries(ctx, lifecycle.BackfillObjectIndex)
		if err == nil {
			err = coalesce.Each(objects, func(entry store.Entry) error { return d.keepBackfillObject(ctx, entry.Member) })
		}
		if !d.errlog.Failed("keep backfills alive", err) {
			keptAt = began
		}
	})
}

func (d *director) keepBackfillObject(ctx context.Context, entry string) error {
	matchID, backfillObjectID := lifecycle.ParseEntry(entry)
	var alive bool
	err := d.callPool(ctx, func(ctx context.Context) (err error) {
		alive, err = d.OpenMatch.KeepBackfillObject(ctx, backfillObjectID)
		return err
	})
	if err != nil || alive {
		return err
	}
	return d.repair(ctx, "lost_backfill", func(w *lifecycle.World) bool { return w.BackfillLost(matchID, backfillObjectID) })
}
