package ratingstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Export emits the playlist, its players and its receipts, each in order of id.
//
// It takes many reads, so it fails if a result was rated or a season started meanwhile: the copy could then
// hold a receipt without the ratings that it vouches for.
func (b *Store) Export(ctx context.Context, emit func(*record.Line) error) error {
	seasons, err := b.Seasons(ctx)
	if err != nil {
		return err
	}
	seasons.Playlist = b.playlist
	matches, err := b.ids(ctx, receiptPrefix)
	if err != nil {
		return err
	}
	head := &record.ExportedPlaylist{Seasons: seasons, Settings: record.NewSettings(b.settings)}
	if head.Spreads, err = b.allSpreads(ctx); err != nil {
		return err
	}
	if err := emit(&record.Line{Kind: &record.Line_Playlist{Playlist: head}}); err != nil {
		return err
	}
	if err := b.exportPlayers(ctx, emit); err != nil {
		return err
	}

	seasonsNow, err := b.Seasons(ctx)
	if err != nil {
		return err
	}
	matchesNow, err := b.ids(ctx, receiptPrefix)
	if err != nil {
		return err
	}
	if len(matchesNow) != len(matches) || seasonsNow.Current() != seasons.Current() {
		return fmt.Errorf("playlist %q changed during the export; stop sending results, or export from a copy of the store", b.playlist)
	}
	return b.exportReceipts(ctx, matches, emit)
}

func (b *Store) allSpreads(ctx context.Context) (map[string]*record.Spreads, error) {
	modes, err := b.ids(ctx, spreadsPrefix)
	if err != nil {
		return nil, err
	}
	d, err := b.begin(ctx, 0, nil, nil, modes...)
	if err != nil {
		return nil, err
	}
	return d.spreads, nil
}

func (b *Store) exportPlayers(ctx context.Context, emit func(*record.Line) error) error {
	ids, err := b.ids(ctx, playerPrefix)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, batchSize) {
		d, err := b.begin(ctx, 0, batch, nil)
		if err != nil {
			return err
		}
		for _, id := range batch {
			a := d.accounts[id]
			if a.version == store.Absent {
				continue // erased since the keys were listed
			}
			player := &record.ExportedPlayer{Id: id, Standings: a.player.GetStandings(), History: a.history.GetAppearances()}
			if err := emit(&record.Line{Kind: &record.Line_Player{Player: player}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Store) exportReceipts(ctx context.Context, matchIDs []string, emit func(*record.Line) error) error {
	for batch := range slices.Chunk(matchIDs, batchSize) {
		d, err := b.begin(ctx, 0, nil, batch)
		if err != nil {
			return err
		}
		for _, id := range batch {
			receipt := &record.ExportedReceipt{MatchId: id, Receipt: d.receipts[id]}
			if err := emit(&record.Line{Kind: &record.Line_Receipt{Receipt: receipt}}); err != nil {
				return err
			}
		}
	}
	return nil
}
