package lifecycle

import (
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// Signs are the latest signs of life from the services, each by its own clock. One that was never given is zero.
type Signs struct {
	// Led is when the leading director last renewed its lease.
	Led time.Time
	// Beat is when a frontend last beat.
	Beat time.Time
}

// Signs changes nothing.
func (w *World) Signs() (signs Signs) {
	if until := load[record.Lease](w, leaseKey, peek).Until; until != 0 {
		signs.Led = time.UnixMicro(until).Add(-LeaseTime)
	}
	if beat := w.pulse().LastBeat; beat != 0 {
		signs.Beat = time.UnixMicro(beat)
	}
	return signs
}
