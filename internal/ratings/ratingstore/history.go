package ratingstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// HistoryLength is how many of a player's results can be looked up by player.
const HistoryLength = 30

// Game is one player's part in a rated result.
type Game struct {
	MatchID string
	Receipt *record.Receipt
	Change  *record.Change
}

// History returns up to limit of a player's latest games, newest first.
func (b *Store) History(ctx context.Context, playerID string, limit int) ([]Game, error) {
	history := &record.History{}
	if err := b.get(ctx, historyPrefix+playerID, history); err != nil || len(history.GetAppearances()) == 0 {
		return nil, err
	}
	appearances := history.GetAppearances()
	slices.Reverse(appearances)
	appearances = appearances[:min(limit, len(appearances))]

	matchIDs := make([]string, len(appearances))
	for i, appearance := range appearances {
		matchIDs[i] = appearance.GetMatchId()
	}
	d, err := b.begin(ctx, 0, nil, matchIDs)
	if err != nil {
		return nil, err
	}
	games := make([]Game, len(appearances))
	for i, id := range matchIDs {
		changes, position := d.receipts[id].GetChanges(), int(appearances[i].GetPosition())
		if position >= len(changes) {
			return nil, fmt.Errorf("the receipt of match %q in playlist %q is missing or damaged", id, b.playlist)
		}
		games[i] = Game{MatchID: id, Receipt: d.receipts[id], Change: changes[position]}
	}
	return games, nil
}
