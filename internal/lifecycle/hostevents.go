package lifecycle

import (
	"slices"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// tellHost numbers an event and passes it to a static server's watchers.
// A match's STARTED is kept until it is released, however old, since a server that restarts finds its matches by those.
func (w *World) tellHost(host *record.Host, event *lineupv1.ServerEvent) {
	event.Number, event.At = Newest(host.Events).GetNumber()+1, Timestamp(w.now)
	host.Events = append(host.Events, event)
	older, recent := splitHostEvents(host)
	released := map[string]uint32{}
	for _, e := range recent {
		if e.Step == lineupv1.ServerEvent_RELEASED {
			released[e.MatchId] = e.Number
		}
	}
	host.Events = append(slices.DeleteFunc(older, func(e *lineupv1.ServerEvent) bool {
		return e.Step != lineupv1.ServerEvent_STARTED || released[e.MatchId] > e.Number
	}), recent...)
}

func splitHostEvents(host *record.Host) (older, recent []*lineupv1.ServerEvent) {
	at := max(0, len(host.Events)-keptEvents)
	return host.Events[:at], host.Events[at:]
}

// HostEvents returns a static server's newest events. For a watcher who starts afresh, the starts of its older matches come first.
// Those take the numbers just before the rest, since a stream has no gaps.
func HostEvents(host *record.Host, afresh bool) []*lineupv1.ServerEvent {
	older, recent := splitHostEvents(host)
	if !afresh {
		return recent
	}
	events := slices.Clone(host.Events)
	for i, started := range older {
		events[i] = proto.CloneOf(started)
		events[i].Number = recent[0].Number - uint32(len(older)-i)
	}
	return events
}
