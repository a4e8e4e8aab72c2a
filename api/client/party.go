package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

var errNoParty = refusal(codes.NotFound, UnknownParty, "the player is in no party")

// CreateParty makes a party that the player leads, or returns the one that they lead already.
func (p *Player) CreateParty(ctx context.Context) (*lineupv1.Party, error) {
	return retry(ctx, p.life, p.client, p.client.Parties.CreateParty, &lineupv1.CreatePartyRequest{Player: p.self()})
}

// JoinParty takes up an invitation, and leaves any other party. For a member, it sends their details again.
func (p *Player) JoinParty(ctx context.Context, partyID string) (*lineupv1.Party, error) {
	return retry(ctx, p.life, p.client, p.client.Parties.JoinParty, &lineupv1.JoinPartyRequest{Id: partyID, Player: p.self()})
}

// JoinPartyByCode joins the party that has a code. Pass it on as the player typed it.
func (p *Player) JoinPartyByCode(ctx context.Context, code string) (*lineupv1.Party, error) {
	return retry(ctx, p.life, p.client, p.client.Parties.JoinPartyByCode, &lineupv1.JoinPartyByCodeRequest{Code: code, Player: p.self()})
}

// DeclineInvitation turns a party's invitation down.
func (p *Player) DeclineInvitation(ctx context.Context, partyID string) error {
	_, err := retry(ctx, p.life, p.client, p.client.Parties.LeaveParty, &lineupv1.LeavePartyRequest{Id: partyID, PlayerId: p.id})
	return err
}

// LeaveParty leaves the player's party, which cancels its ticket. If they are in none, nothing happens.
func (p *Player) LeaveParty(ctx context.Context) error {
	_, err := inParty(ctx, p, p.client.Parties.LeaveParty, func(id string) *lineupv1.LeavePartyRequest {
		return &lineupv1.LeavePartyRequest{Id: id, PlayerId: p.id}
	})
	return ignoring(err, UnknownParty)
}

// Invite lets another player join the party that this one leads.
func (p *Player) Invite(ctx context.Context, playerID string) (*lineupv1.Party, error) {
	return inParty(ctx, p, p.client.Parties.InviteToParty, func(id string) *lineupv1.InviteToPartyRequest {
		return &lineupv1.InviteToPartyRequest{Id: id, PlayerId: p.id, InviteeId: playerID}
	})
}

// Kick takes a member or an invitee out of the party that the player leads.
func (p *Player) Kick(ctx context.Context, playerID string) (*lineupv1.Party, error) {
	return inParty(ctx, p, p.client.Parties.KickFromParty, func(id string) *lineupv1.KickFromPartyRequest {
		return &lineupv1.KickFromPartyRequest{Id: id, PlayerId: p.id, MemberId: playerID}
	})
}

// HandOver makes another member the leader.
func (p *Player) HandOver(ctx context.Context, playerID string) (*lineupv1.Party, error) {
	return inParty(ctx, p, p.client.Parties.HandOverParty, func(id string) *lineupv1.HandOverPartyRequest {
		return &lineupv1.HandOverPartyRequest{Id: id, PlayerId: p.id, MemberId: playerID}
	})
}

// CreateJoinCode returns the code by which anybody may join the party that the player leads. It keeps one that the party has.
func (p *Player) CreateJoinCode(ctx context.Context) (string, error) {
	party, err := inParty(ctx, p, p.client.Parties.CreateJoinCode, func(id string) *lineupv1.CreateJoinCodeRequest {
		return &lineupv1.CreateJoinCodeRequest{Id: id, PlayerId: p.id}
	})
	return party.GetJoinCode(), err
}

// StartPrivateMatch starts a match for the party that the player leads. It fills in the party and a request id.
// Each member then hears of the ready check and the assignment through their callbacks.
func (p *Player) StartPrivateMatch(ctx context.Context, request *lineupv1.CreateMatchRequest) (*lineupv1.Match, error) {
	return inParty(ctx, p, p.client.Matchmaking.CreateMatch, func(id string) *lineupv1.CreateMatchRequest {
		filled := &lineupv1.CreateMatchRequest{PartyId: id, RequestId: rand.Text()}
		proto.Merge(filled, request)
		return filled
	})
}

// updateMember brings a party up to date, since it queues with what its members last told it.
// What the game has not given, as after a restart, stays as the party has it.
func (p *Player) updateMember(ctx context.Context, party *lineupv1.Party) error {
	at := slices.IndexFunc(party.GetMembers(), func(member *lineupv1.Player) bool { return member.Id == p.id })
	if at < 0 {
		return nil
	}
	p.mu.Lock()
	given := p.details != nil
	p.mu.Unlock()
	kept, self := party.Members[at], p.self()
	latency := self.Latency
	if len(latency) == 0 {
		latency = kept.Latency
	}
	if !given {
		self = proto.CloneOf(kept)
	}
	if self.Latency = latency; proto.Equal(self, kept) {
		return nil
	}
	_, err := retry(ctx, p.life, p.client, p.client.Parties.JoinParty, &lineupv1.JoinPartyRequest{Id: party.Id, Player: self})
	if given {
		return err
	}
	// An update that the game did not ask for fails nothing if the player has left meanwhile.
	return ignoring(err, UnknownParty, NotInvited)
}

// inParty makes a call about the player's present party.
func inParty[Request, Reply any](ctx context.Context, p *Player, call method[Request, Reply], request func(partyID string) Request) (*Reply, error) {
	status, err := p.readStatus(ctx)
	if status.GetPartyId() == "" {
		return nil, cmp.Or(err, errNoParty)
	}
	return retry(ctx, p.life, p.client, call, request(status.PartyId))
}
