package director

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// mostAtOnce is enough calls in flight to fill the ledger's rounds.
const mostAtOnce = 512

// every calls work at once and then at intervals, until ctx ends. A call that overruns is followed at once by the next.
func every(ctx context.Context, interval time.Duration, work func(context.Context)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		work(ctx)
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

// each calls work for all the items, many at once, and returns the first error.
func each[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(mostAtOnce)
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}
