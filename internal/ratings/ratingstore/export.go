package ratingstore

import (
	"context"
	"maps"
	"slices"

	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// Export emits the playlist, its players and its receipts, each in order of id, all as they were at one moment.
func (b *Store) Export(ctx context.Context, emit func(*record.Line) error) error {
	return b.atOneMoment(ctx, func(b *Store) error {
		modes, err := idsIn(ctx, b.part, spreadsPrefix)
		if err != nil {
			return err
		}
		d, err := b.begin(ctx, 0, nil, nil, modes...)
		if err != nil {
			return err
		}
		maps.DeleteFunc(d.spreads, func(mode string, _ *record.Spreads) bool { return !d.has(spreadsPrefix + mode) })
		// This comes before the first line, so that a missing archive is found at once.
		receiptKeys, err := d.allReceiptKeys(ctx)
		if err != nil {
			return err
		}
		head := &record.ExportedPlaylist{Seasons: d.seasons, Settings: record.NewSettings(b.settings), Spreads: d.spreads}
		if err := emit(&record.Line{Kind: &record.Line_Playlist{Playlist: head}}); err != nil {
			return err
		}
		if err := b.exportPlayers(ctx, emit); err != nil {
			return err
		}
		return b.exportReceipts(ctx, receiptKeys, emit)
	})
}

func (d *draft) allReceiptKeys(ctx context.Context) ([]string, error) {
	rest, err := idsIn(ctx, d.ratings.part, anyReceiptPrefix)
	keys := prefixed(anyReceiptPrefix, rest)
	if err != nil || d.guard.MovedThrough == nil {
		return keys, err
	}
	err = d.useArchive(ctx, func(a Archive) error {
		moved, err := a.ReceiptKeys(ctx, d.guard.GetShelf(), d.guard.GetBookmark())
		keys = append(keys, moved...)
		return err
	})
	slices.Sort(keys)
	return slices.Compact(keys), err
}

func (b *Store) exportPlayers(ctx context.Context, emit func(*record.Line) error) error {
	ids, err := idsIn(ctx, b.part, playerPrefix)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, batchSize) {
		d, err := b.begin(ctx, 0, batch, nil)
		if err != nil {
			return err
		}
		for _, id := range batch {
			if !d.has(playerPrefix + id) {
				continue
			}
			a := d.accounts[id]
			player := &record.ExportedPlayer{
				Id: id, Account: a.player.GetAccount(), Standings: a.player.GetStandings(),
				History: a.history.GetAppearances(), StreakBefore: a.history.GetStreakBefore(),
			}
			if err := emit(&record.Line{Kind: &record.Line_Player{Player: player}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Store) exportReceipts(ctx context.Context, keys []string, emit func(*record.Line) error) error {
	for batch := range slices.Chunk(keys, batchSize) {
		receipts, err := b.readReceipts(ctx, batch)
		if err != nil {
			return err
		}
		for _, key := range batch {
			if receipts[key] == nil {
				continue
			}
			receipt := &record.ExportedReceipt{Receipt: receipts[key]}
			receipt.Sharer, receipt.MatchId = parseReceiptKey(key)
			if err := emit(&record.Line{Kind: &record.Line_Receipt{Receipt: receipt}}); err != nil {
				return err
			}
		}
	}
	return nil
}
