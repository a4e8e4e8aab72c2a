package ledger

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
func (l *Ledger) Rate(ctx context.Context, now time.Time, r result.Result, facts Facts) (*record.Receipt, error) {
	digest := r.Digest()
	var receipt *record.Receipt
	err := retry(ctx, func() error {
		d, err := l.begin(ctx, now.UnixMilli(), r.PlayerIDs(), []string{r.MatchID})
		if err != nil {
			return err
		}
		switch receipt = d.receipts[r.MatchID]; {
		case receipt == nil && facts.RepeatOnly:
			return UnknownResult.Errorf("match %q has no result in playlist %q", r.MatchID, l.playlist)
		case receipt == nil:
			receipt = d.rate(r, digest, facts)
			d.saveReceipt(r.MatchID, receipt)
			return d.commit(ctx)
		case !bytes.Equal(receipt.GetDigest(), digest):
			return l.conflict(r.MatchID)
		}
		return l.confirm(ctx)
	})
	return receipt, err
}

func (l *Ledger) conflict(matchID string) error {
	return ResultConflict.Errorf("match %q already has a different result in playlist %q", matchID, l.playlist).With("match_id", matchID)
}

// rate applies a result to the draft's players.
func (d *draft) rate(r result.Result, digest []byte, facts Facts) *record.Receipt {
	settings, at := d.ledger.settings, r.PlayedAt.UnixMilli()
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

// Unrated returns those of the sorted results that have no receipt yet. It refuses one that contradicts its receipt.
func (l *Ledger) Unrated(ctx context.Context, results []result.Result) ([]result.Result, error) {
	var unrated []result.Result
	var conflicts []string
	for batch := range slices.Chunk(results, batchSize) {
		d, err := l.begin(ctx, 0, nil, matchIDs(batch))
		if err != nil {
			return nil, err
		}
		for _, r := range batch {
			if receipt := d.receipts[r.MatchID]; receipt == nil {
				unrated = append(unrated, r)
			} else if !bytes.Equal(receipt.GetDigest(), r.Digest()) {
				conflicts = append(conflicts, r.MatchID)
			}
		}
	}
	if len(conflicts) > 1 {
		return nil, ResultConflict.Errorf("%v, and so do %d more matches", l.conflict(conflicts[0]), len(conflicts)-1)
	} else if len(conflicts) == 1 {
		return nil, l.conflict(conflicts[0])
	}
	return unrated, nil
}

// Replay rates sorted results in the order given, each exactly once and as of its own time, many to a commit.
// It calls progress with the size of each batch that is done.
func (l *Ledger) Replay(ctx context.Context, now time.Time, results []result.Result, progress func(matches int)) error {
	for len(results) > 0 {
		batch, playerIDs := nextBatch(results)
		err := retry(ctx, func() error {
			d, err := l.begin(ctx, now.UnixMilli(), playerIDs, matchIDs(batch))
			if err != nil {
				return err
			}
			for _, r := range batch {
				if receipt := d.receipts[r.MatchID]; receipt == nil {
					d.saveReceipt(r.MatchID, d.rate(r, r.Digest(), Facts{}))
				} else if !bytes.Equal(receipt.GetDigest(), r.Digest()) {
					return l.conflict(r.MatchID)
				}
			}
			return d.commit(ctx)
		})
		if err != nil {
			return err
		}
		progress(len(batch))
		results = results[len(batch):]
	}
	return nil
}

// nextBatch takes results from the front until they, or their players, fill a batch.
func nextBatch(results []result.Result) (batch []result.Result, playerIDs []string) {
	seen := map[string]bool{}
	for len(batch) < min(len(results), batchSize) && len(playerIDs) < batchSize {
		for _, id := range results[len(batch)].PlayerIDs() {
			if !seen[id] {
				seen[id] = true
				playerIDs = append(playerIDs, id)
			}
		}
		batch = results[:len(batch)+1]
	}
	return batch, playerIDs
}

func matchIDs(results []result.Result) []string {
	ids := make([]string, len(results))
	for i, r := range results {
		ids[i] = r.MatchID
	}
	return ids
}
