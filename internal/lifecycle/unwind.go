package lifecycle

import (
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// dropOut ends a ticket that is in an offer, and with it the match. Culprit may be empty.
func (w *World) dropOut(m *record.Match, t *record.Ticket, culprit string, state lineupv1.Ticket_State, reason lineupv1.Reason) {
	if m.Id == "" || t.Id == "" {
		return // Not loaded yet.
	}
	var culprits []string
	if culprit != "" {
		culprits = []string{culprit}
	}
	w.expel(m, t, culprits, state, reason)
	w.abandon(m, reason)
}

// dropSilent ends the ticket of everybody who has not answered, and with them the match.
func (w *World) dropSilent(m *record.Match, offer *record.Offer) {
	for _, t := range w.ticketsOf(m, offer) {
		var silent []string
		for _, seat := range seatsOf(m, t.Id) {
			if seat.State == lineupv1.Seat_ASKED {
				silent = append(silent, seat.PlayerId)
			}
		}
		if len(silent) > 0 {
			w.expel(m, t, silent, lineupv1.Ticket_DECLINED, lineupv1.Reason_PLAYER_SILENT)
		}
	}
	w.abandon(m, lineupv1.Reason_PLAYER_SILENT)
}

// expel ends a whole ticket, and penalises only the culprits.
func (w *World) expel(m *record.Match, t *record.Ticket, culprits []string, state lineupv1.Ticket_State, reason lineupv1.Reason) {
	for _, id := range culprits {
		SeatOf(m, id).AtFault = true
		w.penalise(w.Player(id), m.Rules)
	}
	w.endTicket(t, state, &lineupv1.TicketEvent{Reason: reason, AtFault: culprits})
}

// abandon calls off a match that has not started. Whoever is still in it goes back to their place.
func (w *World) abandon(m *record.Match, reason lineupv1.Reason) {
	for _, offer := range m.Offers {
		for _, t := range w.ticketsOf(m, offer) {
			w.requeue(t, reason)
		}
	}
	m.Offers = nil
	w.giveBackAllocation(m)
	m.State, m.EndedAt, m.ExpiresAt = lineupv1.Match_ABANDONED, w.now, w.after(w.inputs.Retention)

	event := &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ABANDONED, Reason: reason}
	for _, seat := range m.Seats {
		if seat.AtFault {
			event.Players = append(event.Players, ShowSeat(seat))
		}
	}
	w.tellMatch(m, event)
}
