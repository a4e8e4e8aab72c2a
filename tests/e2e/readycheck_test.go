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
	{id: "silence", keys: twos + ", " + shortCheck, second: "teams: {size: 3}", run: silentPlayerTakesTheirPartyOut},
	{id: "cancel-accepting", keys: duel, run: cancellingAReadyCheckDeclines},
}

func matchWaitsForEverybody(s *scene) {
	ada, bob := s.queue("ada"), s.queue("bob")
	id := rig.Found(ada, bob)
	s.Accept(id, s.ids("ada", "ada")...)
	progress := bob.Expect(lineupv1.TicketEvent_MATCH_FOUND, lineupv1.Reason_PLAYER_ACCEPTED).ReadyCheck
	equal(s, "accepted and asked", []uint32{progress.Accepted, progress.Asked}, []uint32{1, 2})

	_, err := s.AcceptMatch(s.Context(), &lineupv1.AcceptMatchRequest{Id: id, PlayerId: s.id("stranger")})
	equal(s, "the field at fault", s.refused(err, codes.InvalidArgument, "INVALID_FIELD").Metadata["field"], "player_id")
	s.passCycle()
	equal(s, "the state with one answer missing", s.Match(id).State, lineupv1.Match_ACCEPTING)

	s.Accept(id, s.id("bob"))
	rig.Allocating(ada, bob)
	equal(s, "the match that starts", rig.Assigned(ada, bob).Id, id)
}

func onlyTheDeclinerPays(s *scene) {
	duo, others := s.queue("ada", "bob"), s.solos("cat", "dan")
	id := rig.Found(append(others, duo)...)
	s.Accept(id, s.ids("ada", "cat")...)
	s.decline(id, "bob")

	equal(s, "at fault", duo.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_DECLINED).AtFault, s.ids("bob"))
	equal(s, "the match's state", s.Match(id).State, lineupv1.Match_ABANDONED)
	s.penalised("bob")
	s.requeued(lineupv1.Reason_PLAYER_DECLINED, others...)
	equal(s, "the next match", s.sides(rig.Play(append(others, s.queue("ada", "eve"))...)), [][]string{{"ada", "eve"}, {"cat", "dan"}})
}

func cooldownsGrow(s *scene) {
	ada := s.queue("ada")
	var declined *lineupv1.TicketEvent
	for range 3 {
		rig.Await(s, "the cooldown's end", func() bool { return s.Status(s.id("bob")).CooldownUntil == nil })
		bob := s.queue("bob")
		s.decline(rig.Found(ada, bob), "bob")
		declined = bob.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_DECLINED)
		s.requeued(lineupv1.Reason_PLAYER_DECLINED, ada)
	}
	equal(s, "the third cooldown", s.Status(s.id("bob")).CooldownUntil.AsTime().Sub(declined.At.AsTime()), 30*time.Minute)
	s.penalised("bob")

	rig.Call(s, s.LiftCooldown, &lineupv1.LiftCooldownRequest{PlayerId: s.id("bob")})
	rig.Play(ada, s.queue("bob"))
}

func silentPlayerTakesTheirPartyOut(s *scene) {
	duo, cat, dan := s.queueInBoth("ada", "bob"), s.queue("cat"), s.queue("dan")
	id := rig.Found(duo)
	s.acceptAtOnce(id, "ada", "cat", "dan")

	equal(s, "at fault", duo.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_SILENT).AtFault, s.ids("bob"))
	s.penalised("bob")
	equal(s, "the others' match", rig.Found(cat, dan), id)
	s.requeued(lineupv1.Reason_PLAYER_SILENT, cat, dan)
	equal(s, "players left in the duo's other playlist", s.waiting(secondOf(s.playlist)), 0)
	rig.Found(cat, dan, s.queue("ada", "eve"))
}

func cancellingAReadyCheckDeclines(s *scene) {
	ada, bob := s.queue("ada"), s.queue("bob")
	rig.Found(ada, bob)
	equal(s, "the state", ada.Cancel().State, lineupv1.Ticket_DECLINED)
	s.penalised("ada")
	s.requeued(lineupv1.Reason_PLAYER_CANCELLED, bob)
	rig.Play(bob, s.queue("cat"))
}
