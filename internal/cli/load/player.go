package load

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// tidyingTime bounds the calls that must finish even if the run is over.
const tidyingTime = 10 * time.Second

// Solo returns players who each queue alone through the public API, watch their ticket and accept their match.
// One player of each match ends it, so that its server is free again. No result is filed, so no rating is stored.
// An empty region reports no latency.
func Solo(c *client.Client, playlist, region string) Player {
	run := "load-" + strings.ToLower(rand.Text()[:8])
	var latency map[string]float64
	if region != "" {
		latency = map[string]float64{region: 30}
	}
	var ender ender
	return func(ctx context.Context, n int, assigned func()) error {
		id := fmt.Sprintf("%s-%d", run, n)
		// A call that was cut off might have made a ticket that nobody would cancel.
		making, made := context.WithTimeout(context.WithoutCancel(ctx), tidyingTime)
		defer made()
		ticket, err := c.Matchmaking.CreateTicket(making, &lineupv1.CreateTicketRequest{
			Playlists: []string{playlist}, Players: []*lineupv1.Player{{Id: id, Latency: latency}},
		})
		if client.Reason(err) == "OVERLOADED" {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
		if err != nil {
			return err
		}
		matchID, err := await(ctx, c, ticket, id)
		if err == nil {
			assigned()
		}
		tidying, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyingTime)
		defer cancel()
		if err != nil {
			_, tooLate := c.Matchmaking.CancelTicket(tidying, &lineupv1.CancelTicketRequest{Id: ticket.Id})
			matchID = client.Metadata(tooLate)["match_id"]
		}
		if matchID != "" && ender.first(matchID) {
			_, _ = c.Matchmaking.EndMatch(tidying, &lineupv1.EndMatchRequest{Id: matchID}) // Else it ends at max_duration.
		}
		return err
	}
}

func await(ctx context.Context, c *client.Client, ticket *lineupv1.Ticket, player string) (matchID string, err error) {
	var last *lineupv1.TicketEvent
	for event, err := range c.WatchTicket(ctx, ticket.Id, ticket.LastEvent.GetNumber()) {
		if err != nil {
			return "", err
		}
		if last = event; event.Reason == lineupv1.Reason_PROPOSED {
			// If this fails, the ticket's next event says what came of it.
			_, _ = c.Matchmaking.AcceptMatch(ctx, &lineupv1.AcceptMatchRequest{Id: event.MatchId, PlayerId: player})
		}
	}
	if last.GetState() != lineupv1.Ticket_ASSIGNED {
		return "", fmt.Errorf("a ticket ended as %s: %s", last.GetState(), last.GetMessage())
	}
	return last.MatchId, nil
}
