package frontend

import (
	"context"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

func (s *matchmaking) GetPlayerStatus(ctx context.Context, request *lineupv1.GetPlayerStatusRequest) (*lineupv1.PlayerStatus, error) {
	id, err := actor(ctx, "player_id", request.PlayerId)
	if err != nil {
		return nil, err
	}
	return s.statusOf(ctx, id)
}

func (f *Frontend) statusOf(ctx context.Context, id string) (*lineupv1.PlayerStatus, error) {
	var player *record.Player
	var t *record.Ticket
	var m *record.Match
	var ban *lineupv1.Ban
	err := f.options.Runner.Apply(ctx, func(w *lifecycle.World) {
		player, t, m, ban = w.Player(id), nil, nil, w.BanOf(id)
		if player.TicketId != "" {
			t = w.Ticket(player.TicketId)
			attend(w, callerOf(ctx), t)
		}
		if player.MatchId != "" {
			m = w.Match(player.MatchId)
		}
	})
	if err != nil {
		return nil, err
	}
	status := &lineupv1.PlayerStatus{PlayerId: id, PartyId: player.PartyId, Invitations: player.Invitations, Ban: ban}
	if t != nil {
		status.Ticket = f.showTicket(ctx, t)
	}
	if m != nil {
		status.Assignment = showAssignment(callerOf(ctx), lifecycle.AssignmentOf(m, lifecycle.SeatOf(m, id)))
	}
	if player.CooldownUntil > f.options.Runner.Now().UnixMicro() {
		status.CooldownUntil = lifecycle.Timestamp(player.CooldownUntil)
	}
	return status, nil
}
