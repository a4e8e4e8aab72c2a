//go:build unix

package server

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// BenchmarkRun times a whole Run over gRPC at 100,000 tickets: the local core's query, decoding, the pass,
// and sending and receiving the proposals. Its baseline is the bare pass. It also times the reading alone,
// beside the same query decoded as whole messages. Each figure is the process's CPU time, as the median of the iterations.
func BenchmarkRun(b *testing.B) {
	for _, shape := range []string{"duel", "fives", "world"} {
		b.Run(shape, func(b *testing.B) {
			pass := poolgen.Named(shape).Pass(100_000, 1)
			r := newRig(b, widening.New())
			var creations errgroup.Group
			creations.SetLimit(32)
			for _, ticket := range pass.Tickets {
				creations.Go(func() error { r.queue(pass.Playlist, 1, ticket); return nil })
			}
			_ = creations.Wait() // A failure panics.
			profile := must(wire.Profile{Playlist: pass.Playlist, Deployment: "game", Budget: time.Hour, Now: pass.Now}.Encode())

			var bare, run, reading, whole []time.Duration
			for b.Loop() {
				var proposed, sent int
				bare = append(bare, timed(func() { proposed = len(must(widening.New().Match(b.Context(), pass))) }))
				run = append(run, timed(func() { sent = len(must(r.run(profile))) }))
				<-r.reports
				reading = append(reading, timed(func() { must(wire.ReadPool(b.Context(), r.core, profile.GetPools(), pass.Playlist, "game")) }))
				whole = append(whole, timed(func() { r.queryWholeMessages(profile.GetPools()[0]) }))
				if sent != proposed {
					b.Fatalf("Run sent %d proposals, and the bare pass made %d", sent, proposed)
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, times := range map[string][]time.Duration{"pass-ms": bare, "run-ms": run, "read-ms": reading, "whole-read-ms": whole} {
				b.ReportMetric(median(times).Seconds()*1000, unit)
			}
			b.ReportMetric(float64(median(run))/float64(median(bare)), "run/pass")
		})
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func timed(work func()) time.Duration {
	runtime.GC()
	before := cpuTime()
	work()
	return cpuTime() - before
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (r *rig) queryWholeMessages(pool *openmatch.Pool) {
	stream := must(openmatch.NewQueryServiceClient(r.core).QueryTickets(r.Context(), &openmatch.QueryTicketsRequest{Pool: pool}))
	err := wire.Receive(stream, func(page *openmatch.QueryTicketsResponse) {
		for _, ticket := range page.GetTickets() {
			must(ticket.GetExtensions()[wire.TicketKey].UnmarshalNew())
		}
	})
	if err != nil {
		r.Fatal(err)
	}
}
