package ratings

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// watchedStore runs a function before each read of records or keys, and refuses commits if it has a fault.
type watchedStore struct {
	store.Store
	beforeRead func()
	fault      error
}

func (s watchedStore) Partition(name string) store.Partition {
	return watchedPartition{s.Store.Partition(name), s}
}

type watchedPartition struct {
	store.Partition
	with watchedStore
}

func (p watchedPartition) Get(ctx context.Context, keys ...string) ([]store.Record, error) {
	p.with.beforeRead()
	return p.Partition.Get(ctx, keys...)
}

func (p watchedPartition) Keys(ctx context.Context, prefix string, visit func([]string) error) error {
	p.with.beforeRead()
	return p.Partition.Keys(ctx, prefix, visit)
}

func (p watchedPartition) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	if p.with.fault != nil {
		return nil, p.with.fault
	}
	return p.Partition.Commit(ctx, txns...)
}

// onClock gives a store another clock.
type onClock struct {
	store.Store
	clock clockwork.Clock
}

func (s onClock) Clock() clockwork.Clock { return s.clock }

func logged(t *testing.T, s store.Store) int {
	t.Helper()
	return len(must(s.Partition("ratings/ranked").ReadLog(t.Context(), "replaced", 0, 1000)).Entries)
}

func TestAnExportIsOfItsFirstMomentWhateverHappensBetweenItsReads(t *testing.T) {
	ctx, clock := t.Context(), clockwork.NewFakeClock()
	a := newArchived(onClock{played(t, clock), clock}, newFile(t), clock)
	a.moveAll(t)
	must(a.RateResult(ctx, fiveASide(60, 14)))
	ranked, _, _ := a.all.Own(ctx, "ranked")
	var want, got strings.Builder
	must(exportfile.Export(ctx, a.all, "ranked", &want, func() {}))

	step := 0
	meddle := func() {
		same(t, "a second export is refused", ratingstore.ExportRunning.Matches(ranked.Export(ctx, discard)), true)
		scored := fiveASide(100+step, 30)
		scored.Mode, scored.Sides[0].Players[0].Score = matchID(step%2), new(1.0)
		must(a.RateResult(ctx, scored))
		must(a.VoidResult(ctx, voidOf([]int{step, 60}[step%2])))
		must(a.ErasePlayer(ctx, &lineupv1.ErasePlayerRequest{PlayerId: playerID(step + 4)}))
		must(a.SetRating(ctx, &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: playerID(step + 1), Games: new(int32(step))}))
		must(a.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: int32(3 + step)}))
		same(t, "a move's error", a.all.Tidy(ctx, clock, 0), nil)
		step++
	}
	live := a.all
	live.Store = watchedStore{Store: a.all.Store, beforeRead: func() {
		if exporting(t, a.all.Store) {
			meddle()
		}
	}}
	must(exportfile.Export(ctx, live, "ranked", &got, func() {}))
	same(t, "it was meddled with at each of its reads", step > 5, true)
	same(t, "the export", got.String(), want.String())
	same(t, "entries left in the log", logged(t, a.all.Store), 0)
}

func TestExportsBesideAStreamOfResultsAllAddUp(t *testing.T) {
	const players = 600
	ctx, stop := context.WithCancel(t.Context())
	a := newArchived(storetest.Redis(t), newFile(t), clockwork.NewFakeClock())
	must(a.RateResult(ctx, fiveASide(0, players)))
	ranked, _, _ := a.all.Own(ctx, "ranked")
	same(t, "the sweep's error", ranked.Upkeep(ctx, a.clock), nil)
	var senders sync.WaitGroup
	defer senders.Wait()
	defer stop()
	var match atomic.Int64
	for range 2 {
		senders.Go(func() {
			for ctx.Err() == nil {
				_, _ = a.RateResult(ctx, fiveASide(int(match.Add(1)), players))
				_ = a.all.Tidy(ctx, a.clock, 0)
			}
		})
	}
	for overtaken := 0; overtaken < 5; {
		var games, changes int
		began := match.Load()
		err := ranked.Export(ctx, func(line *record.Line) error {
			for _, standing := range line.GetPlayer().GetStandings() {
				games += int(standing.GetGames())
			}
			changes += len(line.GetReceipt().GetReceipt().GetChanges())
			return nil
		})
		if err != nil || games != changes {
			t.Fatalf("the players have %d games and the receipts %d; the error is %v", games, changes, err)
		}
		if match.Load() > began+2 {
			overtaken++
		}
	}
}

func TestADeadExportersLeaseAndLogAreCleared(t *testing.T) {
	ctx, clock := t.Context(), clockwork.NewFakeClock()
	s := played(t, clock)
	// The exporter's own clock stands still, as if it had frozen.
	a, frozen := newArchived(s, nil, clock), ratingstore.Deployment{Store: onClock{s, clockwork.NewFakeClockAt(clock.Now())}}
	lines := 0
	_, err := exportfile.Export(ctx, frozen, "ranked", io.Discard, func() {
		if lines++; lines != 2 {
			return
		}
		must(a.RateResult(ctx, fiveASide(100, 14)))
		same(t, "the result was logged", logged(t, s) > 0, true)
		clock.Advance(time.Minute)
		same(t, "the tidying's error", a.all.Tidy(ctx, clock, retention), nil)
		must(a.RateResult(ctx, fiveASide(101, 14)))
		same(t, "entries in the log afterwards", logged(t, s), 0)
	})
	if err == nil || !strings.Contains(err.Error(), "out of touch") {
		t.Errorf("the export that lost its lease gives %v", err)
	}
}

func TestAnExportThatCannotWriteWorksUnlessSomethingChanges(t *testing.T) {
	clock := clockwork.NewFakeClock()
	s := played(t, clock)
	full := watchedStore{Store: s, beforeRead: func() {}, fault: errors.New("out of memory")}
	same(t, "the export", export(t, full), export(t, s))
	lines := 0
	_, err := exportfile.Export(t.Context(), ratingstore.Deployment{Store: full}, "ranked", io.Discard, func() {
		if lines++; lines == 3 {
			must(newService(s, clock).VoidResult(t.Context(), voidOf(5)))
		}
	})
	if err == nil || !strings.Contains(err.Error(), "changed during the export") {
		t.Errorf("got %v", err)
	}
}

func discard(*record.Line) error { return nil }

func exporting(t *testing.T, s store.Store) bool {
	t.Helper()
	var guard record.Guard
	return must(&guard, proto.Unmarshal(must(s.Partition("ratings/ranked").Get(t.Context(), "guard"))[0].Value, &guard)).GetExport() != nil
}
