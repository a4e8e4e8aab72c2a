package trend

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store"
)

// Record adds a playlist's sample for the current Interval, unless it has one. It goes on from the newest sample
// in the store, so a new leader counts each match once. What it reads does not grow with the queue.
func Record(ctx context.Context, l *runner.Runner, playlistID string) error {
	samples, _, err := runner.Newest[record.Sample](ctx, l, Log(playlistID), 0, 1)
	if err != nil {
		return err
	}
	before, at := &record.Sample{}, l.Now().Truncate(Interval).UnixMicro()
	if len(samples) > 0 {
		before = samples[0]
	}
	if before.At >= at {
		return nil
	}
	offers, last, err := runner.Newest[record.Waits](ctx, l, lifecycle.WaitsLog(playlistID), before.CountedThrough, lifecycle.KeptWaits)
	if err != nil {
		return err
	}
	weight := 1.0
	if len(offers) == lifecycle.KeptWaits && before.At != 0 && last > before.CountedThrough {
		weight = float64(last-before.CountedThrough) / lifecycle.KeptWaits
	}
	waiting, err := l.Size(ctx, lifecycle.WaitingIndex(playlistID))
	if err != nil {
		return err
	}
	sample := count(offers, weight)
	sample.At, sample.CountedThrough, sample.PlayersWaiting = at, last, uint32(waiting)
	encoded, err := proto.Marshal(sample)
	if err != nil {
		return err
	}
	_, err = l.Partition().Commit(ctx, store.Txn{Version: store.NewVersion(), Append: []store.Append{{Log: Log(playlistID), Value: encoded}}})
	return err
}
