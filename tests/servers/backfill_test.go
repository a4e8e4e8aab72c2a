package servers

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const (
	searching = lineupv1.Backfill_SEARCHING
	paused    = lineupv1.Backfill_PAUSED
	completed = lineupv1.Backfill_COMPLETED
)

// tableScenarios are each strategy on a 3v3 that started 1v1 and must stay even, by a playlist's keys and by a rule set.
var tableScenarios = []scenario{
	{"max-possible", upToThrees, maxPossibleKeepsAMatchFull},
	{"custom-1-1", upToThrees, customCompletesAndNeverResumes},
	{"custom-2-2", upToThrees, customFillsInSteps},
	{"custom-1-0", upToThrees, func(s *scene) { customSaysWhyItAddsNobody(s, lineupv1.Reason_WOULD_BE_UNEVEN, "max_imbalance") }},
	{"pgos-max-possible", pgosThrees, maxPossibleKeepsAMatchFull},
	{"pgos-custom-1-1", pgosThrees, customCompletesAndNeverResumes},
	{"pgos-custom-2-2", pgosThrees, customFillsInSteps},
	{"pgos-custom-1-0", pgosThrees, func(s *scene) { customSaysWhyItAddsNobody(s, lineupv1.Reason_WOULD_BREAK_RULE, "EqualTeams") }},
}

var backfillScenarios = []scenario{
	{"while-allocating", upToThrees + auto, lateArrivalsJoinAMatchThatIsStarting},
	{"abandoned", upToThrees + auto, joinersOfAnAbandonedMatchReturn},
	{"cancel-uneven", upToThrees + auto + asking, aLoneJoinerWhoWouldUnbalanceReturns},
	{"cancel-even", twos + asking, aLoneJoinerWhoStillFitsIsSent},
	{"blue", upToThrees + auto, aJoinersSideIsKnownToBoth},
	{"never-connects", duel + auto, aSeatGivenUpGoesToSomebodyElse},
	{"bots", "teams: {size: 3}, short_handed: {mode: bots, after: 0s}" + auto, aJoinerTakesABotsSeat},
}

// backfill starts a backfill, which is CUSTOM if there are seats.
func (s *scene) backfill(match *lineupv1.Match, seats map[string]uint32) *lineupv1.Backfill {
	s.Helper()
	return rig.Call(s, s.StartBackfill, &lineupv1.StartBackfillRequest{Id: match.Id, Seats: seats}).Backfill
}

// openDuel returns a 1v1 whose backfill the next pass will see.
func (s *scene) openDuel(seats map[string]uint32) *lineupv1.Match {
	s.Helper()
	match := rig.Sent(s.Solos("ada", "bob")...)
	s.backfill(match, seats)
	s.awaitBackfillObjects(1)
	s.stands(match, searching, 1, 1)
	return match
}

// leaveSide has the first player of a side leave.
func (s *scene) leaveSide(match *lineupv1.Match, side int) {
	s.Helper()
	s.leave(match, s.name(s.Match(match.Id).Sides[side].Players[0].Id))
}

func maxPossibleKeepsAMatchFull(s *scene) {
	match := s.openDuel(nil)
	_, err := s.StartBackfill(s.Context(), &lineupv1.StartBackfillRequest{Id: match.Id})
	s.Refused(err, codes.AlreadyExists, "BACKFILL_EXISTS")
	cat := s.Ticket("cat")
	s.passedOver(cat)
	s.sentTo(match, cat, s.Ticket("dan"))
	s.stands(match, searching, 2, 2)
	s.sentTo(match, s.Solos("eve", "fox")...)
	s.stands(match, paused, 3, 3)

	s.leaveSide(match, 0)
	s.stands(match, searching, 2, 3)
	s.sentTo(match, s.Ticket("gus"))
	s.stands(match, paused, 3, 3)

	var states []lineupv1.Backfill_State
	var added [][]string
	for _, event := range s.story(match) {
		switch event.Step {
		case lineupv1.MatchEvent_BACKFILL:
			states = append(states, event.Backfill.State)
		case lineupv1.MatchEvent_PLAYERS_ADDED:
			added = append(added, s.names(event.Players))
		}
	}
	rig.Equal(s, "the states in the stream", states, []lineupv1.Backfill_State{searching, paused, searching, paused, lineupv1.Backfill_CANCELLED})
	rig.Equal(s, "the players in the stream", added, [][]string{{"cat", "dan"}, {"eve", "fox"}, {"gus"}})
}

func customCompletesAndNeverResumes(s *scene) {
	match := rig.Sent(s.Solos("ada", "bob")...)
	request := &lineupv1.StartBackfillRequest{Id: match.Id, Seats: map[string]uint32{"red": 1, "blue": 1}, RequestId: "first"}
	rig.Call(s, s.StartBackfill, request)
	rig.Equal(s, "a retry's backfill", rig.Call(s, s.StartBackfill, request).Backfill.State, searching)
	_, err := s.StartBackfill(s.Context(), &lineupv1.StartBackfillRequest{Id: match.Id, RequestId: "second"})
	s.Refused(err, codes.AlreadyExists, "BACKFILL_EXISTS")
	s.awaitBackfillObjects(1)
	s.sentTo(match, s.Solos("cat", "dan")...)
	s.stands(match, completed, 2, 2)
	rig.Equal(s, "a late retry's backfill", rig.Call(s, s.StartBackfill, request).Backfill.State, completed)
	s.leaveSide(match, 0)
	s.passedOver(s.Ticket("eve"))
	s.stands(match, completed, 1, 2)
	s.awaitBackfillObjects(0)
}

func customFillsInSteps(s *scene) {
	match := s.openDuel(map[string]uint32{"red": 2, "blue": 2})
	s.sentTo(match, s.Solos("cat", "dan")...)
	s.stands(match, searching, 2, 2)
	rig.Equal(s, "the seats still wanted", s.Match(match.Id).Backfill.Seats, map[string]uint32{"red": 1, "blue": 1})
	s.sentTo(match, s.Solos("eve", "fox")...)
	s.stands(match, completed, 3, 3)
}

func customSaysWhyItAddsNobody(s *scene, reason lineupv1.Reason, cause string) {
	match := rig.Sent(s.Solos("ada", "bob")...)
	for _, seats := range []map[string]uint32{{"red": 3}, {"green": 1}} {
		_, err := s.StartBackfill(s.Context(), &lineupv1.StartBackfillRequest{Id: match.Id, Seats: seats})
		s.Refused(err, codes.InvalidArgument, "INVALID_FIELD")
	}
	status := s.backfill(match, map[string]uint32{"red": 1})
	if status.Reason != reason || !strings.Contains(status.Message, cause) {
		s.Errorf("the status does not say why: %v", status)
	}
	cat := s.Ticket("cat")
	s.passedOver(cat)
	// It blocks no new match either.
	rig.Sent(cat, s.Ticket("dan"))
	s.stands(match, searching, 1, 1)
}

// joinWhileAllocating returns a 1v1 that is waiting for the fleet, and two more players who have been given its seats.
func (s *scene) joinWhileAllocating() (founders, joiners []*rig.Ticket, resume func()) {
	s.Helper()
	resume, founders = s.stallFleet(), s.Solos("ada", "bob")
	id := rig.Allocating(founders...)
	joiners = s.Solos("cat", "dan")
	rig.Equal(s, "the late arrivals' match", rig.Allocating(joiners...), id)
	return founders, joiners, resume
}

func lateArrivalsJoinAMatchThatIsStarting(s *scene) {
	founders, joiners, resume := s.joinWhileAllocating()
	resume()
	s.stands(rig.Assigned(slices.Concat(founders, joiners)...), searching, 2, 2)
	rig.Equal(s, "the servers started", s.fleet.log().started, 1)
}

func joinersOfAnAbandonedMatchReturn(s *scene) {
	founders, joiners, _ := s.joinWhileAllocating()
	founders[0].Cancel()
	s.Requeued(lineupv1.Reason_PLAYER_CANCELLED, append(joiners, founders[1])...)
}

// Each player comes only once the last has been sent, which is all that a longer gap would add.
func aTrickleMakesOneMatch(s *scene) {
	match := rig.Sent(s.Ticket("0"))
	for i := 1; i < 10; i++ {
		s.sentTo(match, s.Ticket(fmt.Sprint(i)))
	}
	s.stands(match, searching, 10)
	rig.Equal(s, "the servers started", s.fleet.log().started, 1)
}

// oneJoinerCancels has the match offered to eve and fox, and fox cancel.
func (s *scene) oneJoinerCancels(match *lineupv1.Match, joiners []*rig.Ticket) (eve *rig.Ticket) {
	s.Helper()
	rig.Equal(s, "the match on offer", rig.Found(joiners...), match.Id)
	rig.Equal(s, "a joiner whom the server sees early", s.seat(s.Match(match.Id), "eve"), nil)
	joiners[1].Cancel()
	s.Penalised("fox")
	return joiners[0]
}

func (s *scene) neverHeardOf(match *lineupv1.Match, names ...string) {
	s.Helper()
	for _, event := range s.story(match) {
		if slices.ContainsFunc(s.names(event.Players), func(name string) bool { return slices.Contains(names, name) }) {
			s.Errorf("the server was told {%v}", event)
		}
	}
}

func aLoneJoinerWhoWouldUnbalanceReturns(s *scene) {
	match := rig.Play(s.Solos("ada", "bob")...)
	s.Requeued(lineupv1.Reason_PLAYER_CANCELLED, s.oneJoinerCancels(match, s.Solos("eve", "fox")))
	s.stands(match, searching, 1, 1)
	s.neverHeardOf(match, "eve", "fox")
}

func aLoneJoinerWhoStillFitsIsSent(s *scene) {
	match := rig.Play(s.Solos("ada", "bob", "cat", "dan")...)
	s.leaveSide(match, 0)
	s.leaveSide(match, 0)
	joiners := s.Solos("eve", "fox")
	s.awaitCopies(2)
	s.backfill(match, nil)
	eve := s.oneJoinerCancels(match, joiners)
	s.Accept(match.Id, s.ID("eve"))
	s.sentTo(match, eve)
	s.stands(match, searching, 1, 2)
	s.neverHeardOf(match, "fox")
}

func aCrashedServerGetsNoMorePlayers(s *scene) {
	match, _, server := s.startWatched("ada")
	s.sentTo(match, s.Ticket("bob"))
	server.close()
	for i, latest := 0, match; latest.Id == match.Id; i++ {
		latest = rig.Sent(s.Ticket(fmt.Sprint(i)))
	}
	now := s.Match(match.Id)
	rig.Equal(s, "the backfill", now.Backfill.State, lineupv1.Backfill_FAILED)
	rig.Equal(s, "the last thing that happened", now.LastEvent.Reason, lineupv1.Reason_SERVER_SILENT)
}

func aJoinersSideIsKnownToBoth(s *scene) {
	match := rig.Sent(s.Solos("ada", "bob")...)
	s.leaveSide(match, 1)
	cat := s.Ticket("cat")
	s.sentTo(match, cat)
	ticket := cat.Get()
	seat := s.watch(match.Id).expect(lineupv1.MatchEvent_PLAYERS_ADDED, lineupv1.Reason_BACKFILLED, "cat").Players[0]
	rig.Equal(s, "the side that the server sees", seat.Side, "blue")
	rig.Equal(s, "the player's assignment", ticket.LastEvent.Assignment, &lineupv1.Assignment{
		MatchId: match.Id, Playlist: s.Playlist, Connection: match.Connection, Region: "eu", Side: "blue", JoinTokens: map[string]string{seat.Id: seat.JoinToken},
	})
	rig.Equal(s, "the operator's marks", []bool{ticket.Backfilled, seat.Backfilled}, []bool{true, true})
}

func aSeatGivenUpGoesToSomebodyElse(s *scene) {
	match := rig.Sent(s.Solos("ada", "bob")...)
	s.join(match, "bob")
	s.awaitBackfillObjects(0)
	ada := s.Ticket("ada")
	s.watch(match.Id).expect(lineupv1.MatchEvent_PLAYERS_LEFT, lineupv1.Reason_PLAYER_REQUEUED, "ada")
	s.awaitBackfillObjects(1)
	s.passedOver(ada)
	s.sentTo(match, s.Ticket("cat"))
	s.stands(match, paused, 1, 1)
	s.passedOver(ada)
}

func aJoinerTakesABotsSeat(s *scene) {
	match := rig.Sent(s.Ticket("ada"))
	rig.Equal(s, "the bots at the start", match.Sides[0].Bots, 2)
	s.sentTo(match, s.Ticket("bob"))
	rig.Equal(s, "the bots after a join", s.Match(match.Id).Sides[0].Bots, 1)
}
