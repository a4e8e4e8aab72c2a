package director

import (
	"context"
	"time"
)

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
