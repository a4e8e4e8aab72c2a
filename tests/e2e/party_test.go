package e2e

import (
	"errors"
	"io"
	"strings"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var partyScenarios = []scenario{
	{id: "party", keys: twos, run: partyLivesItsWholeLife},
	{id: "stay-together", keys: "teams: {size: 2}", run: teamMatesStayOnAsAParty},
}

func partyLivesItsWholeLife(s *scene) {
	id := rig.Call(s, s.CreateParty, &lineupv1.CreatePartyRequest{Player: s.Player("ada")}).Id
	events, err := s.WatchParty(s.Context(), &lineupv1.WatchPartyRequest{Id: id})
	s.Must(err)
	join := func(name string) error {
		_, err := s.JoinParty(s.Context(), &lineupv1.JoinPartyRequest{Id: id, Player: s.Player(name)})
		return err
	}
	leave := func(name string) *lineupv1.Party {
		return rig.Call(s, s.LeaveParty, &lineupv1.LeavePartyRequest{Id: id, PlayerId: s.ID(name)})
	}
	together := &lineupv1.CreateTicketRequest{Playlists: []string{s.Playlist}, PartyId: id}

	s.Refused(join("bob"), codes.PermissionDenied, "NOT_INVITED")
	for _, invitee := range s.IDs("bob", "cat", "dan") {
		rig.Call(s, s.InviteToParty, &lineupv1.InviteToPartyRequest{Id: id, PlayerId: s.ID("ada"), InviteeId: invitee})
	}
	s.Must(join("bob"))

	ticket := s.QueueWith(together)
	rig.Equal(s, "a member's ticket", s.Status(s.ID("bob")).Ticket.GetId(), ticket.Made.Id)
	s.Refused(join("cat"), codes.FailedPrecondition, "PARTY_LOCKED")
	match := rig.Play(ticket, s.Ticket("yan"), s.Ticket("zoe"))
	rig.Equal(s, "the sides", s.sides(match), [][]string{{"ada", "bob"}, {"yan", "zoe"}})
	rig.Call(s, s.RateResult, rig.Result(s.Playlist, match.Id, s.IDs("ada", "bob"), s.IDs("yan", "zoe")))

	ticket = s.QueueWith(together)
	rig.Equal(s, "the leader once the first has gone", leave("ada").LeaderId, s.ID("bob"))
	ticket.Expect(lineupv1.TicketEvent_CANCELLED, lineupv1.Reason_PARTY_CHANGED)
	s.Unharmed(ticket)

	s.Must(errors.Join(join("cat"), join("dan")))
	rig.Call(s, s.HandOverParty, &lineupv1.HandOverPartyRequest{Id: id, PlayerId: s.ID("bob"), MemberId: s.ID("dan")})
	_, err = s.KickFromParty(s.Context(), &lineupv1.KickFromPartyRequest{Id: id, PlayerId: s.ID("bob"), MemberId: s.ID("cat")})
	s.Refused(err, codes.PermissionDenied, "NOT_LEADER")
	rig.Call(s, s.KickFromParty, &lineupv1.KickFromPartyRequest{Id: id, PlayerId: s.ID("dan"), MemberId: s.ID("cat")})
	leave("bob")
	leave("dan")

	var story []string
	for event, err := events.Recv(); !errors.Is(err, io.EOF); event, err = events.Recv() {
		s.Must(err)
		switch {
		case event.Ticket == nil:
			story = append(story, strings.TrimSpace(event.Step.String()+" "+strings.TrimPrefix(event.PlayerId, s.ID(""))))
		case event.Ticket.Reason != lineupv1.Reason_PLAYER_ACCEPTED:
			story = append(story, event.Ticket.Step.String())
		}
	}
	rig.Equal(s, "the party's story", story, []string{
		"CREATED ada", "INVITED bob", "INVITED cat", "INVITED dan", "JOINED bob",
		"SEARCHING", "MATCH_FOUND", "ALLOCATING", "ASSIGNED",
		"SEARCHING", "CANCELLED", "LEFT ada", "LEADER_CHANGED bob",
		"JOINED cat", "JOINED dan", "LEADER_CHANGED dan", "KICKED cat", "LEFT bob", "LEFT dan", "DISBANDED",
	})
}

func teamMatesStayOnAsAParty(s *scene) {
	match := s.End(rig.Play(s.Solos("ada", "bob")...).Id)
	var party *lineupv1.Party
	for _, name := range []string{"bob", "ada"} {
		party = rig.Call(s, s.StayAsParty, &lineupv1.StayAsPartyRequest{MatchId: match.Id, Player: s.Player(name)})
	}
	rig.Equal(s, "the leader", party.LeaderId, s.ID("bob"))
	again := rig.Play(s.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{s.Playlist}, PartyId: party.Id}))
	rig.Equal(s, "the side", s.sides(again), [][]string{{"ada", "bob"}})
}
