package boltstore

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	bolt "go.etcd.io/bbolt"

	"github.com/lineup-mm/lineup/internal/store"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, path string) *Store {
	tb.Helper()
	s, err := Open(path)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

func create(key string) store.Txn {
	return store.Txn{Version: store.NewVersion(), Expect: []store.Expect{{Key: key}}, Put: []store.Put{{Key: key, Value: []byte(key)}}}
}

// diskCommits counts the bbolt transactions that have been written.
func diskCommits(t *testing.T, s *Store) (count int) {
	t.Helper()
	must(t, s.db.View(func(tx *bolt.Tx) error {
		count = tx.ID()
		return nil
	}))
	return count
}

func TestReopen(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	path := filepath.Join(t.TempDir(), "new", "folder", "lineup.db")
	s, txn := open(t, path), create("k")
	_, err := s.Partition("p").Commit(t.Context(), txn)
	must(t, err)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "another process is using it") {
		t.Errorf("opening a file that is held: %v", err)
	}
	must(t, s.Close())
	records, err := open(t, path).Partition("p").Get(t.Context(), "k")
	if err != nil || records[0].Version != txn.Version || string(records[0].Value) != "k" {
		t.Errorf("after reopening: %v, %v", records, err)
	}
}

func TestRefusedFilesAreLeftAlone(t *testing.T) {
	boltFile := func(bucket, format string) []byte {
		path := filepath.Join(t.TempDir(), "made.db")
		db, err := bolt.Open(path, 0o600, nil)
		must(t, err)
		must(t, db.Update(func(tx *bolt.Tx) error {
			made, err := tx.CreateBucket([]byte(bucket))
			must(t, err)
			return made.Put(formatKey, []byte(format))
		}))
		must(t, db.Close())
		content, err := os.ReadFile(path)
		must(t, err)
		return content
	}
	good, page := boltFile("lineup", "1"), os.Getpagesize()
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"short text":        {[]byte("hello"), "not a Lineup store"},
		"long text":         {bytes.Repeat([]byte("hello"), 10_000), "not a Lineup store"},
		"another program's": {boltFile("other", "1"), "not a Lineup store"},
		"newer":             {boltFile("lineup", strconv.Itoa(store.Format+1)), "upgrade Lineup"},
		"cut short":         {good[:3*page], "damaged"},
		"overwritten":       {append(bytes.Clone(good[:2*page]), make([]byte, len(good)-2*page)...), "damaged"},
	} {
		path := filepath.Join(t.TempDir(), "lineup.db")
		must(t, os.WriteFile(path, c.content, 0o600))
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want an error with the path and %q", name, err, c.want)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, c.content) {
			t.Errorf("%s: the file was changed (%v)", name, err)
		}
	}
}

func TestOnlyChangesReachTheDisk(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "lineup.db"))
	p, before := s.Partition("p"), diskCommits(t, s)
	later := store.Txn{Index: []store.IndexChange{{Index: "due", Entry: store.Entry{Member: "m", Score: 5}}}}
	for _, txns := range [][]store.Txn{
		{create("a"), create("b"), later},
		{create("a")},
		{{Expect: []store.Expect{{Key: "c"}}, Wake: []string{"t"}, Durable: true}},
	} {
		_, err := p.Commit(t.Context(), txns...)
		must(t, err)
	}
	_, err := p.Lease(t.Context(), "due", 4, 9, 10)
	must(t, err)
	must(t, p.TrimLog(t.Context(), "none", 1))
	if got := diskCommits(t, s) - before; got != 1 {
		t.Errorf("got %d bbolt commits, want 1", got)
	}
}

func TestWaitingCommitsShareOneWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, filepath.Join(t.TempDir(), "lineup.db"))
		before, release := diskCommits(t, s), make(chan struct{})
		var group sync.WaitGroup
		group.Go(func() {
			_ = s.update(t.Context(), func(*bolt.Tx) (bool, error) {
				<-release
				return false, nil
			})
		})
		synctest.Wait()
		for i := range 50 {
			group.Go(func() {
				if applied, err := s.Partition("p").Commit(t.Context(), create(strconv.Itoa(i))); err != nil || !applied[0] {
					t.Errorf("Commit: %v, %v", applied, err)
				}
			})
		}
		synctest.Wait()
		close(release)
		group.Wait()
		if got := diskCommits(t, s) - before; got != 1 {
			t.Errorf("got %d bbolt commits, want 1", got)
		}
	})
}

// BenchmarkRank measures the worst case: the middle of a million entries.
func BenchmarkRank(b *testing.B) {
	const size, batch = 1_000_000, 10_000
	p := open(b, filepath.Join(b.TempDir(), "lineup.db")).Partition("p")
	member := func(i int) string { return fmt.Sprintf("player-%07d", i) }
	for from := 0; from < size; from += batch {
		var txn store.Txn
		for i := from; i < from+batch; i++ {
			txn.Index = append(txn.Index, store.IndexChange{Index: "board", Entry: store.Entry{Member: member(i), Score: math.Sqrt(float64(i))}})
		}
		_, err := p.Commit(b.Context(), txn)
		must(b, err)
	}
	for b.Loop() {
		if rank, _, err := p.Rank(b.Context(), "board", member(size/2)); err != nil || rank.Below != size/2 {
			b.Fatal(rank, err)
		}
	}
}

// A reader can see a bbolt commit before it has been synced, so only the writer can vouch for what was read.
func TestDurableCommitWaitsForTheWriteUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, filepath.Join(t.TempDir(), "lineup.db"))
		synced, confirmed := make(chan struct{}), make(chan error, 2)
		go func() {
			confirmed <- s.update(t.Context(), func(*bolt.Tx) (bool, error) { <-synced; return true, nil })
		}()
		synctest.Wait()
		go func() {
			_, err := s.Partition("p").Commit(t.Context(), store.Txn{Durable: true})
			confirmed <- err
		}()
		synctest.Wait()
		if len(confirmed) > 0 {
			t.Error("a durable commit returned before the write ahead of it")
		}
		close(synced)
		must(t, <-confirmed)
		must(t, <-confirmed)
	})
}
