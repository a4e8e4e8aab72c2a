package director

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/windows"
)

// sweepRemovedPlaylists takes tickets out of the playlists that the config no longer has.
func (d *director) sweepRemovedPlaylists(ctx context.Context) {
	config := d.Config()
	if !d.leading.Load() {
		d.swept = nil
		return
	}
	if config == d.swept {
		return
	}
	var removed []string
	if d.errlog.Failed("look for removed playlists", d.Runner.Apply(ctx, func(w *lifecycle.World) { removed = w.RemovedPlaylists(config) })) {
		return
	}
	if len(removed) == 0 {
		d.swept = config
	}
	for _, id := range removed {
		d.errlog.Failed("empty a removed playlist", d.emptyPlaylist(ctx, id))
	}
}

func (d *director) emptyPlaylist(ctx context.Context, id string) error {
	if err := d.eachWaiting(ctx, id, func(w *lifecycle.World, ticketID string) { w.LeavePlaylist(ticketID, id) }); err != nil {
		return err
	}
	return errors.Join(d.keepNewest(ctx, lifecycle.WaitsLog(id), 0), d.keepNewest(ctx, trend.Log(id), 0),
		d.keepNewest(ctx, lifecycle.SightingsLog(id), 0), d.Runner.Apply(ctx, func(w *lifecycle.World) { w.KeepTraffic(id, nil) }))
}

// spreadControls brings an operator's change to every ticket that is searching.
func (d *director) spreadControls(ctx context.Context) {
	if !d.leading.Load() {
		return
	}
	var revision, applied uint64
	err := d.Runner.Apply(ctx, func(w *lifecycle.World) { revision, applied = w.Controls().Revision, w.Controls().Applied })
	if d.errlog.Failed("read the operator's controls", err) || revision == applied {
		return
	}
	for _, p := range d.Config().Playlists {
		if d.errlog.Failed("apply the operator's controls", d.eachWaiting(ctx, p.ID, applyControls)) {
			return
		}
	}
	d.note(ctx, func(w *lifecycle.World) { w.ControlsApplied(revision) })
}

// emptyClosedPlaylists tells those who wait in a closed playlist. No claim would take them, but none may ever come.
func (d *director) emptyClosedPlaylists(ctx context.Context, queues *queueWatch) {
	if !d.leading.Load() {
		return
	}
	now := d.Runner.Now()
	closed := slices.DeleteFunc(slices.Clone(queues.follow(d.Config())), func(p *playlist.Playlist) bool { return p.Schedule.Open(now) })
	occupied, err := queues.occupied(ctx, closed)
	d.errlog.Failed("count the players in closed playlists", err)
	for _, p := range occupied {
		d.errlog.Failed("empty a closed playlist", d.eachWaiting(ctx, p.ID, applyControls))
	}
}

func applyControls(w *lifecycle.World, ticketID string) { w.ApplyControls(w.Ticket(ticketID)) }

func (d *director) eachWaiting(ctx context.Context, playlistID string, step func(w *lifecycle.World, ticketID string)) error {
	waiting, err := d.Runner.Waiting(ctx, playlistID)
	if err != nil {
		return err
	}
	return coalesce.Each(waiting, func(id string) error {
		return d.Runner.Apply(ctx, func(w *lifecycle.World) { step(w, id) })
	})
}

// trimLogs returns the work that keeps the logs short. An idle playlist's grow slowly, so those take turns.
// Every director does it: nobody can lead while the store is full, and that is when its room is needed most.
func (d *director) trimLogs() func(context.Context, *queueWatch) {
	var turn int
	return func(ctx context.Context, queues *queueWatch) {
		d.errlog.Failed("trim the feed", d.trimFeed(ctx, d.Runner.Now().Add(-d.FeedRetention)))
		playlists := queues.follow(d.Config())
		turn++
		for i, p := range playlists {
			if stirred, _, _ := queues.stirred(ctx, p.ID); stirred || i == turn%len(playlists) {
				d.errlog.Failed("trim the record of waits", d.keepNewest(ctx, lifecycle.WaitsLog(p.ID), lifecycle.KeptWaits))
				d.errlog.Failed("trim the samples of a queue", d.keepNewest(ctx, trend.Log(p.ID), trend.Kept))
				if windows.Measured(p) {
					d.errlog.Failed("trim the sightings of tickets", d.keepNewest(ctx, lifecycle.SightingsLog(p.ID), windows.MaxSightings))
				}
			}
		}
	}
}

func (d *director) keepNewest(ctx context.Context, log string, kept uint64) error {
	page, err := d.Runner.Partition().ReadLog(ctx, log, 0, 1)
	if err != nil || len(page.Entries) == 0 || page.Entries[0].Number+kept > page.Last {
		return err
	}
	return d.Runner.Partition().TrimLog(ctx, log, page.Last-kept)
}

// trimFeed drops the events from before the cutoff, but for those that the push holds.
func (d *director) trimFeed(ctx context.Context, cutoff time.Time) error {
	old, err := d.lastEventBefore(ctx, cutoff)
	if err != nil || old == 0 {
		return err
	}
	released, err := d.releasedByPush(ctx)
	if err != nil {
		return err
	}
	return d.Runner.Partition().TrimLog(ctx, lifecycle.FeedLog, min(old, released))
}

// lastEventBefore finds by bisection the number of the feed's last event from before the cutoff, or zero.
func (d *director) lastEventBefore(ctx context.Context, cutoff time.Time) (uint64, error) {
	partition := d.Runner.Partition()
	// Events up to old are too old, and those after unknown are not.
	old, unknown := uint64(0), uint64(math.MaxUint64)
	for probe := old; old < unknown; probe = old + (unknown-old)/2 {
		page, err := partition.ReadLog(ctx, lifecycle.FeedLog, probe, 1)
		if err != nil {
			return 0, err
		}
		if len(page.Entries) == 0 {
			break
		}
		var event lineupv1.FeedEvent
		if err := proto.Unmarshal(page.Entries[0].Value, &event); err != nil {
			return 0, fmt.Errorf("event %d: %w", page.Entries[0].Number, err)
		}
		if event.At.AsTime().Before(cutoff) {
			old, unknown = page.Entries[0].Number, min(unknown, page.Last)
		} else {
			unknown = probe
		}
	}
	return old, nil
}
