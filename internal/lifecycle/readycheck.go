package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
)

const (
	// progressSteps bounds the events that one ready check sends each ticket, since each is a write to them all.
	progressSteps = 10
	// mostExtensions is how often outages restart a ready check before it is called off.
	mostExtensions = 3
)

// offer seats some searching tickets in a match, and asks their players to accept.
func (w *World) offer(m *record.Match, sides []mmf.Side) {
	offer := &record.Offer{FoundAt: w.now}
	m.Offers = append(m.Offers, offer)
	answer := lineupv1.Seat_ASKED
	if m.Rules.AcceptTimeout == 0 {
		answer = lineupv1.Seat_ACCEPTED
	}
	for _, side := range sides {
		for _, view := range side.Tickets {
			offer.TicketIds = append(offer.TicketIds, view.ID)
			t := w.Ticket(view.ID)
			t.State, t.MatchId = lineupv1.Ticket_ACCEPTING, m.Id
			for _, player := range view.Players {
				m.Seats = append(m.Seats, &record.Seat{PlayerId: player.ID, TicketId: t.Id, Side: side.Name, State: answer})
			}
		}
	}
	if answer == lineupv1.Seat_ACCEPTED {
		w.everybodyReady(m, offer)
	} else {
		w.ask(m, offer, lineupv1.Reason_PROPOSED)
	}
}

// ask starts a ready check's time, or starts it again.
func (w *World) ask(m *record.Match, offer *record.Offer, reason lineupv1.Reason) {
	offer.AskedAt, offer.Deadline = w.now, w.now+m.Rules.AcceptTimeout
	check := ReadyCheck(m, offer)
	w.tellOffer(m, offer, lineupv1.TicketEvent_MATCH_FOUND, reason, check)
	w.tellMatch(m, &lineupv1.MatchEvent{
		Step: lineupv1.MatchEvent_ACCEPTING, Reason: reason, ReadyCheck: check, Players: showSeats(seatsOf(m, offer.TicketIds...)),
	})
}

func (w *World) tellOffer(m *record.Match, offer *record.Offer, step lineupv1.TicketEvent_Step, reason lineupv1.Reason, check *lineupv1.ReadyCheck) {
	for _, t := range w.ticketsOf(m, offer) {
		w.tellTicket(t, &lineupv1.TicketEvent{Step: step, Reason: reason, MatchId: m.Id, ReadyCheck: check})
	}
}

// ticketsOf returns the tickets that are still in an offer.
func (w *World) ticketsOf(m *record.Match, offer *record.Offer) []*record.Ticket {
	tickets := make([]*record.Ticket, 0, len(offer.TicketIds))
	for _, id := range offer.TicketIds {
		if t := w.Ticket(id); t.MatchId == m.Id && Live(t) {
			tickets = append(tickets, t)
		}
	}
	return tickets
}

func offerOf(m *record.Match, ticketID string) *record.Offer {
	for _, offer := range m.Offers {
		if slices.Contains(offer.TicketIds, ticketID) {
			return offer
		}
	}
	return nil
}

// ReadyCheck says how an offer's ready check stands.
func ReadyCheck(m *record.Match, offer *record.Offer) *lineupv1.ReadyCheck {
	check := &lineupv1.ReadyCheck{Deadline: Timestamp(offer.Deadline)}
	for _, seat := range seatsOf(m, offer.TicketIds...) {
		check.Asked++
		if seat.State == lineupv1.Seat_ACCEPTED {
			check.Accepted++
		}
	}
	return check
}

// Accept says that a player is ready. An answer that comes after the deadline counts while the check is still open.
func (w *World) Accept(matchID, playerID string) (*record.Match, error) {
	m, seat, err := w.findSeat(matchID, playerID)
	switch {
	case err != nil:
		return nil, err
	case seat.State != lineupv1.Seat_ASKED:
		return m, nil
	case m.State != lineupv1.Match_ACCEPTING:
		return nil, wrongState(m, "accept")
	}
	seat.State = lineupv1.Seat_ACCEPTED
	offer := offerOf(m, seat.TicketId)
	check := ReadyCheck(m, offer)
	if check.Accepted == check.Asked {
		w.everybodyReady(m, offer)
		return m, nil
	}
	reason := lineupv1.Reason_PLAYER_ACCEPTED
	if check.Accepted*progressSteps/check.Asked > (check.Accepted-1)*progressSteps/check.Asked {
		w.tellOffer(m, offer, lineupv1.TicketEvent_MATCH_FOUND, reason, check)
	}
	w.tellMatch(m, &lineupv1.MatchEvent{
		Step: lineupv1.MatchEvent_ACCEPTING, Reason: reason, ReadyCheck: check, Players: []*lineupv1.Seat{ShowSeat(seat)},
	})
	return m, nil
}

func (w *World) everybodyReady(m *record.Match, offer *record.Offer) {
	offer.Deadline, offer.LookAgainAt = 0, 0
	for _, t := range w.ticketsOf(m, offer) {
		t.State = lineupv1.Ticket_ALLOCATING
	}
	w.tellOffer(m, offer, lineupv1.TicketEvent_ALLOCATING, lineupv1.Reason_EVERYBODY_READY, nil)
	m.State = lineupv1.Match_ALLOCATING
	w.beginAllocation(m, w.now+m.Rules.AllocationTimeout)
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ALLOCATING, Reason: lineupv1.Reason_EVERYBODY_READY})
}

// Decline takes a player and their party out of a match that has not started.
// If it has fallen through already, there is nothing to decline and nobody to penalise.
func (w *World) Decline(matchID, playerID string) (*record.Match, error) {
	m, seat, err := w.findSeat(matchID, playerID)
	switch {
	case err != nil:
		return nil, err
	case m.State == lineupv1.Match_ABANDONED:
		return m, nil
	case offerOf(m, seat.TicketId) == nil:
		return nil, wrongState(m, "decline")
	}
	w.dropOut(m, w.Ticket(seat.TicketId), playerID, lineupv1.Ticket_DECLINED, lineupv1.Reason_PLAYER_DECLINED)
	return m, nil
}

// closeOverdueCheck blames the silent, but only once it is sure that they could have answered.
func (w *World) closeOverdueCheck(m *record.Match, offer *record.Offer) {
	if !w.reached(offer.Deadline) {
		return
	}
	switch pulse := w.pulse(); {
	case pulse.LastBeat < offer.Deadline:
		offer.LookAgainAt = w.after(BeatInterval / 2)
	case !interrupted(pulse, offer.AskedAt, offer.Deadline):
		w.dropSilent(m, offer)
	case offer.Extensions < mostExtensions:
		offer.Extensions++
		w.ask(m, offer, lineupv1.Reason_DEADLINE_EXTENDED)
	default:
		w.abandon(m, lineupv1.Reason_OUTAGE)
	}
}
