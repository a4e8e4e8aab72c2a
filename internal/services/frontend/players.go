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
	var player *record.Player
	var t *record.Ticket
	var m *record.Match
	err = s.options.Runner.Apply(ctx, func(w *lifecycle.World) {
		player, t, m = w.Player(id), nil, nil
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
	status := &lineupv1.PlayerStatus{PlayerId: id, PartyId: player.PartyId, Invitations: player.Invitations}
	if t != nil {
		status.Ticket = s.showTicket(ctx, t)
	}
	if m != nil {
		status.Assignment = showAssignment(callerOf(ctx), lifecycle.AssignmentOf(m, lifecycle.SeatOf(m, id)))
	}
	if player.CooldownUntil > s.options.Runner.Now().UnixMicro() {
		status.CooldownUntil = lifecycle.Timestamp(player.CooldownUntil)
	}
	return status, nil
}

func (s *matchmaking) LiftCooldown(ctx context.Context, request *lineupv1.LiftCooldownRequest) (*lineupv1.PlayerStatus, error) {
	if err := checkID("player_id", request.PlayerId); err != nil {
		return nil, err
	}
	if err := s.options.Runner.Apply(ctx, func(w *lifecycle.World) { w.LiftCooldown(request.PlayerId) }); err != nil {
		return nil, err
	}
	s.audit(ctx).WithField("player", request.PlayerId).Info("cooldown lifted")
	return s.GetPlayerStatus(ctx, &lineupv1.GetPlayerStatusRequest{PlayerId: request.PlayerId})
}
