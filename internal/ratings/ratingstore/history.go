package ratingstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// HistoryLength is how many of a player's results can be looked up by player, and how many corrections besides.
const HistoryLength = 30

// Game is one player's part in a rated result, or in a correction of one.
type Game struct {
	Playlist, MatchID string
	Revision          uint32
	// Receipt is that of the revision.
	Receipt *record.Receipt
	Change  *record.Change
	// Correction and Adjustment are nil for a result.
	Correction *record.Correction
	Adjustment *record.Adjustment
}

// History returns up to limit of a player's latest games and corrections, newest first.
func (b *Store) History(ctx context.Context, playerID string, limit int) ([]Game, error) {
	history := &record.History{}
	if err := b.get(ctx, historyPrefix+playerID, history); err != nil || len(history.GetAppearances()) == 0 {
		return nil, err
	}
	appearances := history.GetAppearances()
	slices.Reverse(appearances)
	return b.games(ctx, appearances[:min(limit, len(appearances))])
}

func (b *Store) games(ctx context.Context, appearances []*record.Appearance) ([]Game, error) {
	receipts, err := b.readReceipts(ctx, keysOf(appearances))
	if err != nil {
		return nil, err
	}
	games := make([]Game, len(appearances))
	for i, a := range appearances {
		game, found := b.gameOf(a, receipts)
		if !found {
			return nil, fmt.Errorf("the receipt of match %q in playlist %q is missing or damaged", game.MatchID, game.Playlist)
		}
		games[i] = game
	}
	return games, nil
}

func (b *Store) gameOf(a *record.Appearance, receipts map[string]*record.Receipt) (game Game, found bool) {
	game = Game{Playlist: cmp.Or(a.GetSharer(), b.playlist), MatchID: a.GetMatchId(), Revision: a.GetRevision()}
	game.Receipt = item(receipts[keyOf(a)].Revisions(), int(a.GetRevision()))
	game.Change = item(game.Receipt.GetChanges(), int(a.GetPosition()))
	game.Correction = item(game.Receipt.GetCorrections(), int(a.GetCorrection())-1)
	game.Adjustment = game.Correction.Of(a.GetPosition())
	return game, game.Change != nil && (a.GetCorrection() == 0 || game.Adjustment != nil)
}

// item returns nil for an index that is out of range.
func item[T any](list []*T, index int) *T {
	if index < 0 || index >= len(list) {
		return nil
	}
	return list[index]
}

func keyOf(a *record.Appearance) string { return receiptKey(a.GetSharer(), a.GetMatchId()) }

func keysOf(appearances []*record.Appearance) []string {
	keys := make([]string, len(appearances))
	for i, a := range appearances {
		keys[i] = keyOf(a)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// readReceipts returns those that there are under some keys, in the store or the archive.
func (b *Store) readReceipts(ctx context.Context, keys []string) (map[string]*record.Receipt, error) {
	d, err := b.begin(ctx, 0, nil, keys)
	if err != nil {
		return nil, err
	}
	return d.receipts, d.recall(ctx, time.Time{}, keys)
}

// appear adds to a history. Results and corrections are counted apart, so that a run of refunds pushes no game out.
func (a *account) appear(newest *record.Appearance) {
	h := &a.history
	h.Appearances = append(h.Appearances, newest)
	count := 0
	for i, other := range slices.Backward(h.Appearances) {
		if (other.GetCorrection() == 0) != (newest.GetCorrection() == 0) {
			continue
		}
		if count++; count > HistoryLength {
			h.StreakBefore, h.Appearances = streakAfter(h.GetStreakBefore(), other), slices.Delete(h.Appearances, i, i+1)
			return
		}
	}
}

// counts reports whether an appearance is a result that stands.
func counts(a *record.Appearance) bool { return a.GetCorrection() == 0 && !a.GetVoided() }

func streakAfter(streak int32, appearances ...*record.Appearance) int32 {
	for _, a := range appearances {
		if counts(a) {
			streak = result.Streak(streak, float64(a.GetOutcome()+1)/2)
		}
	}
	return streak
}
