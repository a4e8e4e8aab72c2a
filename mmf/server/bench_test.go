//go:build unix

package server

import (
	"runtime"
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
// beside the same query through generated code. Each figure is the process's CPU time, best of the iterations.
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

			bare, run, reading, generated := time.Hour, time.Hour, time.Hour, time.Hour
			for b.Loop() {
				var proposed, sent int
				bare = min(bare, timed(func() { proposed = len(must(widening.New().Match(b.Context(), pass))) }))
				run = min(run, timed(func() { sent = len(must(r.run(profile))) }))
				<-r.reports
				reading = min(reading, timed(func() { must(wire.ReadPool(b.Context(), r.core, profile.GetPools(), pass.Playlist, "game")) }))
				generated = min(generated, timed(func() { r.queryWithGeneratedCode(profile.GetPools()[0]) }))
				if sent != proposed {
					b.Fatalf("Run sent %d proposals, and the bare pass made %d", sent, proposed)
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, best := range map[string]time.Duration{"pass-ms": bare, "run-ms": run, "read-ms": reading, "generated-read-ms": generated} {
				b.ReportMetric(best.Seconds()*1000, unit)
			}
			b.ReportMetric(float64(run)/float64(bare), "run/pass")
		})
	}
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

func (r *rig) queryWithGeneratedCode(pool *openmatch.Pool) {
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
