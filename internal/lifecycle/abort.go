package lifecycle

import (
	"fmt"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// Abort calls off a match whose server could not get it going. The players at fault get a cooldown.
// Every other ticket whose players are all still there is made again, at its original queue time.
func (w *World) Abort(matchID string, atFault []string) (*record.Match, error) {
	if m := w.Match(matchID); m.Aborted {
		return m, nil
	}
	m, err := w.running(matchID, "abort it")
	if err != nil {
		return nil, err
	}
	// The tickets are needed, and are kept no longer.
	if w.reached(m.StartedAt + w.inputs.Retention.Microseconds()) {
		return nil, WrongMatchState.Errorf("match %q started over %v ago, which is too late to abort; end it", m.Id, w.inputs.Retention)
	}
	for i, id := range atFault {
		seat := SeatOf(m, id)
		if seat == nil || !WasSent(seat) {
			return nil, apierror.Field(fmt.Sprintf("at_fault[%d]", i), "%q is not in match %q", id, m.Id)
		}
		// A no-show has had their cooldown.
		if !seat.AtFault && seat.State != lineupv1.Seat_NO_SHOW {
			w.penalise(m, id, lineupv1.Reason_START_ABORTED)
		}
		seat.AtFault = true
	}

	m.Aborted = true
	sent := slices.DeleteFunc(slices.Clone(m.Seats), Joining)
	var blameless []*record.Ticket
	for _, seat := range sent {
		if old := w.Ticket(seat.TicketId); seat.NextTicketId == "" && w.mayReturn(m, old) {
			blameless = append(blameless, old)
			id := w.newID()
			for _, own := range seatsOf(m, old.Id) {
				own.NextTicketId = id
			}
		}
	}
	w.end(m, lineupv1.Reason_START_ABORTED, sent...)
	for _, old := range blameless {
		w.reissue(old, SeatOf(m, old.Players[0].Id).NextTicketId)
	}
	return m, nil
}

func (w *World) mayReturn(m *record.Match, old *record.Ticket) bool {
	barred := func(seat *record.Seat) bool {
		return seat.AtFault || !Occupied(seat) || w.checkFree(seat.PlayerId, w.Player(seat.PlayerId)) != nil
	}
	if old.Private || old.MatchId != m.Id || slices.ContainsFunc(seatsOf(m, old.Id), barred) {
		return false
	}
	return old.PartyId == "" || slices.Equal(PlayerIDs(w.Party(old.PartyId).Members), PlayerIDs(old.Players))
}

func (w *World) reissue(old *record.Ticket, id string) {
	t := w.Ticket(id)
	t.Id, t.QueuedAt, t.Players, t.PartyId, t.Payload = id, old.QueuedAt, old.Players, old.PartyId, old.Payload
	t.AbandonAfter, t.RatingsChanged, t.RatingsRead = old.AbandonAfter, old.RatingsChanged, old.RatingsRead
	if old.TimeoutAt != 0 {
		t.TimeoutAt = w.now + old.TimeoutAt - old.QueuedAt
	}
	for _, queue := range old.Queues {
		t.Queues = append(t.Queues, &record.Queue{Playlist: queue.Playlist, Standings: queue.Standings})
	}
	w.beginSearch(t, lineupv1.Reason_START_ABORTED)
}
