package ratings

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

const retention = 10 * time.Minute

// archived is a rating service with an archive, which may be nil.
type archived struct {
	*ratingsvc.Service
	all   ratingstore.Deployment
	clock *clockwork.FakeClock
}

func newArchived(s store.Store, archive ratingstore.Archive, clock *clockwork.FakeClock) archived {
	service := ratingsvc.New(ratingsvc.Options{Store: s, Archive: archive, Config: func() *playlist.Config { return config }, Clock: clock, Log: coretest.Quiet()})
	return archived{service, ratingstore.Deployment{Store: s, Archive: archive, Config: config}, clock}
}

func newFile(tb testing.TB) ratingstore.Archive {
	tb.Helper()
	return archivetest.Open(tb, archivetest.File(tb))
}

// moveAll looks twice, since the first look only starts the time of receipts from before there was an archive.
func (a archived) moveAll(tb testing.TB) {
	tb.Helper()
	for range 2 {
		a.clock.Advance(retention)
		if err := a.all.Tidy(tb.Context(), a.clock, retention); err != nil {
			tb.Fatal(err)
		}
	}
}

func (a archived) export(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	must(exportfile.Export(t.Context(), a.all, "", &out, func() {}))
	return out.String()
}

func receiptsIn(tb testing.TB, s store.Store) (count int) {
	tb.Helper()
	err := s.Partition("ratings/ranked").Keys(tb.Context(), "r", func(keys []string) error {
		count += len(keys)
		return nil
	})
	return must(count, err)
}

func same[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func voidOf(match int) *lineupv1.VoidResultRequest {
	return &lineupv1.VoidResultRequest{Playlist: "ranked", MatchId: matchID(match), Reason: "wrong"}
}

func TestEverythingReadsThroughToMovedReceipts(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		ctx, clock := t.Context(), clockwork.NewFakeClock()
		a := newArchived(played(t, clock), archivetest.Open(t, newURL(t)), clock)
		odd := fiveASide(50, 14)
		odd.MatchId = "nul\x00 'é'"
		first := must(a.RateResult(ctx, odd))
		file, history := a.export(t), &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: playerID(0)}
		games := must(a.GetHistory(ctx, history))
		a.moveAll(t)
		same(t, "receipts left in the store", receiptsIn(t, a.all.Store), 0)

		same(t, "the history", must(a.GetHistory(ctx, history)), games)
		same(t, "the export", a.export(t), file)
		same(t, "a repeat", must(a.RateResult(ctx, odd)), first)
		must(exportfile.Import(ctx, a.all, clock, strings.NewReader(file)))
		same(t, "receipts in the store after an import of the same", receiptsIn(t, a.all.Store), 0)
		ranked, _, _ := a.all.Find(ctx, "ranked")
		_, err := ranked.Unrated(ctx, []result.Result{{MatchID: matchID(3)}})
		same(t, "a replay of another result conflicts", ratingstore.ResultConflict.Matches(err), true)

		refund := &lineupv1.RefundLossesRequest{Playlist: "ranked", PlayerId: odd.Sides[0].Players[0].Id, MatchIds: []string{odd.MatchId}}
		refunds, void := must(a.RefundLosses(ctx, refund)), must(a.VoidResult(ctx, voidOf(7)))
		same(t, "players in the refund and the void", []int{len(refunds.Refunds[0].Players), len(void.Players)}, []int{5, 10})
		a.moveAll(t)
		same(t, "the repeats of both, once they have moved too", []any{must(a.RefundLosses(ctx, refund)), must(a.VoidResult(ctx, voidOf(7)))}, []any{refunds, void})
		same(t, "receipts left in the store", receiptsIn(t, a.all.Store), 0)
	})
}

func TestOnlyOldReceiptsMove(t *testing.T) {
	a := newArchived(storetest.Redis(t), newFile(t), clockwork.NewFakeClock())
	must(a.RateResult(t.Context(), fiveASide(0, 10)))
	a.moveAll(t)
	must(a.RateResult(t.Context(), fiveASide(1, 10)))
	for _, step := range []struct {
		wait time.Duration
		left int
	}{{retention - time.Millisecond, 1}, {time.Millisecond, 0}} {
		a.clock.Advance(step.wait)
		same(t, "the move's error", a.all.Tidy(t.Context(), a.clock, retention), nil)
		same(t, "receipts in the store", receiptsIn(t, a.all.Store), step.left)
	}
}

// hookedArchive runs a function in place of each write, and fails each read if it is down.
type hookedArchive struct {
	ratingstore.Archive
	keep func(write func() error) error
	down bool
}

func (h hookedArchive) KeepReceipts(ctx context.Context, shelf string, bookmark []byte, receipts map[string][]byte) (next []byte, err error) {
	err = h.keep(func() (err error) {
		next, err = h.Archive.KeepReceipts(ctx, shelf, bookmark, receipts)
		return err
	})
	return next, err
}

func (h hookedArchive) Receipts(ctx context.Context, shelf string, bookmark []byte, keys []string) (map[string][]byte, error) {
	if h.down {
		return nil, errors.New("down")
	}
	return h.Archive.Receipts(ctx, shelf, bookmark, keys)
}

func TestAMovedReceiptIsNeverTakenForAMissingOne(t *testing.T) {
	ctx, clock := t.Context(), clockwork.NewFakeClock()
	a := newArchived(storetest.Bolt(t), newFile(t), clock)
	began := clock.Now()
	must(a.RateResult(ctx, fiveASide(0, 10)))
	a.moveAll(t)
	match := 0
	for problem, archive := range map[string]ratingstore.Archive{"has none": nil, "has another": newFile(t), "cannot be reached": hookedArchive{Archive: a.all.Archive, down: true}} {
		other := newArchived(a.all.Store, archive, clock)
		for _, facts := range []*lineupv1.MatchFacts{nil, {FirstSentAt: timestamppb.New(began)}} {
			repeat := fiveASide(0, 10)
			repeat.Facts = facts
			if _, err := other.RateResult(ctx, repeat); status.Code(err) != codes.Unavailable || !strings.Contains(err.Error(), problem) {
				t.Errorf("got %v, want %s", err, problem)
			}
		}
		if _, err := exportfile.Export(ctx, other.all, "", io.Discard, func() {}); err == nil {
			t.Errorf("a process that %s exported without the moved receipt", problem)
		}
		match++
		fresh := fiveASide(match, 10)
		fresh.Facts = &lineupv1.MatchFacts{FirstSentAt: timestamppb.New(clock.Now())}
		same(t, "a new match of Lineup's is rated all the same", must(other.RateResult(ctx, fresh)).Rated, true)
	}

	emptied := newArchived(a.all.Store, newFile(t), clock)
	clock.Advance(retention)
	same(t, "a move to another archive is refused", ratingstore.WrongArchive.Matches(emptied.all.Tidy(ctx, clock, retention)), true)
	same(t, "what is given up with the right archive", must(a.all.AcceptLostArchive(ctx)), nil)
	same(t, "what is given up with another", must(emptied.all.AcceptLostArchive(ctx)), []string{"ranked"})
	emptied.moveAll(t)
	same(t, "games in a history", len(must(emptied.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: playerID(0)})).Entries), match)
	same(t, "results in an export", must(exportfile.Check(ctx, ratingstore.Deployment{Store: storetest.Bolt(t)}, strings.NewReader(emptied.export(t)))).Receipts, int64(match))
}

// copyingArchive also writes to a backup.
type copyingArchive struct {
	ratingstore.Archive
	backup ratingstore.Archive
}

func (c copyingArchive) KeepReceipts(ctx context.Context, shelf string, bookmark []byte, receipts map[string][]byte) ([]byte, error) {
	must(c.backup.KeepReceipts(ctx, shelf, bookmark, receipts))
	return c.Archive.KeepReceipts(ctx, shelf, bookmark, receipts)
}

func TestAnOlderBackupOfTheArchiveIsRefusedUntilItsLossIsAccepted(t *testing.T) {
	for lost, since := range map[string]func(archived){
		"a result": func(a archived) { must(a.RateResult(t.Context(), fiveASide(1, 10))) },
		"a void":   func(a archived) { must(a.VoidResult(t.Context(), voidOf(0))) },
	} {
		ctx, s, clock, backup := t.Context(), storetest.Bolt(t), clockwork.NewFakeClock(), newFile(t)
		a, restored := newArchived(s, newFile(t), clock), newArchived(s, backup, clock)
		first := must(a.RateResult(ctx, fiveASide(0, 10)))
		newArchived(s, copyingArchive{a.all.Archive, backup}, clock).moveAll(t)
		since(a)
		a.moveAll(t)

		_, repeating := restored.RateResult(ctx, fiveASide(1, 10))
		_, voiding := restored.VoidResult(ctx, voidOf(0))
		_, exporting := exportfile.Export(ctx, restored.all, "", io.Discard, func() {})
		must(a.RateResult(ctx, fiveASide(2, 10)))
		moving := restored.all.Tidy(ctx, clock, 0)
		a.moveAll(t)
		_, afterAMove := restored.RateResult(ctx, fiveASide(1, 10))
		for i, err := range []error{repeating, voiding, exporting, moving, afterAMove} {
			if !ratingstore.WrongArchive.Matches(err) {
				t.Errorf("without %s, call %d gives %v", lost, i, err)
			}
		}

		same(t, "what is given up, twice", [][]string{must(restored.all.AcceptLostArchive(ctx)), must(restored.all.AcceptLostArchive(ctx))}, [][]string{{"ranked"}, nil})
		same(t, "a repeat of what the backup has", must(restored.RateResult(ctx, fiveASide(0, 10))), first)
		same(t, "games in a history", len(must(restored.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: playerID(0)})).Entries), 1)
		same(t, "results in an export", must(exportfile.Check(ctx, ratingstore.Deployment{Store: storetest.Bolt(t)}, strings.NewReader(restored.export(t)))).Receipts, 1)
	}
}

func TestAVoidLeavesAHabitThatCanBeImported(t *testing.T) {
	ctx := t.Context()
	a := newArchived(storetest.Bolt(t), nil, clockwork.NewFakeClock())
	must(a.SetRating(ctx, &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: playerID(0), Deviation: new(1.0)}))
	must(a.RateResult(ctx, fiveASide(0, 10)))
	must(a.SetRating(ctx, &lineupv1.SetRatingRequest{Playlist: "ranked", PlayerId: playerID(0), Rating: new(1600.0)}))
	for match := 1; match < 40; match++ {
		req := fiveASide(match, 10)
		for i := range 10 {
			req.Sides[i%2].Players[i/2].Score = new(float64(i))
		}
		must(a.RateResult(ctx, req))
	}
	must(a.VoidResult(ctx, voidOf(0)))
	_, err := exportfile.Check(ctx, ratingstore.Deployment{Store: storetest.Bolt(t)}, strings.NewReader(a.export(t)))
	same(t, "what is wrong with the export", err, nil)
}

func TestAStoreThatIsBegunAgainDoesNotTakeTheOldOnesReceipts(t *testing.T) {
	archive, clock := newFile(t), clockwork.NewFakeClock()
	for range 2 {
		a := newArchived(storetest.Bolt(t), archive, clock)
		for match := range 2 {
			must(a.RateResult(t.Context(), fiveASide(match, 10)))
			a.moveAll(t)
		}
		same(t, "games", must(a.GetRating(t.Context(), &lineupv1.GetRatingRequest{Playlist: "ranked", PlayerId: playerID(0)})).Games, 2)
	}
}

func TestAMoverThatDiesOrFallsBehindLosesNothing(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		a := newArchived(storetest.Redis(t), archivetest.Open(t, newURL(t)), clockwork.NewFakeClock())
		ctx, killed := t.Context(), errors.New("killed")
		match, voids := 0, map[int]*lineupv1.Correction{}
		for name, keep := range map[string]func(func() error) error{
			"dies before it writes": func(func() error) error { return killed },
			"dies after it writes":  func(write func() error) error { return errors.Join(write(), killed) },
			"is overtaken by a void": func(write func() error) error {
				if voids[match] == nil {
					voids[match] = must(a.VoidResult(ctx, voidOf(match)))
				}
				return write()
			},
			"is overtaken by a void and another mover": func(write func() error) error {
				voids[match] = must(a.VoidResult(ctx, voidOf(match)))
				a.moveAll(t)
				return write()
			},
		} {
			match++
			answer := must(a.RateResult(ctx, fiveASide(match, 10)))
			faulty := ratingstore.Deployment{Store: a.all.Store, Archive: hookedArchive{Archive: a.all.Archive, keep: keep}}
			err := faulty.Tidy(ctx, a.clock, 0)
			same(t, name+": it failed", err != nil, voids[match] == nil)
			answer.Voided = voids[match] != nil
			for range 2 {
				same(t, name+": a repeat", must(a.RateResult(ctx, fiveASide(match, 10))), answer)
				a.moveAll(t)
			}
			same(t, name+": receipts in the store", receiptsIn(t, a.all.Store), 0)
		}
	})
}

// sizeAfter returns the bytes of all that Redis holds for the ratings, and how many keys, once some more results have been rated and moved.
func sizeAfter(tb testing.TB, a archived, server *redistest.Server, first, last, players int) (bytes int64, keys int) {
	tb.Helper()
	for match := first; match < last; match++ {
		must(a.RateResult(tb.Context(), fiveASide(match, players)))
		if match%5000 == 0 {
			a.moveAll(tb)
		}
	}
	a.moveAll(tb)
	client := server.Client()
	for _, key := range must(client.Keys(tb.Context(), "lineup:{default:ratings*}[ril]:*").Result()) {
		bytes, keys = bytes+must(client.MemoryUsage(tb.Context(), key, 0).Result()), keys+1
	}
	return bytes, keys
}

func checkGrowth(tb testing.TB, players, warmUp, results int) (before, after, receipt int64) {
	tb.Helper()
	redistest.RequireReal(tb)
	server := redistest.Start(tb)
	a := newArchived(storetest.Connect(tb, redisstore.Options{URL: server.URL}), newFile(tb), clockwork.NewFakeClock())
	before, keysBefore := sizeAfter(tb, a, server, 0, warmUp, players)
	after, keysAfter := sizeAfter(tb, a, server, warmUp, warmUp+results, players)
	if keysAfter != keysBefore || float64(after) > 1.02*float64(before) {
		tb.Errorf("Redis went from %d keys and %d bytes to %d and %d", keysBefore, before, keysAfter, after)
	}
	must(a.RateResult(tb.Context(), fiveASide(warmUp+results, players)))
	return before, after, must(server.Client().MemoryUsage(tb.Context(), keyPrefix+"r/"+matchID(warmUp+results)).Result())
}

func TestRedisGrowsWithPlayersAndNotWithResults(t *testing.T) { checkGrowth(t, 20, 150, 600) }

// BenchmarkAHundredThousandResults is a check more than a timing: use -benchtime 1x. The results that come first fill every history.
func BenchmarkAHundredThousandResults(b *testing.B) {
	const players = 1000
	for b.Loop() {
		before, after, receipt := checkGrowth(b, players, 7000, 100_000)
		b.ReportMetric(float64(before)/players, "B/player-before")
		b.ReportMetric(float64(after)/players, "B/player-after")
		b.ReportMetric(float64(receipt), "B/receipt")
	}
}
