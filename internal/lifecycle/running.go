package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// start is the one commit that starts a match: all its tickets are assigned in it, or none is.
func (w *World) start(m *record.Match) {
	m.State, m.StartedAt = lineupv1.Match_RUNNING, w.now
	w.admit(m, m.Offers[0])
	m.UnratedBecause = unratedBecause(m)
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_RUNNING, Reason: lineupv1.Reason_SERVER_READY, Players: showSeats(m.Seats)})
}

// admit sends an offer's players to the server.
func (w *World) admit(m *record.Match, offer *record.Offer) {
	firstSeats := map[string]*record.Seat{}
	for _, seat := range seatsOf(m, offer.TicketIds...) {
		seat.State = lineupv1.Seat_ASSIGNED
		w.Player(seat.PlayerId).MatchId = m.Id
		firstSeats[seat.TicketId] = seat
	}
	waits := &record.Waits{At: w.now}
	for _, t := range w.ticketsOf(m, offer) {
		wait := Likeness(t, m.Playlist)
		wait.Waited = max(0, offer.FoundAt-t.QueuedAt)
		waits.Waits = append(waits.Waits, wait)
		m.UnassignedCopies, m.UnassignedSince = append(m.UnassignedCopies, t.CopyId), w.now
		t.CopyId = ""
		w.endTicket(t, lineupv1.Ticket_ASSIGNED, &lineupv1.TicketEvent{
			Reason: lineupv1.Reason_SERVER_READY, Assignment: AssignmentOf(m, firstSeats[t.Id]),
		})
	}
	w.appendTo(WaitsLog(m.Playlist), waits)
	m.Offers = slices.DeleteFunc(m.Offers, func(o *record.Offer) bool { return o == offer })
}

// unratedBecause says why a match that has just started is no fair test of skill, if it is not.
// Teams that are unequal by design are even when they lack the same number of players.
func unratedBecause(m *record.Match) string {
	if slices.ContainsFunc(m.Sides, func(side *record.Side) bool { return side.Bots > 0 }) {
		return "STARTED_WITH_BOTS"
	}
	empty := func(side *record.Side) int { return int(side.Size) - occupants(m, side.Name) }
	for _, side := range m.Sides[1:] {
		if empty(side) != empty(m.Sides[0]) {
			return "STARTED_UNEVEN"
		}
	}
	return ""
}

// CopiesAssigned records that Open Match has been told of some assignments.
func (w *World) CopiesAssigned(matchID string, copyIDs []string) {
	m := w.Match(matchID)
	m.UnassignedCopies = without(m.UnassignedCopies, copyIDs...)
}

// walkOut gives up the seat of a player who queues again. In a ranked match that makes them a leaver.
func (w *World) walkOut(m *record.Match, playerID string) {
	seat := SeatOf(m, playerID)
	if seat == nil {
		return // Not loaded yet.
	}
	w.standUp(m, seat)
	seat.State, seat.Leaver = lineupv1.Seat_LEFT, m.Rules.Ranked
	w.tellMatch(m, &lineupv1.MatchEvent{
		Step: lineupv1.MatchEvent_PLAYERS_LEFT, Reason: lineupv1.Reason_PLAYER_REQUEUED, Players: []*lineupv1.Seat{ShowSeat(seat)},
	})
}

// standUp notes on a player's own record that their game is over.
func (w *World) standUp(m *record.Match, seat *record.Seat) {
	player := w.Player(seat.PlayerId)
	player.MatchId = ""
	w.rememberOpponents(m, seat)
	if player.PartyId != "" {
		w.keepParty(w.Party(player.PartyId))
	}
}

// End ends a running match and frees its server.
func (w *World) End(matchID string, reason lineupv1.Reason) (*record.Match, error) {
	switch m := w.Match(matchID); m.State {
	case lineupv1.Match_STATE_UNSPECIFIED:
		return nil, NoMatch(matchID)
	case lineupv1.Match_RUNNING:
		w.end(m, reason)
		return m, nil
	case lineupv1.Match_ENDED:
		return m, nil
	default:
		return nil, wrongState(m, "end it")
	}
}

func (w *World) end(m *record.Match, reason lineupv1.Reason) {
	for _, seat := range m.Seats {
		if Occupied(seat) {
			w.standUp(m, seat)
		}
	}
	w.giveBackAllocation(m)
	m.State, m.EndedAt, m.ExpiresAt = lineupv1.Match_ENDED, w.now, w.after(w.inputs.Retention)
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ENDED, Reason: reason})
}

func overrunAt(m *record.Match) int64 {
	if m.State != lineupv1.Match_RUNNING || m.Rules.MaxDuration == 0 {
		return 0
	}
	return m.StartedAt + m.Rules.MaxDuration
}

// Played reports whether a seat's player took part in the match, for however short a time.
func Played(seat *record.Seat) bool { return Occupied(seat) || seat.State == lineupv1.Seat_LEFT }
