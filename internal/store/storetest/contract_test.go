package storetest_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

var contract = map[string]func(*testing.T, store.Store){
	"AgainstModel":      testAgainstModel,
	"ChainedTxns":       testChainedTxns,
	"RepeatedTxn":       testRepeatedTxn,
	"ConcurrentCommits": testConcurrentCommits,
	"ConcurrentLease":   testConcurrentLease,
	"LargeBatch":        testLargeBatch,
	"PagingThroughTies": testPagingThroughTies,
	"Watch":             testWatch,
	"BadArguments":      testBadArguments,
	"Ending":            testEnding,
}

func TestContract(t *testing.T) {
	t.Parallel()
	for _, backEnd := range []string{"bolt", "redis", "miniredis", "sentinel", "cluster"} {
		t.Run(backEnd, func(t *testing.T) {
			t.Parallel()
			var url string
			switch backEnd {
			case "redis":
				url = redistest.Start(t).URL
			case "miniredis":
				url = redistest.Start(t, redistest.Miniredis()).URL
			case "sentinel":
				url = redistest.StartSentinel(t).URL
			case "cluster":
				url = redistest.StartCluster(t).URL
			}
			for name, test := range contract {
				t.Run(name, func(t *testing.T) {
					if backEnd == "bolt" {
						test(t, storetest.Bolt(t))
					} else {
						test(t, storetest.Connect(t, redisstore.Options{URL: url, Deployment: name}))
					}
				})
			}
		})
	}
}

func testChainedTxns(t *testing.T, s store.Store) {
	p := s.Partition("p")
	first := write("k", store.Absent, "first")
	loser := write("k", store.Absent, "loser")
	loser.Index, loser.Append = []store.IndexChange{entry("i", "loser", 1)}, []store.Append{{Log: "l", Value: []byte("loser")}}
	second := write("k", first.Version, "second")
	onLoser := write("k", loser.Version, "on the loser")
	equal(t, "applied", commit(t, p, first, loser, second, onLoser), []bool{true, false, true, false})
	equal(t, "records", get(t, p, "k", "none"), []store.Record{{Value: []byte("second"), Version: second.Version}, {}})
	equal(t, "the loser's entries", entries(t, p, whole("i")), nil)
	equal(t, "the loser's log", logged(t, p, "l"), nil)
}

func testRepeatedTxn(t *testing.T, s store.Store) {
	p := s.Partition("p")
	txn := write("k", store.Absent, "v")
	txn.Index, txn.Append = []store.IndexChange{entry("i", "m", 1)}, []store.Append{{Log: "l", Value: []byte("once")}}
	commit(t, p, txn)
	_, err := p.Lease(t.Context(), "i", 1, 9, 1)
	must(t, err)
	equal(t, "the repeat", commit(t, p, txn), []bool{true})
	commit(t, p, write("k", txn.Version, "later"))
	equal(t, "a repeat after the record changed", commit(t, p, txn), []bool{false})
	equal(t, "entries", entries(t, p, whole("i")), []store.Entry{{Member: "m", Score: 9}})
	equal(t, "log", logged(t, p, "l"), []string{"once"})
}

func testConcurrentCommits(t *testing.T, s store.Store) {
	const workers, each = 8, 10
	p := s.Partition("p")
	var group errgroup.Group
	for range workers {
		group.Go(func() error {
			for done := 0; done < each; {
				read, err := p.Get(t.Context(), "n")
				if err != nil {
					return err
				}
				next := string(read[0].Value) + "x"
				txn := write("n", read[0].Version, next)
				txn.Append = []store.Append{{Log: "l", Value: []byte(strconv.Itoa(len(next)))}}
				applied, err := p.Commit(t.Context(), txn)
				if err != nil {
					return err
				}
				if applied[0] {
					done++
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	var want []string
	for n := range workers * each {
		want = append(want, strconv.Itoa(n+1))
	}
	equal(t, "updates", len(get(t, p, "n")[0].Value), workers*each)
	equal(t, "log", logged(t, p, "l"), want)
}

// fill indexes n members, which sort in the order of their numbers.
func fill(tb testing.TB, p store.Partition, index string, n int, score func(i int) float64) []store.Entry {
	tb.Helper()
	var txn store.Txn
	var all []store.Entry
	for i := range n {
		change := entry(index, fmt.Sprintf("m%07d", i), score(i))
		txn.Index, all = append(txn.Index, change), append(all, change.Entry)
	}
	commit(tb, p, txn)
	return all
}

func testConcurrentLease(t *testing.T, s store.Store) {
	p := s.Partition("p")
	all := fill(t, p, "due", 300, func(i int) float64 { return float64(i) })
	var (
		group errgroup.Group
		mu    sync.Mutex
		got   []store.Entry
	)
	for range 8 {
		group.Go(func() error {
			for {
				leased, err := p.Lease(t.Context(), "due", 249, 1000, 7)
				if len(leased) == 0 {
					return err
				}
				mu.Lock()
				got = append(got, leased...)
				mu.Unlock()
			}
		})
	}
	must(t, group.Wait())
	slices.SortFunc(got, func(a, b store.Entry) int { return strings.Compare(a.Member, b.Member) })
	equal(t, "leased", got, all[:250])
	moved, err := p.Count(t.Context(), "due", 1000, 1000)
	must(t, err)
	equal(t, "moved", moved, 250)
}

// Lua cannot unpack more than 8,000 values at once.
func testLargeBatch(t *testing.T, s store.Store) {
	const n = 8100
	p := s.Partition("p")
	var txns []store.Txn
	var keys []string
	var undo store.Txn
	for i := range n {
		key := fmt.Sprintf("k%05d", i)
		txn := write(key, store.Absent, key)
		txn.Index, txn.Append = []store.IndexChange{entry("i", key, float64(i))}, []store.Append{{Log: "l", Value: []byte(key)}}
		txns, keys, undo.Unindex = append(txns, txn), append(keys, key), append(undo.Unindex, txn.Index...)
	}
	same := func(what string, ok bool) {
		t.Helper()
		equal(t, what+" as expected", ok, true)
	}
	same("applied", slices.Equal(commit(t, p, txns...), slices.Repeat([]bool{true}, n)))
	same("keys", slices.Equal(keysOf(t, p, "k"), keys))
	same("log", slices.Equal(logged(t, p, "l"), keys))
	same("records", slices.EqualFunc(get(t, p, keys...), keys, func(r store.Record, key string) bool { return string(r.Value) == key }))
	leased, err := p.Lease(t.Context(), "i", inf, -1, math.MaxInt)
	must(t, err)
	same("leased", slices.EqualFunc(leased, keys, func(e store.Entry, key string) bool { return e.Member == key }))
	moved, err := p.Count(t.Context(), "i", -1, -1)
	must(t, err)
	equal(t, "moved", moved, n)

	// A visitor may write, and may stop the walk.
	enough := errors.New("enough")
	undo.Delete = keys
	err = p.Keys(t.Context(), "", func([]string) error {
		commit(t, p, undo)
		return enough
	})
	same("the visitor's error", errors.Is(err, enough))
	equal(t, "keys left", keysOf(t, p, ""), nil)
	equal(t, "entries left", entries(t, p, whole("i")), nil)
}

func testPagingThroughTies(t *testing.T, s store.Store) {
	p := s.Partition("p")
	for _, descending := range []bool{false, true} {
		want := fill(t, p, "board", 600, func(i int) float64 { return float64(i / 250) })
		for _, i := range []int{0, 1, 299, 300, 599} {
			rank, _, err := p.Rank(t.Context(), "board", want[i].Member)
			must(t, err)
			equal(t, "rank", rank, store.Rank{Score: want[i].Score, Below: i, Above: 599 - i})
		}
		if descending {
			slices.Reverse(want)
		}
		query := store.Range{Index: "board", Lowest: -inf, Highest: inf, Descending: descending, Offset: 290, Limit: 70}
		equal(t, "by rank", entries(t, p, query), want[290:360])
		query.Offset = 0
		var got []store.Entry
		for page := entries(t, p, query); len(page) > 0 && len(got) <= len(want); page = entries(t, p, query) {
			got, query.After = append(got, page...), &page[len(page)-1]
			if len(got)%140 == 0 {
				commit(t, p, store.Txn{Unindex: []store.IndexChange{{Index: "board", Entry: *query.After}}})
			}
		}
		equal(t, "pages", got, want)
	}
}

func testWatch(t *testing.T, s store.Store) {
	p := s.Partition("p")
	crowd := make([]<-chan struct{}, 10_000)
	for i := range crowd {
		crowd[i] = watch(t, p, awkward[i%len(awkward)])
	}
	stopped, stop := p.Watch("a")
	stop()
	stop()
	quiet := map[string]<-chan struct{}{
		"a stopped watcher":    stopped,
		"another topic":        watch(t, p, "other"),
		"another partition":    watch(t, s.Partition("q"), "a"),
		"a failed transaction": watch(t, p, "failed"),
	}
	// The crowd does not read yet, which must hold up nobody.
	last := watch(t, p, "last")
	for range 3 {
		commit(t, p, write("failed", store.NewVersion(), ""), store.Txn{Wake: awkward}, store.Txn{Wake: []string{"last"}})
		await(t, "the last topic", last)
	}
	for i, wake := range crowd {
		if len(wake) != 1 {
			t.Fatalf("the watcher of %q has %d signals, want 1", awkward[i%len(awkward)], len(wake))
		}
	}
	for name, wake := range quiet {
		equal(t, "signals for "+name, len(wake), 0)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func testBadArguments(t *testing.T, s store.Store) {
	p, ctx, nan := s.Partition("p"), t.Context(), math.NaN()
	longest := strings.Repeat("x", store.MaxName)
	after := func(bad store.Txn) error { return errorOf(p.Commit(ctx, write("good", store.Absent, ""), bad)) }
	_, _, rankErr := p.Rank(ctx, "i", "")
	for i, c := range []struct {
		err  error
		want string
	}{
		{after(store.Txn{Put: []store.Put{{Key: "k"}}}), "needs a Version"},
		{after(store.Txn{Delete: []string{""}}), "key has 0 bytes"},
		{after(write(longest+"x", store.Absent, "")), "has 8193 bytes"},
		{after(store.Txn{Index: []store.IndexChange{entry("i", "m", nan)}}), "NaN (transaction 2 of 2)"},
		{after(store.Txn{Unindex: []store.IndexChange{entry("i", "", 0)}}), "member has 0 bytes"},
		{after(store.Txn{Append: []store.Append{{}}}), "log name"},
		{after(store.Txn{DropIndex: []string{""}}), "index name"},
		{errorOf(p.Get(ctx, "")), "key"},
		{errorOf(s.Partition("").Get(ctx, "k")), "partition name"},
		{errorOf(p.Range(ctx, store.Range{Index: "i", Offset: -1})), "negative"},
		{errorOf(p.Range(ctx, store.Range{Index: "i", After: &store.Entry{Member: "m", Score: nan}})), "NaN"},
		{errorOf(p.Count(ctx, "i", nan, 0)), "NaN"},
		{errorOf(p.Lease(ctx, "i", 0, nan, 1)), "NaN"},
		{errorOf(p.ReadLog(ctx, "l", 0, -1)), "negative"},
		{p.TrimLog(ctx, "", 1), "log name"},
		{rankErr, "member"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("case %d: got %v, want an error with %q", i, c.err, c.want)
		}
	}
	equal(t, "keys after the refusals", keysOf(t, p, ""), nil)

	txn := write(longest, store.Absent, "v")
	txn.Index = []store.IndexChange{entry(longest, longest, 1)}
	equal(t, "the longest names", commit(t, s.Partition(longest), txn), []bool{true})
}

func testEnding(t *testing.T, s store.Store) {
	p := s.Partition("p")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Commit(cancelled, write("k", store.Absent, "")); !errors.Is(err, context.Canceled) {
		t.Errorf("Commit with a cancelled context: %v", err)
	}
	equal(t, "records", get(t, p, "k"), []store.Record{{}})
	must(t, s.Ping(t.Context()))
	must(t, s.Close())
	if s.Ping(t.Context()) == nil || errorOf(p.Get(t.Context(), "k")) == nil || errorOf(p.Commit(t.Context(), write("k", 0, ""))) == nil {
		t.Error("a call succeeded on a closed store")
	}
}
