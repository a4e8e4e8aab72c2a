package boltstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"

	bolt "go.etcd.io/bbolt"

	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/internal/check"
)

const (
	scoreSize = 8
	signBit   = 1 << 63
)

// sortable maps a score to an integer in the same order.
func sortable(score float64) uint64 {
	if score < 0 {
		return ^math.Float64bits(score)
	}
	return math.Float64bits(score) | signBit // This also makes the two zeros one.
}

func orderKey(sortableScore uint64, member string) []byte {
	return append(binary.BigEndian.AppendUint64(make([]byte, 0, scoreSize+len(member)), sortableScore), member...)
}

func entryOf(key []byte) store.Entry {
	bits := binary.BigEndian.Uint64(key)
	if bits&signBit == 0 {
		bits = ^bits
	} else {
		bits &^= signBit
	}
	return store.Entry{Member: string(key[scoreSize:]), Score: math.Float64frombits(bits)}
}

func (p *partition) setEntry(tx *bolt.Tx, index string, entry store.Entry) error {
	scores, scoresErr := p.ensureBucket(tx, scoresKind, index)
	order, orderErr := p.ensureBucket(tx, orderKind, index)
	if err := cmp.Or(scoresErr, orderErr); err != nil {
		return err
	}
	key := orderKey(sortable(entry.Score), entry.Member)
	score, member := key[:scoreSize], key[scoreSize:]
	var err error
	switch former := scores.Get(member); {
	case former == nil:
		_, err = scores.NextSequence()
	case bytes.Equal(former, score):
		return nil
	default:
		err = order.Delete(orderKey(binary.BigEndian.Uint64(former), entry.Member))
	}
	return cmp.Or(err, scores.Put(member, score), order.Put(key, []byte{}))
}

func (p *partition) removeEntry(tx *bolt.Tx, index, member string) error {
	scores := p.bucket(tx, scoresKind, index)
	former := get(scores, []byte(member))
	if former == nil {
		return nil
	}
	if scores.Sequence() == 1 {
		return p.dropIndex(tx, index)
	}
	return cmp.Or(
		p.bucket(tx, orderKind, index).Delete(orderKey(binary.BigEndian.Uint64(former), member)),
		scores.Delete([]byte(member)),
		scores.SetSequence(scores.Sequence()-1),
	)
}

func (p *partition) dropIndex(tx *bolt.Tx, index string) error {
	if p.bucket(tx, scoresKind, index) == nil {
		return nil
	}
	root := tx.Bucket(p.root())
	return cmp.Or(root.DeleteBucket([]byte(string(scoresKind)+index)), root.DeleteBucket([]byte(string(orderKind)+index)))
}

// span returns the order keys that a query selects: from the first, up to but not including the second.
func span(query store.Range) (from, to []byte) {
	from, to = orderKey(sortable(query.Lowest), ""), orderKey(sortable(query.Highest)+1, "")
	if query.After == nil {
		return from, to
	}
	cursor := orderKey(sortable(query.After.Score), query.After.Member)
	switch {
	case query.Descending && bytes.Compare(cursor, to) < 0:
		to = cursor
	case !query.Descending && bytes.Compare(cursor, from) >= 0:
		from = append(cursor, 0) //nolint:gocritic // The key just after the cursor.
	}
	return from, to
}

// walk yields the order keys that a query selects, before its offset and limit.
func (p *partition) walk(tx *bolt.Tx, query store.Range) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		order := p.bucket(tx, orderKind, query.Index)
		if order == nil {
			return
		}
		from, to := span(query)
		cursor := order.Cursor()
		if !query.Descending {
			for key, _ := cursor.Seek(from); key != nil && bytes.Compare(key, to) < 0 && yield(key); {
				key, _ = cursor.Next()
			}
			return
		}
		key, _ := cursor.Seek(to)
		if key == nil {
			key, _ = cursor.Last()
		} else {
			key, _ = cursor.Prev()
		}
		for key != nil && bytes.Compare(key, from) >= 0 && yield(key) {
			key, _ = cursor.Prev()
		}
	}
}

func (p *partition) entries(tx *bolt.Tx, query store.Range) []store.Entry {
	var entries []store.Entry
	skip := query.Offset
	for key := range p.walk(tx, query) {
		if skip > 0 {
			skip--
		} else if entries = append(entries, entryOf(key)); len(entries) == query.Limit {
			break
		}
	}
	return entries
}

func (p *partition) Range(ctx context.Context, query store.Range) (entries []store.Entry, err error) {
	if err := cmp.Or(p.fault, check.Range(query)); err != nil {
		return nil, err
	}
	err = p.store.view(ctx, func(tx *bolt.Tx) error {
		entries = p.entries(tx, query)
		return nil
	})
	return entries, err
}

func (p *partition) Count(ctx context.Context, index string, lowest, highest float64) (count int, err error) {
	if err := cmp.Or(p.fault, check.Scores(index, lowest, highest)); err != nil {
		return 0, err
	}
	err = p.store.view(ctx, func(tx *bolt.Tx) error {
		if scores := p.bucket(tx, scoresKind, index); scores != nil && math.IsInf(lowest, -1) && math.IsInf(highest, 1) {
			count = int(scores.Sequence())
			return nil
		}
		for range p.walk(tx, store.Range{Index: index, Lowest: lowest, Highest: highest}) {
			count++
		}
		return nil
	})
	return count, err
}

func (p *partition) Rank(ctx context.Context, index, member string) (rank store.Rank, found bool, err error) {
	if err := cmp.Or(p.fault, check.Names("index name", index), check.Names("member", member)); err != nil {
		return store.Rank{}, false, err
	}
	err = p.store.view(ctx, func(tx *bolt.Tx) error {
		scores := p.bucket(tx, scoresKind, index)
		score := get(scores, []byte(member))
		if score == nil {
			return nil
		}
		key, others := orderKey(binary.BigEndian.Uint64(score), member), int(scores.Sequence())-1
		below := countBelow(p.bucket(tx, orderKind, index), key, others)
		rank, found = store.Rank{Score: entryOf(key).Score, Below: below, Above: others - below}, true
		return nil
	})
	return rank, found, err
}

// countBelow steps away from a key in both directions, until one of them ends.
func countBelow(order *bolt.Bucket, key []byte, others int) int {
	down, up := order.Cursor(), order.Cursor()
	down.Seek(key)
	up.Seek(key)
	for steps := 0; ; steps++ {
		if key, _ := down.Prev(); key == nil {
			return steps
		}
		if key, _ := up.Next(); key == nil {
			return others - steps
		}
	}
}

func (p *partition) Lease(ctx context.Context, index string, due, until float64, limit int) ([]store.Entry, error) {
	if err := cmp.Or(p.fault, check.Scores(index, due, until), check.Limit(limit)); err != nil || limit == 0 {
		return nil, err
	}
	// Most calls find nothing, and need not queue behind writers.
	query := store.Range{Index: index, Lowest: math.Inf(-1), Highest: due, Limit: 1}
	leased, err := p.Range(ctx, query)
	if len(leased) == 0 {
		return nil, err
	}
	query.Limit = limit
	err = p.store.update(ctx, func(tx *bolt.Tx) (bool, error) {
		leased = p.entries(tx, query)
		for _, entry := range leased {
			if err := p.setEntry(tx, index, store.Entry{Member: entry.Member, Score: until}); err != nil {
				return false, err
			}
		}
		return len(leased) > 0, nil
	})
	if err != nil {
		return nil, err
	}
	return leased, nil
}
