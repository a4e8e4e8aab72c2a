package traps

import (
	"context"
	"crypto/rand"
	"net"
	"strconv"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// pass is one run of an outside function, which knows nothing of Lineup.
type pass struct {
	ctx       context.Context
	profile   *openmatch.MatchProfile
	tickets   []*openmatch.Ticket
	backfills []*openmatch.Backfill
	send      func(*openmatch.RunResponse) error
}

func (p pass) propose(match *openmatch.Match) error {
	match.MatchId = rand.Text()
	return p.send(&openmatch.RunResponse{Proposal: match})
}

// first proposes so many tickets, if there are enough.
func (p pass) first(count int) error {
	if len(p.tickets) < count {
		return nil
	}
	return p.propose(&openmatch.Match{Tickets: p.tickets[:count]})
}

func (p pass) pair() error { return p.first(2) }

// attachOrStart fills an open seat in Open Match's own way, by setting Match.backfill, or else starts a trio.
func (p pass) attachOrStart() error {
	if len(p.backfills) == 0 || len(p.tickets) == 0 {
		return p.first(3)
	}
	return p.propose(&openmatch.Match{Tickets: p.tickets[:1], Backfill: p.backfills[0]})
}

type function struct {
	openmatch.UnimplementedMatchFunctionServer
	query openmatch.QueryServiceClient
	run   func(pass) error
}

func (f function) Run(request *openmatch.RunRequest, stream grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	p, pool := pass{ctx: stream.Context(), profile: request.Profile, send: stream.Send}, request.Profile.Pools[0]
	tickets, err := f.query.QueryTickets(p.ctx, &openmatch.QueryTicketsRequest{Pool: pool})
	if err == nil {
		err = wire.Receive(tickets, func(page *openmatch.QueryTicketsResponse) { p.tickets = append(p.tickets, page.Tickets...) })
	}
	if err != nil {
		return err
	}
	backfills, err := f.query.QueryBackfills(p.ctx, &openmatch.QueryBackfillsRequest{Pool: pool})
	if err == nil {
		err = wire.Receive(backfills, func(page *openmatch.QueryBackfillsResponse) { p.backfills = append(p.backfills, page.Backfills...) })
	}
	if err != nil {
		return err
	}
	return f.run(p)
}

// outside serves a function, and returns the playlist key that chooses it.
func (s *site) outside(run func(pass) error) (key string) {
	return functionKey(s.serve(func(r grpc.ServiceRegistrar) {
		openmatch.RegisterMatchFunctionServer(r, function{query: openmatch.NewQueryServiceClient(s.core), run: run})
	}))
}

func functionKey(address string) string { return "function: " + strconv.Quote(address) }

// acceptAll is an evaluator that lets overlapping proposals through.
type acceptAll struct {
	openmatch.UnimplementedEvaluatorServer
}

func (acceptAll) Evaluate(stream grpc.BidiStreamingServer[openmatch.EvaluateRequest, openmatch.EvaluateResponse]) error {
	return wire.Receive(stream, func(request *openmatch.EvaluateRequest) {
		_ = stream.Send(&openmatch.EvaluateResponse{MatchId: request.Match.MatchId}) // The next Recv fails too.
	})
}

// slowAllocator finds a server only once its gate is open.
type slowAllocator struct {
	*gate
	released atomic.Int32
}

func (a *slowAllocator) Allocate(ctx context.Context, request allocator.Request) (allocator.Server, error) {
	a.reach()
	select {
	case <-a.opened:
		return allocator.Server{ID: request.MatchID, Connection: "game.invalid:7777"}, nil
	case <-ctx.Done():
		return allocator.Server{}, ctx.Err()
	}
}

func (a *slowAllocator) Release(context.Context, allocator.Release) error {
	a.released.Add(1)
	return nil
}
