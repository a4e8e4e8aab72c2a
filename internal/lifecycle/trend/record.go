package trend

import (
	"context"
	"errors"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/store"
)

// Record adds a playlist's sample for the current Interval, unless it has one. It goes on from the newest sample
// in the store, so a new leader counts each match once. What it reads does not grow with the queue.
func Record(ctx context.Context, l *runner.Runner, playlistID string) error {
	_, err := recordQueue(ctx, l, playlistID, record.Sample_PASSES_UNSPECIFIED)
	return err
}

// Sampler samples many playlists, and reads nothing for those in which nothing happens.
type Sampler struct {
	// Passes has the playlists whose function is in trouble.
	Passes map[string]record.Sample_Passes
	// quiet has the newest sample of each playlist that was then empty.
	quiet map[string]*record.Sample
}

// Record adds a sample for every playlist in stirred, which says whether anything has happened in each since the last call.
func (s *Sampler) Record(ctx context.Context, l *runner.Runner, stirred map[string]bool) error {
	quiet, at := map[string]*record.Sample{}, l.Now().Truncate(Interval).UnixMicro()
	txn := store.Txn{Version: store.NewVersion()}
	var toRead []string
	for id, changed := range stirred {
		if changed || s.quiet[id] == nil {
			toRead = append(toRead, id)
			continue
		}
		quiet[id] = s.quiet[id]
		encoded, err := proto.Marshal(&record.Sample{At: at, CountedThrough: quiet[id].CountedThrough})
		if err != nil {
			return err
		}
		txn.Append = append(txn.Append, store.Append{Log: Log(id), Value: encoded})
	}
	var mu sync.Mutex
	readErr := coalesce.Each(toRead, func(id string) error {
		sample, err := recordQueue(ctx, l, id, s.Passes[id])
		if err == nil && sample != nil && sample.PlayersWaiting == 0 {
			mu.Lock()
			defer mu.Unlock()
			quiet[id] = sample
		}
		return err
	})
	if s.quiet = quiet; len(txn.Append) == 0 {
		return readErr
	}
	_, err := l.Partition().Commit(ctx, txn)
	return errors.Join(readErr, err)
}

// recordQueue returns the sample that it added, if any.
func recordQueue(ctx context.Context, l *runner.Runner, playlistID string, passes record.Sample_Passes) (*record.Sample, error) {
	samples, _, err := runner.Newest[record.Sample](ctx, l, Log(playlistID), 0, 1)
	if err != nil {
		return nil, err
	}
	before, at := &record.Sample{}, l.Now().Truncate(Interval).UnixMicro()
	if len(samples) > 0 {
		before = samples[0]
	}
	if before.At >= at {
		return nil, nil
	}
	offers, last, err := runner.Newest[record.Waits](ctx, l, lifecycle.WaitsLog(playlistID), before.CountedThrough, lifecycle.KeptWaits)
	if err != nil {
		return nil, err
	}
	if before.At == 0 { // The log may be far older than the samples, and all of it would be counted as of this one.
		offers = slices.DeleteFunc(offers, func(offer *record.Waits) bool { return offer.At < at-firstReach.Microseconds() })
	}
	weight := 1.0
	if len(offers) == lifecycle.KeptWaits && before.At != 0 && last > before.CountedThrough {
		weight = float64(last-before.CountedThrough) / lifecycle.KeptWaits
	}
	waiting, err := l.Size(ctx, lifecycle.WaitingIndex(playlistID))
	if err != nil {
		return nil, err
	}
	sample := count(offers, weight)
	sample.At, sample.CountedThrough, sample.PlayersWaiting = at, last, uint32(waiting)
	if waiting > 0 { // An empty queue has no passes, so what is known of them is old.
		sample.Passes = passes
	}
	encoded, err := proto.Marshal(sample)
	if err != nil {
		return nil, err
	}
	_, err = l.Partition().Commit(ctx, store.Txn{Version: store.NewVersion(), Append: []store.Append{{Log: Log(playlistID), Value: encoded}}})
	return sample, err
}
