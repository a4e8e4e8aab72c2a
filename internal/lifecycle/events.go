package lifecycle

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// keptEvents bounds the events in one record, and so how far a watcher may fall behind.
// A match keeps more for each seat, since all its players may come and go at once.
const (
	keptEvents     = 200
	keptSeatEvents = 4
)

// Event is any of the numbered events.
type Event interface {
	GetNumber() uint32
}

// Newest returns the last of some events, or nil.
func Newest[E Event](events []E) E {
	if len(events) == 0 {
		var none E
		return none
	}
	return events[len(events)-1]
}

// Timestamp converts a record's instant. Zero gives nil.
func Timestamp(instant int64) *timestamppb.Timestamp {
	if instant == 0 {
		return nil
	}
	return timestamppb.New(time.UnixMicro(instant))
}

func appendKeeping[T any](list []T, item T, most int) []T {
	list = append(list, item)
	return list[max(0, len(list)-most):]
}

// tellTicket numbers an event, and passes it to the ticket's watchers, its party's and the feed.
func (w *World) tellTicket(t *record.Ticket, event *lineupv1.TicketEvent) {
	event.Number = Newest(t.Events).GetNumber() + 1
	event.At, event.TicketId, event.State = Timestamp(w.now), t.Id, t.State
	if t.State != lineupv1.Ticket_ACCEPTING {
		t.AcceptedBy = nil
	}
	t.Events = appendKeeping(t.Events, event, keptEvents)
	if t.PartyId != "" {
		w.tellParty(w.Party(t.PartyId), &lineupv1.PartyEvent{Step: lineupv1.PartyEvent_TICKET, Ticket: event})
	}
	w.appendTo(FeedLog, &lineupv1.FeedEvent{At: event.At, PlayerIds: PlayerIDs(t.Players), Event: &lineupv1.FeedEvent_Ticket{Ticket: event}})
}

// tellMatch numbers an event, and passes it to the match's watchers and the feed.
func (w *World) tellMatch(m *record.Match, event *lineupv1.MatchEvent) {
	event.Number = Newest(m.Events).GetNumber() + 1
	event.At, event.MatchId, event.State = Timestamp(w.now), m.Id, m.State
	kept := keptEvents
	for _, side := range m.Sides {
		kept += keptSeatEvents * int(side.Size)
	}
	m.Events = appendKeeping(m.Events, event, kept)
	w.appendTo(FeedLog, &lineupv1.FeedEvent{At: event.At, Event: &lineupv1.FeedEvent_Match{Match: withoutErased(w, event, m.Id, m.CreatedAt)}})
}

// tellParty numbers an event and passes it to the party's watchers. Any event shows that the party is not idle.
func (w *World) tellParty(p *record.Party, event *lineupv1.PartyEvent) {
	event.Number = Newest(p.Events).GetNumber() + 1
	event.At, event.PartyId = Timestamp(w.now), p.Id
	p.Events = appendKeeping(p.Events, event, keptEvents)
	w.keepParty(p)
}

// PlayerIDs returns the ids of some players, in order.
func PlayerIDs(players []*lineupv1.Player) []string {
	ids := make([]string, len(players))
	for i, player := range players {
		ids[i] = player.GetId()
	}
	return ids
}
