package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// start is the one commit that starts a match: all the tickets that it was made for are assigned in it, or none is.
func (w *World) start(m *record.Match) {
	m.State, m.StartedAt, m.HeardAt = lineupv1.Match_RUNNING, w.now, w.now
	if m.Private == nil {
		w.measure(Measure{Kind: Started, Playlist: m.Playlist, Value: m.Quality})
	}
	founders := m.Offers[0]
	seats := w.admit(m, founders, founders.TicketIds)
	w.tellMatch(m, &lineupv1.MatchEvent{
		Step: lineupv1.MatchEvent_RUNNING, Reason: lineupv1.Reason_SERVER_READY,
		Players: showSeats(seats), Connection: m.Allocation.Server.Connection,
	})
	w.settle(m)
	if onStaticServer(m) {
		w.tellHost(w.Host(m.Allocation.Server.Id), &lineupv1.ServerEvent{Step: lineupv1.ServerEvent_STARTED, MatchId: m.Id})
	}
}

// admit sends some of an offer's tickets to the server, and returns their seats.
func (w *World) admit(m *record.Match, offer *record.Offer, ticketIDs []string) []*record.Seat {
	seats := seatsOf(m, ticketIDs...)
	seatOf := map[string]*record.Seat{}
	for _, seat := range seats {
		seat.State, seatOf[seat.TicketId] = lineupv1.Seat_ASSIGNED, seat
		w.noteSent(m, seat)
		w.holdSeat(seat, m.Rules.Reservation)
		w.Player(seat.PlayerId).MatchId = m.Id
	}
	if offer.Joining {
		w.updateQuality(m)
	}
	waits := &record.Waits{At: w.now, MatchId: m.Id, Quality: m.Quality, Joining: offer.Joining}
	for _, id := range ticketIDs {
		t := w.Ticket(id)
		if !t.Private {
			wait := Likeness(t, m.Playlist)
			wait.Waited = max(0, offer.FoundAt-t.QueuedAt)
			waits.Waits = append(waits.Waits, wait)
			w.measure(Measure{Kind: Waited, Playlist: m.Playlist, Value: float64(wait.Waited) / 1e6})
			m.UnassignedCopies, m.AssignAt = append(m.UnassignedCopies, t.CopyId), w.now
		}
		t.CopyId, t.Backfilled = "", offer.Joining
		w.ticketReady(t)
		w.endTicket(t, lineupv1.Ticket_ASSIGNED, &lineupv1.TicketEvent{Reason: lineupv1.Reason_SERVER_READY, Assignment: ticketsAssignment(m, seatOf[id])})
	}
	if m.Private == nil {
		w.appendTo(WaitsLog(m.Playlist), waits)
	}
	leaveOffer(m, offer, slices.Clone(ticketIDs))
	return seats
}

// running returns a match if it is running, and otherwise the refusal of an action.
func (w *World) running(matchID, action string) (*record.Match, error) {
	switch m := w.Match(matchID); m.State {
	case lineupv1.Match_STATE_UNSPECIFIED:
		return nil, NoMatch(matchID)
	case lineupv1.Match_RUNNING:
		return m, nil
	default:
		return nil, wrongState(m, action)
	}
}

// End ends a running match and frees its server. Ending it twice is fine.
func (w *World) End(matchID string, reason lineupv1.Reason) (*record.Match, error) {
	if m := w.Match(matchID); m.State == lineupv1.Match_ENDED {
		return m, nil
	}
	m, err := w.running(matchID, "end it")
	if err == nil {
		w.end(m, reason)
	}
	return m, err
}

// end takes the seats that its event is to list.
func (w *World) end(m *record.Match, reason lineupv1.Reason, listed ...*record.Seat) {
	w.stopBackfill(m, lineupv1.Backfill_CANCELLED, lineupv1.Reason_MATCH_OVER, lineupv1.Reason_SEAT_GONE)
	for _, seat := range m.Seats {
		if Occupied(seat) {
			w.standUp(m, seat)
		}
	}
	if m.Hosting != nil {
		m.Hosting.Deadline = 0
	}
	w.release(m, m.Allocation)
	m.State, m.EndedAt, m.ExpiresAt = lineupv1.Match_ENDED, w.now, w.after(w.inputs.Retention)
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ENDED, Reason: reason, Players: showSeats(listed)})
	w.archiveMatch(m)
}

func overrunAt(m *record.Match) int64 {
	if m.State != lineupv1.Match_RUNNING || m.Rules.MaxDuration == 0 {
		return 0
	}
	return m.StartedAt + m.Rules.MaxDuration
}
