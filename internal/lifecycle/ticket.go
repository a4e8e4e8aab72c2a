package lifecycle

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// Live reports whether a ticket exists and has not reached a final state.
func Live(t *record.Ticket) bool {
	return t.State == lineupv1.Ticket_SEARCHING || t.State == lineupv1.Ticket_ACCEPTING || t.State == lineupv1.Ticket_ALLOCATING
}

// Bulky is the most Bulk that a ticket may have without counting against the pool's bytes.
const Bulky = 1 << 10

// Bulk is the bytes that a ticket's caller has put in it.
func Bulk(players []*lineupv1.Player, payload string) int {
	bytes := len(payload)
	for _, player := range players {
		bytes += proto.Size(player)
	}
	return bytes
}

// Includes reports whether one of the players has the id.
func Includes(players []*lineupv1.Player, id string) bool { return indexOf(players, id) >= 0 }

func indexOf(players []*lineupv1.Player, id string) int {
	return slices.IndexFunc(players, func(p *lineupv1.Player) bool { return p.Id == id })
}

// Cancel ends a ticket on behalf of one of its players, who gets a cooldown if a match had been found.
// With no player named, that falls to a ticket's only player, and in a party to nobody.
func (w *World) Cancel(ticketID, playerID string) (*record.Ticket, error) {
	t := w.Ticket(ticketID)
	switch {
	case t.Id == "":
		return nil, NoTicket(ticketID)
	case playerID != "" && !Includes(t.Players, playerID):
		return nil, apierror.Field("player_id", "%q is not on ticket %q", playerID, t.Id)
	case t.State == lineupv1.Ticket_ASSIGNED:
		return nil, AlreadyAssigned.Errorf("ticket %q is already assigned to match %q", t.Id, t.MatchId).With("match_id", t.MatchId)
	}
	if playerID == "" && len(t.Players) == 1 {
		playerID = t.Players[0].Id
	}
	w.withdraw(t, playerID, lineupv1.Reason_PLAYER_CANCELLED)
	return t, nil
}

// withdraw ends a ticket at whatever step it has reached. Culprit may be empty.
func (w *World) withdraw(t *record.Ticket, culprit string, reason lineupv1.Reason) {
	switch t.State {
	case lineupv1.Ticket_SEARCHING:
		w.endTicket(t, lineupv1.Ticket_CANCELLED, &lineupv1.TicketEvent{Reason: reason})
	case lineupv1.Ticket_ACCEPTING:
		w.dropOut(w.Match(t.MatchId), t, culprit, lineupv1.Ticket_DECLINED, reason)
	case lineupv1.Ticket_ALLOCATING:
		w.dropOut(w.Match(t.MatchId), t, culprit, lineupv1.Ticket_CANCELLED, reason)
	}
}

var finalSteps = map[lineupv1.Ticket_State]lineupv1.TicketEvent_Step{
	lineupv1.Ticket_ASSIGNED:  lineupv1.TicketEvent_ASSIGNED,
	lineupv1.Ticket_CANCELLED: lineupv1.TicketEvent_CANCELLED,
	lineupv1.Ticket_DECLINED:  lineupv1.TicketEvent_DECLINED,
	lineupv1.Ticket_TIMED_OUT: lineupv1.TicketEvent_TIMED_OUT,
	lineupv1.Ticket_FAILED:    lineupv1.TicketEvent_FAILED,
}

// endTicket is the one way into a final state, so its players and its party are freed however it ends.
func (w *World) endTicket(t *record.Ticket, state lineupv1.Ticket_State, event *lineupv1.TicketEvent) {
	w.sightDeparture(t)
	event.Step, event.MatchId = finalSteps[state], t.MatchId
	t.State, t.ExpiresAt = state, w.after(w.inputs.Retention)
	if state != lineupv1.Ticket_ASSIGNED {
		t.MatchId = ""
	}
	w.measure(Measure{Kind: TicketEnded, Detail: state.String()})
	w.spendCopy(t)
	for _, player := range w.players(PlayerIDs(t.Players)) {
		player.TicketId, player.EndedTicketId = "", t.Id
	}
	if t.PartyId != "" {
		w.Party(t.PartyId).TicketId = ""
	}
	w.tellTicket(t, event)
	w.archiveTicket(t, event)
}

// requeue puts a ticket back into all its playlists, at its original queue time.
func (w *World) requeue(t *record.Ticket, reason lineupv1.Reason) {
	if t.Private {
		w.endPrivateTicket(t, reason)
		return
	}
	event := &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_REQUEUED, Reason: reason, MatchId: t.MatchId}
	t.State, t.MatchId = lineupv1.Ticket_SEARCHING, ""
	// Whoever answered the ready check was there, whether or not they were watching.
	t.WatchedUntil = max(t.WatchedUntil, w.now)
	w.renewCopy(t)
	w.tellTicket(t, event)
	w.ApplyControls(t)
}

// Watched notes that somebody is following a ticket. It returns when to say so again, or zero if there is no need.
// One note covers a stretch of time, so that most polls write nothing.
func (w *World) Watched(t *record.Ticket) time.Time {
	if !Live(t) || t.AbandonAfter == 0 {
		return time.Time{}
	}
	if t.WatchedUntil <= w.now {
		w.Ticket(t.Id).WatchedUntil = w.now + t.AbandonAfter/8
	}
	return time.UnixMicro(t.WatchedUntil)
}

// searchDeadline is the first instant at which a search may be over, outages aside.
func searchDeadline(t *record.Ticket) int64 {
	if t.AbandonAfter == 0 {
		return t.TimeoutAt
	}
	return earliest(t.TimeoutAt, t.WatchedUntil+t.AbandonAfter)
}

func mayBeOverdue(t *record.Ticket) bool {
	return t.State == lineupv1.Ticket_SEARCHING || t.State == lineupv1.Ticket_ALLOCATING
}

// endOverdueSearch ends a search that has timed out or been abandoned, even if it has only a server left to wait for.
// Time lost to an outage does not count.
func (w *World) endOverdueSearch(t *record.Ticket) {
	if !mayBeOverdue(t) || !w.reached(searchDeadline(t)) {
		return
	}
	var m *record.Match
	if t.State == lineupv1.Ticket_ALLOCATING {
		if m = w.Match(t.MatchId); m.Place == nil || m.State != lineupv1.Match_ALLOCATING {
			t.LookAgainAt = w.after(time.Second) // It is about to play, unless its match ends up in line.
			return
		}
	}
	var timeoutAt, abandonedAt int64
	if t.TimeoutAt != 0 {
		timeoutAt = w.excused(t.QueuedAt, t.TimeoutAt)
	}
	if t.AbandonAfter != 0 {
		abandonedAt = w.excused(t.WatchedUntil, t.WatchedUntil+t.AbandonAfter)
	}
	switch {
	case w.reached(timeoutAt):
		w.endTicket(t, lineupv1.Ticket_TIMED_OUT, &lineupv1.TicketEvent{Reason: lineupv1.Reason_SEARCH_TIMEOUT})
	case w.reached(abandonedAt):
		w.endTicket(t, lineupv1.Ticket_CANCELLED, &lineupv1.TicketEvent{Reason: lineupv1.Reason_UNWATCHED})
	default:
		t.LookAgainAt = earliest(timeoutAt, abandonedAt)
	}
	if offer := OfferOf(m, t.Id); offer != nil && !Live(t) {
		w.carryOnWithout(m, offer, Newest(t.Events).Reason)
	}
}

// QueueOf returns a ticket's place in a playlist, or nil.
func QueueOf(t *record.Ticket, playlistID string) *record.Queue {
	for _, queue := range t.Queues {
		if queue.Playlist == playlistID {
			return queue
		}
	}
	return nil
}
