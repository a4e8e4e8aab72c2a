package demo

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
)

// batchedStore stands before an empty store, and turns a day's commits into one, since a file syncs each.
// Until they are flushed only Get sees them. Nobody else may write records meanwhile.
type batchedStore struct {
	store.Store
	mu         sync.Mutex
	partitions map[string]*batch
	// direct flushes each commit at once, for callers that also read indexes and logs.
	direct bool
}

// batch is one partition: all its records, and what has changed since the last flush.
type batch struct {
	store.Partition
	of      *batchedStore
	records map[string]store.Record
	changed map[string]bool
	// entries has the score of each index entry that has changed, or nil if it has gone.
	entries map[indexMember]*float64
	next    store.Txn
}

type indexMember struct{ index, member string }

func (s *batchedStore) Partition(name string) store.Partition { return s.batch(name) }

func (s *batchedStore) batch(name string) *batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.partitions[name] == nil {
		s.partitions[name] = &batch{
			Partition: s.Store.Partition(name), of: s,
			records: map[string]store.Record{}, changed: map[string]bool{}, entries: map[indexMember]*float64{},
		}
	}
	return s.partitions[name]
}

// flush also says whether later commits are direct.
func (s *batchedStore) flush(ctx context.Context, direct bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.direct = direct
	for _, b := range s.partitions {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) record(key string) store.Record {
	b.of.mu.Lock()
	defer b.of.mu.Unlock()
	return b.records[key]
}

func (b *batch) keys() []string {
	b.of.mu.Lock()
	defer b.of.mu.Unlock()
	return slices.Sorted(maps.Keys(b.records))
}

func (b *batch) Get(_ context.Context, keys ...string) ([]store.Record, error) {
	b.of.mu.Lock()
	defer b.of.mu.Unlock()
	records := make([]store.Record, len(keys))
	for i, key := range keys {
		records[i] = b.records[key]
	}
	return records, nil
}

func (b *batch) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	b.of.mu.Lock()
	defer b.of.mu.Unlock()
	applied := make([]bool, len(txns))
	for i, txn := range txns {
		if applied[i] = !slices.ContainsFunc(txn.Expect, func(e store.Expect) bool { return b.records[e.Key].Version != e.Version }); applied[i] {
			b.apply(txn)
		}
	}
	if b.of.direct {
		return applied, b.flush(ctx)
	}
	return applied, nil
}

func (b *batch) apply(txn store.Txn) {
	for _, put := range txn.Put {
		b.records[put.Key], b.changed[put.Key] = store.Record{Value: put.Value, Version: txn.Version}, true
	}
	for _, key := range txn.Delete {
		delete(b.records, key)
		b.changed[key] = true
	}
	for _, index := range txn.DropIndex {
		maps.DeleteFunc(b.entries, func(entry indexMember, _ *float64) bool { return entry.index == index })
		b.next.DropIndex = append(b.next.DropIndex, index)
	}
	for _, change := range txn.Unindex {
		b.entries[indexMember{change.Index, change.Member}] = nil
	}
	for _, change := range txn.Index {
		b.entries[indexMember{change.Index, change.Member}] = &change.Score
	}
	for _, entry := range txn.Append {
		if entry.Log != lifecycle.FeedLog { // A director would have trimmed it long ago.
			b.next.Append = append(b.next.Append, entry)
		}
	}
}

func (b *batch) flush(ctx context.Context) error {
	txn := b.next
	for key := range b.changed {
		if record, kept := b.records[key]; kept {
			txn.Put = append(txn.Put, store.Put{Key: key, Value: record.Value})
		} else {
			txn.Delete = append(txn.Delete, key)
		}
	}
	for entry, score := range b.entries {
		change := store.IndexChange{Index: entry.index, Entry: store.Entry{Member: entry.member}}
		if score == nil {
			txn.Unindex = append(txn.Unindex, change)
		} else {
			change.Score = *score
			txn.Index = append(txn.Index, change)
		}
	}
	txn.Version, b.next = store.NewVersion(), store.Txn{}
	clear(b.changed)
	clear(b.entries)
	_, err := b.Partition.Commit(ctx, txn)
	return err
}
