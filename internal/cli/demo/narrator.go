package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// beat is the pause after each thing that there is to read. A short run hurries.
func (d *demo) beat() time.Duration { return min(800*time.Millisecond, d.Duration/10) }

// narrate tells each of its scenes once, and then of more matches until the time is up.
func (d *demo) narrate(ctx context.Context) error {
	scenes := []func(context.Context) error{d.tellMatch, d.tellDecline, d.tellBackfill}
	end := time.Now().Add(d.Duration)
	for len(scenes) > 0 || time.Until(end) > d.beat() {
		scene := d.tellMatch
		if len(scenes) > 0 {
			scene, scenes = scenes[0], scenes[1:]
		}
		if err := scene(ctx); err != nil {
			return err
		}
		if d.screen.err != nil {
			return d.screen.err
		}
		sleep(ctx, d.beat())
	}
	return nil
}

// tellMatch follows the next match that starts, to its result.
func (d *demo) tellMatch(ctx context.Context) error {
	l, err := d.showNextMatch(ctx)
	if err != nil {
		return err
	}
	return d.showResult(ctx, l.match)
}

// showNextMatch takes over the next match that starts.
func (d *demo) showNextMatch(ctx context.Context) (lineup, error) {
	matchID, err := receive(ctx, d.started)
	if err != nil {
		return lineup{}, err
	}
	l, err := d.readLineup(ctx, matchID)
	if err == nil {
		d.screen.match(l, d.rated.Load())
		sleep(ctx, d.beat())
	}
	return l, err
}

func (d *demo) showResult(ctx context.Context, match *lineupv1.Match, leavers ...*lineupv1.Seat) error {
	played := d.cast.play(match.Sides)
	result, err := d.reportResult(ctx, match, played, leavers...)
	if err == nil {
		d.screen.result(match, played.winner, result, leavers)
	}
	return err
}

// tellDecline has a member of the next party that finds a match decline it.
func (d *demo) tellDecline(ctx context.Context) error {
	offered, err := receive(ctx, d.found)
	if err != nil {
		return err
	}
	l, err := d.readLineup(ctx, offered.matchID)
	if err != nil {
		return err
	}
	d.screen.match(l, d.rated.Load())
	sleep(ctx, d.beat())
	decliner := offered.party[0].Id
	match, err := d.Client.Matchmaking.DeclineMatch(ctx, &lineupv1.DeclineMatchRequest{Id: offered.matchID, PlayerId: decliner})
	if err != nil {
		return fmt.Errorf("%s declines: %w", decliner, err)
	}
	// The decliner's ticket comes first, so that even a slow machine reads the cooldown before it is over.
	tickets := slices.Concat(l.tickets...)
	own := slices.IndexFunc(tickets, func(t *lineupv1.Ticket) bool { return t.Players[0].Id == decliner })
	tickets[0], tickets[own] = tickets[own], tickets[0]
	var fates []fate
	for _, before := range tickets {
		f, err := d.readFate(ctx, before, match)
		if err != nil {
			return fmt.Errorf("read what became of ticket %s: %w", before.Id, err)
		}
		fates = append(fates, f)
	}
	d.screen.decline(match, fates)
	sleep(ctx, d.beat())
	return nil
}

// lineup is what Lineup says of a match before it is played.
type lineup struct {
	match      *lineupv1.Match
	prediction *lineupv1.Prediction
	// tickets has those of each side.
	tickets [][]*lineupv1.Ticket
}

func (d *demo) readLineup(ctx context.Context, matchID string) (lineup, error) {
	match, err := d.Client.Matchmaking.GetMatch(ctx, &lineupv1.GetMatchRequest{Id: matchID})
	if err != nil {
		return lineup{}, fmt.Errorf("read match %s: %w", matchID, err)
	}
	l := lineup{match: match, tickets: make([][]*lineupv1.Ticket, len(match.Sides))}
	question := &lineupv1.PredictMatchRequest{Playlist: match.Playlist}
	for i, side := range match.Sides {
		proposed := &lineupv1.ProposedSide{}
		for _, seat := range side.Players {
			proposed.PlayerIds = append(proposed.PlayerIds, seat.Id)
			if slices.ContainsFunc(l.tickets[i], func(t *lineupv1.Ticket) bool { return t.Id == seat.TicketId }) {
				continue
			}
			ticket, err := d.Client.Matchmaking.GetTicket(ctx, &lineupv1.GetTicketRequest{Id: seat.TicketId})
			if err != nil {
				return lineup{}, fmt.Errorf("read ticket %s: %w", seat.TicketId, err)
			}
			l.tickets[i] = append(l.tickets[i], ticket)
		}
		question.Sides = append(question.Sides, proposed)
	}
	if l.prediction, err = d.Client.Ratings.PredictMatch(ctx, question); err != nil {
		return lineup{}, fmt.Errorf("predict match %s: %w", matchID, err)
	}
	return l, nil
}

// fate is what became of one ticket of a match that fell through.
type fate struct {
	ticket *lineupv1.Ticket
	event  *lineupv1.TicketEvent
	// cooldowns has those of its players who have one.
	cooldowns map[string]time.Duration
}

func (d *demo) readFate(ctx context.Context, before *lineupv1.Ticket, match *lineupv1.Match) (f fate, err error) {
	f.cooldowns = map[string]time.Duration{}
	for _, player := range before.Players {
		status, err := d.Client.Matchmaking.GetPlayerStatus(ctx, &lineupv1.GetPlayerStatusRequest{PlayerId: player.Id})
		if err != nil {
			return fate{}, err
		}
		if status.CooldownUntil != nil {
			f.cooldowns[player.Id] = status.CooldownUntil.AsTime().Sub(match.EndedAt.AsTime())
		}
	}
	for f.event, err = range d.Client.WatchTicket(ctx, before.Id, before.LastEvent.Number) {
		if f.event.GetStep() != lineupv1.TicketEvent_MATCH_FOUND {
			break
		}
	}
	if err != nil {
		return fate{}, err
	}
	f.ticket, err = d.Client.Matchmaking.GetTicket(ctx, &lineupv1.GetTicketRequest{Id: before.Id})
	return f, err
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err()
}
