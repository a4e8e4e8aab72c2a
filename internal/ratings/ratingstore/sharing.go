package ratingstore

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// A playlist that shares another's ratings keeps its receipts there, under keys of its own, since a receipt and the
// ratings that it moved are one commit. The config may start or stop the sharing at any time, so the playlist also notes
// each place where it has left receipts, and a result that has none here is looked for in those.

// usedBy returns the same ratings, for the matches of a playlist.
func (b *Store) usedBy(playlistID string) *Store {
	view := *b
	if view.sharer = playlistID; playlistID == b.playlist {
		view.sharer = ""
	}
	return &view
}

func receiptKey(sharer, matchID string) string {
	if sharer == "" {
		return receiptPrefix + matchID
	}
	return sharedReceiptPrefix + sharer + "/" + matchID
}

func parseReceiptKey(key string) (sharer, matchID string) {
	if matchID, own := strings.CutPrefix(key, receiptPrefix); own {
		return "", matchID
	}
	sharer, matchID, _ = strings.Cut(strings.TrimPrefix(key, sharedReceiptPrefix), "/")
	return sharer, matchID
}

func (b *Store) receiptKeys(matchIDs ...string) []string {
	return prefixed(receiptKey(b.sharer, ""), matchIDs)
}

// receipt returns that of a match of the playlist that the draft is for, or nil.
func (d *draft) receipt(matchID string) *record.Receipt {
	return d.receipts[receiptKey(d.ratings.sharer, matchID)]
}

// findReceipts makes sure of the receipts that the draft lacks: it brings in those that have moved to the archive, and
// returns where those are that other ratings hold. No result for these matches was sent before firstSent, which may be zero.
func (d *draft) findReceipts(ctx context.Context, firstSent time.Time, matchIDs ...string) (elsewhere map[string]*draft, err error) {
	b := d.ratings
	if err := d.recall(ctx, firstSent, b.receiptKeys(matchIDs...)); err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(matchIDs), func(id string) bool { return d.receipt(id) != nil })
	elsewhere = map[string]*draft{}
	for homes, i := append([]string{b.name()}, d.sharedWith()...), 0; i < len(homes) && len(missing) > 0; i++ {
		if homes[i] == b.playlist {
			continue
		}
		other := b.all.open(homes[i], b.settings).usedBy(b.name())
		found, err := other.begin(ctx, 0, nil, other.receiptKeys(missing...))
		if err == nil {
			err = found.recall(ctx, firstSent, other.receiptKeys(missing...))
		}
		if err != nil {
			return nil, err
		}
		homes = append(homes, found.sharedWith()...)
		d.noted = d.noted || slices.Contains(found.sharedWith(), b.playlist)
		for _, id := range missing {
			if found.receipt(id) != nil {
				elsewhere[id] = found
			}
		}
	}
	return elsewhere, nil
}

// sharedWith is empty unless the draft is of the playlist's own ratings.
func (d *draft) sharedWith() []string {
	if d.ratings.sharer != "" {
		return nil
	}
	return d.seasons.GetSharedWith()
}

// beginAtReceipt begins a draft of the ratings that hold a match's receipt, with that receipt if there is one.
func (b *Store) beginAtReceipt(ctx context.Context, now int64, matchID string) (*draft, error) {
	d, err := b.begin(ctx, now, nil, b.receiptKeys(matchID))
	if err != nil {
		return nil, err
	}
	elsewhere, err := d.findReceipts(ctx, time.Time{}, matchID)
	if err != nil || elsewhere[matchID] == nil {
		return d, err
	}
	holder, _, err := b.all.Own(ctx, elsewhere[matchID].ratings.playlist)
	if err != nil {
		return nil, err
	}
	return holder.usedBy(b.name()).beginAtReceipt(ctx, now, matchID)
}

// noteSharing must come before a sharer's first receipt.
func (b *Store) noteSharing(ctx context.Context) error {
	d, err := b.all.open(b.sharer, b.settings).begin(ctx, 0, nil, nil)
	if err != nil || slices.Contains(d.seasons.GetSharedWith(), b.playlist) {
		return err
	}
	d.seasons.SharedWith = append(d.seasons.SharedWith, b.playlist)
	d.seasonsChanged = true
	return d.commit(ctx)
}
