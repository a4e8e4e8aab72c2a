package redisstore_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// BenchmarkCommit alternates a batch of transactions with a pipeline of as many bare SETs, on one server.
// A "record" transaction checks and replaces 200 bytes. A "ticket" one also moves an index entry,
// appends 50 bytes to a log and wakes a topic.
func BenchmarkCommit(b *testing.B) {
	redistest.RequireReal(b)
	for _, shape := range []string{"record", "ticket"} {
		for _, size := range []int{1, 10, 100} {
			b.Run(fmt.Sprintf("%s/batch=%d", shape, size), func(b *testing.B) { benchmarkCommit(b, shape == "ticket", size) })
		}
	}
}

func benchmarkCommit(b *testing.B, ticket bool, size int) {
	b.Helper()
	server := redistest.Start(b)
	p, client := storetest.Connect(b, redisstore.Options{URL: server.URL}).Partition("p"), server.Client()
	value, keys, versions := make([]byte, 200), make([]string, 10_000), make([]store.Version, 10_000)
	for i := range keys {
		keys[i] = fmt.Sprintf("ticket/%020d", i)
	}
	var commits, sets time.Duration
	txns, done := make([]store.Txn, size), 0
	for ; b.Loop(); done += size {
		start := time.Now()
		for i := range txns {
			k := (done + i) % len(keys)
			txns[i] = store.Txn{
				Version: store.NewVersion(),
				Expect:  []store.Expect{{Key: keys[k], Version: versions[k]}},
				Put:     []store.Put{{Key: keys[k], Value: value}},
			}
			versions[k] = txns[i].Version
			if ticket {
				txns[i].Index = []store.IndexChange{{Index: "due", Entry: store.Entry{Member: keys[k], Score: float64(done + i)}}}
				txns[i].Append, txns[i].Wake = []store.Append{{Log: "feed", Value: value[:50]}}, keys[k:k+1]
			}
		}
		commit(b, p, txns...)
		commits += time.Since(start)

		start = time.Now()
		pipe := client.Pipeline()
		for i := range size {
			pipe.Set(b.Context(), keys[(done+i)%len(keys)], value, 0)
		}
		_, err := pipe.Exec(b.Context())
		must(b, err)
		sets += time.Since(start)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(done)/commits.Seconds(), "txns/s")
	b.ReportMetric(float64(done)/sets.Seconds(), "SETs/s")
	b.ReportMetric(commits.Seconds()/sets.Seconds(), "×SET")
}
