package runner_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func open(t *testing.T, s store.Store) *runner.Runner {
	t.Helper()
	l := runner.Open(s, clockwork.NewFakeClock(), time.Minute)
	t.Cleanup(l.Close)
	return l
}

// count uses a player's offences as a counter.
func count(t *testing.T, l *runner.Runner, player string) (offences uint32) {
	t.Helper()
	if err := l.Apply(t.Context(), func(w *lifecycle.World) { offences = w.Player(player).Offences }); err != nil {
		t.Fatal(err)
	}
	return offences
}

func TestConcurrentStepsLoseNoUpdate(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		ledgers := []*runner.Runner{open(t, s), open(t, s), open(t, s)}
		const steps = 300
		var all sync.WaitGroup
		seen := make([]atomic.Int32, steps+1)
		for i := range steps {
			all.Go(func() {
				n, err := runner.Get(t.Context(), ledgers[i%len(ledgers)], func(w *lifecycle.World) (uint32, error) {
					w.Player("shared").Offences++
					return w.Player("shared").Offences, nil
				})
				if err != nil || seen[n].Add(1) > 1 {
					t.Errorf("a step returned %d, %v; want a count of its own", n, err)
				}
			})
		}
		all.Wait()
		if got := count(t, ledgers[0], "shared"); got != steps {
			t.Errorf("the count is %d, want %d", got, steps)
		}
	})
}

func TestAStepFindsRecordsThroughOthers(t *testing.T) {
	l := open(t, storetest.Bolt(t))
	err := l.Apply(t.Context(), func(w *lifecycle.World) {
		w.Player("a").PartyId, w.Player("b").PartyId, w.Player("c").PartyId = "b", "c", "the end"
	})
	if err != nil {
		t.Fatal(err)
	}
	got, err := runner.Get(t.Context(), l, func(w *lifecycle.World) (string, error) {
		return w.Player(w.Player(w.Player("a").PartyId).PartyId).PartyId, nil
	})
	if got != "the end" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFailedStepChangesNothing(t *testing.T) {
	s := storetest.Bolt(t)
	l := open(t, s)
	garbage := store.Txn{Version: store.NewVersion(), Put: []store.Put{{Key: lifecycle.TicketKey("broken"), Value: []byte{0xff}}}}
	if _, err := l.Partition().Commit(t.Context(), garbage); err != nil {
		t.Fatal(err)
	}
	for want, fail := range map[string]func(*lifecycle.World) error{
		"refused":  func(*lifecycle.World) error { return errors.New("refused") },
		"panicked": func(*lifecycle.World) error { panic("a bug") },
		`record "t/broken" cannot be read`: func(w *lifecycle.World) error {
			w.Ticket("broken")
			return nil
		},
	} {
		err := l.Do(t.Context(), func(w *lifecycle.World) error {
			w.Player("a").Offences++
			return fail(w)
		})
		if err == nil || !strings.Contains(err.Error(), want) || count(t, l, "a") != 0 {
			t.Errorf("got %v and the count %d, want %q and 0", err, count(t, l, "a"), want)
		}
	}
}

// gated lets a test act between a round's read and its commit.
type gated struct {
	store.Store
	beforeCommit func(txns []store.Txn)
}

func (g *gated) Partition(name string) store.Partition {
	return gatedPartition{g.Store.Partition(name), g}
}

type gatedPartition struct {
	store.Partition
	gate *gated
}

func (p gatedPartition) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	p.gate.beforeCommit(txns)
	return p.Partition.Commit(ctx, txns...)
}

// A refusal that rests on an earlier step of its round must not stand if that step loses to another process.
func TestARefusalRestsOnlyOnWhatWasCommitted(t *testing.T) {
	s := storetest.Bolt(t)
	rival := open(t, s)
	sabotaged := 0
	l := open(t, &gated{s, func(txns []store.Txn) {
		if len(txns) > 1 && sabotaged == 0 {
			sabotaged++
			// The rival adds a seat, so those whom the round found no seat for were told too soon.
			if err := rival.Apply(t.Context(), func(w *lifecycle.World) { w.Player("seats").CooldownUntil++ }); err != nil {
				t.Error(err)
			}
		}
	}})
	for try := 0; sabotaged == 0 && try < 1000; try++ {
		var taken atomic.Int64
		var all sync.WaitGroup
		const takers = 50
		if err := rival.Apply(t.Context(), func(w *lifecycle.World) { w.Player("seats").Offences, w.Player("seats").CooldownUntil = 0, 10 }); err != nil {
			t.Fatal(err)
		}
		for range takers {
			all.Go(func() {
				err := l.Do(t.Context(), func(w *lifecycle.World) error {
					seats := w.Player("seats")
					if int64(seats.Offences) >= seats.CooldownUntil {
						return errors.New("full")
					}
					seats.Offences++
					return nil
				})
				if err == nil {
					taken.Add(1)
				}
			})
		}
		all.Wait()
		if want := int64(10 + sabotaged); taken.Load() != want {
			t.Fatalf("%d seats were taken, want %d", taken.Load(), want)
		}
	}
	if sabotaged == 0 {
		t.Error("no round ever had two steps")
	}
}

func TestStepsShareCommits(t *testing.T) {
	var commits atomic.Int32
	queued := make(chan struct{})
	l := open(t, &gated{storetest.Bolt(t), func([]store.Txn) {
		commits.Add(1)
		<-queued
	}})
	const steps = 200
	var begun, all sync.WaitGroup
	for i := range steps {
		begun.Add(1)
		first := sync.OnceFunc(begun.Done)
		all.Go(func() {
			err := l.Apply(t.Context(), func(w *lifecycle.World) {
				first()
				w.Player(fmt.Sprint(i)).Offences++
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	begun.Wait()
	close(queued)
	all.Wait()
	if commits.Load() > steps/10 {
		t.Errorf("%d steps took %d commits", steps, commits.Load())
	}
}

func TestAClosedLedgerRefusesSteps(t *testing.T) {
	l := runner.Open(storetest.Bolt(t), clockwork.NewFakeClock(), time.Minute)
	l.Close()
	if err := l.Apply(t.Context(), func(*lifecycle.World) {}); !errors.Is(err, runner.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}
