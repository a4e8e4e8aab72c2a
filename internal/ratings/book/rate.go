package book

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// reasonOneSide is why a co-operative match is not rated.
const reasonOneSide = "ONE_SIDE"

// Facts is what is known of a match beyond its result. It plays no part in telling two results apart.
type Facts struct {
	// UnratedReason, when set, records the result without moving a rating.
	UnratedReason string
	// Leavers are treated as leavers as well as those whom the result marks.
	Leavers []string
	// RepeatOnly refuses a match that has no receipt yet.
	RepeatOnly bool
}

// Rate rates a sorted result exactly once, and returns its receipt. It takes two round trips when nobody contends.
func (b *Book) Rate(ctx context.Context, now time.Time, r result.Result, facts Facts) (*record.Receipt, error) {
	digest := r.Digest()
	var receipt *record.Receipt
	err := retry(ctx, func() error {
		d, err := b.begin(ctx, now.UnixMilli(), r.PlayerIDs(), []string{r.MatchID})
		if err != nil {
			return err
		}
		switch receipt = d.receipts[r.MatchID]; {
		case receipt == nil && facts.RepeatOnly:
			return UnknownResult.Errorf("match %q has no result in playlist %q", r.MatchID, b.playlist)
		case receipt == nil:
			receipt = d.rate(r, digest, facts)
			d.saveReceipt(r.MatchID, receipt)
			return d.commit(ctx)
		case !bytes.Equal(receipt.GetDigest(), digest):
			return b.conflict(r.MatchID)
		}
		return b.confirm(ctx)
	})
	return receipt, err
}

func (b *Book) conflict(matchID string) error {
	return ResultConflict.Errorf("match %q already has a different result in playlist %q", matchID, b.playlist).With("match_id", matchID)
}

// rate applies a result to the draft's players.
func (d *draft) rate(r result.Result, digest []byte, facts Facts) *record.Receipt {
	settings, at := d.book.settings, r.PlayedAt.UnixMilli()
	receipt := &record.Receipt{Digest: digest, PlayedAt: at, Season: d.seasons.Current(), Sides: int32(len(r.Sides))}
	switch {
	case settings.From != "":
		receipt.UnratedReason = Borrowed.Reason
	case len(r.Sides) < 2:
		receipt.UnratedReason = reasonOneSide
	default:
		receipt.UnratedReason = facts.UnratedReason
	}
	if receipt.GetUnratedReason() != "" {
		return receipt
	}

	sides := make([]glicko2.Side, len(r.Sides))
	for i, side := range r.Sides {
		sides[i].Place = side.Place
		for _, p := range side.Players {
			sides[i].Players = append(sides[i].Players, glicko2.Player{
				Skill:         skillAt(d.standing(p.ID, at), at, settings.Period),
				Participation: p.Participation,
				Leaver:        settings.Ranked && (p.Leaver || slices.Contains(facts.Leavers, p.ID)),
			})
		}
	}

	ids := r.PlayerIDs()
	receipt.Changes = make([]*record.Change, len(ids))
	for i, after := range glicko2.Rate(sides, settings.Tau) {
		score := shareBeaten(sides, i)
		for k, p := range sides[i].Players {
			id := r.Sides[i].Players[k].ID
			position, _ := slices.BinarySearch(ids, id)
			receipt.Changes[position] = newChange(p, after[k], sides[i].Place, score)
			if p.Participation > 0 || p.Leaver {
				d.played(id, at, after[k], &record.Appearance{MatchId: r.MatchID, Position: int32(position)})
			}
		}
	}
	return receipt
}

func newChange(p glicko2.Player, after glicko2.Skill, place int, score float64) *record.Change {
	change := &record.Change{Before: record.NewSkill(p.Skill), After: record.NewSkill(after), Place: int32(place), Leaver: p.Leaver}
	if !p.Leaver {
		change.Score = score
	}
	if p.Participation != 1 {
		change.Participation = new(p.Participation)
	}
	return change
}

func shareBeaten(sides []glicko2.Side, own int) float64 {
	var total float64
	for i, other := range sides {
		if i != own {
			total += glicko2.Score(sides[own].Place, other.Place)
		}
	}
	return total / float64(len(sides)-1)
}

func (d *draft) played(playerID string, at int64, after glicko2.Skill, appearance *record.Appearance) {
	standing := d.standing(playerID, at)
	standing.Skill = record.NewSkill(after)
	standing.Games++
	standing.AsOf = d.latest(standing.GetAsOf(), at)
	if standing.LastPlayedAt != nil {
		at = d.latest(standing.GetLastPlayedAt(), at)
	}
	standing.LastPlayedAt = &at
	d.save(playerID, standing)

	history := &d.accounts[playerID].history
	history.Appearances = append(history.Appearances, appearance)
	history.Appearances = history.Appearances[max(len(history.Appearances)-HistoryLength, 0):]
}

// latest moves a stored time on to a game's. An old game that is replayed late does not turn it back,
// or the same absence would count twice; a stored time in the future is a mistake, and gives way.
func (d *draft) latest(stored, game int64) int64 {
	if stored > d.now {
		return game
	}
	return max(stored, game)
}
