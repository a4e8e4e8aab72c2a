package frontend

import (
	"context"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

// An estimate is the median wait of the newest tickets that are alike.
const (
	fewestSamples = 3
	maxSamples    = 50
	oldestSample  = 30 * time.Minute
	likeRating    = 200
	// staleWaits is how long one read of the store serves every caller.
	staleWaits = 250 * time.Millisecond
)

// alike returns whether an earlier ticket's wait says anything about this one's.
func alike(ticket *record.Waits_Wait) func(*record.Waits_Wait) bool {
	return func(earlier *record.Waits_Wait) bool {
		return earlier.PartySize == ticket.PartySize && earlier.Region == ticket.Region && math.Abs(earlier.Rating-ticket.Rating) <= likeRating
	}
}

// medianWait returns nil and no samples when too few of the waits since the cutoff count.
func medianWait(history []*record.Waits, cutoff time.Time, counts func(*record.Waits_Wait) bool) (*durationpb.Duration, uint32) {
	var samples []int64
	for _, offer := range slices.Backward(history) {
		if len(samples) >= maxSamples || offer.At < cutoff.UnixMicro() {
			break
		}
		for _, wait := range offer.Waits {
			if counts(wait) {
				samples = append(samples, wait.Waited)
			}
		}
	}
	if len(samples) < fewestSamples {
		return nil, 0
	}
	slices.Sort(samples)
	median := time.Duration(samples[len(samples)/2]) * time.Microsecond
	return durationpb.New(median.Round(time.Millisecond)), uint32(len(samples))
}

// waitBoard follows each playlist's log of waits.
type waitBoard struct {
	runner *runner.Runner
	logs   shared[waitsTail]
}

type waitsTail = tail[record.Waits, *record.Waits]

func (b *waitBoard) estimate(ctx context.Context, playlistID string, counts func(*record.Waits_Wait) bool) (*durationpb.Duration, uint32) {
	return medianWait(b.offers(ctx, playlistID), b.runner.Now().Add(-oldestSample), counts)
}

// offers returns what is known, oldest first. An estimate is a courtesy, so a failed read only leaves it older.
func (b *waitBoard) offers(ctx context.Context, playlistID string) []*record.Waits {
	known, _ := b.logs.get(ctx, b.runner, playlistID, staleWaits, func(ctx context.Context, before waitsTail) (waitsTail, error) {
		return before.follow(ctx, b.runner, lifecycle.WaitsLog(playlistID), lifecycle.KeptWaits)
	})
	return known.entries
}
