package sim

import (
	"time"

	"github.com/lineup-mm/lineup/internal/sim/traffic"
)

const (
	maxPeriods = 48
	// periodTickets is how many tickets a period should have for its p95 to mean something.
	periodTickets = 100
)

// timeline sums a run up in periods of one length.
type timeline struct {
	length  time.Duration
	periods []periodSums
}

type periodSums struct {
	waits          distribution
	queue, spreads float64
	matches        int
}

// newTimeline looks at the first arrivals, to learn how many periods the traffic can fill.
func newTimeline(t traffic.Traffic) timeline {
	arrivals := 0
	for range t.Arrivals() {
		if arrivals++; arrivals == maxPeriods*periodTickets {
			break
		}
	}
	count := max(arrivals/periodTickets, 1)
	return timeline{max(t.Duration/time.Duration(count), 1), make([]periodSums, count)}
}

func (t timeline) index(at time.Duration) int {
	return min(int(max(at, 0)/t.length), len(t.periods)-1)
}

func (t timeline) ticket(queuedAt, endedAt time.Duration) {
	t.periods[t.index(queuedAt)].waits.add((endedAt - queuedAt).Seconds())
	for i := t.index(queuedAt); i <= t.index(endedAt); i++ {
		start := time.Duration(i) * t.length
		t.periods[i].queue += float64(min(endedAt, start+t.length)-max(queuedAt, start)) / float64(t.length)
	}
}

func (t timeline) match(at time.Duration, spread float64) {
	p := &t.periods[t.index(at)]
	p.matches++
	p.spreads += spread
}

func (t timeline) result() []Period {
	periods := make([]Period, len(t.periods))
	for i, p := range t.periods {
		periods[i] = Period{
			Start: (time.Duration(i) * t.length).Seconds(), Tickets: p.waits.count, Matches: p.matches, MeanQueue: p.queue,
			MeanWait: p.waits.mean(), P95Wait: p.waits.percentiles().at(95), MeanSpread: p.spreads / float64(max(p.matches, 1)),
		}
	}
	return periods
}
