package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
)

func logKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func (p *partition) appendLog(tx *bolt.Tx, entry store.Append) error {
	log, err := p.ensureBucket(tx, logKind, entry.Log)
	if err != nil {
		return err
	}
	log.FillPercent = 1 // Nothing is ever put between two entries.
	number, err := log.NextSequence()
	if err != nil {
		return err
	}
	return log.Put(logKey(number), entry.Value)
}

func (p *partition) ReadLog(ctx context.Context, name string, after uint64, limit int) (page store.LogPage, err error) {
	if err := cmp.Or(p.fault, check.Names("log name", name), check.Limit(limit)); err != nil {
		return store.LogPage{}, err
	}
	err = p.store.view(ctx, func(tx *bolt.Tx) error {
		log := p.bucket(tx, logKind, name)
		if log == nil {
			return nil
		}
		page.Last = log.Sequence()
		cursor := log.Cursor()
		key, value := cursor.Seek(logKey(min(after, page.Last) + 1))
		for ; key != nil && len(page.Entries) < limit; key, value = cursor.Next() {
			page.Entries = append(page.Entries, store.LogEntry{Number: binary.BigEndian.Uint64(key), Value: bytes.Clone(value)})
		}
		return nil
	})
	return page, err
}

func (p *partition) TrimLog(ctx context.Context, name string, through uint64) error {
	if err := cmp.Or(p.fault, check.Names("log name", name)); err != nil {
		return err
	}
	return p.store.update(ctx, func(tx *bolt.Tx) (bool, error) {
		log := p.bucket(tx, logKind, name)
		if log == nil {
			return false, nil
		}
		key, _ := log.Cursor().First()
		if key == nil {
			return false, nil
		}
		first, last := binary.BigEndian.Uint64(key), min(through, log.Sequence())
		// Backwards, because bbolt moves the rest of a page up after each deletion.
		for number := last; number >= first; number-- {
			if err := log.Delete(logKey(number)); err != nil {
				return false, err
			}
		}
		return last >= first, nil
	})
}
