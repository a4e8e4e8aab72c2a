package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

const (
	// progressSteps bounds the events that one ready check sends each ticket, since each is a write to them all.
	progressSteps = 10
	// maxExtensions is how often outages restart a ready check before it is called off.
	maxExtensions = 3
)

// ask starts a ready check's time, or starts it again.
func (w *World) ask(m *record.Match, offer *record.Offer, reason lineupv1.Reason) {
	offer.AskedAt, offer.Deadline = w.now, w.now+m.Rules.AcceptTimeout
	check := ReadyCheck(m, offer)
	w.tellAsked(m, offer, reason, check)
	w.tellCheck(m, offer, reason, check, seatsOf(m, offer.TicketIds...))
}

func (w *World) tellAsked(m *record.Match, offer *record.Offer, reason lineupv1.Reason, check *lineupv1.ReadyCheck) {
	for _, t := range w.ticketsOf(m, offer) {
		if t.State == lineupv1.Ticket_ACCEPTING {
			w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_MATCH_FOUND, Reason: reason, MatchId: m.Id, ReadyCheck: check})
		}
	}
}

// tellCheck leaves joiners out of the match's events: its server hears of them only once they are sent.
func (w *World) tellCheck(m *record.Match, offer *record.Offer, reason lineupv1.Reason, check *lineupv1.ReadyCheck, seats []*record.Seat) {
	if !offer.Joining {
		w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ACCEPTING, Reason: reason, ReadyCheck: check, Players: showSeats(seats)})
	}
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
	if err != nil || seat.State != lineupv1.Seat_ASKED {
		return m, err
	}
	offer := OfferOf(m, seat.TicketId)
	if offer == nil {
		return nil, wrongState(m, "accept")
	}
	t := w.Ticket(seat.TicketId)
	seat.State, t.AcceptedBy = lineupv1.Seat_ACCEPTED, append(t.AcceptedBy, playerID)
	if check := ReadyCheck(m, offer); check.Accepted == check.Asked {
		w.everybodyReady(m, offer)
	} else {
		if check.Accepted*progressSteps/check.Asked > (check.Accepted-1)*progressSteps/check.Asked {
			w.tellAsked(m, offer, lineupv1.Reason_PLAYER_ACCEPTED, check)
		}
		w.tellCheck(m, offer, lineupv1.Reason_PLAYER_ACCEPTED, check, []*record.Seat{seat})
	}
	w.settle(m)
	return m, nil
}

func (w *World) everybodyReady(m *record.Match, offer *record.Offer) {
	offer.Deadline, offer.LookAgainAt = 0, 0
	if !offer.Joining {
		w.peekLines(m.Rules.AllocatorType) // to be read in the same round as the tickets
	}
	for _, t := range w.ticketsOf(m, offer) {
		w.ticketReady(t)
	}
	if offer.Joining {
		return
	}
	m.State = lineupv1.Match_ALLOCATING
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_ALLOCATING, Reason: lineupv1.Reason_EVERYBODY_READY})
	switch {
	case m.Rules.AllocatorType == string(playlist.ListenAllocator):
		w.chooseHost(m, lineupv1.Reason_HOST_NEEDED)
	case m.Place != nil || w.joinLineIfShort(m):
		w.turnTo(m, m.Region)
		w.tellOfLine(m)
	default:
		w.beginAllocation(m, w.now+m.Rules.AllocationTimeout)
	}
}

func (w *World) ticketReady(t *record.Ticket) {
	if t.State == lineupv1.Ticket_ACCEPTING {
		t.State = lineupv1.Ticket_ALLOCATING
		w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_ALLOCATING, Reason: lineupv1.Reason_EVERYBODY_READY, MatchId: t.MatchId})
	}
}

// Decline takes a player and their party out of a match that they have not been sent to.
// If it has fallen through already, there is nothing to decline and nobody to penalise.
func (w *World) Decline(matchID, playerID string) (*record.Match, error) {
	m, seat, err := w.findSeat(matchID, playerID)
	switch {
	case err != nil:
		return nil, err
	case m.State == lineupv1.Match_ABANDONED:
		return m, nil
	case OfferOf(m, seat.TicketId) == nil:
		return nil, wrongState(m, "decline")
	}
	w.dropOut(m, w.Ticket(seat.TicketId), playerID, lineupv1.Ticket_DECLINED, lineupv1.Reason_PLAYER_DECLINED)
	return m, nil
}

// closeOverdueCheck blames the silent, but only once it is sure that they could have answered.
func (w *World) closeOverdueCheck(m *record.Match, offer *record.Offer) {
	if !w.reached(offer.Deadline) || !slices.Contains(m.Offers, offer) {
		return
	}
	switch heartbeat := w.heartbeat(); {
	case heartbeat.LastBeat < offer.Deadline:
		offer.LookAgainAt = w.after(HeartbeatInterval / 2)
	case !interrupted(heartbeat, offer.AskedAt, offer.Deadline):
		w.dropSilent(m, offer)
	case offer.Extensions < maxExtensions:
		offer.Extensions++
		w.ask(m, offer, lineupv1.Reason_DEADLINE_EXTENDED)
	default:
		w.callOff(m, offer, lineupv1.Reason_OUTAGE)
	}
}

// keepAcceptance lets a ticket's yes stand for its next match in the playlist, if all its players have given it.
func keepAcceptance(m *record.Match, t *record.Ticket) {
	asked := slices.ContainsFunc(seatsOf(m, t.Id), func(seat *record.Seat) bool { return seat.State != lineupv1.Seat_ACCEPTED })
	if queue := QueueOf(t, m.Playlist); queue != nil && !asked {
		queue.Accepted = true
	}
}

// excuseAccepted moves on the tickets whose yes stands, so that their players see no second ready check.
func (w *World) excuseAccepted(m *record.Match, offer *record.Offer) {
	for _, t := range w.ticketsOf(m, offer) {
		if QueueOf(t, m.Playlist).Accepted {
			t.State = lineupv1.Ticket_ALLOCATING
			w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_ALLOCATING, Reason: lineupv1.Reason_PLAYER_ACCEPTED, MatchId: m.Id})
		}
	}
}
