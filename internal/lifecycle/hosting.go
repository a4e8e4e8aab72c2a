package lifecycle

import (
	"cmp"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// maxHostsAsked bounds how long players wait for one of them to host.
const maxHostsAsked = 5

// chooseHost asks the next player to host. With nobody left to ask, the match is over.
func (w *World) chooseHost(m *record.Match, reason lineupv1.Reason) {
	asked := m.Hosting.GetAsked()
	next := bestHost(m, asked)
	switch {
	case next != nil && len(asked) < maxHostsAsked:
	case m.State == lineupv1.Match_RUNNING:
		w.end(m, lineupv1.Reason_NO_HOST)
		return
	default:
		w.abandonUnserved(m, lineupv1.Reason_NO_HOST)
		return
	}
	m.Hosting = &record.Hosting{PlayerId: next.PlayerId, AskedAt: w.now, Deadline: w.now + m.Rules.AnswerTimeout, Asked: append(asked, next.PlayerId)}
	m.Allocation = &record.Allocation{}
	w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_HOST_CHOSEN, Reason: reason, HostId: next.PlayerId})
	if m.State == lineupv1.Match_ALLOCATING {
		for _, t := range w.ticketsOf(m, m.Offers[0]) {
			w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_ALLOCATING, Reason: reason, MatchId: m.Id, HostId: next.PlayerId})
		}
	}
}

// bestHost is the nearest to the match's region of the players who are willing.
// Only if nobody in the match is willing are the others asked, since the match is lost otherwise.
func bestHost(m *record.Match, asked []string) *record.Seat {
	candidates := slices.DeleteFunc(slices.Clone(m.Seats), func(seat *record.Seat) bool {
		return !seated(seat) || seat.State == lineupv1.Seat_DROPPED
	})
	anyWilling := slices.ContainsFunc(candidates, func(seat *record.Seat) bool { return seat.Player.CanHost })
	candidates = slices.DeleteFunc(candidates, func(seat *record.Seat) bool {
		return anyWilling && !seat.Player.CanHost || slices.Contains(asked, seat.PlayerId)
	})
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, func(a, b *record.Seat) int {
		return cmp.Or(cmp.Compare(a.Player.Latency[m.Region], b.Player.Latency[m.Region]), cmp.Compare(a.PlayerId, b.PlayerId))
	})
}

// ReportHost takes the address of the player who was asked to host, and sends everybody to it.
func (w *World) ReportHost(matchID, playerID, connection string) (*record.Match, error) {
	m, seat, err := w.findSeat(matchID, playerID)
	switch {
	case err != nil:
		return nil, err
	case m.EndedAt != 0:
		return nil, wrongState(m, "host it")
	case m.Hosting.GetPlayerId() != playerID:
		return nil, NotHost.Errorf("player %q is not the one who is asked to host match %q", playerID, matchID)
	case m.Allocation.Server.GetConnection() == connection:
		return m, nil
	}
	m.Hosting, m.HeardAt = &record.Hosting{PlayerId: playerID}, w.now
	m.Allocation.Server = &record.Server{Id: playerID, Connection: connection}
	if m.State == lineupv1.Match_ALLOCATING {
		w.start(m)
	} else {
		w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_HOST_READY, Reason: lineupv1.Reason_SERVER_READY, HostId: playerID, Connection: connection})
		w.settle(m)
	}
	w.arrive(m, seat)
	return m, nil
}

// passOverSilentHost penalises nobody, since hosting is a favour.
func (w *World) passOverSilentHost(m *record.Match) {
	hosting := m.Hosting
	if !w.reached(hosting.GetDeadline()) {
		return
	}
	if deadline := w.excused(hosting.AskedAt, hosting.AskedAt+m.Rules.AnswerTimeout); !w.reached(deadline) {
		hosting.Deadline = deadline
		return
	}
	w.chooseHost(m, lineupv1.Reason_HOST_SILENT)
}

// replaceLostHost asks another player if the host of a running match has dropped or left.
func (w *World) replaceLostHost(m *record.Match, reason lineupv1.Reason) {
	if m.Hosting == nil || m.State != lineupv1.Match_RUNNING {
		return
	}
	if host := SeatOf(m, m.Hosting.PlayerId); Vacated(host) || host.State == lineupv1.Seat_DROPPED {
		w.chooseHost(m, reason)
	}
}

// loseSilentHost takes a host who has gone quiet to have lost their connection.
func (w *World) loseSilentHost(m *record.Match) {
	host := SeatOf(m, m.Hosting.PlayerId)
	w.drop(m, host, lineupv1.Reason_HOST_SILENT)
	w.replaceLostHost(m, lineupv1.Reason_HOST_SILENT)
	if m.Rules.Reconnect == 0 && m.State == lineupv1.Match_RUNNING {
		w.vacate(m, host, lineupv1.Seat_LEFT, lineupv1.Reason_HOST_SILENT)
	}
}
