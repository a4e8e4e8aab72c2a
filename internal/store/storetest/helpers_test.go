package storetest_test

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lineup-mm/lineup/internal/store"
)

const patience = 30 * time.Second

var inf = math.Inf(1)

// These tests mostly wait for Redis's own timers, so more of them can run at once than there are cores.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "16"); err != nil {
		panic(err)
	}
	m.Run()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func whole(index string) store.Range { return store.Range{Index: index, Lowest: -inf, Highest: inf} }

func entry(index, member string, score float64) store.IndexChange {
	return store.IndexChange{Index: index, Entry: store.Entry{Member: member, Score: score}}
}

// write replaces the version of a key that was read, and wakes the topic of the same name.
func write(key string, read store.Version, value string) store.Txn {
	return store.Txn{
		Version: store.NewVersion(),
		Expect:  []store.Expect{{Key: key, Version: read}},
		Put:     []store.Put{{Key: key, Value: []byte(value)}},
		Wake:    []string{key},
	}
}

func commit(tb testing.TB, p store.Partition, txns ...store.Txn) []bool {
	tb.Helper()
	applied, err := p.Commit(tb.Context(), txns...)
	must(tb, err)
	return applied
}

func get(t *testing.T, p store.Partition, keys ...string) []store.Record {
	t.Helper()
	records, err := p.Get(t.Context(), keys...)
	must(t, err)
	return records
}

func entries(t *testing.T, p store.Partition, query store.Range) []store.Entry {
	t.Helper()
	found, err := p.Range(t.Context(), query)
	must(t, err)
	return found
}

func keysOf(t *testing.T, p store.Partition, prefix string) []string {
	t.Helper()
	var all []string
	must(t, p.Keys(t.Context(), prefix, func(keys []string) error {
		all = append(all, keys...)
		return nil
	}))
	slices.Sort(all)
	return slices.Compact(all)
}

func logged(t *testing.T, p store.Partition, log string) []string {
	t.Helper()
	page, err := p.ReadLog(t.Context(), log, 0, math.MaxInt)
	must(t, err)
	var values []string
	for _, entry := range page.Entries {
		values = append(values, string(entry.Value))
	}
	return values
}

func watch(t *testing.T, p store.Partition, topic string) <-chan struct{} {
	t.Helper()
	wake, stop := p.Watch(topic)
	t.Cleanup(stop)
	return wake
}

func await(t *testing.T, what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(patience):
		t.Fatalf("no signal for %s", what)
	}
}

func eventually(t *testing.T, what string, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: %v", what, err)
		}
	}
}
