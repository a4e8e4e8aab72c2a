package ratingstore

import (
	"context"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// adopt gives a receipt of store format 1 its players' numbers, so that it can be voided, and returns their ids by position.
//
// That format kept neither numbers nor a record of ratings that were set by hand. So the players are found by reading
// every history, and each one's ratings since must follow one from another.
func (d *draft) adopt(ctx context.Context, matchID string) ([]string, error) {
	receipt := d.receipt(matchID)
	refuse := func(why string) error {
		return NotVoidable.Errorf("match %q was rated by an earlier release, which kept too little to void it now that %s; set its players' ratings instead", matchID, why)
	}
	if receipt.GetSeason() != d.seasons.Current() {
		return nil, refuse("its season is over")
	}
	isTheGame := func(a *record.Appearance) bool { return keyOf(a) == receiptKey("", matchID) }
	ids, err := d.ratings.whoPlayed(ctx, len(receipt.GetChanges()), isTheGame)
	if err == nil {
		err = d.addPlayers(ctx, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" }))
	}
	if err != nil {
		return nil, err
	}
	for i, change := range receipt.GetChanges() {
		if change.Share() == 0 && !change.GetLeaver() {
			continue
		}
		a := d.accounts[ids[i]]
		if a == nil || !slices.ContainsFunc(a.history.GetAppearances(), isTheGame) {
			return nil, refuse("one of its players has been erased, or has it in their history no more")
		}
		history, standing := a.history.GetAppearances(), d.standing(ids[i], d.now)
		games, err := d.ratings.games(ctx, history[slices.IndexFunc(history, isTheGame):])
		if err != nil {
			return nil, err
		}
		if !leadTo(games, standing.GetSkill().GetRating()) || standing.GetOverrides() != nil {
			return nil, refuse("the rating of one of its players has been set by hand")
		}
		change.Account = d.number(ids[i])
		change.Prior = &record.Prior{LastPlayedAt: standing.LastPlayedAt, ShownOffset: change.GetBefore().GetShownOffset()}
	}
	return ids, nil
}

// whoPlayed returns, by position, the players whose histories have a game.
func (b *Store) whoPlayed(ctx context.Context, positions int, isTheGame func(*record.Appearance) bool) ([]string, error) {
	ids := make([]string, positions)
	return ids, b.part.Keys(ctx, historyPrefix, func(keys []string) error {
		stored, err := b.part.Get(ctx, keys...)
		for i := 0; i < len(keys) && err == nil; i++ {
			var history record.History
			err = b.decode(keys[i], stored[i], &history)
			for _, a := range history.GetAppearances() {
				if isTheGame(a) && int(a.GetPosition()) < positions {
					ids[a.GetPosition()] = strings.TrimPrefix(keys[i], historyPrefix)
				}
			}
		}
		return err
	})
}

// leadTo reports whether each game started from the rating that the one before it left, and the last left this one.
func leadTo(games []Game, rating float64) bool {
	for _, game := range slices.Backward(games) {
		before, after := game.Change.GetBefore(), game.Change.GetAfter()
		if game.Adjustment != nil {
			before, after = game.Adjustment.GetBefore(), game.Adjustment.GetAfter()
		}
		if after.GetRating() != rating {
			return false
		}
		rating = before.GetRating()
	}
	return true
}
