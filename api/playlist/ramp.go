package playlist

import "time"

// Ramp is a limit that loosens with waiting: it moves from Start towards Limit by PerSecond, which is never negative.
type Ramp struct {
	Start, PerSecond, Limit float64
}

// At returns the ramp's value for a ticket that has waited so long. A negative wait counts as none.
func (r Ramp) At(waited time.Duration) float64 {
	moved := r.PerSecond * max(waited, 0).Seconds()
	if r.Limit < r.Start {
		return max(r.Start-moved, r.Limit)
	}
	return min(r.Start+moved, r.Limit)
}
