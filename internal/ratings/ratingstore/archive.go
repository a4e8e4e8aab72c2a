package ratingstore

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Old receipts move to an archive, so that the store grows with players and not with matches.
//
// A receipt is written to the archive first. Then one commit deletes it and advances the guard, which every draft reads
// and expects. So a draft that finds no receipt also knows whether it may have moved. The guard names the last that
// did, which tells the right archive from another, from an emptied one and from an older backup of itself.
// A copy in the store always comes before the archive's: a correction writes the receipt back, and it moves again later.

// Archive keeps receipts by shelf and key.
type Archive interface {
	// KeepReceipts stores receipts durably. It never replaces one with a shorter one, which would be an earlier one.
	KeepReceipts(ctx context.Context, shelf string, receipts map[string][]byte) error
	// Receipts returns those that it has.
	Receipts(ctx context.Context, shelf string, keys []string) (map[string][]byte, error)
	// ReceiptKeys returns the key of every receipt on a shelf, in no order.
	ReceiptKeys(ctx context.Context, shelf string) ([]string, error)
}

const (
	// writtenIndex has the receipts that have yet to move, by when they were last written.
	writtenIndex = "written"
	// moveTimeout gives up on an archive that has gone silent. Other callers bring their own deadlines.
	moveTimeout = 30 * time.Second
)

func (d *draft) putReceipt(receipt store.Put, at int64) {
	d.txn.Put = append(d.txn.Put, receipt)
	if d.guard.GetShelf() != "" {
		d.txn.Index = append(d.txn.Index, written(receipt.Key, at))
	}
}

func written(key string, at int64) store.IndexChange {
	return store.IndexChange{Index: writtenIndex, Entry: store.Entry{Member: key, Score: float64(at)}}
}

// recall brings in the receipts that the draft lacks and the archive has. None of them was written before a time, which may be zero.
func (d *draft) recall(ctx context.Context, notBefore time.Time, keys []string) error {
	if !notBefore.IsZero() && notBefore.UnixMilli() > d.guard.GetMovedThrough() {
		return nil
	}
	moved, err := d.moved(ctx, keys)
	for key, value := range moved {
		d.receipts[key] = &record.Receipt{}
		err = errors.Join(err, d.ratings.decode(key, store.Record{Value: value}, d.receipts[key]))
	}
	return err
}

// moved returns what the archive has under those of some keys that the draft has read and found empty.
func (d *draft) moved(ctx context.Context, keys []string) (found map[string][]byte, err error) {
	if keys = slices.DeleteFunc(slices.Clone(keys), d.has); len(keys) == 0 || d.guard.MovedThrough == nil {
		return nil, nil
	}
	err = d.useArchive(ctx, func(a Archive) (err error) {
		found, err = a.Receipts(ctx, d.guard.GetShelf(), keys)
		return err
	})
	return found, err
}

// useArchive reads from the archive, and checks it afterwards, since it can be emptied at any time.
func (d *draft) useArchive(ctx context.Context, read func(Archive) error) error {
	if archive := d.ratings.all.Archive; archive != nil {
		if err := read(archive); err != nil {
			return err
		}
	}
	return d.checkArchive(ctx)
}

// checkArchive fails unless the process has an archive with every receipt that has moved.
func (d *draft) checkArchive(ctx context.Context) error {
	refuse := func(problem string) error {
		return WrongArchive.Errorf("old results of playlist %q have moved to an archive, and %s: give --archive the right one, "+
			"or accept the loss with 'lineup start-afresh --lost-archive'", d.ratings.playlist, problem)
	}
	archive, last := d.ratings.all.Archive, d.guard.GetLastMoved()
	if last == "" {
		return nil
	} else if archive == nil {
		return refuse("this process has none")
	}
	found, err := archive.Receipts(ctx, d.guard.GetShelf(), []string{last})
	if err == nil && len(found[last]) < int(d.guard.GetLastMovedSize()) {
		return refuse("this process has another, or it has been emptied or restored from an older backup")
	}
	return err
}

// Tidy moves to the archive, if there is one, every receipt that is older than an age, and clears up after exports that
// died. Any number of processes may do it at once.
func (all Deployment) Tidy(ctx context.Context, clock clockwork.Clock, age time.Duration) error {
	var failures error
	err := all.each(ctx, func(b *Store) error {
		err := b.endExport(ctx, func(lease *record.ExportLease) bool { return lapsed(lease, clock.Now()) })
		if err == nil && all.Archive != nil {
			err = b.moveReceipts(ctx, clock, age)
		}
		failures = errors.Join(failures, err)
		return ctx.Err()
	})
	return errors.Join(err, failures)
}

func (b *Store) moveReceipts(ctx context.Context, clock clockwork.Clock, age time.Duration) error {
	err := b.prepareMoves(ctx, clock)
	due := store.Range{Index: writtenIndex, Lowest: math.Inf(-1), Highest: float64(clock.Now().Add(-age).UnixMilli()), Limit: batchSize}
	for more := true; more && err == nil; {
		err = retry(ctx, func() (err error) {
			more, err = b.moveBatch(ctx, due)
			return err
		})
	}
	return err
}

// prepareMoves names a shelf in the guard, and then indexes the receipts whose writers did not know to.
func (b *Store) prepareMoves(ctx context.Context, clock clockwork.Clock) error {
	guard, err := b.changeGuard(ctx, func(g *record.Guard) bool {
		if g.GetShelf() != "" {
			return false
		}
		g.Shelf = b.playlist + "/" + rand.Text()[:12]
		return true
	})
	if err != nil || guard.GetIndexed() {
		return err
	}
	err = b.part.Keys(ctx, anyReceiptPrefix, func(keys []string) error {
		txn := store.Txn{Version: store.NewVersion()}
		for _, key := range keys {
			txn.Index = append(txn.Index, written(key, clock.Now().UnixMilli()))
		}
		return commit(ctx, b.part, txn)
	})
	if err != nil {
		return err
	}
	_, err = b.changeGuard(ctx, func(g *record.Guard) bool {
		g.Indexed = true
		return g.GetShelf() == guard.GetShelf()
	})
	return err
}

func (b *Store) moveBatch(ctx context.Context, due store.Range) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, moveTimeout)
	defer cancel()
	entries, err := b.part.Range(ctx, due)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	d, err := b.begin(ctx, 0, nil, members(entries))
	if err != nil || d.guard.GetExport() != nil || d.guard.GetShelf() == "" {
		return false, err
	}
	// The check comes first, or a wrong archive would be given the receipt that makes it pass for the right one.
	if err := d.checkArchive(ctx); err != nil {
		return false, err
	}
	receipts := map[string][]byte{}
	for _, entry := range entries {
		d.txn.Unindex = append(d.txn.Unindex, store.IndexChange{Index: writtenIndex, Entry: entry})
		if d.has(entry.Member) {
			receipts[entry.Member], d.txn.Delete = d.read[entry.Member].Value, append(d.txn.Delete, entry.Member)
			d.guard.MovedThrough = new(max(d.guard.GetMovedThrough(), int64(entry.Score)))
			d.guard.LastMoved, d.guard.LastMovedSize = entry.Member, uint32(len(receipts[entry.Member]))
		}
	}
	if err := b.all.Archive.KeepReceipts(ctx, d.guard.GetShelf(), receipts); err != nil {
		return false, err
	}
	d.txn.Put = append(d.txn.Put, put(guardKey, d.guard))
	return len(entries) == due.Limit, d.commit(ctx)
}

// changeGuard writes the guard if change reports that it should, and returns it.
func (b *Store) changeGuard(ctx context.Context, change func(*record.Guard) bool) (guard *record.Guard, err error) {
	err = retry(ctx, func() error {
		d, err := b.begin(ctx, 0, nil, nil)
		if err != nil {
			return err
		}
		if guard = d.guard; !change(guard) {
			return nil
		}
		return d.commitGuard(ctx)
	})
	return guard, err
}

// commitGuard writes the guard alone.
func (d *draft) commitGuard(ctx context.Context) error {
	d.txn.Expect, d.txn.Put = []store.Expect{{Key: guardKey, Version: d.read[guardKey].Version}}, []store.Put{put(guardKey, d.guard)}
	return commit(ctx, d.ratings.part, d.txn)
}

// AcceptLostArchive gives up the moved receipts that the deployment's archive lacks, and returns the playlists that had
// some. Their matches leave the players' histories, and a repeat of one is rated again. It is safe to run twice.
func (all Deployment) AcceptLostArchive(ctx context.Context) (playlists []string, err error) {
	err = all.each(ctx, func(b *Store) error {
		d, err := b.begin(ctx, 0, nil, nil)
		if err == nil {
			err = d.checkArchive(ctx)
		}
		if !WrongArchive.Matches(err) {
			return err
		}
		playlists = append(playlists, b.playlist)
		return b.acceptLoss(ctx, d.guard.GetShelf())
	})
	return playlists, err
}

func (b *Store) acceptLoss(ctx context.Context, shelf string) (err error) {
	var left []string
	if b.all.Archive != nil {
		if left, err = b.all.Archive.ReceiptKeys(ctx, shelf); err != nil {
			return err
		}
	}
	accept := func(g *record.Guard) bool {
		if len(left) > 0 {
			// Any receipt will do to know this archive by, until the next one moves.
			g.LastMoved, g.LastMovedSize = left[0], 1
		} else {
			g.Shelf, g.Indexed, g.MovedThrough, g.LastMoved, g.LastMovedSize = "", false, nil, "", 0
		}
		return true
	}
	if err := b.eachBatchOfPlayers(ctx, func(ids []string) error { return b.dropLostGames(ctx, ids, accept) }); err != nil {
		return err
	}
	_, err = b.changeGuard(ctx, accept)
	return err
}

// dropLostGames takes out of some histories what cannot be read once the guard has accepted a loss.
func (b *Store) dropLostGames(ctx context.Context, playerIDs []string, accept func(*record.Guard) bool) error {
	return retry(ctx, func() error {
		d, err := b.begin(ctx, b.Clock().Now().UnixMilli(), playerIDs, nil)
		if err != nil {
			return err
		}
		var games []*record.Appearance
		for _, a := range d.accounts {
			games = append(games, a.history.GetAppearances()...)
		}
		kept, err := b.begin(ctx, 0, nil, keysOf(games))
		if err == nil {
			accept(kept.guard)
			err = kept.recall(ctx, time.Time{}, keysOf(games))
		}
		if err != nil {
			return err
		}
		for _, a := range d.accounts {
			h := &a.history
			h.Appearances = slices.DeleteFunc(h.Appearances, func(game *record.Appearance) bool {
				_, found := b.gameOf(game, kept.receipts)
				if !found {
					h.StreakBefore, a.changed = streakAfter(h.GetStreakBefore(), game), true
				}
				return !found
			})
		}
		return d.commit(ctx)
	})
}
