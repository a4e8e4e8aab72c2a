package servers

import (
	"fmt"
	"sync"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// awaitAssigned queues so many pairs, and waits until all have servers.
func (s *scene) awaitAssigned(pairs int) (tickets []*rig.Ticket) {
	s.Helper()
	for n := range 2 * pairs {
		tickets = append(tickets, s.Ticket(fmt.Sprint("player", n)))
	}
	for _, ticket := range tickets {
		rig.Await(s, "a server", func() bool { return ticket.Get().State == lineupv1.Ticket_ASSIGNED })
	}
	return tickets
}

// No server is ready until six are starting, so the line must not wait for its front.
func serversThatAreStartingHoldUpNoOther(s *scene) {
	const pairs = 6
	var mu sync.Mutex
	asked := map[string]bool{}
	s.fleet.setBefore(func(request allocator.Request) error {
		mu.Lock()
		defer mu.Unlock()
		first := len(asked) == 0
		asked[request.MatchID] = true
		switch {
		case first:
			return allocator.ErrNoneFree
		case len(asked) < pairs:
			return allocator.ErrTryAgain
		}
		return nil
	})
	s.awaitAssigned(pairs)
}

func aMapWithNoServersHoldsUpNoMatch(s *scene) {
	s.fleet.setBefore(func(request allocator.Request) error {
		if request.Map == "dry" {
			return allocator.ErrNoneFree
		}
		return nil
	})
	for _, ticket := range s.awaitAssigned(6) {
		rig.Equal(s, "the map", ticket.Get().LastEvent.Assignment.Map, "wet")
	}
}

func anOnlyServerThatRefusedIsAskedAgain(s *scene) {
	only, tickets := s.staticServer("first"), s.Solos("ada", "bob")
	id := only.expect(lineupv1.ServerEvent_OFFERED).MatchId
	rig.Call(s, s.RefuseMatch, &lineupv1.RefuseMatchRequest{Id: id, Address: only.address})
	only.expect(lineupv1.ServerEvent_RELEASED)
	rig.Equal(s, "the match that is offered next", only.expect(lineupv1.ServerEvent_OFFERED).MatchId, id)
	rig.Call(s, s.ConfirmMatch, &lineupv1.ConfirmMatchRequest{Id: id, Address: only.address})
	rig.Await(s, "the server", func() bool { return tickets[0].Get().State == lineupv1.Ticket_ASSIGNED })
}
