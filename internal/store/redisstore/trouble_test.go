package redisstore_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func open(t *testing.T, url string, purpose redisstore.Purpose) *redisstore.Store {
	t.Helper()
	return storetest.Connect(t, redisstore.Options{URL: url, Purpose: purpose})
}

// awaitPing waits until each store's Ping gives the error, which may be nil.
func awaitPing(t *testing.T, want error, stores ...*redisstore.Store) {
	t.Helper()
	for _, s := range stores {
		for giveUp := time.Now().Add(time.Minute); !errors.Is(s.Ping(t.Context()), want); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(giveUp) {
				t.Fatalf("Ping: got %v, want %v", s.Ping(t.Context()), want)
			}
		}
	}
}

func commitFails(t *testing.T, p store.Partition, want error) {
	t.Helper()
	if _, err := p.Commit(t.Context(), everything("refused")); !errors.Is(err, want) {
		t.Fatalf("Commit: got %v, want %v", err, want)
	}
}

func TestARedisThatMayEvictIsRefused(t *testing.T) {
	t.Parallel()
	redistest.RequireReal(t)
	for policy, other := range map[string]string{
		"allkeys-lru": "maxmemory 100mb", "allkeys-lfu": `rename-command CONFIG ""`, "allkeys-random": `rename-command INFO ""`,
	} {
		server := redistest.Start(t, redistest.Config("maxmemory-policy "+policy, other))
		refused(t, redisstore.Options{URL: server.URL}, "set maxmemory-policy to noeviction (it is "+policy)
		awaitPing(t, store.ErrEvicts, open(t, server.URL, redisstore.Looking))
		if keys := server.Client().Keys(t.Context(), "*").Val(); len(keys) > 0 {
			t.Errorf("%s: wrote %q", policy, keys)
		}
	}
}

func TestWritesStopWhileThePolicyMayEvict(t *testing.T) {
	t.Parallel()
	redistest.RequireReal(t)
	server := redistest.Start(t)
	s, client := open(t, server.URL, redisstore.Serving), server.Client()
	must(t, client.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	awaitPing(t, store.ErrEvicts, s)
	commitFails(t, s.Partition("p"), store.ErrEvicts)
	_, err := s.Partition("p").Get(t.Context(), "k")
	must(t, err)
	must(t, client.ConfigSet(t.Context(), "maxmemory-policy", "volatile-ttl").Err())
	awaitPing(t, nil, s)
	commit(t, s.Partition("p"), everything("k"))
}

func TestLackOfRoomIsNamedUntilThereIsSome(t *testing.T) {
	t.Parallel()
	redistest.RequireReal(t)
	server := redistest.Start(t)
	s, client := open(t, server.URL, redisstore.Serving), server.Client()
	fill := func(trouble error, spoil, mend func()) {
		spoil()
		awaitPing(t, trouble, s, open(t, server.URL, redisstore.Looking), open(t, server.URL, redisstore.Serving))
		commitFails(t, s.Partition("p"), trouble)
		mend()
		awaitPing(t, nil, s)
		commit(t, s.Partition("p"), everything(trouble.Error()))
	}
	limit := func(bytes string) func() {
		return func() { must(t, client.ConfigSet(t.Context(), "maxmemory", bytes).Err()) }
	}
	fill(store.ErrMemoryFull, limit("1"), limit("0"))

	// A folder in the snapshot's place fails a save as a full disk does.
	snapshot := filepath.Join(client.ConfigGet(t.Context(), "dir").Val()["dir"], "dump.rdb")
	fill(store.ErrNotSaving, func() {
		must(t, os.Mkdir(snapshot, 0o700))
		must(t, client.ConfigSet(t.Context(), "save", "3600 1").Err())
		must(t, client.BgSave(t.Context()).Err())
	}, func() {
		must(t, os.Remove(snapshot))
		must(t, client.Save(t.Context()).Err())
	})
}

func TestNoCommitLandsInAnEmptiedRedis(t *testing.T) {
	t.Parallel()
	for name, newcomerFirst := range map[string]bool{"noticed at once": false, "a new process comes first": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := redistest.Start(t)
			busy, idle := open(t, server.URL, redisstore.Serving), open(t, server.URL, redisstore.Serving)
			commit(t, busy.Partition("p"), everything("k"))
			must(t, server.Client().FlushAll(t.Context()).Err())
			all := []*redisstore.Store{busy, idle}
			if newcomerFirst {
				all = append(all, open(t, server.URL, redisstore.Serving))
			}
			commitFails(t, busy.Partition("p"), store.ErrLost)
			all = append(all, open(t, server.URL, redisstore.Serving), open(t, server.URL, redisstore.Looking))
			awaitPing(t, store.ErrLost, all...)
			if _, err := idle.Partition("p").Get(t.Context(), "k"); !errors.Is(err, store.ErrLost) {
				t.Errorf("a read of what is lost: %v", err)
			}

			restorer := open(t, server.URL, redisstore.Restoring)
			commit(t, restorer.Partition("p"), everything("k"))
			commitFails(t, busy.Partition("p"), store.ErrLost)
			if wasLost, err := restorer.Accept(t.Context()); err != nil || !wasLost {
				t.Fatalf("Accept: %v, %v", wasLost, err)
			}
			awaitPing(t, nil, all...)
			commit(t, busy.Partition("p"), everything("refused"))

			must(t, server.Client().FlushAll(t.Context()).Err())
			commitFails(t, busy.Partition("p"), store.ErrLost)
			commitFails(t, restorer.Partition("p"), store.ErrLost)
		})
	}
}

func TestABackupEndsTheStop(t *testing.T) {
	t.Parallel()
	redistest.RequireReal(t)
	for _, format := range []int{1, store.Format} {
		server := redistest.Start(t)
		s, client := open(t, server.URL, redisstore.Serving), server.Client()
		commit(t, s.Partition("p"), everything("k"))
		backup := filepath.Join(client.ConfigGet(t.Context(), "dir").Val()["dir"], "dump.rdb")
		_, err := client.TxPipelined(t.Context(), func(pipe redis.Pipeliner) error {
			if format == 1 {
				pipe.Del(t.Context(), "lineup:{default}identity", "lineup:{default:p}mark")
				pipe.Set(t.Context(), "lineup:{default}format", format, 0)
			}
			return nil
		})
		must(t, err)
		must(t, client.Save(t.Context()).Err())
		server.Kill()
		must(t, os.Rename(backup, backup+".kept"))
		server.Restart()
		awaitPing(t, store.ErrLost, s)
		late := open(t, server.URL, redisstore.Serving)

		must(t, os.Rename(backup+".kept", backup))
		server.Restart()
		awaitPing(t, nil, s, late)
		commit(t, late.Partition("p"), everything("next"))
		if records, err := s.Partition("p").Get(t.Context(), "k"); err != nil || string(records[0].Value) != "v" {
			t.Errorf("from a backup of format %d: %v, %v", format, records, err)
		}
	}
}

func TestTheLossOfAnyShardIsNoticed(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it starts a Cluster")
	}
	cluster := redistest.StartCluster(t)
	s := open(t, cluster.URL, redisstore.Serving)
	for round, node := range cluster.Nodes {
		for i := range 20 {
			commit(t, s.Partition(strconv.Itoa(i)), everything(strconv.Itoa(round)))
		}
		must(t, node.Client().FlushAll(t.Context()).Err())
		awaitPing(t, store.ErrLost, s, open(t, cluster.URL, redisstore.Serving))
		_, err := open(t, cluster.URL, redisstore.Restoring).Accept(t.Context())
		must(t, err)
		awaitPing(t, nil, s)
	}
}

func TestAWitnessCountsOnlyAgainstAStoreThatLooksNew(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		format1, sawData, writtenMeanwhile bool
		want                               error
	}{
		"a first start":           {},
		"a loss":                  {sawData: true, want: store.ErrLost},
		"an upgrade":              {format1: true, sawData: true},
		"another replica's start": {sawData: true, writtenMeanwhile: true},
	} {
		server := redistest.Start(t)
		if c.format1 {
			must(t, server.Client().Set(t.Context(), "lineup:{default}format", 1, 0).Err())
		}
		s := open(t, server.URL, redisstore.Serving)
		must(t, s.Corroborate(t.Context(), "p", func() bool {
			if c.writtenMeanwhile {
				commit(t, s.Partition("p"), everything("k"))
			}
			return c.sawData
		}))
		if err := open(t, server.URL, redisstore.Serving).Ping(t.Context()); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestTheClockIsRedissOwn(t *testing.T) {
	t.Parallel()
	for _, year := range []int{2001, 2201} {
		server, then := miniredis.RunT(t), time.Date(year, time.June, 1, 0, 0, 0, 0, time.UTC)
		server.SetTime(then)
		if now := open(t, "redis://"+server.Addr(), redisstore.Serving).Clock().Now(); now.Year() != year {
			t.Errorf("Redis says %v, and the store %v", then, now)
		}
	}
}
