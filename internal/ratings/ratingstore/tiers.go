package ratingstore

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// A tier is worked out whenever it is read, from the shown rating, the config and the leaderboard as they are then.
// All that is stored is the name of the tier that the player held after their last change, to which the margin applies.
// Absence only lowers a shown rating, so it does not matter when anybody looks.

// earned returns the index of the highest tier that a shown rating allows, whatever the player's place.
func earned(ladder *playlist.Ladder, shown float64, held string) int {
	var margin float64
	for i, tier := range slices.Backward(ladder.Tiers) {
		if tier.Name == held {
			margin = ladder.Margin
		}
		if shown >= tier.From-margin {
			return i
		}
	}
	return 0
}

// tierOf returns a placed player's tier, or nil if there are none. A rank of 0 is no place among the leaders.
func tierOf(ladder *playlist.Ladder, shown float64, held string, rank int) *record.Tier {
	if ladder == nil {
		return nil
	}
	tiers, i := ladder.Tiers, earned(ladder, shown, held)
	for tiers[i].Top > 0 && (rank == 0 || rank > tiers[i].Top) {
		i--
	}
	progress := 1.0
	if i+1 < len(tiers) && tiers[i+1].From > tiers[i].From {
		progress = min(max((shown-tiers[i].From)/(tiers[i+1].From-tiers[i].From), 0), 1)
	}
	return &record.Tier{Name: tiers[i].Name, Number: int32(i + 1), Progress: progress}
}

// holdTier notes the tier that a standing has earned, after a change to it.
func (d *draft) holdTier(s *record.Standing) {
	settings, _ := d.ratings.termsOf(d.seasons, s.GetSeason(), d.now)
	s.HeldTier = heldTier(settings, s, s.Plain().Shown())
}

func heldTier(settings playlist.Rating, s *record.Standing, shown float64) string {
	if settings.Ladder == nil || !placed(s, settings) {
		return ""
	}
	return settings.Ladder.Tiers[earned(settings.Ladder, shown, s.GetHeldTier())].Name
}

// tiers returns those of some players at a time, with the draft's changes. It reads the leaderboard only if one of them
// has the rating for a tier that goes by place.
func (d *draft) tiers(ctx context.Context, playerIDs []string, at int64) ([]*record.Tier, error) {
	settings, tiers := d.ratings.settings, make([]*record.Tier, len(playerIDs))
	if settings.Ladder == nil {
		return tiers, nil
	}
	var leaders []string
	for i, id := range playerIDs {
		if d.accounts[id] == nil {
			continue
		}
		s := d.standing(id, at)
		if !placed(s, settings) {
			continue
		}
		shown, rank := skillAt(s, at, settings.Period).Shown(), 0
		if settings.Ladder.Tiers[earned(settings.Ladder, shown, s.GetHeldTier())].Top > 0 {
			if leaders == nil {
				var err error
				if leaders, err = d.leadersNow(ctx); err != nil {
					return nil, err
				}
			}
			rank = slices.Index(leaders, id) + 1
		}
		tiers[i] = tierOf(settings.Ladder, shown, s.GetHeldTier(), rank)
	}
	return tiers, nil
}

// leadersNow returns the head of the leaderboard as the draft's commit would leave it.
func (d *draft) leadersNow(ctx context.Context) ([]string, error) {
	if d.leaders == nil {
		query := wholeBoard(d.seasons.Current())
		query.Limit = slices.MaxFunc(d.ratings.settings.Ladder.Tiers, func(a, b playlist.Tier) int { return cmp.Compare(a.Top, b.Top) }).Top
		// Each of the draft's players may leave the head, and let one more in.
		query.Limit += len(d.accounts)
		var err error
		if d.leaders, err = d.ratings.part.Range(ctx, query); err != nil {
			return nil, err
		}
	}
	entries := slices.DeleteFunc(slices.Clone(d.leaders), func(e store.Entry) bool { return d.accounts[e.Member] != nil && d.accounts[e.Member].changed })
	var moved store.Txn
	for id, a := range d.accounts {
		if a.changed {
			d.ratings.place(&moved, id, &a.player, d.seasons, d.seasons.Current(), d.now)
		}
	}
	for _, change := range moved.Index {
		entries = append(entries, change.Entry)
	}
	slices.SortFunc(entries, func(a, b store.Entry) int {
		return cmp.Or(cmp.Compare(a.Score, b.Score), strings.Compare(a.Member, b.Member))
	})
	return members(entries), nil
}
