package ratingstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// Unrated returns those of the sorted results that have no receipt yet. It refuses one that contradicts its receipt.
func (b *Store) Unrated(ctx context.Context, results []result.Result) ([]result.Result, error) {
	var unrated []result.Result
	var conflicts []string
	for batch := range slices.Chunk(results, batchSize) {
		d, err := b.begin(ctx, 0, nil, b.receiptKeys(matchIDs(batch)...))
		if err != nil {
			return nil, err
		}
		fresh, different, err := d.sift(ctx, batch)
		if err != nil {
			return nil, err
		}
		unrated, conflicts = append(unrated, fresh...), append(conflicts, different...)
	}
	if len(conflicts) > 1 {
		return nil, ResultConflict.Errorf("%v, and so do %d more matches", b.conflict(conflicts[0]), len(conflicts)-1)
	} else if len(conflicts) == 1 {
		return nil, b.conflict(conflicts[0])
	}
	return unrated, nil
}

// Replay rates sorted results in the order given, each exactly once and as of its own time, many to a commit.
// It calls progress with the size of each batch that is done.
func (b *Store) Replay(ctx context.Context, now time.Time, results []result.Result, progress func(matches int)) error {
	for len(results) > 0 {
		batch, playerIDs := nextBatch(results)
		err := retry(ctx, func() error {
			d, err := b.begin(ctx, now.UnixMilli(), playerIDs, b.receiptKeys(matchIDs(batch)...), b.scoredModes(batch...)...)
			if err != nil {
				return err
			}
			unrated, conflicts, err := d.sift(ctx, batch)
			if err != nil {
				return err
			}
			if len(conflicts) > 0 {
				return b.conflict(conflicts[0])
			}
			for _, r := range unrated {
				if err := d.rate(ctx, r, Facts{}); err != nil {
					return err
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

// sift returns the results that have no receipt, and the ids of those that are none of the results in theirs.
func (d *draft) sift(ctx context.Context, results []result.Result) (unrated []result.Result, conflicts []string, err error) {
	elsewhere, err := d.findReceipts(ctx, time.Time{}, matchIDs(results)...)
	for _, r := range results {
		if revisions := cmp.Or(elsewhere[r.MatchID], d).receipt(r.MatchID).Revisions(); len(revisions) == 0 {
			unrated = append(unrated, r)
		} else if repeated(r, revisions) < 0 {
			conflicts = append(conflicts, r.MatchID)
		}
	}
	return unrated, conflicts, err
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
