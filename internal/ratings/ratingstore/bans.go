package ratingstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// A ban is one record for all playlists, and a mark on the player in each, which is what keeps them off its leaderboards.
// The record is indexed under the time at which the marks must next follow it: now when it is written, and then its end.
// So a process that dies half way leaves work that another finishes.
//
// A player with no record in a playlist gets their mark with their first. Whoever writes that reads the ban first, and
// whoever bans them touches the playlist's seasons afterwards, so one of the two sees the other.

const (
	banPrefix = "ban/"
	bansIndex = "bans"
)

// Ban takes a player off every leaderboard.
func (all Deployment) Ban(ctx context.Context, now time.Time, playerID string, ban *record.Ban) error {
	return all.changeBan(ctx, now, playerID, func(*record.Ban) *record.Ban { return ban })
}

// NoteBan is Ban for word that may be out of date, so it gives way to whatever is known of the player.
func (all Deployment) NoteBan(ctx context.Context, now time.Time, playerID string, ban *record.Ban) error {
	return all.changeBan(ctx, now, playerID, func(known *record.Ban) *record.Ban {
		if known != nil {
			return nil
		}
		return ban
	})
}

// LiftBan puts a player back on the leaderboards.
func (all Deployment) LiftBan(ctx context.Context, now time.Time, playerID string) error {
	return all.changeBan(ctx, now, playerID, func(known *record.Ban) *record.Ban {
		if known == nil {
			return nil
		}
		return endedBan()
	})
}

// endedBan is over by anybody's clock.
func endedBan() *record.Ban { return &record.Ban{Until: new(int64(0))} }

// changeBan writes what change returns, unless that is nil, and has the marks follow.
func (all Deployment) changeBan(ctx context.Context, now time.Time, playerID string, change func(known *record.Ban) *record.Ban) error {
	var ban *record.Ban
	err := retry(ctx, func() error {
		known, expect, err := all.readBans(ctx, playerID)
		if err != nil {
			return err
		}
		if ban = change(known[0]); ban == nil {
			return nil
		}
		return all.putBan(ctx, now.UnixMilli(), playerID, ban, expect)
	})
	if err != nil || ban == nil {
		return err
	}
	return all.followBan(ctx, now.UnixMilli(), playerID)
}

func (all Deployment) putBan(ctx context.Context, now int64, playerID string, ban *record.Ban, expect []store.Expect) error {
	return commit(ctx, all.Store.Partition(registry), store.Txn{
		Version: store.NewVersion(), Durable: true, Expect: expect, Put: []store.Put{put(banPrefix+playerID, ban)}, Index: banDue(playerID, now),
	})
}

func banDue(playerID string, at int64) []store.IndexChange {
	return []store.IndexChange{{Index: bansIndex, Entry: store.Entry{Member: playerID, Score: float64(at)}}}
}

// readBans returns each player's ban, or nil, and what a commit expects if it depends on them.
func (all Deployment) readBans(ctx context.Context, playerIDs ...string) ([]*record.Ban, []store.Expect, error) {
	keys := prefixed(banPrefix, playerIDs)
	stored, err := all.Store.Partition(registry).Get(ctx, keys...)
	bans, expect := make([]*record.Ban, len(keys)), make([]store.Expect, len(keys))
	for i, found := range stored {
		if expect[i] = (store.Expect{Key: keys[i], Version: found.Version}); found.Version == store.Absent {
			continue
		}
		bans[i] = &record.Ban{}
		if err := proto.Unmarshal(found.Value, bans[i]); err != nil {
			return nil, nil, fmt.Errorf("record %q is damaged: %w", keys[i], err)
		}
	}
	return bans, expect, err
}

// FollowBans puts back the players whose bans have ended, and finishes any change of a ban that was left half done.
func (all Deployment) FollowBans(ctx context.Context, now time.Time) error {
	due, err := all.Store.Partition(registry).Range(ctx, store.Range{Index: bansIndex, Lowest: math.Inf(-1), Highest: float64(now.UnixMilli())})
	for _, entry := range due {
		err = errors.Join(err, all.followBan(ctx, now.UnixMilli(), entry.Member))
	}
	return err
}

func (all Deployment) followBan(ctx context.Context, now int64, playerID string) error {
	return retry(ctx, func() error {
		bans, expect, err := all.readBans(ctx, playerID)
		if err != nil {
			return err
		}
		holds := bans[0].Holds(now)
		// A writer that began before the end must see it too, or it would leave a mark that nothing takes away.
		if !holds && bans[0].GetUntil() != 0 {
			return cmp.Or(all.putBan(ctx, now, playerID, endedBan(), expect), errStale)
		}
		if err := all.each(ctx, func(b *Store) error { return b.markBanned(ctx, now, playerID, holds) }); err != nil {
			return err
		}
		done := store.Txn{Version: store.NewVersion(), Expect: expect, Unindex: banDue(playerID, now)}
		if holds && bans[0].Until != nil {
			done.Index = banDue(playerID, bans[0].GetUntil())
		}
		return commit(ctx, all.Store.Partition(registry), done)
	})
}

func (b *Store) markBanned(ctx context.Context, now int64, playerID string, banned bool) error {
	return retry(ctx, func() error {
		d, err := b.begin(ctx, now, []string{playerID}, nil)
		if err != nil {
			return err
		}
		switch a := d.accounts[playerID]; {
		case !d.has(playerPrefix + playerID):
			d.seasonsChanged = true
		case a.player.GetBanned() == banned:
			return nil
		default:
			a.player.Banned, a.changed, a.changedPast = banned, true, true
		}
		return d.commit(ctx)
	})
}

func (d *draft) markBannedNewcomers(ctx context.Context) error {
	var newcomers []string
	for id, a := range d.accounts {
		if a.changed && !d.has(playerPrefix+id) {
			newcomers = append(newcomers, id)
		}
	}
	bans, _, err := d.ratings.all.readBans(ctx, newcomers...)
	for i, ban := range bans {
		d.accounts[newcomers[i]].player.Banned = ban.Holds(d.now)
	}
	return err
}

// ExportBans emits every ban, in order of id.
func (all Deployment) ExportBans(ctx context.Context, emit func(*record.Line) error) error {
	ids, err := idsIn(ctx, all.Store.Partition(registry), banPrefix)
	if err != nil {
		return err
	}
	bans, _, err := all.readBans(ctx, ids...)
	for i := 0; i < len(bans) && err == nil; i++ {
		if bans[i] != nil {
			err = emit(&record.Line{Kind: &record.Line_Ban{Ban: &record.ExportedBan{PlayerId: ids[i], Ban: bans[i]}}})
		}
	}
	return err
}

func (all Deployment) eraseBan(ctx context.Context, playerID string) error {
	return commit(ctx, all.Store.Partition(registry), store.Txn{
		Version: store.NewVersion(), Durable: true, Delete: []string{banPrefix + playerID}, Unindex: banDue(playerID, 0),
	})
}
