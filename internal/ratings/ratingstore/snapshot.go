package ratingstore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// An export takes many reads, and must be of one moment. It leases a mark in the guard, and while that is there every
// commit also logs what it replaces. The exporter reads a record and then the log: the first thing logged for the key is
// what it held at the start, and if nothing is, it has not changed. Clocks only decide when a dead exporter's mark goes.

const (
	replacedLog = "replaced"
	exportLease = 30 * time.Second
)

// logReplaced adds to a finished transaction.
func (d *draft) logReplaced() {
	if d.guard.GetExport() == nil {
		return
	}
	keys := slices.Clone(d.txn.Delete)
	for _, written := range d.txn.Put {
		keys = append(keys, written.Key)
	}
	for _, key := range keys {
		// What is written unread is an account's number, which an export takes from its player.
		if found, read := d.read[key]; read {
			replaced := &record.Replaced{Key: key}
			if d.has(key) {
				replaced.Value = append([]byte{}, found.Value...)
			}
			d.txn.Append = append(d.txn.Append, store.Append{Log: replacedLog, Value: put(key, replaced).Value})
		}
	}
}

// snapshot reads a partition's records as they were when a lease began.
type snapshot struct {
	store.Partition
	ratings *Store
	// seen is the number of the last entry that has been taken from the log.
	seen     uint64
	replaced map[string][]byte
}

func (s *snapshot) Get(ctx context.Context, keys ...string) ([]store.Record, error) {
	records, err := s.Partition.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	err = s.catchUp(ctx)
	for i, key := range keys {
		if value, changed := s.replaced[key]; changed && value == nil {
			records[i] = store.Record{}
		} else if changed {
			records[i] = store.Record{Value: value, Version: store.NewVersion()}
		}
	}
	return records, err
}

// Keys may also give some that held nothing at the start.
func (s *snapshot) Keys(ctx context.Context, prefix string, visit func([]string) error) error {
	if err := s.Partition.Keys(ctx, prefix, visit); err != nil {
		return err
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	var changed []string
	for key := range s.replaced {
		if strings.HasPrefix(key, prefix) {
			changed = append(changed, key)
		}
	}
	return visit(changed)
}

func (s *snapshot) catchUp(ctx context.Context) error {
	for {
		page, err := s.ReadLog(ctx, replacedLog, s.seen, 4*batchSize)
		if err != nil || len(page.Entries) == 0 {
			return err
		}
		for _, entry := range page.Entries {
			var replaced record.Replaced
			if err := s.ratings.decode(replacedLog, store.Record{Value: entry.Value}, &replaced); err != nil {
				return err
			}
			if _, known := s.replaced[replaced.GetKey()]; !known {
				s.replaced[replaced.GetKey()] = replaced.Value
			}
			s.seen = entry.Number
		}
		if s.seen >= page.Last {
			return nil
		}
	}
}

// atOneMoment gives work the ratings as they are now, however long it takes, and fails if it could not.
func (b *Store) atOneMoment(ctx context.Context, work func(*Store) error) error {
	state, err := b.readBoardState(ctx)
	if err != nil {
		return err
	}
	// Until this release has swept the playlist, its writer may be an earlier one, which logs nothing and must find it as it left it.
	if !state.upkeep.GetMigrated() {
		return b.ifUnchanged(ctx, work)
	}
	holder := rand.Uint64()
	seen, err := b.beginExport(ctx, holder)
	if ExportRunning.Matches(err) {
		return err
	} else if err != nil {
		// A store that refuses this write most likely refuses results too, and is when a backup matters most.
		return b.ifUnchanged(ctx, work)
	}
	ours := func(lease *record.ExportLease) bool { return lease.GetHolder() == holder }
	renewing, stop := context.WithCancel(ctx)
	var renewals sync.WaitGroup
	renewals.Go(func() { b.renewExport(renewing, ours) })
	defer func() {
		stop()
		renewals.Wait()
		ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), exportLease/10)
		defer cancel()
		_ = b.endExport(ending, ours) // The lease lapses anyway.
	}()

	frozen := *b
	frozen.part = &snapshot{Partition: b.part, ratings: b, seen: seen, replaced: map[string][]byte{}}
	var guard record.Guard
	if err := errors.Join(work(&frozen), b.get(ctx, guardKey, &guard)); err != nil || ours(guard.GetExport()) {
		return err
	}
	return fmt.Errorf("the export of playlist %q was out of touch with the store for over %v; run it again", b.playlist, exportLease)
}

// beginExport takes the lease, and returns the number of the last entry that was logged before it.
func (b *Store) beginExport(ctx context.Context, holder uint64) (last uint64, err error) {
	if err := b.endExport(ctx, func(lease *record.ExportLease) bool { return lapsed(lease, b.Clock().Now()) }); err != nil {
		return 0, err
	}
	err = retry(ctx, func() error {
		d, err := b.begin(ctx, 0, nil, nil)
		if err != nil {
			return err
		}
		if d.guard.GetExport() != nil {
			return ExportRunning.Errorf("another export of playlist %q is running, or died in the last %v; try again later", b.playlist, exportLease)
		}
		page, err := b.part.ReadLog(ctx, replacedLog, 0, 0)
		if err != nil {
			return err
		}
		last, d.guard.Export = page.Last, &record.ExportLease{Holder: holder, Until: b.Clock().Now().Add(exportLease).UnixMilli()}
		return d.commitGuard(ctx)
	})
	return last, err
}

func (b *Store) renewExport(ctx context.Context, ours func(*record.ExportLease) bool) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.Clock().After(exportLease / 4):
		}
		// If this fails for long enough, the export's last check does too.
		_, _ = b.changeGuard(ctx, func(g *record.Guard) bool {
			if ours(g.GetExport()) {
				g.Export.Until = b.Clock().Now().Add(exportLease).UnixMilli()
			}
			return ours(g.GetExport())
		})
	}
}

// lapsed is also true of a lease that ends far in the future, which a wrong clock wrote.
func lapsed(lease *record.ExportLease, now time.Time) bool {
	left := lease.GetUntil() - now.UnixMilli()
	return left < 0 || left > 2*exportLease.Milliseconds()
}

// endExport ends the lease if it is over, and drops the log unless an export needs it.
func (b *Store) endExport(ctx context.Context, over func(*record.ExportLease) bool) error {
	guard, err := b.changeGuard(ctx, func(g *record.Guard) bool {
		ended := g.GetExport() != nil && over(g.GetExport())
		if ended {
			g.Export = nil
		}
		return ended
	})
	if err != nil || guard.GetExport() != nil {
		return err
	}
	page, err := b.part.ReadLog(ctx, replacedLog, 0, 1)
	if err != nil || len(page.Entries) == 0 {
		return err
	}
	// Another export may have begun since, and own some of those entries.
	if err := b.get(ctx, guardKey, guard); err != nil || guard.GetExport() != nil {
		return err
	}
	return b.part.TrimLog(ctx, replacedLog, page.Last)
}

// ifUnchanged runs work without writing anything, and fails if the ratings changed meanwhile.
func (b *Store) ifUnchanged(ctx context.Context, work func(*Store) error) error {
	before, err := b.fingerprint(ctx)
	if err == nil {
		err = work(b)
	}
	if err != nil {
		return err
	}
	after, err := b.fingerprint(ctx)
	if err == nil && after != before {
		return fmt.Errorf("playlist %q changed during the export, which could not write to the store to keep track of that; "+
			"stop sending results, or export from a copy of the store", b.playlist)
	}
	return err
}

// fingerprint sums the versions of all that an export holds. They are random, so any write changes it.
func (b *Store) fingerprint(ctx context.Context) (sum store.Version, err error) {
	keys, err := idsIn(ctx, b.part, "")
	keys = slices.DeleteFunc(keys, func(key string) bool {
		return key != seasonsKey && !strings.HasPrefix(key, playerPrefix) && !strings.HasPrefix(key, anyReceiptPrefix)
	})
	for batch := range slices.Chunk(keys, 4*batchSize) {
		stored, failed := b.part.Get(ctx, batch...)
		if failed != nil {
			return 0, failed
		}
		for _, found := range stored {
			sum += found.Version
		}
	}
	return sum, err
}
