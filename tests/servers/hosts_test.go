package servers

import (
	"fmt"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var hostScenarios = []scenario{
	{"confirm", duel + confirming("confirm", "10m"), aServerConfirms},
	{"refuse", duel + confirming("refuse", "10m"), aServerThatRefusesIsSetAside},
	{"host-leaves", "teams: {size: 3}" + listening("10m"), aHostWhoLeavesIsReplaced},
	{"host-shuts-out", "teams: {size: 3}, server: {reservation: 500ms}" + listening("10m"), aHostCannotPenaliseGuests},
	{"no-host", duel + listening("100ms"), nobodyHosts},
}

// confirming is an allocator with the servers first and second, each with room for two matches.
func confirming(playlist, answerTimeout string) string {
	return fmt.Sprintf(`, allocator: {type: static, confirm: true, timeout: 10m, set_aside: 10m, answer_timeout: %s, servers: [`+
		`{address: "%[2]s.first:7777", capacity: 2}, {address: "%[2]s.second:7777", capacity: 2}]}`, answerTimeout, playlist)
}

func listening(answerTimeout string) string {
	return ", allocator: {type: listen, answer_timeout: " + answerTimeout + "}"
}

// staticServer is a game server that follows its own stream.
type staticServer struct {
	address string
	// expect checks the step of the very next event.
	expect func(lineupv1.ServerEvent_Step) *lineupv1.ServerEvent
}

func (s *scene) staticServer(name string) staticServer {
	s.Helper()
	address := s.ID(name) + ":7777"
	events, err := s.WatchServer(s.Context(), &lineupv1.WatchServerRequest{Address: address})
	s.Must(err)
	return staticServer{address, func(step lineupv1.ServerEvent_Step) *lineupv1.ServerEvent {
		s.Helper()
		event, err := events.Recv()
		if event.GetStep() != step {
			s.Fatalf("%s should be told %v, and got {%v}, %v", address, step, event, err)
		}
		return event
	}}
}

// confirms has a server take the next match that it is offered, and expects the tickets to be sent there.
func (s *scene) confirms(server staticServer, tickets []*rig.Ticket) {
	s.Helper()
	id := server.expect(lineupv1.ServerEvent_OFFERED).MatchId
	rig.Call(s, s.ConfirmMatch, &lineupv1.ConfirmMatchRequest{Id: id, Address: server.address})
	rig.Equal(s, "the match that started", server.expect(lineupv1.ServerEvent_STARTED).MatchId, id)
	rig.Equal(s, "the connection", rig.Sent(tickets...).Connection, server.address)
	s.Unharmed(tickets...)
}

func aServerConfirms(s *scene) {
	first, tickets := s.staticServer("first"), s.Solos("ada", "bob")
	offered := first.expect(lineupv1.ServerEvent_OFFERED)
	s.PassCycle()
	rig.Equal(s, "the ticket before the answer", tickets[0].Get().State, lineupv1.Ticket_ALLOCATING)
	_, err := s.ConfirmMatch(s.Context(), &lineupv1.ConfirmMatchRequest{Id: offered.MatchId, Address: s.ID("second") + ":7777"})
	s.Refused(err, codes.FailedPrecondition, "NOT_OFFERED")

	rig.Call(s, s.ConfirmMatch, &lineupv1.ConfirmMatchRequest{Id: offered.MatchId, Address: first.address})
	rig.Equal(s, "the connection", rig.Sent(tickets...).Connection, first.address)
	rig.Equal(s, "the token in the offer", s.seat(offered.Match, "ada").JoinToken, tickets[0].Get().LastEvent.Assignment.JoinTokens[s.ID("ada")])
	rig.Equal(s, "the match at its start", first.expect(lineupv1.ServerEvent_STARTED).Match.State, lineupv1.Match_RUNNING)
	s.End(offered.MatchId)
	rig.Equal(s, "the match that was released", first.expect(lineupv1.ServerEvent_RELEASED).MatchId, offered.MatchId)
}

func aServerThatRefusesIsSetAside(s *scene) {
	first, second, tickets := s.staticServer("first"), s.staticServer("second"), s.Solos("ada", "bob")
	rig.Call(s, s.RefuseMatch, &lineupv1.RefuseMatchRequest{Id: first.expect(lineupv1.ServerEvent_OFFERED).MatchId, Address: first.address})
	first.expect(lineupv1.ServerEvent_RELEASED)
	s.confirms(second, tickets)
	s.confirms(second, s.Solos("cat", "dan"))
}

func aSilentServerIsSetAside(s *scene) {
	first, second, tickets := s.staticServer("first"), s.staticServer("second"), s.Solos("ada", "bob")
	id := first.expect(lineupv1.ServerEvent_OFFERED).MatchId
	s.confirms(second, tickets)
	first.expect(lineupv1.ServerEvent_RELEASED)
	_, err := s.ConfirmMatch(s.Context(), &lineupv1.ConfirmMatchRequest{Id: id, Address: first.address})
	s.Refused(err, codes.FailedPrecondition, "NOT_OFFERED")

	tickets = s.Solos("cat", "dan")
	s.confirms(second, tickets)
	// The first server's next event would be an offer of that match, had it not been set aside.
	_, err = s.RefuseMatch(s.Context(), &lineupv1.RefuseMatchRequest{Id: tickets[0].Get().MatchId, Address: first.address})
	s.Refused(err, codes.FailedPrecondition, "NOT_OFFERED")
}

// gatherHosts queues ada and bob, who will host, and cat, who is nearest and will not. Bob is nearer than ada.
func (s *scene) gatherHosts() (matchID string, tickets []*rig.Ticket) {
	s.Helper()
	for i, name := range []string{"ada", "bob", "cat"} {
		player := s.Player(name)
		player.Latency["eu"], player.CanHost = float64(30-10*i), name != "cat"
		tickets = append(tickets, s.QueueWith(s.Request(player)))
	}
	matchID = rig.Allocating(tickets...)
	s.askedToHost("bob", lineupv1.Reason_HOST_NEEDED, tickets)
	return matchID, tickets
}

func (s *scene) askedToHost(name string, reason lineupv1.Reason, tickets []*rig.Ticket) {
	s.Helper()
	for _, ticket := range tickets {
		rig.Equal(s, "who is asked to host", ticket.Expect(lineupv1.TicketEvent_ALLOCATING, reason).HostId, s.ID(name))
	}
}

func (s *scene) reportHost(matchID, name string) error {
	_, err := s.ReportHost(s.Context(), &lineupv1.ReportHostRequest{Id: matchID, PlayerId: s.ID(name), Connection: "session of " + name})
	return err
}

func aSilentHostIsPassedOver(s *scene) {
	id, tickets := s.gatherHosts()
	s.askedToHost("ada", lineupv1.Reason_HOST_SILENT, tickets[:1])
	s.Must(s.reportHost(id, "ada"))
	s.askedToHost("ada", lineupv1.Reason_HOST_SILENT, tickets[1:])
	s.Refused(s.reportHost(id, "bob"), codes.PermissionDenied, "NOT_HOST")
	rig.Equal(s, "the connection", rig.Assigned(tickets...).Connection, "session of ada")
	s.Unharmed(tickets...)
}

func aHostWhoLeavesIsReplaced(s *scene) {
	id, tickets := s.gatherHosts()
	s.Must(s.reportHost(id, "bob"))
	match, events := rig.Assigned(tickets...), s.watch(id)
	events.next(lineupv1.MatchEvent_RUNNING)

	s.leave(match, "bob")
	rig.Equal(s, "the next host", events.expect(lineupv1.MatchEvent_HOST_CHOSEN, lineupv1.Reason_HOST_LEFT).HostId, s.ID("ada"))
	s.Must(s.reportHost(id, "ada"))
	rig.Equal(s, "the connection in the stream", events.next(lineupv1.MatchEvent_HOST_READY).Connection, "session of ada")
	rig.Equal(s, "the connection for a client that restarts", s.Status(s.ID("cat")).Assignment.Connection, "session of ada")

	s.leave(match, "ada")
	rig.Equal(s, "the host when none is willing", events.next(lineupv1.MatchEvent_HOST_CHOSEN).HostId, s.ID("cat"))
	s.leave(match, "cat")
	events.expect(lineupv1.MatchEvent_ENDED, lineupv1.Reason_NO_HOST)
}

func aHostCannotPenaliseGuests(s *scene) {
	id, tickets := s.gatherHosts()
	s.Must(s.reportHost(id, "bob"))
	events := s.watch(id)
	for range 2 {
		rig.Equal(s, "why a seat is free", events.next(lineupv1.MatchEvent_PLAYERS_LEFT).Reason, lineupv1.Reason_NO_SHOW)
	}
	s.Unharmed(tickets...)
}

func nobodyHosts(s *scene) {
	tickets := s.Solos("ada", "bob")
	rig.Allocating(tickets...)
	s.askedToHost("ada", lineupv1.Reason_HOST_NEEDED, tickets)
	s.askedToHost("bob", lineupv1.Reason_HOST_SILENT, tickets)
	s.Requeued(lineupv1.Reason_NO_HOST, tickets...)
}
