package stored

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

var add = flag.String("add", "", "save the store that this version writes as the new folder testdata/`NAME`")

// TestThisVersionWritesEveryKind keeps the story fit to make a fixture, and fails on a key of a kind that is not listed.
func TestThisVersionWritesEveryKind(t *testing.T) {
	if testing.Short() {
		t.Skip("plays the whole story that a fixture holds")
	}
	t.Parallel()
	path, server := filepath.Join(t.TempDir(), "lineup.db"), redistest.Start(t)
	file := must(boltstore.Open(path))
	t.Cleanup(func() { check(t, file.Close()) })
	both := &mirror{Store: file, copy: storetest.Connect(t, redisstore.Options{URL: server.URL})}

	s := newSite(t, both, []byte(storyConfig), storyBegins)
	said := replies{Calls: s.tell(both), Now: s.clock.Now()}
	check(t, both.Partition(lifecycle.Partition).TrimLog(t.Context(), lifecycle.FeedLog, 3))
	// A new frontend has nothing cached.
	s = newSite(t, both, []byte(storyConfig), said.Now)
	for i, c := range said.Calls {
		said.Calls[i].Reply = s.ask(c)
	}
	d, met := dumpOf(t, server.Client()), map[string]bool{}
	readWhole(t, file, d, met)
	lacksNothing(t, "the story", met)
	if *add == "" || t.Failed() {
		return
	}

	check(t, file.Close())
	var packed bytes.Buffer
	packer := must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	must(packer.Write(must(os.ReadFile(path))))
	check(t, packer.Close())
	folder := filepath.Join("testdata", *add)
	check(t, os.Mkdir(folder, 0o750)) // It fails for a fixture that exists.
	for name, content := range map[string][]byte{
		configFile: []byte(storyConfig), boltFile: packed.Bytes(), redisFile: d.text(),
		repliesFile: append(must(json.MarshalIndent(said, "", " ")), '\n'),
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
}

// mirror makes every change in two stores, so that one set of replies describes both.
type mirror struct {
	store.Store
	copy store.Store
	mu   sync.Mutex
}

func (m *mirror) Partition(name string) store.Partition {
	return mirrored{m.Store.Partition(name), m.copy.Partition(name), &m.mu}
}

type mirrored struct {
	store.Partition
	copy store.Partition
	mu   *sync.Mutex
}

// inBoth lets no cancellation come between the two.
func inBoth[T any](ctx context.Context, m mirrored, change func(context.Context, store.Partition) (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, copyErr := change(context.WithoutCancel(ctx), m.copy)
	outcome, err := change(context.WithoutCancel(ctx), m.Partition)
	return outcome, errors.Join(err, copyErr)
}

func (m mirrored) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	return inBoth(ctx, m, func(ctx context.Context, p store.Partition) ([]bool, error) { return p.Commit(ctx, txns...) })
}

func (m mirrored) Lease(ctx context.Context, index string, due, until float64, limit int) ([]store.Entry, error) {
	return inBoth(ctx, m, func(ctx context.Context, p store.Partition) ([]store.Entry, error) {
		return p.Lease(ctx, index, due, until, limit)
	})
}

func (m mirrored) TrimLog(ctx context.Context, log string, through uint64) error {
	_, err := inBoth(ctx, m, func(ctx context.Context, p store.Partition) (struct{}, error) {
		return struct{}{}, p.TrimLog(ctx, log, through)
	})
	return err
}
