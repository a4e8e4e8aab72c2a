package director

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/store"
)

// advertise makes, updates or deletes the backfill object that shows a match's open seats.
func (d *director) advertise(ctx context.Context, chore lifecycle.AdvertChore) {
	var id string
	switch {
	case chore.Open != nil:
		err := d.callPool(ctx, func(ctx context.Context) (err error) {
			id, err = d.OpenMatch.Advertise(ctx, chore.ID, d.playlist(chore.Playlist), chore.Open, chore.Revision)
			return err
		})
		if d.trouble.Failed("show open seats in Open Match", err) {
			return
		}
	case chore.ID != "" && !d.withdraw(ctx, chore.ID):
		return
	}
	d.note(ctx, func(w *lifecycle.World) { w.Advertised(chore, id) })
}

func (d *director) withdraw(ctx context.Context, advertID string) (gone bool) {
	return !d.trouble.Failed("delete a backfill in Open Match", d.callPool(ctx, func(ctx context.Context) error {
		return d.OpenMatch.Withdraw(ctx, advertID)
	}))
}

// keepAdverts has the leader acknowledge every backfill object, which is the only thing that keeps one alive.
// It writes to the store only for one that has been lost.
func (d *director) keepAdverts(ctx context.Context) {
	var keptAt time.Time
	every(ctx, min(d.AdvertRefresh/4, time.Second), func(ctx context.Context) {
		if !d.leading.Load() || time.Since(keptAt) < d.AdvertRefresh {
			return
		}
		began := time.Now()
		adverts, err := d.Ledger.Entries(ctx, lifecycle.AdvertIndex)
		if err == nil {
			err = coalesce.Each(adverts, func(entry store.Entry) error { return d.keepAdvert(ctx, entry.Member) })
		}
		if !d.trouble.Failed("keep backfills alive", err) {
			keptAt = began
		}
	})
}

func (d *director) keepAdvert(ctx context.Context, entry string) error {
	matchID, advertID := lifecycle.ParseEntry(entry)
	var alive bool
	err := d.callPool(ctx, func(ctx context.Context) (err error) {
		alive, err = d.OpenMatch.KeepAdvert(ctx, advertID)
		return err
	})
	if err != nil || alive {
		return err
	}
	return d.repair(ctx, "lost_backfill", func(w *lifecycle.World) bool { return w.AdvertLost(matchID, advertID) })
}
