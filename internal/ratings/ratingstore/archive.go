package ratingstore

import (
	"bytes"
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
// and expects. So a draft that finds no receipt also knows whether it may have moved. The guard has a bookmark, and the
// archive is read as it was there. So what a restored store has forgotten, the archive does not tell it, and an archive
// that does not reach the bookmark is another, an emptied one or an older backup.
// A copy in the store always comes before the archive's: a correction writes the receipt back, and it moves again later.

// Archive keeps receipts by shelf and key. What it has at a bookmark never changes.
type Archive interface {
	// KeepReceipts adds receipts durably to those at the guard's bookmark, and returns the bookmark that has both.
	KeepReceipts(ctx context.Context, shelf string, bookmark []byte, receipts map[string][]byte) ([]byte, error)
	// Receipts returns those that it has.
	Receipts(ctx context.Context, shelf string, bookmark []byte, keys []string) (map[string][]byte, error)
	// ReceiptKeys returns the key of every receipt, in no order. A key may come twice.
	ReceiptKeys(ctx context.Context, shelf string, bookmark []byte) ([]string, error)
	// Reaches reports whether it has all that was kept up to a bookmark.
	Reaches(ctx context.Context, shelf string, bookmark []byte) (bool, error)
	// SkipTo takes a bookmark that it does not reach, and returns one that it does, with what it has of the same receipts.
	SkipTo(ctx context.Context, shelf string, bookmark []byte) ([]byte, error)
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
		found, err = a.Receipts(ctx, d.guard.GetShelf(), d.guard.GetBookmark(), keys)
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
	archive := d.ratings.all.Archive
	if len(d.guard.GetBookmark()) == 0 {
		return nil
	} else if archive == nil {
		return refuse("this process has none")
	}
	reaches, err := archive.Reaches(ctx, d.guard.GetShelf(), d.guard.GetBookmark())
	if err == nil && !reaches {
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
	if err := d.checkArchive(ctx); err != nil {
		return false, err
	}
	receipts := map[string][]byte{}
	for _, entry := range entries {
		d.txn.Unindex = append(d.txn.Unindex, store.IndexChange{Index: writtenIndex, Entry: entry})
		if d.has(entry.Member) {
			receipts[entry.Member], d.txn.Delete = d.read[entry.Member].Value, append(d.txn.Delete, entry.Member)
			d.guard.MovedThrough = new(max(d.guard.GetMovedThrough(), int64(entry.Score)))
		}
	}
	if len(receipts) > 0 {
		if d.guard.Bookmark, err = b.all.Archive.KeepReceipts(ctx, d.guard.GetShelf(), d.guard.GetBookmark(), receipts); err != nil {
			return false, err
		}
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
		return b.acceptLoss(ctx, d.guard.GetShelf(), d.guard.GetBookmark())
	})
	return playlists, err
}

func (b *Store) acceptLoss(ctx context.Context, shelf string, lost []byte) (err error) {
	var bookmark []byte
	if archive := b.all.Archive; archive != nil {
		left, err := archive.ReceiptKeys(ctx, shelf, lost)
		if err == nil && len(left) > 0 {
			bookmark, err = archive.SkipTo(ctx, shelf, lost)
		}
		if err != nil {
			return err
		}
	}
	accept := func(g *record.Guard) bool {
		// Another run may have accepted the loss, and receipts may have moved since.
		if g.GetShelf() != shelf || !bytes.Equal(g.GetBookmark(), lost) {
			return false
		}
		if g.Bookmark = bookmark; bookmark == nil {
			g.Shelf, g.Indexed, g.MovedThrough = "", false, nil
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
