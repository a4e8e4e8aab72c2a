package report

import (
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/sim"
)

// estimate is a mean, or a difference of means, with what each stretch of the run adds to its error.
// Taking differences stretch by stretch cancels the luck that runs on the same arrivals share.
type estimate struct {
	value  float64
	errors [sim.SliceCount]float64
	// seen has the stretches in which something was measured, and count is the size of the smallest sample.
	seen  [sim.SliceCount]bool
	count int
}

func meanOf(all sim.Slices) (e estimate) {
	for _, s := range all {
		e.value += s.Sum
		e.count += s.Count
	}
	count := float64(max(e.count, 1))
	e.value /= count
	for i, s := range all {
		e.errors[i], e.seen[i] = (s.Sum-e.value*float64(s.Count))/count, s.Count > 0
	}
	return e
}

func (e estimate) less(other estimate) estimate {
	e.value, e.count = e.value-other.value, min(e.count, other.count)
	for i := range e.errors {
		e.errors[i], e.seen[i] = e.errors[i]-other.errors[i], e.seen[i] && other.seen[i]
	}
	return e
}

// noise is how far off the estimate is by chance once in a thousand runs, or +Inf if the run is too small to tell.
// The odds are that long because a report makes dozens of comparisons. So many stretches are joined into each batch.
func (e estimate) noise(joined int) float64 {
	const fewest = 30
	squares, batches := 0.0, 0.0
	for from := 0; from < sim.SliceCount; from += joined {
		sum := 0.0
		for _, own := range e.errors[from : from+joined] {
			sum += own
		}
		if squares += sum * sum; slices.Contains(e.seen[from:from+joined], true) {
			batches++
		}
	}
	for _, student := range []struct{ batches, t float64 }{{20, 3.88}, {15, 4.14}, {10, 4.78}, {7, 5.96}, {5, 8.61}} {
		if batches >= student.batches && e.count >= fewest {
			return student.t * math.Sqrt(squares*batches/(batches-1))
		}
	}
	return math.Inf(1)
}

// stretchesToJoin makes a batch twice as long as a long wait, since tickets that queue together share their luck.
func stretchesToJoin(duration time.Duration, longWait float64) int {
	for _, joined := range []int{1, 2, 4} {
		if duration.Seconds()/sim.SliceCount*float64(joined) >= 2*longWait {
			return joined
		}
	}
	return sim.SliceCount
}
