package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
	"github.com/lineup-mm/lineup/internal/store/internal/wake"
)

// kind is the first byte of the name of a bucket inside a partition's own.
type kind string

const (
	recordsKind kind = "r" // key → version, value
	scoresKind  kind = "s" // member → score; its sequence is the size of the index
	orderKind   kind = "o" // score, member → nothing
	logKind     kind = "l" // number → value; its sequence is the last number
)

const (
	versionSize = 8
	keysPage    = 1000
)

type partition struct {
	store *Store
	name  string
	// fault is what is wrong with the name. Every call returns it.
	fault error
}

func (p *partition) root() []byte { return []byte("p" + p.name) }

// bucket returns nil for a bucket that has never been written.
func (p *partition) bucket(tx *bolt.Tx, k kind, name string) *bolt.Bucket {
	root := tx.Bucket(p.root())
	if root == nil {
		return nil
	}
	return root.Bucket([]byte(string(k) + name))
}

func (p *partition) ensureBucket(tx *bolt.Tx, k kind, name string) (*bolt.Bucket, error) {
	if bucket := p.bucket(tx, k, name); bucket != nil {
		return bucket, nil
	}
	root, err := tx.CreateBucketIfNotExists(p.root())
	if err != nil {
		return nil, err
	}
	return root.CreateBucket([]byte(string(k) + name))
}

func get(bucket *bolt.Bucket, key []byte) []byte {
	if bucket == nil {
		return nil
	}
	return bucket.Get(key)
}

func versionOf(stored []byte) store.Version {
	if len(stored) < versionSize {
		return store.Absent
	}
	return store.Version(binary.BigEndian.Uint64(stored))
}

func (p *partition) Get(ctx context.Context, keys ...string) ([]store.Record, error) {
	if err := cmp.Or(p.fault, check.Names("key", keys...)); err != nil {
		return nil, err
	}
	found := make([]store.Record, len(keys))
	err := p.store.view(ctx, func(tx *bolt.Tx) error {
		records := p.bucket(tx, recordsKind, "")
		for i, key := range keys {
			if stored := get(records, []byte(key)); versionOf(stored) != store.Absent {
				found[i] = store.Record{Version: versionOf(stored), Value: bytes.Clone(stored[versionSize:])}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Keys calls visit between read transactions: one held open would block a visitor that writes.
func (p *partition) Keys(ctx context.Context, prefix string, visit func(keys []string) error) error {
	if p.fault != nil {
		return p.fault
	}
	for from := prefix; ; {
		var page []string
		err := p.store.view(ctx, func(tx *bolt.Tx) error {
			records := p.bucket(tx, recordsKind, "")
			if records == nil {
				return nil
			}
			cursor := records.Cursor()
			key, _ := cursor.Seek([]byte(from))
			for ; key != nil && bytes.HasPrefix(key, []byte(prefix)) && len(page) < keysPage; key, _ = cursor.Next() {
				page = append(page, string(key))
			}
			return nil
		})
		if err != nil || len(page) == 0 {
			return err
		}
		from = page[len(page)-1] + "\x00"
		if err := visit(page); err != nil || len(page) < keysPage {
			return err
		}
	}
}

func (p *partition) Watch(topic string) (<-chan struct{}, func()) {
	return p.store.hub.Watch(wake.TopicOf(p.name, topic))
}
