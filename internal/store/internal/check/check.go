// Package check refuses bad arguments in the same way for every back end, before anything is changed.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/internal/store"
)

// Names checks names of one kind, such as "key".
func Names(kind string, names ...string) error {
	for _, name := range names {
		if name == "" || len(name) > store.MaxName {
			return fmt.Errorf("store: the %s has %d bytes; it must have 1 to %d", kind, len(name), store.MaxName)
		}
	}
	return nil
}

// Scores checks an index's name, and scores or bounds for it.
func Scores(index string, scores ...float64) error {
	if slices.ContainsFunc(scores, math.IsNaN) {
		return fmt.Errorf("store: a score for the index %q is NaN", index)
	}
	return Names("index name", index)
}

// Limit checks a limit or an offset.
func Limit(n int) error {
	if n < 0 {
		return fmt.Errorf("store: a limit or offset is %d; it cannot be negative", n)
	}
	return nil
}

// Range checks a query.
func Range(query store.Range) error {
	err := cmp.Or(Scores(query.Index, query.Lowest, query.Highest), Limit(query.Limit), Limit(query.Offset))
	if err == nil && query.After != nil {
		return cmp.Or(Scores(query.Index, query.After.Score), Names("member", query.After.Member))
	}
	return err
}

// Txns checks the transactions of one commit.
func Txns(txns []store.Txn) error {
	for i := range txns {
		if err := txn(&txns[i]); err != nil {
			return fmt.Errorf("%w (transaction %d of %d)", err, i+1, len(txns))
		}
	}
	return nil
}

func txn(t *store.Txn) error {
	if len(t.Put) > 0 && t.Version == store.Absent {
		return errors.New("store: a transaction that puts records needs a Version from NewVersion")
	}
	err := cmp.Or(Names("key", t.Delete...), Names("index name", t.DropIndex...), Names("topic", t.Wake...))
	for _, expect := range t.Expect {
		err = cmp.Or(err, Names("key", expect.Key))
	}
	for _, put := range t.Put {
		err = cmp.Or(err, Names("key", put.Key))
	}
	for _, change := range t.Index {
		err = cmp.Or(err, Scores(change.Index, change.Score), Names("member", change.Member))
	}
	for _, change := range t.Unindex {
		err = cmp.Or(err, Names("index name", change.Index), Names("member", change.Member))
	}
	for _, entry := range t.Append {
		err = cmp.Or(err, Names("log name", entry.Log))
	}
	return err
}

// Format refuses a store that a newer Lineup wrote.
func Format(format uint64) error {
	if format > store.Format {
		return fmt.Errorf("it has format %d, and this Lineup reads up to format %d; upgrade Lineup", format, store.Format)
	}
	return nil
}

// Writes reports whether any of the transactions could change what is stored.
func Writes(txns []store.Txn) bool {
	return slices.ContainsFunc(txns, func(t store.Txn) bool {
		return len(t.Put)+len(t.Delete)+len(t.DropIndex)+len(t.Index)+len(t.Unindex)+len(t.Append) > 0
	})
}

// Durable reports whether any of the transactions is.
func Durable(txns []store.Txn) bool {
	return slices.ContainsFunc(txns, func(t store.Txn) bool { return t.Durable })
}
