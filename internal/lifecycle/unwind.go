package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// dropOut ends a ticket that is in an offer. Culprit may be empty.
func (w *World) dropOut(m *record.Match, t *record.Ticket, culprit string, state lineupv1.Ticket_State, reason lineupv1.Reason) {
	offer := OfferOf(m, t.Id)
	if offer == nil {
		return // Not loaded yet.
	}
	var culprits []string
	// Nobody is held to a wait for a server, which may be long.
	if culprit != "" && (m.Place == nil || t.State != lineupv1.Ticket_ALLOCATING) {
		culprits = []string{culprit}
	}
	w.expel(m, t, culprits, state, reason)
	w.carryOnWithout(m, offer, reason)
}

// dropSilent ends the ticket of everybody who has not answered.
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
	w.carryOnWithout(m, offer, lineupv1.Reason_PLAYER_SILENT)
}

// carryOnWithout deals with what is left of an offer that has lost tickets.
// A match starts whole or not at all. Joiners may go on if the rules still hold, and never unwind their match.
func (w *World) carryOnWithout(m *record.Match, offer *record.Offer, reason lineupv1.Reason) {
	if !offer.Joining {
		w.abandon(m, reason)
		return
	}
	for _, id := range slices.Clone(offer.TicketIds) {
		if !Live(w.Ticket(id)) {
			unseat(m, offer, id)
		}
	}
	w.dropUnfitOffers(m, reason)
	w.seatsChanged(m)
}

// callOff sends everybody in an offer back to their place.
func (w *World) callOff(m *record.Match, offer *record.Offer, reason lineupv1.Reason) {
	if !offer.Joining {
		w.abandon(m, reason)
		return
	}
	w.dropJoiners(m, offer, reason)
	w.seatsChanged(m)
}

func (w *World) dropJoiners(m *record.Match, offer *record.Offer, reason lineupv1.Reason) {
	for _, t := range w.ticketsOf(m, offer) {
		w.requeueFrom(m, t, reason)
	}
	unseat(m, offer, slices.Clone(offer.TicketIds)...)
}

// requeueFrom lets a yes that was given in line stand. It may be minutes old, so it is no sign that anybody is watching.
func (w *World) requeueFrom(m *record.Match, t *record.Ticket, reason lineupv1.Reason) {
	watchedUntil, waited := t.WatchedUntil, m.Place != nil && t.State == lineupv1.Ticket_ALLOCATING
	if m.Place != nil {
		keepAcceptance(m, t)
	}
	if w.requeue(t, reason); waited {
		t.WatchedUntil = watchedUntil
	}
}

// unseat leaves no trace of some joiners, so that they may be offered the match again.
func unseat(m *record.Match, offer *record.Offer, ticketIDs ...string) {
	m.Seats = slices.DeleteFunc(m.Seats, func(seat *record.Seat) bool { return Joining(seat) && slices.Contains(ticketIDs, seat.TicketId) })
	for _, id := range ticketIDs {
		delete(m.Payloads, id)
	}
	leaveOffer(m, offer, ticketIDs)
}

// expel ends a whole ticket, and penalises only the culprits.
func (w *World) expel(m *record.Match, t *record.Ticket, culprits []string, state lineupv1.Ticket_State, reason lineupv1.Reason) {
	for _, id := range culprits {
		if SeatOf(m, id).AtFault = true; m.Private != nil {
			continue // They did not ask for the match.
		}
		w.penalise(m, id, reason)
		w.measure(Measure{Kind: Declined, Playlist: m.Playlist, Detail: reason.String()})
	}
	w.endTicket(t, state, &lineupv1.TicketEvent{Reason: reason, AtFault: culprits})
}

// abandon calls off a match that has not started. Whoever is still in it goes back to their place.
func (w *World) abandon(m *record.Match, reason lineupv1.Reason) {
	w.stopBackfill(m, lineupv1.Backfill_CANCELLED, lineupv1.Reason_MATCH_OVER, reason)
	for _, offer := range m.Offers {
		for _, t := range w.ticketsOf(m, offer) {
			w.requeueFrom(m, t, reason)
		}
	}
	m.Offers, m.Hosting = nil, nil
	w.release(m, m.Allocation)
	w.leaveLine(m)
	w.measure(Measure{Kind: Abandoned, Playlist: m.Playlist, Detail: reason.String()})
	m.State, m.EndedAt, m.ExpiresAt = lineupv1.Match_ABANDONED, w.now, w.after(w.inputs.Retention)

	event := &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ABANDONED, Reason: reason}
	for _, seat := range m.Seats {
		if seat.AtFault {
			event.Players = append(event.Players, ShowSeat(seat))
		}
	}
	w.tellMatch(m, event)
	w.archiveMatch(m)
}

// abandonUnserved calls off a match whose allocator failed, or that found no host. Its players sit out its playlist for a while.
func (w *World) abandonUnserved(m *record.Match, reason lineupv1.Reason) {
	for _, offer := range m.Offers {
		for _, t := range w.ticketsOf(m, offer) {
			if queue := QueueOf(t, m.Playlist); queue != nil {
				w.hold(queue, firstNoServerHold, maxNoServerHold)
			}
		}
	}
	w.abandon(m, reason)
}
