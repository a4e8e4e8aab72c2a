package storetest

import (
	"context"
	"sync/atomic"

	"github.com/lineup-mm/lineup/internal/store"
)

// Meter counts the records and index entries that are read from a store.
type Meter struct {
	store.Store
	Read atomic.Int64
}

// Partition returns a partition whose reads are counted.
func (m *Meter) Partition(name string) store.Partition { return metered{m.Store.Partition(name), m} }

type metered struct {
	store.Partition
	meter *Meter
}

func (m metered) Get(ctx context.Context, keys ...string) ([]store.Record, error) {
	m.meter.Read.Add(int64(len(keys)))
	return m.Partition.Get(ctx, keys...)
}

func (m metered) Range(ctx context.Context, query store.Range) ([]store.Entry, error) {
	entries, err := m.Partition.Range(ctx, query)
	m.meter.Read.Add(int64(len(entries)))
	return entries, err
}
