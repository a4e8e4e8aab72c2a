package frontend

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

type parties struct {
	lineupv1.UnimplementedPartyServiceServer
	*Frontend
}

// mayKnow reports whether a caller may see a party as it is now.
func mayKnow(caller auth.Caller, party *record.Party) bool {
	return caller.Role != auth.Player || lifecycle.Includes(party.Members, caller.PlayerID) || slices.Contains(party.Invited, caller.PlayerID)
}

// readParty also counts as a member's poll of the party's ticket.
func (f *Frontend) readParty(ctx context.Context, field, id string) (*record.Party, error) {
	if err := checkID(field, id); err != nil {
		return nil, err
	}
	caller := callerOf(ctx)
	return runner.Get(ctx, f.options.Runner, func(w *lifecycle.World) (*record.Party, error) {
		party := w.Party(id)
		if party.Id == "" || !mayKnow(caller, party) {
			return nil, lifecycle.NoParty(id)
		}
		refreshClaims(ctx, f.options.Config(), party)
		if t, err := visibleTicket(w, caller, party.TicketId); err == nil {
			attend(w, caller, t)
		}
		return party, nil
	})
}

func (s *parties) GetParty(ctx context.Context, request *lineupv1.GetPartyRequest) (*lineupv1.Party, error) {
	party, err := s.readParty(ctx, "id", request.Id)
	if err != nil {
		return nil, err
	}
	return showParty(callerOf(ctx), party), nil
}

// change runs a party's step unless the request has a fault, and shows the caller the outcome.
func (s *parties) change(ctx context.Context, fault error, step func(*lifecycle.World) (*record.Party, error)) (*lineupv1.Party, error) {
	if fault != nil {
		return nil, fault
	}
	party, err := runner.Get(ctx, s.options.Runner, step)
	if err != nil {
		return nil, err
	}
	return showParty(callerOf(ctx), party), nil
}

// enter checks the details with which a player enters a party, and runs the step that takes them in.
func (s *parties) enter(ctx context.Context, fault error, given *lineupv1.Player, step func(*lifecycle.World, *lineupv1.Player) (*record.Party, error)) (*lineupv1.Party, error) {
	caller, config, player := callerOf(ctx), s.options.Config(), cmp.Or(given, &lineupv1.Player{})
	var err error
	if player.Id, err = actor(ctx, "player.id", player.Id); err == nil {
		err = checkPlayer(ctx, config, "player", player)
	}
	return s.change(ctx, cmp.Or(err, fault), func(w *lifecycle.World) (*record.Party, error) {
		member, before := proto.CloneOf(player), &record.Party{}
		if id := w.Player(member.Id).PartyId; id != "" && caller.Role == auth.Player {
			before = proto.CloneOf(w.Party(id))
		}
		party, err := step(w, member)
		if err != nil {
			return nil, err
		}
		if party.Id == before.Id {
			keepBackendsWord(config, before, member)
		}
		lifecycle.NoteProvenance(party, member, provenanceOf(ctx, config, member))
		return party, nil
	})
}

func (s *parties) CreateParty(ctx context.Context, request *lineupv1.CreatePartyRequest) (*lineupv1.Party, error) {
	return s.enter(ctx, nil, request.Player, (*lifecycle.World).CreateParty)
}

func (s *parties) InviteToParty(ctx context.Context, request *lineupv1.InviteToPartyRequest) (*lineupv1.Party, error) {
	by, err := optionalActor(ctx, request.PlayerId)
	err = cmp.Or(err, checkID("id", request.Id), checkID("invitee_id", request.InviteeId))
	return s.change(ctx, err, func(w *lifecycle.World) (*record.Party, error) { return w.Invite(request.Id, by, request.InviteeId) })
}

func (s *parties) JoinParty(ctx context.Context, request *lineupv1.JoinPartyRequest) (*lineupv1.Party, error) {
	if err := checkID("id", request.Id); err != nil {
		return nil, err
	}
	if err := s.dropEchoes(ctx, request.Id, request.Player); err != nil {
		return nil, err
	}
	return s.enter(ctx, nil, request.Player, func(w *lifecycle.World, joiner *lineupv1.Player) (*record.Party, error) {
		return w.JoinParty(request.Id, joiner)
	})
}

func (s *parties) LeaveParty(ctx context.Context, request *lineupv1.LeavePartyRequest) (*lineupv1.Party, error) {
	leaver, err := actor(ctx, "player_id", request.PlayerId)
	err = cmp.Or(err, checkID("id", request.Id))
	return s.change(ctx, err, func(w *lifecycle.World) (*record.Party, error) { return w.LeaveParty(request.Id, leaver) })
}

func (s *parties) KickFromParty(ctx context.Context, request *lineupv1.KickFromPartyRequest) (*lineupv1.Party, error) {
	by, err := optionalActor(ctx, request.PlayerId)
	err = cmp.Or(err, checkID("id", request.Id), checkID("member_id", request.MemberId))
	return s.change(ctx, err, func(w *lifecycle.World) (*record.Party, error) { return w.Kick(request.Id, by, request.MemberId) })
}

func (s *parties) HandOverParty(ctx context.Context, request *lineupv1.HandOverPartyRequest) (*lineupv1.Party, error) {
	by, err := optionalActor(ctx, request.PlayerId)
	err = cmp.Or(err, checkID("id", request.Id), checkID("member_id", request.MemberId))
	return s.change(ctx, err, func(w *lifecycle.World) (*record.Party, error) { return w.HandOver(request.Id, by, request.MemberId) })
}

func (s *parties) StayAsParty(ctx context.Context, request *lineupv1.StayAsPartyRequest) (*lineupv1.Party, error) {
	return s.enter(ctx, nil, request.Player, func(w *lifecycle.World, stayer *lineupv1.Player) (*record.Party, error) {
		if _, err := visibleMatch(w, callerOf(ctx), "match_id", request.MatchId); err != nil {
			return nil, err
		}
		return w.StayAsParty(request.MatchId, stayer)
	})
}

func (s *parties) WatchParty(request *lineupv1.WatchPartyRequest, stream grpc.ServerStreamingServer[lineupv1.PartyEvent]) error {
	if err := checkID("id", request.Id); err != nil {
		return err
	}
	ctx := stream.Context()
	caller := callerOf(ctx)
	read := func() (told story[*lineupv1.PartyEvent], err error) {
		var t *record.Ticket
		err = s.options.Runner.Apply(ctx, func(w *lifecycle.World) {
			party := w.Party(request.Id)
			told = partyStory(caller, party)
			told.events = slices.Clone(told.events)
			for i, event := range told.events {
				told.events[i] = w.ShownPartyEvent(event)
			}
			refreshClaims(ctx, s.options.Config(), party)
			if t, _ = visibleTicket(w, caller, party.TicketId); t != nil {
				told.readAgainAt = attend(w, caller, t)
			}
		})
		if err == nil && len(told.events) == 0 {
			err = lifecycle.NoParty(request.Id)
		}
		for _, event := range told.events {
			if t != nil && event.Ticket.GetTicketId() == t.Id && event.Ticket.Number == lifecycle.Newest(t.Events).Number {
				s.addSearches(ctx, t, event.Ticket)
			}
		}
		return told, err
	}
	return follow(s.Frontend, stream, lifecycle.PartyKey(request.Id), request.After, read, func(event *lineupv1.PartyEvent) error {
		if event.Ticket != nil {
			showTicketEvent(caller, event.Ticket)
		}
		return stream.Send(event)
	})
}

func departs(event *lineupv1.PartyEvent, playerID string) bool {
	return event.PlayerId == playerID && (event.Step == lineupv1.PartyEvent_LEFT || event.Step == lineupv1.PartyEvent_KICKED)
}

// partyStory returns the events that a caller may read. A player's are those of their latest membership,
// so they learn nothing of the matches that the party played before they came or after they went.
func partyStory(caller auth.Caller, party *record.Party) story[*lineupv1.PartyEvent] {
	told := story[*lineupv1.PartyEvent]{events: party.Events, over: len(party.Members) == 0}
	if caller.Role != auth.Player {
		return told
	}
	member := lifecycle.Includes(party.Members, caller.PlayerID)
	for at, event := range slices.Backward(party.Events) {
		own := event.PlayerId == caller.PlayerID
		switch step := event.Step; {
		case !member && departs(event, caller.PlayerID):
			member, told.events, told.over = true, told.events[:at+1], true
		case own && (step == lineupv1.PartyEvent_JOINED || step == lineupv1.PartyEvent_CREATED):
			told.events = told.events[at:]
			for _, earlier := range slices.Backward(party.Events[:at]) {
				if departs(earlier, caller.PlayerID) {
					break
				}
				told.notTheirs++
			}
			return told
		}
	}
	if !member {
		told.events = nil
	}
	return told
}
