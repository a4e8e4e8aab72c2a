package sim_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// timed adds up the time that a function takes, which is the least that a simulation of it could.
type timed struct {
	mmf.Function
	spent time.Duration
}

func (f *timed) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	defer func(start time.Time) { f.spent += time.Since(start) }(time.Now())
	return f.Function.Match(ctx, pass)
}

func BenchmarkHour(b *testing.B) {
	const world = `
parties: {1: 70, 2: 20, 3: 5, 5: 5}
regions:
  - {id: eu, share: 5, latency: {eu: 25, us: 110, asia: 220}, jitter: 12}
  - {id: us, share: 4, latency: {eu: 110, us: 30, asia: 150}, jitter: 15}
  - {id: asia, share: 1, latency: {eu: 220, us: 150, asia: 40}, jitter: 20}
patience: {median: 3m}
decline: 0.01
returning: {players: 200000}`
	for _, c := range []struct {
		name, population string
		size             int
	}{{"duel", "{}", 1}, {"fives", "{}", 5}, {"world", world, 5}} {
		b.Run(c.name, func(b *testing.B) {
			s := scenario(b, fmt.Sprintf("teams: {count: 2, size: %d}", c.size), c.population, 100, time.Hour)
			function := &timed{Function: s.Function}
			s.Function = function
			for b.Loop() {
				run(b, s)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(function.spent), "×function")
		})
	}
}
