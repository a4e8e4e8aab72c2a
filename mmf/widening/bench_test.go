package widening_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func BenchmarkPass(b *testing.B) {
	for _, shape := range poolgen.Standard() {
		b.Run(shape.Name, func(b *testing.B) { benchmarkPass(b, shape, 100_000) })
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, shape := range poolgen.Hostile() {
		b.Run(shape.Name+"/10k", func(b *testing.B) { benchmarkPass(b, shape, 10_000) })
		b.Run(shape.Name+"/100k", func(b *testing.B) { benchmarkPass(b, shape, 100_000) })
	}
}

func BenchmarkMillion(b *testing.B) {
	for _, shape := range poolgen.Standard() {
		b.Run(shape.Name, func(b *testing.B) { benchmarkPass(b, shape, 1_000_000) })
	}
}

// benchmarkPass reports the median pass as a multiple of the median baseline, taken in turns so that both meet the same noise.
func benchmarkPass(b *testing.B, shape poolgen.Shape, tickets int) {
	b.Helper()
	pass, function := shape.Pass(tickets, 1), widening.New()
	var passes, baselines []time.Duration
	var proposals []mmf.Proposal
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		baselines = append(baselines, sortTwice(tickets))
		b.StartTimer()
		start := time.Now()
		var err error
		if proposals, err = function.Match(b.Context(), pass); err != nil {
			b.Fatal(err)
		}
		passes = append(passes, time.Since(start))
	}
	b.ReportMetric(median(passes).Seconds()*1000, "median-ms")
	b.ReportMetric(float64(median(passes))/float64(median(baselines)), "x-baseline")
	b.ReportMetric(100*matchedShare(pass, proposals), "%matched")
}

// sortTwice is the baseline: the time to sort so many random tickets once by age and once by rating.
func sortTwice(tickets int) time.Duration {
	type bare struct{ waited, rating float64 }
	rng, pool := rand.New(rand.NewPCG(1, 1)), make([]*bare, tickets)
	for i := range pool {
		pool[i] = &bare{rng.Float64(), rng.NormFloat64()}
	}
	start := time.Now()
	slices.SortFunc(pool, func(a, b *bare) int { return cmp.Compare(a.waited, b.waited) })
	slices.SortFunc(pool, func(a, b *bare) int { return cmp.Compare(a.rating, b.rating) })
	return time.Since(start)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
