package lifecycle

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// An outage is a time in which no frontend could write to the store, so that players could not be heard.
const (
	// BeatInterval is how often each frontend gives a sign of life.
	BeatInterval = 500 * time.Millisecond
	// longestGap between beats is still no outage. It leaves room for a slow commit and for clock skew.
	longestGap  = 2 * time.Second
	keptOutages = 16
)

// Beat records a frontend's sign of life. A frontend that has just started counts the time since the last beat
// as an outage however short it was, since a quick restart also drops every stream and call.
func (w *World) Beat(starting bool) {
	pulse := load[record.Pulse](w, pulseKey, write)
	if pulse.LastBeat != 0 && (starting || w.now-pulse.LastBeat > longestGap.Microseconds()) {
		pulse.Outages = appendKeeping(pulse.Outages, &record.Pulse_Outage{From: min(pulse.LastBeat, w.now), Until: w.now}, keptOutages)
	}
	pulse.LastBeat = max(pulse.LastBeat, w.now)
}

// pulse is not guarded: a beat that comes between reading and committing must not fail the step.
func (w *World) pulse() *record.Pulse { return load[record.Pulse](w, pulseKey, peek) }

func interrupted(pulse *record.Pulse, from, until int64) bool {
	return slices.ContainsFunc(pulse.Outages, func(o *record.Pulse_Outage) bool { return o.Until > from && o.From < until })
}

// excused moves a deadline back by the time that outages took out of its run.
// During an outage it stays ahead of the clock.
func (w *World) excused(from, deadline int64) int64 {
	pulse := w.pulse()
	for _, outage := range pulse.Outages {
		if outage.Until > from && outage.From < deadline {
			deadline += outage.Until - max(outage.From, from)
		}
	}
	if pulse.LastBeat < deadline && w.now-pulse.LastBeat > longestGap.Microseconds() {
		return max(deadline, w.after(longestGap))
	}
	return deadline
}
