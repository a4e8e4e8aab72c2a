package lifecycle

import (
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/windows"
	traffic "github.com/lineup-mm/lineup/internal/windows/record"
)

// A sighting goes into the commit that makes or ends its ticket, so measuring the traffic costs no commit of its own.

func (w *World) sightArrival(p *playlist.Playlist, t *record.Ticket, queue *record.Queue) {
	if windows.Measured(p) {
		w.appendTo(SightingsLog(p.ID), windows.Arrival(p, View(t, queue)))
	}
}

// sightDeparture counts a search until its last match was found, as the waits that an operator sees do.
func (w *World) sightDeparture(t *record.Ticket) {
	for _, queue := range t.Queues {
		p := w.playlist(queue.Playlist)
		if p == nil || p.Skill.TargetWait == 0 || t.Private {
			continue
		}
		endedAt := w.now
		if t.MatchId != "" {
			if offer := OfferOf(w.Match(t.MatchId), t.Id); offer != nil {
				endedAt = offer.FoundAt
			}
		}
		if windows.IsLate(p, time.Duration(endedAt-t.QueuedAt)*time.Microsecond) {
			w.appendTo(SightingsLog(p.ID), windows.Late(p, View(t, queue)))
		}
	}
}

// Traffic returns what has been learned of a playlist's traffic, which may be nothing. A change to it does not void the step.
func (w *World) Traffic(playlistID string) *traffic.Model {
	return load[traffic.Model](w, trafficPrefix+playlistID, peek)
}

// KeepTraffic replaces it. A nil model deletes it.
func (w *World) KeepTraffic(playlistID string, model *traffic.Model) {
	kept := load[traffic.Model](w, trafficPrefix+playlistID, write)
	kept.Reset()
	proto.Merge(kept, model)
}

// Obstacles returns what keeps a playlist's matches from starting now, and any outage since an instant.
func (w *World) Obstacles(p *playlist.Playlist, allocator *playlist.Allocator, since int64) windows.Obstacles {
	o := windows.Obstacles{ByRegion: map[string]windows.Cause{}}
	controls, heartbeat, fleet := load[record.Controls](w, controlsKey, peek), w.heartbeat(), rulesOf(p, allocator).Fleet
	for _, line := range w.peekLines(string(allocator.Type)) {
		if line.ShortSince != 0 && line.Fleet == fleet && (line.Kind == "" || strings.HasPrefix(line.Kind, p.ID+"/")) {
			o.ByRegion[line.Region] = windows.NoServer
		}
	}
	for region := range controls.Drained {
		o.ByRegion[region] = windows.RegionDrained
	}
	silent := heartbeat.LastBeat != 0 && w.now-heartbeat.LastBeat > maxHeartbeatGap.Microseconds()
	switch {
	case !p.Schedule.Open(w.inputs.Now):
		o.Everywhere = windows.Closed
	case controls.Paused[p.ID] != "":
		o.Everywhere = windows.Paused
	case silent, since != 0 && interrupted(heartbeat, since, w.now):
		o.Everywhere = windows.Outage
	}
	return o
}
