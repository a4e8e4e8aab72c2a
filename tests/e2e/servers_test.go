package e2e

import (
	"fmt"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var serverScenarios = []scenario{
	{id: "server-comes-free", keys: duel + ", " + oneServer("soon", "10m"), run: matchStartsWhenAServerComesFree},
	{id: "cancel-allocating", keys: duel + ", " + oneServer("unwound", "10m"), run: cancellingAnAllocationUnwindsTheMatch},
}

// oneServer returns a playlist's allocator, with room for one match.
func oneServer(name, timeout string) string {
	return fmt.Sprintf(`allocator: {type: static, timeout: %s, servers: [{address: "%s.test:7777"}]}`, timeout, name)
}

// stall returns a running match on the playlist's one server, and the tickets of a second match that has found it taken.
func (s *scene) stall() (running *lineupv1.Match, stalled []*rig.Ticket) {
	s.Helper()
	running, stalled = rig.Play(s.Solos("yan", "zoe")...), s.Solos("ada", "bob")
	rig.Ready(stalled...)
	rig.InLine(stalled...)
	rig.Await(s, "an attempt that finds no server free", func() bool {
		return s.directorCount("lineup_allocation_errors_total", `kind="none_free"`) > 0
	})
	return running, stalled
}

// directorCount reads one of the director's counters for the scene's playlist.
func (s *scene) directorCount(metric, label string) float64 {
	s.Helper()
	return s.deployment.Process("director").Metric(metric, fmt.Sprintf("playlist=%q", s.Playlist), label)
}

func noFreeServerPunishesNobody(s *scene) {
	running, stalled := s.stall()
	rig.Await(s, "the place in line", func() bool { return stalled[0].Get().LastEvent.ServerWait.GetPlace() == 1 })
	rig.Call(s, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: stalled[1].Get().Id})
	s.Requeued(lineupv1.Reason_PLAYER_CANCELLED, stalled[0])
	s.Unharmed(stalled...)
	s.End(running.Id)
}

func matchStartsWhenAServerComesFree(s *scene) {
	running, stalled := s.stall()
	rig.Equal(s, "the state meanwhile", stalled[0].Get().State, lineupv1.Ticket_ALLOCATING)
	ended := s.End(running.Id)
	rig.Equal(s, "the match that was ended", ended.State, lineupv1.Match_ENDED)
	second := rig.Assigned(stalled...)
	rig.Equal(s, "the server after an end", second.Connection, running.Connection)

	rig.Call(s, s.RateResult, s.result(second.Id, "ada", "bob"))
	later := s.Solos("cat", "dan")
	id := rig.Ready(later...)
	rig.Await(s, "the server after a result", func() bool { return s.Match(id).Connection == running.Connection })
}

func cancellingAnAllocationUnwindsTheMatch(s *scene) {
	running, stalled := s.stall()
	ada, bob := stalled[0], stalled[1]
	id := bob.Get().MatchId
	rig.Equal(s, "the state", bob.Cancel().State, lineupv1.Ticket_CANCELLED)
	s.Requeued(lineupv1.Reason_PLAYER_CANCELLED, ada)

	// Ada's yes stands, so only Cat is asked.
	cat := s.Ticket("cat")
	s.Accept(rig.Found(cat), s.ID("cat"))
	next := ada.Expect(lineupv1.TicketEvent_ALLOCATING, lineupv1.Reason_PLAYER_ACCEPTED).MatchId
	s.End(running.Id)
	rig.Await(s, "the next match to get the server", func() bool { return s.Match(next).Connection == running.Connection })
	rig.Equal(s, "the unwound match", s.Match(id).State, lineupv1.Match_ABANDONED)
}
