package boltstore

import (
	"cmp"
	"context"
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
	"github.com/lineup-mm/lineup/internal/store/internal/wake"
)

func (p *partition) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	if err := cmp.Or(p.fault, check.Txns(txns)); err != nil {
		return nil, err
	}
	applied := make([]bool, len(txns))
	run := func(tx *bolt.Tx) (changed bool, err error) {
		for i := range txns {
			txn, records := &txns[i], p.bucket(tx, recordsKind, "")
			if isRepeat(records, txn) {
				applied[i] = true
			} else if expectationsHold(records, txn) {
				applied[i] = true
				changed = changed || check.Writes(txns[i:i+1])
				if err := p.apply(tx, txn); err != nil {
					return false, err
				}
			}
		}
		return changed, nil
	}
	var err error
	// A reader can see a commit that is not yet synced, so a Durable one queues behind it even with nothing to write.
	if check.Writes(txns) || check.Durable(txns) {
		err = p.store.update(ctx, run)
	} else {
		err = p.store.view(ctx, func(tx *bolt.Tx) error {
			_, err := run(tx)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	for i := range txns {
		if applied[i] {
			for _, topic := range txns[i].Wake {
				p.store.hub.Wake(wake.TopicOf(p.name, topic))
			}
		}
	}
	return applied, nil
}

func isRepeat(records *bolt.Bucket, txn *store.Txn) bool {
	for _, put := range txn.Put {
		if versionOf(get(records, []byte(put.Key))) == txn.Version {
			return true
		}
	}
	return false
}

func expectationsHold(records *bolt.Bucket, txn *store.Txn) bool {
	for _, expect := range txn.Expect {
		if versionOf(get(records, []byte(expect.Key))) != expect.Version {
			return false
		}
	}
	return true
}

func (p *partition) apply(tx *bolt.Tx, txn *store.Txn) error {
	if err := p.writeRecords(tx, txn); err != nil {
		return err
	}
	for _, name := range txn.DropIndex {
		if err := p.dropIndex(tx, name); err != nil {
			return err
		}
	}
	for _, change := range txn.Unindex {
		if err := p.removeEntry(tx, change.Index, change.Member); err != nil {
			return err
		}
	}
	for _, change := range txn.Index {
		if err := p.setEntry(tx, change.Index, change.Entry); err != nil {
			return err
		}
	}
	for _, entry := range txn.Append {
		if err := p.appendLog(tx, entry); err != nil {
			return err
		}
	}
	return nil
}

func (p *partition) writeRecords(tx *bolt.Tx, txn *store.Txn) error {
	if len(txn.Put)+len(txn.Delete) == 0 {
		return nil
	}
	records, err := p.ensureBucket(tx, recordsKind, "")
	if err != nil {
		return err
	}
	for _, put := range txn.Put {
		stored := binary.BigEndian.AppendUint64(make([]byte, 0, versionSize+len(put.Value)), uint64(txn.Version))
		if err := records.Put([]byte(put.Key), append(stored, put.Value...)); err != nil {
			return err
		}
	}
	for _, key := range txn.Delete {
		if err := records.Delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}
