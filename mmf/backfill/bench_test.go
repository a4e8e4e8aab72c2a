//go:build unix

package backfill_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/widening"
)

const (
	benchTickets = 100_000
	benchMatches = 10_000
	maxRatio     = 3
)

func lacking(players int) func(*rand.Rand) int { return func(*rand.Rand) int { return players } }

func upToTwo(rng *rand.Rand) int { return rng.IntN(3) }

func eachSeated(open *mmf.OpenMatch, edit func(*mmf.Player)) {
	for _, side := range open.Sides {
		for _, t := range side.Tickets {
			edit(&t.Players[0])
		}
	}
}

// BenchmarkOpenMatches fails if 10,000 open matches make a pass over 100,000 tickets cost more than three times as much.
func BenchmarkOpenMatches(b *testing.B) {
	fives, sides := poolgen.Named("fives"), 0
	// Half of these are far above every match, and half far below.
	split := fives
	split.Edit = func(_ *rand.Rand, n int, player *mmf.Player) { player.Rating += float64(n%2*8000 - 4000) }
	for _, c := range []struct {
		name  string
		shape poolgen.Shape
		empty func(*rand.Rand) int
		edit  func(*mmf.OpenMatch)
	}{
		{name: "duel", shape: poolgen.Named("duel"), empty: func(*rand.Rand) int { sides++; return sides % 2 }},
		{name: "fives", shape: fives, empty: upToTwo},
		{name: "half-empty", shape: fives, empty: lacking(3)},
		{name: "world", shape: poolgen.Named("world"), empty: upToTwo},
		{name: "launch-day", shape: poolgen.Named("launch-day"), empty: upToTwo},
		{name: "outcasts", shape: poolgen.Named("outcasts"), empty: upToTwo},
		{name: "wrong-region", shape: fives, empty: lacking(1), edit: func(open *mmf.OpenMatch) { open.Region = "moon" }},
		{name: "far-skill", shape: fives, empty: lacking(1), edit: func(open *mmf.OpenMatch) {
			eachSeated(open, func(player *mmf.Player) { player.Rating += 5000 })
		}},
		{name: "skill-gap", shape: split, empty: lacking(1)},
		{name: "trios-for-single-seats", shape: poolgen.Named("only-trios"), empty: lacking(1)},
		{name: "duos-for-uneven-seats", shape: poolgen.Named("only-duos"), empty: lacking(2), edit: func(open *mmf.OpenMatch) { open.Sides[0].Wanted = 1 }},
	} {
		b.Run(c.name, func(b *testing.B) {
			without := c.shape.Pass(benchTickets, 1)
			with := without
			with.Open = c.shape.Open(benchMatches, 1, c.empty)
			for _, open := range with.Open {
				if c.edit != nil {
					c.edit(open)
				}
			}
			var passes, passesWithout []time.Duration
			joins := 0
			for b.Loop() {
				took, _ := timePass(b, without)
				passesWithout = append(passesWithout, took)
				took, joins = timePass(b, with)
				passes = append(passes, took)
			}
			slices.Sort(passes)
			slices.Sort(passesWithout)
			median, medianWithout := passes[len(passes)/2], passesWithout[len(passes)/2]
			ratio := float64(median) / float64(medianWithout)
			b.ReportMetric(median.Seconds()*1000, "median-ms")
			b.ReportMetric(ratio, "x-without")
			b.ReportMetric(float64(joins), "joins")
			if ratio > maxRatio {
				b.Errorf("the pass took %v, which is %.2f times the %v without open matches", median, ratio, medianWithout)
			}
		})
	}
}

func timePass(b *testing.B, pass mmf.Pass) (took time.Duration, joins int) {
	b.Helper()
	runtime.GC() // so that neither pass pays for the other's garbage
	start := processorTime(b)
	proposals, err := widening.New().Match(b.Context(), pass)
	took = processorTime(b) - start
	if err != nil {
		b.Fatal(err)
	}
	for _, proposal := range proposals {
		if proposal.Joins != nil {
			joins++
		}
	}
	return took, joins
}

// processorTime counts the garbage collector too, and unlike a clock it does not count other processes.
func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
