// Package load makes tickets at a set rate, and measures how long each takes to be assigned.
package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

// ErrRefused is what a Player wraps when the matchmaker turned its ticket away because it was past its capacity.
var ErrRefused = errors.New("refused")

// Player takes the nth ticket from its making to its assignment. It calls assigned then, and may tidy up afterwards.
type Player func(ctx context.Context, n int, assigned func()) error

// Plan says how much load to make.
type Plan struct {
	// Rate is in tickets a second.
	Rate     float64
	Duration time.Duration
	// Patience is how long the last tickets may take after the duration is up.
	Patience time.Duration
}

// Report is what came of a run. Every ticket that was made is assigned, refused, failed or unfinished.
type Report struct {
	Made       int `json:"made"`
	Assigned   int `json:"assigned"`
	Refused    int `json:"refused"`
	Failed     int `json:"failed"`
	Unfinished int `json:"unfinished"`
	// Throughput is the tickets assigned a second, from the start to the last assignment or the end of the duration.
	Throughput float64 `json:"throughput"`
	// These are seconds to assignment. They count from when a ticket was due to be made, so that a generator
	// which falls behind hides nothing.
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
	// FirstFailure is the error of the first ticket that failed.
	FirstFailure string `json:"first_failure"`
}

// Err is nil unless a ticket failed or none was assigned. The times of such a run are zero, which would pass for fast.
func (r Report) Err() error {
	switch {
	case r.Failed > 0:
		return fmt.Errorf("%d tickets failed, the first with: %s", r.Failed, r.FirstFailure)
	case r.Assigned == 0:
		return fmt.Errorf("no ticket was assigned: of %d made, %d were refused and %d were still waiting", r.Made, r.Refused, r.Unfinished)
	}
	return nil
}

// tally collects the outcomes of a run.
type tally struct {
	mu     sync.Mutex
	report Report
	waits  []time.Duration
	last   time.Time
}

// Run makes tickets on schedule, whether or not the earlier ones are done. If ctx ends, it reports what it has.
func Run(ctx context.Context, plan Plan, play Player) Report {
	began := time.Now()
	ctx, cancel := context.WithDeadline(ctx, began.Add(plan.Duration+plan.Patience))
	defer cancel()
	var t tally
	var players sync.WaitGroup
	made := 0
	for total := int(math.Round(plan.Rate * plan.Duration.Seconds())); made < total && ctx.Err() == nil; made++ {
		n, due := made, began.Add(time.Duration(float64(made)/plan.Rate*float64(time.Second)))
		if early := time.Until(due); early > 0 {
			select {
			case <-time.After(early):
			case <-ctx.Done():
			}
		}
		players.Go(func() {
			assigned := false
			err := play(ctx, n, func() {
				assigned = true
				t.assigned(due)
			})
			if !assigned {
				t.unassigned(err, ctx.Err() != nil)
			}
		})
	}
	offered := time.Since(began)
	players.Wait()
	t.report.Made = made
	return t.summarise(max(offered, t.last.Sub(began)))
}

func (t *tally) assigned(due time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = time.Now()
	t.waits = append(t.waits, t.last.Sub(due))
}

func (t *tally) unassigned(err error, outOfTime bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case errors.Is(err, ErrRefused):
		t.report.Refused++
	case outOfTime, err == nil:
		t.report.Unfinished++
	default:
		if t.report.Failed++; t.report.Failed == 1 {
			t.report.FirstFailure = err.Error()
		}
	}
}

func (t *tally) summarise(elapsed time.Duration) Report {
	r := t.report
	if r.Assigned = len(t.waits); r.Assigned == 0 {
		return r
	}
	slices.Sort(t.waits)
	percentile := func(p float64) float64 { return t.waits[int(math.Ceil(p*float64(r.Assigned)))-1].Seconds() }
	r.P50, r.P90, r.P99, r.Max = percentile(0.5), percentile(0.9), percentile(0.99), percentile(1)
	r.Throughput = float64(r.Assigned) / elapsed.Seconds()
	return r
}
