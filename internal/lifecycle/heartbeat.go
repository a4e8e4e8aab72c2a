package lifecycle

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// An outage is a time in which no frontend could write to the store, so that players could not be heard.
const (
	// HeartbeatInterval is how often each frontend gives a sign of life.
	HeartbeatInterval = 500 * time.Millisecond
	// maxHeartbeatGap between beats is still no outage. It leaves room for a slow commit.
	maxHeartbeatGap = 2 * time.Second
	keptOutages     = 16
)

// Heartbeat records a frontend's sign of life. A frontend that has just started counts the time since the last beat
// as an outage however short it was, since a quick restart also drops every stream and call.
func (w *World) Heartbeat(starting bool) {
	heartbeat := load[record.Heartbeat](w, heartbeatKey, write)
	if heartbeat.LastBeat != 0 && (starting || w.now-heartbeat.LastBeat > maxHeartbeatGap.Microseconds()) {
		heartbeat.Outages = appendKeeping(heartbeat.Outages, &record.Heartbeat_Outage{From: min(heartbeat.LastBeat, w.now), Until: w.now}, keptOutages)
	}
	heartbeat.LastBeat = max(heartbeat.LastBeat, w.now)
}

// heartbeat is not guarded: a beat that comes between reading and committing must not fail the step.
func (w *World) heartbeat() *record.Heartbeat { return load[record.Heartbeat](w, heartbeatKey, peek) }

func interrupted(heartbeat *record.Heartbeat, from, until int64) bool {
	return slices.ContainsFunc(heartbeat.Outages, func(o *record.Heartbeat_Outage) bool { return o.Until > from && o.From < until })
}

// excused moves a deadline back by the time that outages took out of its run.
// During an outage it stays ahead of the clock.
func (w *World) excused(from, deadline int64) int64 {
	heartbeat := w.heartbeat()
	for _, outage := range heartbeat.Outages {
		if outage.Until > from && outage.From < deadline {
			deadline += outage.Until - max(outage.From, from)
		}
	}
	if heartbeat.LastBeat < deadline && w.now-heartbeat.LastBeat > maxHeartbeatGap.Microseconds() {
		return max(deadline, w.after(maxHeartbeatGap))
	}
	return deadline
}

// Heartbeats are the services' latest. One that was never given is zero.
type Heartbeats struct {
	// Director is when the leading director last renewed its lease.
	Director time.Time
	// Frontend is the last heartbeat of any frontend.
	Frontend time.Time
}

// Heartbeats changes nothing.
func (w *World) Heartbeats() (last Heartbeats) {
	if until := load[record.Lease](w, leaseKey, peek).Until; until != 0 {
		last.Director = time.UnixMicro(until).Add(-LeaseTime)
	}
	if beat := w.heartbeat().LastBeat; beat != 0 {
		last.Frontend = time.UnixMicro(beat)
	}
	return last
}
