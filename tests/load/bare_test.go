package load

import (
	"context"
	"crypto/rand"
	"net"
	"strconv"
	"sync"
	"testing"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/cli/load"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// bareLoop is the least that any matchmaker on Open Match does: CreateTicket, a function that pairs tickets,
// and batched AssignTickets. It stores nothing, checks nothing and has no API.
type bareLoop struct {
	openmatch.UnimplementedMatchFunctionServer
	core *grpc.ClientConn
	tag  string
	// waiting has a channel for each ticket, by its number, which is closed when it is assigned.
	waiting sync.Map
	// calls bounds those in flight as the director does, since each takes one of the core's Redis connections.
	calls chan struct{}
}

func startBareLoop(b *testing.B, coreAddress string) (play load.Player, stop func()) {
	b.Helper()
	loop := &bareLoop{calls: make(chan struct{}, 64), tag: "bare-" + rand.Text(), core: rig.Dial(b, coreAddress, grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<28)))}
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	server := grpc.NewServer()
	openmatch.RegisterMatchFunctionServer(server, loop)
	ctx, cancel := context.WithCancel(b.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = server.Serve(listener) })
	running.Go(func() {
		function := &openmatch.FunctionConfig{Host: "127.0.0.1", Port: int32(listener.Addr().(*net.TCPAddr).Port)}
		for ctx.Err() == nil {
			if err := loop.cycle(context.WithoutCancel(ctx), function); err != nil {
				b.Logf("a bare cycle failed: %v", err)
			}
		}
		server.Stop()
	})
	return loop.play, func() {
		cancel()
		running.Wait()
	}
}

func (l *bareLoop) play(ctx context.Context, _ int, assigned func()) error {
	number, done := rand.Text(), make(chan struct{})
	l.waiting.Store(number, done)
	l.calls <- struct{}{}
	_, err := openmatch.NewFrontendServiceClient(l.core).CreateTicket(ctx, &openmatch.CreateTicketRequest{Ticket: &openmatch.Ticket{
		SearchFields: &openmatch.SearchFields{Tags: []string{l.tag}, StringArgs: map[string]string{"number": number}},
	}})
	<-l.calls
	if err != nil {
		return err
	}
	select {
	case <-done:
		assigned()
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (l *bareLoop) Run(request *openmatch.RunRequest, proposals grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	pages, err := openmatch.NewQueryServiceClient(l.core).QueryTickets(proposals.Context(), &openmatch.QueryTicketsRequest{Pool: request.Profile.Pools[0]})
	if err != nil {
		return err
	}
	var tickets []*openmatch.Ticket
	err = wire.Receive(pages, func(page *openmatch.QueryTicketsResponse) { tickets = append(tickets, page.Tickets...) })
	prefix := rand.Text()
	for n := 0; err == nil && n+1 < len(tickets); n += 2 {
		err = proposals.Send(&openmatch.RunResponse{Proposal: &openmatch.Match{MatchId: prefix + strconv.Itoa(n), Tickets: tickets[n : n+2]}})
	}
	return err
}

func (l *bareLoop) cycle(ctx context.Context, function *openmatch.FunctionConfig) error {
	backend := openmatch.NewBackendServiceClient(l.core)
	pool := &openmatch.Pool{TagPresentFilters: []*openmatch.TagPresentFilter{{Tag: l.tag}}}
	matches, err := backend.FetchMatches(ctx, &openmatch.FetchMatchesRequest{Config: function, Profile: &openmatch.MatchProfile{Name: "bare", Pools: []*openmatch.Pool{pool}}})
	if err != nil {
		return err
	}
	var batch openmatch.AssignTicketsRequest
	var numbers []string
	fetchErr := wire.Receive(matches, func(fetched *openmatch.FetchMatchesResponse) {
		group := &openmatch.AssignmentGroup{Assignment: &openmatch.Assignment{Connection: "bare"}}
		for _, ticket := range fetched.Match.Tickets {
			group.TicketIds, numbers = append(group.TicketIds, ticket.Id), append(numbers, ticket.SearchFields.StringArgs["number"])
		}
		batch.Assignments = append(batch.Assignments, group)
	})
	if _, err := backend.AssignTickets(ctx, &batch); err != nil {
		return err
	}
	for _, number := range numbers {
		if done, waiting := l.waiting.LoadAndDelete(number); waiting {
			close(done.(chan struct{}))
		}
	}
	return fetchErr
}
