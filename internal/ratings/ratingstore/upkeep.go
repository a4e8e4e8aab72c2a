package ratingstore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

const (
	// sweepsPerPeriod sets how far a leaderboard may lag behind absence: a hundredth of a rating period.
	sweepsPerPeriod = 100
	// sweepLease is how long a sweep that has stopped making progress keeps the others away.
	sweepLease = 30 * time.Second
)

var errLeaseLost = errors.New("another process took over the leaderboard's upkeep")

// boardState is the two records that describe a playlist's leaderboards.
type boardState struct {
	seasons       record.Seasons
	upkeep        record.Upkeep
	upkeepVersion store.Version
	// empty means that the playlist has never been written to.
	empty bool
}

func (b *Store) readBoardState(ctx context.Context) (*boardState, error) {
	stored, err := b.part.Get(ctx, seasonsKey, upkeepKey)
	if err != nil {
		return nil, err
	}
	state := &boardState{upkeepVersion: stored[1].Version, empty: stored[0].Version == store.Absent}
	return state, errors.Join(b.decode(seasonsKey, stored[0], &state.seasons), b.decode(upkeepKey, stored[1], &state.upkeep))
}

// Upkeep sweeps the leaderboards if that is due and nobody else is at it. A sweep scores every entry again,
// which is how an absent player sinks while ranks stay a plain index lookup.
func (b *Store) Upkeep(ctx context.Context, clock clockwork.Clock) error {
	s, err := b.newSweep(ctx, clock)
	if err != nil {
		return err
	}
	// A time far in the future was written by a wrong clock, and must not put upkeep off until then.
	lease := s.upkeep.GetLeasedUntil() - s.began
	if lease > 0 && lease <= 2*sweepLease.Milliseconds() {
		return nil
	}
	age := max(s.began-s.upkeep.GetAsOf(), s.upkeep.GetAsOf()-s.began-sweepLease.Milliseconds())
	stale := age >= max(b.settings.Period/sweepsPerPeriod, time.Second).Milliseconds()
	rebuild := s.upkeep.GetRebuilding() || !s.upkeep.GetMigrated() ||
		!proto.Equal(s.upkeep.GetSettings(), record.NewSettings(b.settings)) || s.upkeep.GetFinalThrough() < s.seasons.Current()-1
	if !stale && !rebuild {
		return nil
	}
	if err := s.run(ctx, rebuild); !errors.Is(err, errLeaseLost) {
		return err
	}
	return nil
}

// Rebuild makes every season's leaderboard again from the players' records, taking over from any sweep under way.
func (b *Store) Rebuild(ctx context.Context, clock clockwork.Clock) error {
	s, err := b.newSweep(ctx, clock)
	if err != nil {
		return err
	}
	s.upkeep.FinalThrough, s.takeOver = 0, true
	return s.run(ctx, true)
}

// sweep is one pass over a playlist's leaderboards, under a lease that each of its commits renews and expects.
type sweep struct {
	*Store
	*boardState
	clock clockwork.Clock
	began int64
	// takeOver makes the next commit take the lease whoever holds it.
	takeOver bool
}

func (b *Store) newSweep(ctx context.Context, clock clockwork.Clock) (*sweep, error) {
	began := clock.Now().UnixMilli()
	state, err := b.readBoardState(ctx)
	if err != nil {
		return nil, err
	}
	wrote, err := b.keepComingSeason(ctx, began, &state.seasons)
	if wrote && err == nil {
		state, err = b.readBoardState(ctx)
	}
	return &sweep{Store: b, boardState: state, clock: clock, began: began}, err
}

// run visits those on the current leaderboard. A rebuild visits every player, because who is on it may have changed.
func (s *sweep) run(ctx context.Context, rebuild bool) error {
	s.upkeep.Rebuilding = rebuild
	_, err := s.commitUnderLease(ctx, nil)
	switch {
	case err != nil, s.empty:
	case rebuild:
		err = s.eachBatchOfPlayers(ctx, func(ids []string) error { return s.rescore(ctx, ids) })
	default:
		err = s.visitBoard(ctx)
	}
	if err != nil {
		return err
	}
	s.upkeep = record.Upkeep{Settings: record.NewSettings(s.settings), AsOf: s.began, FinalThrough: s.seasons.Current() - 1, Migrated: true}
	_, err = s.saveUpkeep(ctx, nil)
	return err
}

func (b *Store) eachBatchOfPlayers(ctx context.Context, visit func(ids []string) error) error {
	return b.part.Keys(ctx, playerPrefix, func(keys []string) error {
		for batch := range slices.Chunk(keys, batchSize) {
			ids := make([]string, len(batch))
			for i, key := range batch {
				ids[i] = strings.TrimPrefix(key, playerPrefix)
			}
			if err := visit(ids); err != nil {
				return err
			}
		}
		return nil
	})
}

// visitBoard goes from worst to best. Absence only lowers, so an entry moves behind the cursor and is met once.
func (s *sweep) visitBoard(ctx context.Context) error {
	query := wholeBoard(s.seasons.Current())
	query.Descending, query.Limit = true, batchSize
	for {
		entries, err := s.part.Range(ctx, query)
		if err != nil || len(entries) == 0 {
			return err
		}
		if err := s.rescore(ctx, members(entries)); err != nil {
			return err
		}
		query.After = &entries[len(entries)-1]
	}
}

// rescore writes each player's entries in a transaction of their own, so that one who is playing holds up no other.
func (s *sweep) rescore(ctx context.Context, ids []string) error {
	return retry(ctx, func() error {
		players, stored, err := s.readPlayers(ctx, ids)
		if err != nil {
			return err
		}
		if outdated := unmigrated(ids, players); len(outdated) > 0 {
			if err := s.saveMigrated(ctx, s.began, outdated); err != nil {
				return err
			}
			if players, stored, err = s.readPlayers(ctx, ids); err != nil {
				return err
			}
		}
		txns := make([]store.Txn, len(ids))
		for i, id := range ids {
			txns[i] = store.Txn{Version: store.NewVersion(), Expect: []store.Expect{{Key: playerPrefix + id, Version: stored[i].Version}}}
			s.place(&txns[i], id, &players[i], &s.seasons, s.upkeep.GetFinalThrough()+1, s.began)
		}
		applied, err := s.commitUnderLease(ctx, txns)
		if err != nil {
			return err
		}
		var again []string
		for i, id := range ids {
			// Whoever changed a player also scored them in the current season, but not in one that has ended.
			if !applied[i] && s.upkeep.GetFinalThrough() < s.seasons.Current()-1 {
				again = append(again, id)
			}
		}
		if ids = again; len(again) > 0 {
			return errStale
		}
		return nil
	})
}

func (s *sweep) commitUnderLease(ctx context.Context, txns []store.Txn) ([]bool, error) {
	s.upkeep.LeasedUntil = s.clock.Now().Add(sweepLease).UnixMilli()
	return s.saveUpkeep(ctx, txns)
}

// saveUpkeep writes the upkeep record if it is still this sweep's, and then, only if it was, the transactions.
func (s *sweep) saveUpkeep(ctx context.Context, txns []store.Txn) ([]bool, error) {
	save := store.Txn{Version: store.NewVersion(), Put: []store.Put{put(upkeepKey, &s.upkeep)}}
	if !s.takeOver {
		save.Expect = []store.Expect{{Key: upkeepKey, Version: s.upkeepVersion}}
	}
	for i := range txns {
		txns[i].Expect = append(txns[i].Expect, store.Expect{Key: upkeepKey, Version: save.Version})
	}
	applied, err := s.part.Commit(ctx, append([]store.Txn{save}, txns...)...)
	if err != nil {
		return nil, err
	}
	if !applied[0] {
		return nil, errLeaseLost
	}
	s.upkeepVersion, s.takeOver = save.Version, false
	return applied[1:], nil
}
