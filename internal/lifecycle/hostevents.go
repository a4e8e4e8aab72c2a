package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

func onStaticServer(m *record.Match) bool {
	return m.Rules.GetAllocatorType() == string(playlist.StaticAllocator)
}

// tellHost numbers an event and passes it to a static server's watchers.
func (w *World) tellHost(host *record.Host, event *lineupv1.ServerEvent) {
	event.Number, event.At = Newest(host.Events).GetNumber()+1, Timestamp(w.now)
	host.Events = appendKeeping(host.Events, event, keptEvents)
}

// runningListing returns a match's entry in its static server's RunningIndex, if it has one.
func runningListing(m *record.Match) []store.IndexChange {
	if m.State != lineupv1.Match_RUNNING || !onStaticServer(m) {
		return nil
	}
	return []store.IndexChange{{Index: RunningIndex(m.Allocation.GetServer().GetId()), Entry: store.Entry{Member: m.Id, Score: float64(m.StartedAt)}}}
}

// WithEarlierStarts puts before a static server's kept events a STARTED for each running match whose own is no longer kept,
// since a server that restarts finds its matches by those. They take the numbers just before the rest, as a stream has no gaps.
// Read the RunningIndex before the events, or a match that starts between the two is taken for an old one.
func WithEarlierStarts(kept []*lineupv1.ServerEvent, running []store.Entry) (events []*lineupv1.ServerEvent) {
	if len(kept) < keptEvents || len(running) == 0 {
		return kept
	}
	told := map[string]bool{}
	for _, event := range kept {
		if event.Step == lineupv1.ServerEvent_STARTED {
			told[event.MatchId] = true
		}
	}
	earlier := slices.DeleteFunc(slices.Clone(running), func(entry store.Entry) bool { return told[entry.Member] })
	for i, entry := range earlier {
		events = append(events, &lineupv1.ServerEvent{
			Number: kept[0].Number - uint32(len(earlier)-i), At: Timestamp(int64(entry.Score)),
			Step: lineupv1.ServerEvent_STARTED, MatchId: entry.Member, Earlier: true,
		})
	}
	return append(events, kept...)
}
