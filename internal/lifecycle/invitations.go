package lifecycle

import (
	"maps"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// addInvitation takes the leader to be the sender, since nobody else may invite but the backend.
func addInvitation(invitee *record.Player, party *record.Party) {
	invitee.Invitations = appendKeeping(invitee.Invitations, party.Id, keptInvitations)
	if invitee.Inviters == nil {
		invitee.Inviters = map[string]string{}
	}
	invitee.Inviters[party.Id] = party.LeaderId
	maps.DeleteFunc(invitee.Inviters, func(id, _ string) bool { return !slices.Contains(invitee.Invitations, id) })
}

// forgetInviter takes the name of a member who is leaving off their invitations. Nothing would lead back to it later,
// if they were erased.
func (w *World) forgetInviter(party *record.Party, memberID string) {
	for _, invitee := range w.players(party.Invited) {
		if invitee.Inviters[party.Id] == memberID {
			delete(invitee.Inviters, party.Id)
		}
	}
}

// Invitations returns a player's invitations, oldest first.
func Invitations(player *record.Player) (invitations []*lineupv1.Invitation) {
	for _, id := range player.Invitations {
		invitations = append(invitations, &lineupv1.Invitation{PartyId: id, InviterId: player.Inviters[id]})
	}
	return invitations
}
