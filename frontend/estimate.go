package frontend

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/lineup-mm/lineup/internal/ledger"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// An estimate is the median wait of the newest tickets that are alike.
const (
	fewestSamples = 3
	mostSamples   = 50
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
		if len(samples) >= mostSamples || offer.At < cutoff.UnixMicro() {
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
	ledger    *ledger.Ledger
	playlists sync.Map // of *waitHistory
}

type waitHistory struct {
	mu     sync.Mutex
	readAt time.Time
	last   uint64
	// offers is only ever appended to or cut from the front, so a reader may keep it without the lock.
	offers []*record.Waits
}

func (b *waitBoard) estimate(ctx context.Context, playlistID string, counts func(*record.Waits_Wait) bool) (*durationpb.Duration, uint32) {
	entry, known := b.playlists.Load(playlistID)
	if !known {
		entry, _ = b.playlists.LoadOrStore(playlistID, &waitHistory{})
	}
	now := b.ledger.Now()
	return medianWait(b.refresh(ctx, playlistID, entry.(*waitHistory), now), now.Add(-oldestSample), counts)
}

// refresh returns what is known. An estimate is a courtesy, so a failed read only leaves it older.
func (b *waitBoard) refresh(ctx context.Context, playlistID string, history *waitHistory, now time.Time) []*record.Waits {
	history.mu.Lock()
	defer history.mu.Unlock()
	if now.Sub(history.readAt).Abs() < staleWaits {
		return history.offers
	}
	history.readAt = now
	ctx, cancel := context.WithTimeout(ctx, staleWaits)
	defer cancel()
	log := lifecycle.WaitsLog(playlistID)
	page, err := b.ledger.Partition().ReadLog(ctx, log, history.last, lifecycle.KeptWaits)
	if err == nil && (page.Last < history.last || page.Last-history.last > lifecycle.KeptWaits) {
		// Skip to the newest, whether this replica fell behind or the store lost its log.
		page, err = b.ledger.Partition().ReadLog(ctx, log, page.Last-min(page.Last, lifecycle.KeptWaits), lifecycle.KeptWaits)
	}
	if err != nil {
		return history.offers
	}
	for _, entry := range page.Entries {
		if offer := new(record.Waits); proto.Unmarshal(entry.Value, offer) == nil {
			history.offers = append(history.offers, offer)
		}
	}
	history.last, history.offers = page.Last, history.offers[max(0, len(history.offers)-lifecycle.KeptWaits):]
	return history.offers
}
