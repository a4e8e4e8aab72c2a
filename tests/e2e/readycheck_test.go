package e2e

import (
	"time"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// shortCheck is for the tests that let a ready check run out. It leaves a busy machine time for the answers that do come.
const shortCheck = "accept: {timeout: 5s}"

var readyCheckScenarios = []scenario{
	{id: "accept", keys: duel, run: matchWaitsForEverybody},
	{id: "decline", keys: twos, run: onlyTheDeclinerPays},
	{id: "decline-again", keys: duel + ", accept: {timeout: 10m, cooldowns: [10ms, 20ms, 30m]}", run: cooldownsGrow},
	{id: "cancel-accepting", keys: duel, run: cancellingAReadyCheckDeclines},
}

func matchWaitsForEverybody(s *scene) {
	ada, bob := s.Ticket("ada"), s.Ticket("bob")
	id := rig.Found(ada, bob)
	s.Accept(id, s.IDs("ada", "ada")...)
	progress := bob.Expect(lineupv1.TicketEvent_MATCH_FOUND, lineupv1.Reason_PLAYER_ACCEPTED).ReadyCheck
	rig.Equal(s, "accepted and asked", []uint32{progress.Accepted, progress.Asked}, []uint32{1, 2})

	_, err := s.AcceptMatch(s.Context(), &lineupv1.AcceptMatchRequest{Id: id, PlayerId: s.ID("stranger")})
	rig.Equal(s, "the field at fault", s.Refused(err, codes.InvalidArgument, "INVALID_FIELD").Metadata["field"], "player_id")
	s.PassCycle()
	rig.Equal(s, "the state with one answer missing", s.Match(id).State, lineupv1.Match_ACCEPTING)

	s.Accept(id, s.ID("bob"))
	rig.Allocating(ada, bob)
	rig.Equal(s, "the match that starts", rig.Assigned(ada, bob).Id, id)
}

func onlyTheDeclinerPays(s *scene) {
	duo, others := s.Ticket("ada", "bob"), s.Solos("cat", "dan")
	id := rig.Found(append(others, duo)...)
	s.Accept(id, s.IDs("ada", "cat")...)
	s.decline(id, "bob")

	rig.Equal(s, "at fault", duo.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_DECLINED).AtFault, s.IDs("bob"))
	rig.Equal(s, "the match's state", s.Match(id).State, lineupv1.Match_ABANDONED)
	s.Penalised("bob")
	s.Requeued(lineupv1.Reason_PLAYER_DECLINED, others...)
	rig.Equal(s, "the next match", s.sides(rig.Play(append(others, s.Ticket("ada", "eve"))...)), [][]string{{"ada", "eve"}, {"cat", "dan"}})
}

func cooldownsGrow(s *scene) {
	ada := s.Ticket("ada")
	var declined *lineupv1.TicketEvent
	for range 3 {
		rig.Await(s, "the cooldown's end", func() bool { return s.Status(s.ID("bob")).CooldownUntil == nil })
		bob := s.Ticket("bob")
		s.decline(rig.Found(ada, bob), "bob")
		declined = bob.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_DECLINED)
		s.Requeued(lineupv1.Reason_PLAYER_DECLINED, ada)
	}
	rig.Equal(s, "the third cooldown", s.Status(s.ID("bob")).CooldownUntil.AsTime().Sub(declined.At.AsTime()), 30*time.Minute)
	s.Penalised("bob")

	rig.Call(s, s.LiftCooldown, &lineupv1.LiftCooldownRequest{PlayerId: s.ID("bob")})
	rig.Play(ada, s.Ticket("bob"))
}

func silentPlayerTakesTheirPartyOut(s *scene) {
	duo, cat, dan := s.queueInBoth("ada", "bob"), s.Ticket("cat"), s.Ticket("dan")
	id := rig.Found(duo)
	s.acceptAtOnce(id, "ada", "cat", "dan")

	rig.Equal(s, "at fault", duo.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_SILENT).AtFault, s.IDs("bob"))
	s.Penalised("bob")
	rig.Equal(s, "the others' match", rig.Found(cat, dan), id)
	s.Requeued(lineupv1.Reason_PLAYER_SILENT, cat, dan)
	rig.Equal(s, "players left in the duo's other playlist", s.waiting(secondOf(s.Playlist)), 0)
	rig.Found(cat, dan, s.Ticket("ada", "eve"))
}

func cancellingAReadyCheckDeclines(s *scene) {
	ada, bob := s.Ticket("ada"), s.Ticket("bob")
	rig.Found(ada, bob)
	rig.Equal(s, "the state", ada.Cancel().State, lineupv1.Ticket_DECLINED)
	s.Penalised("ada")
	s.Requeued(lineupv1.Reason_PLAYER_CANCELLED, bob)
	rig.Play(bob, s.Ticket("cat"))
}
