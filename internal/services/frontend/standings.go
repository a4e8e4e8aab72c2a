package frontend

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
)

const (
	// staleInterval is how often a frontend looks for tickets that need new ratings, and maxStale how many it takes at once.
	staleInterval = 500 * time.Millisecond
	maxStale      = 256
)

// afterRatingsChange commits a step that marks some tickets, and refreshes those at once so that the caller finds it done.
func (f *Frontend) afterRatingsChange(ctx context.Context, mark func(*lifecycle.World) (ticketIDs []string)) error {
	var stale []string
	if err := f.options.Runner.Apply(context.WithoutCancel(ctx), func(w *lifecycle.World) { stale = mark(w) }); err != nil {
		return err
	}
	f.refreshRatings(ctx, stale...)
	return nil
}

// outdateQueues marks every ticket that searches on a playlist's ratings.
func (f *Frontend) outdateQueues(ctx context.Context, playlistID string) error {
	config := f.options.Config()
	if named := config.Playlist(playlistID); named != nil && named.Rating.Shares != "" {
		playlistID = named.Rating.Shares
	}
	for _, p := range config.Playlists {
		if p.ID != playlistID && p.Rating.Source() != playlistID {
			continue
		}
		waiting, err := f.options.Runner.Waiting(ctx, p.ID)
		if err != nil {
			return err
		}
		err = coalesce.Each(waiting, func(id string) error {
			return f.options.Runner.Apply(ctx, func(w *lifecycle.World) { w.OutdateRatings(id) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// keepRatingsFresh refreshes the tickets that no call did: those made while ratings could not be read, those of a new
// season, and those of a frontend that died.
func (f *Frontend) keepRatingsFresh(ctx context.Context) {
	for tick := time.Tick(staleInterval); ; {
		now := f.options.Runner.Now()
		leased, err := f.options.Runner.Partition().Lease(ctx, lifecycle.StaleIndex,
			float64(now.UnixMicro()), float64(now.Add(lifecycle.LeaseTime).UnixMicro()), maxStale)
		f.errlog.Failed("look for tickets that need ratings", err)
		ids := make([]string, len(leased))
		for i, entry := range leased {
			ids[i] = entry.Member
		}
		if f.refreshRatings(ctx, ids...) && len(ids) == maxStale {
			continue
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// refreshRatings reports whether every ticket has its ratings. One that has not stays marked, and is tried again.
func (f *Frontend) refreshRatings(ctx context.Context, ticketIDs ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, ratingsTimeout)
	defer cancel()
	return !f.errlog.Failed("bring new ratings to a ticket", coalesce.Each(ticketIDs, func(id string) error {
		t, err := runner.Get(ctx, f.options.Runner, func(w *lifecycle.World) (*record.Ticket, error) { return w.ReadTicket(id), nil })
		if err != nil || !lifecycle.NeedsRatings(t) {
			return err
		}
		ratings := map[string][]lifecycle.Rating{}
		for _, queue := range t.Queues {
			if ratings[queue.Playlist], err = f.rater.rate(ctx, queue.Playlist, t.Players); err != nil {
				return err
			}
		}
		return f.options.Runner.Apply(ctx, func(w *lifecycle.World) { w.TakeRatings(id, t.RatingsChanged, ratings) })
	}))
}
