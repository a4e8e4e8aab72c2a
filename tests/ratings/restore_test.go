package ratings

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jonboulle/clockwork"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// restorable is a store that can be put back to a backup under callers who have paused, as Redis can.
type restorable struct {
	store.Store
	t     *testing.T
	path  string
	mu    sync.Mutex
	parts map[string]*struct{ store.Partition }
}

func newRestorable(t *testing.T) *restorable {
	t.Helper()
	r := &restorable{t: t, parts: map[string]*struct{ store.Partition }{}}
	r.restore(nil)
	return r
}

func (r *restorable) Partition(name string) store.Partition {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.parts[name] == nil {
		r.parts[name] = &struct{ store.Partition }{r.Store.Partition(name)}
	}
	return r.parts[name]
}

func (r *restorable) backup() []byte { return must(os.ReadFile(r.path)) }

func (r *restorable) restore(backup []byte) {
	r.path = filepath.Join(r.t.TempDir(), "lineup.db")
	if backup != nil {
		same(r.t, "writing the backup", os.WriteFile(r.path, backup, 0o600), nil)
	}
	s := must(boltstore.Open(r.path))
	r.t.Cleanup(func() { same(r.t, "closing the store", s.Close(), nil) })
	r.Store = s
	for name, part := range r.parts {
		part.Partition = s.Partition(name)
	}
}

func TestARestoredStoreForgetsWhatTheArchiveHasSince(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		ctx, s := t.Context(), newRestorable(t)
		a := newArchived(s, archivetest.Open(t, newURL(t)), clockwork.NewFakeClock())
		history := func() *lineupv1.History {
			return must(a.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: playerID(0)}))
		}
		totalGames := func() int {
			return int(must(a.GetRating(ctx, &lineupv1.GetRatingRequest{Playlist: "ranked", PlayerId: playerID(0)})).TotalGames)
		}
		first := must(a.RateResult(ctx, fiveASide(0, 10)))
		a.moveAll(t)
		second := must(a.RateResult(ctx, fiveASide(1, 10)))
		night, file, games := s.backup(), a.export(t), history()

		refiled := fiveASide(0, 10)
		refiled.Sides[0].Place, refiled.Sides[1].Place = 2, 1
		refund := &lineupv1.RefundLossesRequest{Playlist: "ranked", PlayerId: fiveASide(1, 10).Sides[0].Players[0].Id, MatchIds: []string{matchID(1)}}
		day := []func(){
			func() { must(a.RateResult(ctx, fiveASide(2, 10))) },
			func() { must(a.RefundLosses(ctx, refund)) },
			func() { must(a.VoidResult(ctx, voidOf(0))) },
			func() { must(a.RateResult(ctx, refiled)) },
			func() {
				must(a.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: "ranked", Season: 2}))
				must(a.RateResult(ctx, fiveASide(3, 10)))
			},
		}
		live := func() {
			for _, step := range day {
				step()
				a.moveAll(t)
			}
		}
		live()
		evening, eveningFile, eveningGames, eveningEntries := s.backup(), a.export(t), totalGames(), len(history().Entries)

		for round := range 2 {
			s.restore(night)
			if round > 0 {
				a.moveAll(t)
			}
			same(t, "the export", a.export(t), file)
			same(t, "the history", history(), games)
			same(t, "repeats from before the backup", []any{must(a.RateResult(ctx, fiveASide(0, 10))), must(a.RateResult(ctx, fiveASide(1, 10)))}, []any{first, second})
			if _, err := a.VoidResult(ctx, voidOf(2)); err == nil {
				t.Error("a forgotten result was voided")
			}
			must(exportfile.Import(ctx, ratingstore.Deployment{Store: storetest.Bolt(t)}, a.clock, strings.NewReader(a.export(t))))
			live()
			same(t, "games and entries once the day has been sent again", []int{totalGames(), len(history().Entries)}, []int{eveningGames, eveningEntries})
			must(exportfile.Import(ctx, ratingstore.Deployment{Store: storetest.Bolt(t)}, a.clock, strings.NewReader(a.export(t))))
		}
		s.restore(evening)
		same(t, "the export of the later backup, restored after the earlier", a.export(t), eveningFile)
	})
}

// stall starts a mover and pauses it before or after its write. The function that it returns lets it go on, or die.
func stall(t *testing.T, a archived, afterWrite, dies bool) (finish func()) {
	t.Helper()
	paused, resume, done, killed := make(chan struct{}), make(chan struct{}), make(chan struct{}), errors.New("killed")
	pause := sync.OnceFunc(func() { close(paused); <-resume })
	keep := func(write func() error) error {
		if !afterWrite {
			pause()
		}
		err := write()
		if pause(); err == nil && dies {
			return killed
		}
		return err
	}
	go func() {
		defer close(done)
		err := ratingstore.Deployment{Store: a.all.Store, Archive: hookedArchive{Archive: a.all.Archive, keep: keep}}.Tidy(t.Context(), a.clock, 0)
		if err != nil && !errors.Is(err, killed) {
			t.Error(err)
		}
	}()
	select {
	case <-paused:
	case <-done:
	}
	return func() { close(resume); <-done }
}

func TestNoMoverOrRestoreChangesWhatAStoreKnows(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		for seed := range uint64(3) {
			ctx, s, random := t.Context(), newRestorable(t), rand.New(rand.NewPCG(seed, 7))
			a := newArchived(s, archivetest.Open(t, newURL(t)), clockwork.NewFakeClock())
			type backup struct {
				store  []byte
				export string
				rated  map[int]bool
			}
			var backups []backup
			var stalled []func()
			empty := ratingstore.Deployment{Store: storetest.Bolt(t)}
			rated := map[int]bool{0: true}
			must(a.RateResult(ctx, fiveASide(0, 10)))
			file := a.export(t)
			for step := range 150 {
				switch match, roll := random.IntN(25), random.IntN(12); {
				case roll < 4:
					if rated[match] {
						must(a.VoidResult(ctx, voidOf(match)))
					} else {
						must(a.RateResult(ctx, fiveASide(match, 10)))
					}
					rated[match], file = true, a.export(t)
				case roll < 6:
					a.moveAll(t)
				case roll < 8:
					stalled = append(stalled, stall(t, a, random.IntN(2) == 0, random.IntN(3) == 0))
				case roll < 10 && len(stalled) > 0:
					i := random.IntN(len(stalled))
					stalled[i]()
					stalled = slices.Delete(stalled, i, i+1)
				case roll == 11 && len(backups) > 0:
					b := backups[random.IntN(len(backups))]
					s.restore(b.store)
					rated, file = maps.Clone(b.rated), b.export
				default:
					backups = append(backups, backup{s.backup(), file, maps.Clone(rated)})
				}
				same(t, fmt.Sprintf("seed %d, step %d: the export", seed, step), a.export(t), file)
				same(t, fmt.Sprintf("seed %d, step %d: its receipts", seed, step), int(must(exportfile.Check(ctx, empty, strings.NewReader(file))).Receipts), len(rated))
				if t.Failed() {
					break
				}
			}
			for _, finish := range stalled {
				finish()
			}
			for _, b := range backups {
				s.restore(b.store)
				same(t, "the export of a backup, at the end", a.export(t), b.export)
			}
		}
	})
}
