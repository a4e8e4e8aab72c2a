package director

import (
	"context"
	"math"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
)

// report sets the gauges of the whole deployment. Only the leader has them, so that a sum over directors is right.
func (d *director) report(ctx context.Context) {
	leading, playlists := d.leading.Load(), map[string]bool{}
	if leading {
		d.Metrics.Leading.WithLabelValues().Set(1)
		overdue, err := d.Ledger.Overdue(ctx)
		if !d.trouble.Failed("count overdue work", err) {
			d.Metrics.OverdueRecords.WithLabelValues().Set(float64(overdue))
		}
		for _, p := range d.Config().Playlists {
			playlists[p.ID] = true
			d.trouble.Failed("count waiting players", d.reportQueue(ctx, p.ID))
		}
	} else {
		d.Metrics.Leading.WithLabelValues().Set(0)
		d.Metrics.OverdueRecords.Reset()
	}
	for id := range d.reported {
		if !playlists[id] {
			d.Metrics.PlayersWaiting.DeleteLabelValues(id)
			d.Metrics.OldestWait.DeleteLabelValues(id)
		}
	}
	d.reported = playlists
}

func (d *director) reportQueue(ctx context.Context, playlistID string) error {
	index := lifecycle.WaitingIndex(playlistID)
	waiting, err := d.Ledger.Size(ctx, index)
	if err != nil {
		return err
	}
	oldest, err := d.Ledger.Partition().Range(ctx, store.Range{Index: index, Lowest: math.Inf(-1), Highest: math.Inf(1), Limit: 1})
	if err != nil {
		return err
	}
	var waited time.Duration
	if len(oldest) > 0 {
		waited = d.Ledger.Now().Sub(time.UnixMicro(int64(oldest[0].Score)))
	}
	d.Metrics.PlayersWaiting.WithLabelValues(playlistID).Set(float64(waiting))
	d.Metrics.OldestWait.WithLabelValues(playlistID).Set(waited.Seconds())
	return nil
}
