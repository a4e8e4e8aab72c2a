package cli

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
)

// A ban has two halves: the life cycle's keeps a player from the queues, and the ratings' keeps them off the leaderboards.
// An erasure leaves only the first, and an export has only the second.

// noteBan gives the ratings their half of a ban, unless it is nil.
func noteBan(ctx context.Context, all ratingstore.Deployment, playerID string, ban *lineupv1.Ban) error {
	if ban == nil {
		return nil
	}
	var until time.Time
	if ban.Until != nil {
		until = ban.Until.AsTime()
	}
	return all.NoteBan(ctx, all.Store.Clock().Now(), playerID, record.NewBan(until))
}

// restoreBans gives the life cycle its half of each ban that the ratings have.
func restoreBans(ctx context.Context, all ratingstore.Deployment) error {
	l := runner.Open(all.Store, all.Store.Clock(), defaultRetention)
	defer l.Close()
	return all.ExportBans(ctx, func(line *record.Line) error {
		id, ban := line.GetBan().GetPlayerId(), line.GetBan().GetBan()
		if !ban.Holds(l.Now().UnixMilli()) {
			return nil
		}
		var until *timestamppb.Timestamp
		if ban.Until != nil {
			until = timestamppb.New(time.UnixMilli(ban.GetUntil()))
		}
		return l.Apply(ctx, func(w *lifecycle.World) { w.RestoreBan(id, until) })
	})
}
