package frontend

import (
	"context"
	"fmt"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

func (f *Frontend) showStatus(ctx context.Context, id string, read lifecycle.Status) *lineupv1.PlayerStatus {
	caller, player := callerOf(ctx), read.Player
	status := &lineupv1.PlayerStatus{
		PlayerId: id, PartyId: player.PartyId, Invitations: player.Invitations, InvitedBy: lifecycle.Invitations(player),
		Result: player.Result, Correction: player.Correction, Ban: read.Ban,
	}
	if player.CooldownUntil > f.options.Runner.Now().UnixMicro() {
		status.CooldownUntil = lifecycle.Timestamp(player.CooldownUntil)
	}
	if read.Party != nil {
		status.Party = showParty(caller, read.Party)
	}
	if t := read.Ticket; t != nil && lifecycle.Live(t) {
		status.Ticket, status.ReadyCheck = f.showTicket(ctx, t), readyCheckOf(t, id)
		if status.Ticket.LastEvent.HostId == id {
			status.HostRequest = &lineupv1.HostRequest{MatchId: t.MatchId}
		}
	} else if t != nil {
		// Where it was sent may be out of date, and a client that cannot see that cannot connect to it.
		ended := f.showTicket(ctx, t)
		ended.Players, ended.Connection, ended.LastEvent.Assignment = nil, "", nil
		status.EndedTicket = ended
	}
	if m := read.Match; m != nil {
		status.Assignment = showAssignment(caller, lifecycle.AssignmentOf(m, lifecycle.SeatOf(m, id)))
		if m.Hosting.GetPlayerId() == id && m.Hosting.GetDeadline() != 0 {
			status.HostRequest = &lineupv1.HostRequest{MatchId: m.Id}
		}
	}
	if result := status.Result; result != nil && f.hidesChanges(caller, result.Playlist) {
		result.RatingChange = nil
	}
	if correction := status.Correction; correction != nil && f.hidesChanges(caller, correction.Playlist) {
		correction.RatingChange = nil
	}
	return status
}

// hidesChanges takes a playlist that has left the config to have been hidden.
func (f *Frontend) hidesChanges(caller auth.Caller, playlistID string) bool {
	config := f.options.Config()
	return hidden(caller, config, playlistID) || caller.Role == auth.Player && config.Playlist(playlistID) == nil
}

// readyCheckOf names a check by the event that opened it, since a joiner may be asked twice for one match.
func readyCheckOf(t *record.Ticket, playerID string) *lineupv1.PlayerReadyCheck {
	newest := lifecycle.Newest(t.Events)
	if newest.ReadyCheck == nil {
		return nil
	}
	opened := newest.Number
	for _, event := range slices.Backward(t.Events) {
		if event.ReadyCheck == nil {
			break
		}
		opened = event.Number
	}
	return &lineupv1.PlayerReadyCheck{
		Id: fmt.Sprint(t.Id, "-", opened), MatchId: t.MatchId, MustAnswer: !slices.Contains(t.AcceptedBy, playerID),
		Deadline: newest.ReadyCheck.Deadline, Accepted: newest.ReadyCheck.Accepted, Asked: newest.ReadyCheck.Asked,
	}
}
