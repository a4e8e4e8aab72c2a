package servers

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestAThousandSeatWorldFills(t *testing.T) {
	const seats = 1000
	rig.Each(t, func(t rig.T) {
		world := scenario{id: "world", keys: fmt.Sprintf("teams: {size: %d}, %s%s", seats, short, auto)}
		s := newScene(t, newStage(t, stageOptions{}, []scenario{world}), world.id)
		match := rig.Sent(s.Ticket("0"))
		events := s.watch(match.Id)

		var arrivals errgroup.Group
		arrivals.SetLimit(100)
		for i := 1; i < seats; i++ {
			arrivals.Go(func() error {
				_, err := s.CreateTicket(s.Context(), s.Request(s.Player(fmt.Sprint(i))))
				return err
			})
		}
		s.Must(arrivals.Wait())
		tokens := map[string]bool{}
		for len(tokens) < seats-1 {
			for _, seat := range events.next(lineupv1.MatchEvent_PLAYERS_ADDED).Players {
				tokens[seat.JoinToken] = true
			}
		}
		s.stands(match, paused, seats)

		// The object that showed the last seats must go first, or it could be taken for that of the next.
		s.awaitBackfillObjects(0)
		s.leave(match, "500")
		s.awaitBackfillObjects(1)
		s.sentTo(match, s.Ticket("late"))
		s.stands(match, paused, seats)
		rig.Equal(s, "the servers started", s.fleet.log().started, 1)
	})
}
