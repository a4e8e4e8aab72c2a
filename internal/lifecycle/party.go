package lifecycle

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	// LargestParty bounds the players on a ticket, and a party's members and invitees together.
	LargestParty = 100
	// PartyIdleTime is how long a party lasts with no change, no ticket and no member in a match.
	PartyIdleTime = time.Hour
	// keptInvitations bounds what other players can add to one player's record.
	keptInvitations = 20
)

// CreateParty makes a party of one. A player who leads a party already gets that one, so that a retry is safe.
func (w *World) CreateParty(leader *lineupv1.Player) (*record.Party, error) {
	player := w.Player(leader.Id)
	if player.PartyId == "" {
		return w.newParty(leader)
	}
	if party := w.Party(player.PartyId); party.LeaderId == leader.Id {
		return party, nil
	}
	return nil, InParty.Errorf("player %q is already in party %q", leader.Id, player.PartyId).With("party_id", player.PartyId)
}

func (w *World) newParty(leader *lineupv1.Player) (*record.Party, error) {
	id := w.newID()
	party := w.Party(id)
	party.Id, party.LeaderId = id, leader.Id
	return party, w.addMember(party, leader, lineupv1.PartyEvent_CREATED)
}

// Invite lets a player join a party. By is empty for the backend, here and in the other party steps.
func (w *World) Invite(partyID, by, inviteeID string) (*record.Party, error) {
	invitee := w.Player(inviteeID)
	party, err := w.partyLedBy(partyID, by)
	switch {
	case err != nil:
		return nil, err
	case Includes(party.Members, inviteeID), slices.Contains(party.Invited, inviteeID):
		return party, nil
	case len(party.Members)+len(party.Invited) >= LargestParty:
		return nil, PartyFull.Errorf("party %q has %d members and invitees, which is the most", partyID, LargestParty)
	}
	party.Invited = append(party.Invited, inviteeID)
	addInvitation(invitee, party)
	w.tellParty(party, &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_INVITED, PlayerId: inviteeID})
	return party, nil
}

// JoinParty adds an invited player, who leaves any other party. For a member, it replaces their details.
func (w *World) JoinParty(partyID string, joiner *lineupv1.Player) (*record.Party, error) {
	party := w.Party(partyID)
	switch {
	case len(party.Members) == 0:
		return nil, NoParty(partyID)
	case !Includes(party.Members, joiner.Id) && !slices.Contains(party.Invited, joiner.Id):
		return nil, NotInvited.Errorf("player %q is not invited to party %q", joiner.Id, partyID)
	}
	return party, w.addMember(party, joiner, lineupv1.PartyEvent_JOINED)
}

func (w *World) addMember(party *record.Party, joiner *lineupv1.Player, step lineupv1.PartyEvent_Step) error {
	if at := indexOf(party.Members, joiner.Id); at >= 0 {
		if !proto.Equal(party.Members[at], joiner) {
			party.Members[at] = joiner
			w.tellParty(party, &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_UPDATED, PlayerId: joiner.Id})
		}
		return nil
	}
	player := w.Player(joiner.Id)
	switch {
	case party.TicketId != "":
		return PartyLocked.Errorf("party %q cannot be joined while it has a live ticket", party.Id)
	case len(party.Members) >= LargestParty:
		return PartyFull.Errorf("party %q has %d members, which is the most", party.Id, LargestParty)
	case player.TicketId != "":
		return checkNotQueued(joiner.Id, player)
	case player.PartyId != "":
		w.removeMember(w.Party(player.PartyId), joiner.Id, lineupv1.PartyEvent_LEFT, "")
	}
	w.uninvite(party, joiner.Id)
	party.Kicked = without(party.Kicked, hashOf(joiner.Id))
	party.Members, player.PartyId = append(party.Members, joiner), party.Id
	w.tellParty(party, &lineupv1.PartyEvent{Step: step, PlayerId: joiner.Id})
	return nil
}

// NoteProvenance records where a member's details came from, if the party took them.
func NoteProvenance(party *record.Party, member *lineupv1.Player, provenance *record.Provenance) {
	if at := indexOf(party.Members, member.Id); at < 0 || !proto.Equal(party.Members[at], member) {
		return
	}
	if party.Provenance == nil {
		party.Provenance = map[string]*record.Provenance{}
	}
	party.Provenance[member.Id] = provenance
}

// LeaveParty takes a member out, or turns an invitation down. Leaving twice is fine.
func (w *World) LeaveParty(partyID, playerID string) (*record.Party, error) {
	party := w.Party(partyID)
	if party.Id == "" {
		return nil, NoParty(partyID)
	}
	w.takeOut(party, playerID, lineupv1.PartyEvent_LEFT, playerID)
	return party, nil
}

// Kick takes a member or an invitee out. If that breaks up a match, the fault is the leader's.
func (w *World) Kick(partyID, by, memberID string) (*record.Party, error) {
	party, err := w.partyLedBy(partyID, by)
	if err != nil {
		return nil, err
	}
	w.keepOut(party, memberID)
	w.takeOut(party, memberID, lineupv1.PartyEvent_KICKED, by)
	return party, nil
}

func (w *World) takeOut(party *record.Party, playerID string, step lineupv1.PartyEvent_Step, culprit string) {
	if slices.Contains(party.Invited, playerID) {
		w.uninvite(party, playerID)
		w.tellParty(party, &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_UNINVITED, PlayerId: playerID})
	}
	w.removeMember(party, playerID, step, culprit)
}

func (w *World) uninvite(party *record.Party, playerID string) {
	player := w.Player(playerID)
	party.Invited, player.Invitations = without(party.Invited, playerID), without(player.Invitations, party.Id)
	delete(player.Inviters, party.Id)
}

func (w *World) removeMember(party *record.Party, playerID string, step lineupv1.PartyEvent_Step, culprit string) {
	at := indexOf(party.Members, playerID)
	if at < 0 {
		return
	}
	if party.TicketId != "" {
		w.withdraw(w.Ticket(party.TicketId), culprit, lineupv1.Reason_PARTY_CHANGED)
	}
	party.Members, w.Player(playerID).PartyId = slices.Delete(party.Members, at, at+1), ""
	delete(party.Provenance, playerID)
	w.forgetInviter(party, playerID)
	w.tellParty(party, &lineupv1.PartyEvent{Step: step, PlayerId: playerID})
	switch {
	case len(party.Members) == 0:
		w.disband(party, lineupv1.PartyEvent_DISBANDED)
	case party.LeaderId == playerID:
		w.appoint(party, party.Members[0].Id)
	}
}

// HandOver makes another member the leader.
func (w *World) HandOver(partyID, by, memberID string) (*record.Party, error) {
	if party := w.Party(partyID); party.LeaderId == memberID && Includes(party.Members, by) {
		return party, nil // Done already, perhaps by this very call.
	}
	party, err := w.partyLedBy(partyID, by)
	switch {
	case err != nil:
		return nil, err
	case !Includes(party.Members, memberID):
		return nil, apierror.Field("member_id", "%q is not in party %q", memberID, partyID)
	case party.LeaderId != memberID:
		w.appoint(party, memberID)
	}
	return party, nil
}

func (w *World) appoint(party *record.Party, leaderID string) {
	party.LeaderId = leaderID
	w.tellParty(party, &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_LEADER_CHANGED, PlayerId: leaderID})
}

// StayAsParty puts a player in their side's party, which the first team-mate to ask makes and leads.
// Having played stands in for one invitation, so that somebody who is kicked stays out.
func (w *World) StayAsParty(matchID string, stayer *lineupv1.Player) (*record.Party, error) {
	m, seat, err := w.findSeat(matchID, stayer.Id)
	if err != nil {
		return nil, err
	}
	if !WasSent(seat) {
		return nil, wrongState(m, "stay together")
	}
	side := m.Sides[sideIndex(m, seat.Side)]
	if side.PartyId == "" || len(w.Party(side.PartyId).Members) == 0 {
		party, err := w.newParty(stayer)
		side.PartyId, seat.Stayed = party.Id, true
		return party, err
	}
	if seat.Stayed {
		return w.JoinParty(side.PartyId, stayer)
	}
	seat.Stayed = true
	party := w.Party(side.PartyId)
	return party, w.addMember(party, stayer, lineupv1.PartyEvent_JOINED)
}

func (w *World) partyLedBy(partyID, by string) (*record.Party, error) {
	party := w.Party(partyID)
	switch {
	case len(party.Members) == 0, by != "" && !Includes(party.Members, by):
		return nil, NoParty(partyID)
	case by != "" && party.LeaderId != by:
		return nil, NotLeader.Errorf("only %q, who leads party %q, may do that", party.LeaderId, partyID)
	}
	return party, nil
}

func (w *World) keepParty(party *record.Party) {
	if len(party.Members) > 0 {
		party.ExpiresAt = w.after(PartyIdleTime)
	}
}

func (w *World) reconcileParty(party *record.Party) {
	if !w.reached(party.ExpiresAt) {
		return
	}
	playing := slices.ContainsFunc(w.players(PlayerIDs(party.Members)), func(p *record.Player) bool { return p.MatchId != "" })
	switch {
	case len(party.Members) == 0:
		party.Reset()
	case party.TicketId != "" || playing:
		w.keepParty(party)
	default:
		w.disband(party, lineupv1.PartyEvent_EXPIRED)
	}
}

func (w *World) disband(party *record.Party, step lineupv1.PartyEvent_Step) {
	for _, player := range w.players(PlayerIDs(party.Members)) {
		player.PartyId = ""
	}
	for _, id := range slices.Clone(party.Invited) {
		w.uninvite(party, id)
	}
	w.dropJoinCode(party)
	party.Kicked = nil
	party.Members, party.Provenance, party.LeaderId, party.ExpiresAt = nil, nil, "", w.after(w.inputs.Retention)
	w.tellParty(party, &lineupv1.PartyEvent{Step: step})
}
