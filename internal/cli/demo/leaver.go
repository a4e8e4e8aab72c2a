package demo

import (
	"context"
	"fmt"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// tellBackfill has a player walk out of the next match that starts, and its server ask for another.
func (d *demo) tellBackfill(ctx context.Context) error {
	l, err := d.showNextMatch(ctx)
	if err != nil {
		return err
	}
	// A team of three has at least one player who came alone.
	solo := slices.IndexFunc(l.tickets[0], func(t *lineupv1.Ticket) bool { return len(t.Players) == 1 })
	leaver := l.tickets[0][solo].Players[0].Id
	left, err := d.Client.Servers.LeaveMatch(ctx, &lineupv1.LeaveMatchRequest{Id: l.match.Id, PlayerId: leaver})
	if err != nil {
		return fmt.Errorf("%s leaves: %w", leaver, err)
	}
	seat := left.LastEvent.Players[0]
	d.screen.left(left)
	sleep(ctx, d.beat())

	r, err := d.replace(ctx, l.match.Id, seat.Side)
	if err != nil {
		return fmt.Errorf("replace %s: %w", leaver, err)
	}
	d.screen.replaced(r)
	sleep(ctx, d.beat())
	return d.showResult(ctx, r.match, seat)
}

// replacement is what Lineup says of a backfill for one seat.
type replacement struct {
	added  *lineupv1.MatchEvent
	ticket *lineupv1.Ticket
	match  *lineupv1.Match
}

func (d *demo) replace(ctx context.Context, matchID, side string) (r replacement, err error) {
	asked, err := d.Client.Servers.StartBackfill(ctx, &lineupv1.StartBackfillRequest{Id: matchID, Seats: map[string]uint32{side: 1}})
	if err != nil {
		return r, err
	}
	for r.added, err = range d.Client.WatchMatch(ctx, matchID, asked.LastEvent.Number) {
		if r.added.GetStep() == lineupv1.MatchEvent_PLAYERS_ADDED {
			break
		}
	}
	if err != nil {
		return r, err
	}
	if r.added.GetStep() != lineupv1.MatchEvent_PLAYERS_ADDED {
		return r, fmt.Errorf("match %s ended first", matchID)
	}
	if r.ticket, err = d.Client.Matchmaking.GetTicket(ctx, &lineupv1.GetTicketRequest{Id: r.added.Players[0].TicketId}); err != nil {
		return r, err
	}
	r.match, err = d.Client.Matchmaking.GetMatch(ctx, &lineupv1.GetMatchRequest{Id: matchID})
	return r, err
}
