package frontend

import (
	"context"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

func (s *matchmaking) GetPlayerStatus(ctx context.Context, request *lineupv1.GetPlayerStatusRequest) (*lineupv1.PlayerStatus, error) {
	id, err := actor(ctx, "player_id", request.PlayerId)
	if err != nil {
		return nil, err
	}
	return s.statusOf(ctx, id)
}

func (f *Frontend) statusOf(ctx context.Context, id string) (*lineupv1.PlayerStatus, error) {
	var records lifecycle.Status
	if err := f.options.Runner.Apply(ctx, func(w *lifecycle.World) { records, _ = f.attendStatus(ctx, w, id, nil) }); err != nil {
		return nil, err
	}
	return f.showStatus(ctx, id, records), nil
}

// attendStatus counts as a poll of the player's ticket and of their party. It returns when the ticket needs the next.
func (f *Frontend) attendStatus(ctx context.Context, w *lifecycle.World, id string, likelyKeys []string) (records lifecycle.Status, again time.Time) {
	records = w.Status(id, likelyKeys)
	if records.Ticket != nil {
		again = attend(w, callerOf(ctx), records.Ticket)
	}
	if records.Party != nil {
		refreshClaims(ctx, f.options.Config(), records.Party)
	}
	return records, again
}
