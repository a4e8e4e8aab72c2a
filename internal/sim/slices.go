package sim

import "time"

// SliceCount is how many equal stretches of time a run is cut into.
const SliceCount = 20

// Slices are one measure, summed over each stretch of a run. How much it varies between them tells the run's noise.
type Slices [SliceCount]struct {
	Sum   float64
	Count int
}

func (s *Slices) add(slice int, value float64) {
	s[slice].Sum += value
	s[slice].Count++
}

// TicketSlices go by when each ticket arrived, so runs on the same arrivals have the same tickets in each.
// Lost counts 1 for a ticket that gave up or timed out, and Spread has only the matched ones.
type TicketSlices struct{ Wait, Lost, Spread Slices }

// RunSlices are a whole run's. P95Wait counts each ticket as having waited the p95 of its stretch.
type RunSlices struct {
	Tickets                             TicketSlices
	P95Wait, Spread, WinChance, Latency Slices
}

func (l *log) slice(at time.Duration) int {
	return min(int(max(at, 0)/max(l.duration/SliceCount, 1)), SliceCount-1)
}

func (l *log) runSlices() RunSlices {
	all := l.slices
	all.Tickets = l.all.slices
	for i := range l.slicedWaits {
		waits := &l.slicedWaits[i]
		all.P95Wait[i].Sum, all.P95Wait[i].Count = waits.percentiles().at(95)*float64(waits.count), waits.count
	}
	return all
}
