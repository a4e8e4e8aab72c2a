package traps

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/lifecycle/matchmetrics"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/services/director"
	"github.com/lineup-mm/lineup/internal/services/frontend"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	deployment = "traps"
	// duel has a ready check that no slow machine outlasts.
	duel = "teams: {count: 2, size: 1}, accept: {timeout: 10m}"
)

// site is all of Lineup in the test's own process, beside a local core that notes every call.
type site struct {
	*testing.T
	*rig.Client
	settings
	core      *grpc.ClientConn
	openMatch *omclient.Client
	tap       *tap
	config    atomic.Pointer[playlist.Config]
	servers   lineupv1.GameServerServiceClient
	// stopDirector does what SIGTERM does, and does not wait.
	stopDirector func()
}

// settings may all be left out.
type settings struct {
	pendingTimeout, budget time.Duration
	evaluator              openmatch.EvaluatorServer
	allocator              allocator.Allocator
	// direct lets the director reach functions itself. Otherwise every pass goes through the core, however slow the machine.
	direct bool
}

// turns bounds the sites that run at once. With -race on two cores, more starve one another past Lineup's own timeouts.
var turns = make(chan struct{}, 5)

// newSite starts the core. Functions can then be served, and named in the config that run takes.
func newSite(t *testing.T, with settings) *site {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	t.Parallel()
	turns <- struct{}{}
	t.Cleanup(func() { <-turns })
	s := &site{T: t, settings: with, tap: newTap()}
	core := localcore.New(localcore.Options{
		RegistrationInterval: 50 * time.Millisecond, PendingReleaseTimeout: with.pendingTimeout, Log: coretest.Quiet(),
		Evaluator: s.serve(func(r grpc.ServiceRegistrar) {
			if with.evaluator != nil {
				openmatch.RegisterEvaluatorServer(r, with.evaluator)
			} else {
				evaluator.Register(r, coretest.Quiet())
			}
		}),
	})
	t.Cleanup(core.Close)
	s.core = rig.Dial(t, s.serve(core.Register, s.tap.serverOptions()...))
	conns := omclient.Conns{Frontend: s.core, Backend: s.core, Query: s.core}
	if with.direct {
		conns.DialFunction = func(address string) (*grpc.ClientConn, error) { return rpc.Dial(address, nil) }
	}
	s.openMatch = omclient.New(conns, deployment)
	return s
}

func (s *site) serve(register func(grpc.ServiceRegistrar), options ...grpc.ServerOption) (address string) {
	listener := listen(s.T)
	server := rpc.NewServer(coretest.Quiet(), nil, options...)
	register(server)
	go server.Serve(listener) //nolint:errcheck // A failure shows in the test's calls.
	s.Cleanup(server.Stop)
	return listener.Addr().String()
}

// builtin serves one replica of Lineup's own function.
func (s *site) builtin() (address string) {
	return s.serve(func(r grpc.ServiceRegistrar) {
		server.Register(r, server.Options{Functions: map[string]mmf.Function{"": fifo.New()}, Query: s.core, Log: coretest.Quiet()})
	})
}

func (s *site) configure(configText string) {
	parsed, err := playlist.Parse("config", []byte(configText))
	s.check(err)
	s.config.Store(parsed)
}

// run starts the rating service, a frontend and a director.
func (s *site) run(configText string) {
	s.configure(configText)
	config, log, store := s.config.Load, coretest.Quiet(), storetest.Redis(s.T)
	l := runner.Open(store, clockwork.NewRealClock(), time.Hour)
	s.Cleanup(l.Close)

	ratings := s.serve(func(r grpc.ServiceRegistrar) {
		lineupv1.RegisterRatingServiceServer(r, ratingsvc.New(ratingsvc.Options{Store: store, Config: config, Clock: clockwork.NewRealClock(), Log: log}))
	})
	api := frontend.New(frontend.Options{
		Runner: l, Ratings: lineupv1.NewRatingServiceClient(rig.Dial(s.T, ratings)), OpenMatch: s.openMatch, Config: config,
		Metrics: metrics.New(), Log: log,
	})
	address := s.serve(api.Register, api.ServerOptions()...)
	s.Client, s.servers = (&rig.Process{GRPC: address}).Client(s.T), lineupv1.NewGameServerServiceClient(rig.Dial(s.T, address))
	s.spawn(api.Run)

	options := director.Options{
		Runner: l, OpenMatch: s.openMatch, Config: config, Function: s.builtin(), Budget: cmp.Or(s.budget, time.Minute),
		BackfillObjectRefresh: 100 * time.Millisecond, FeedRetention: time.Hour, Metrics: matchmetrics.New(metrics.New()), Log: log,
		NewAllocator: func(*playlist.Allocator) (allocator.Allocator, error) {
			return cmp.Or[allocator.Allocator](s.allocator, none.Allocator{}), nil
		},
	}
	s.stopDirector = s.spawn(func(ctx context.Context) { director.Run(ctx, options) })
}

func (s *site) spawn(run func(context.Context)) (stop func()) {
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	s.Cleanup(running.Wait)
	return stop
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) await(what string, done func() bool) {
	s.Helper()
	rig.Await(s.T, what, done)
}

// awaitCalls waits until the core has answered so many more calls of a method.
func (s *site) awaitCalls(method string, more int) {
	s.Helper()
	before := len(s.tap.callsOf(method))
	s.await("more calls of "+method, func() bool { return len(s.tap.callsOf(method)) >= before+more })
}

// solos queues each player alone.
func (s *site) solos(playlist string, players ...string) (tickets []*rig.Ticket) {
	s.Helper()
	for _, player := range players {
		tickets = append(tickets, s.Queue(playlist, player))
	}
	return tickets
}

// untouched checks that nothing has happened to a ticket since it was made.
func (s *site) untouched(ticket *rig.Ticket) {
	s.Helper()
	if last := ticket.Get().LastEvent; last.Number != 1 {
		s.Errorf("%q should only have queued, but has the event {%v}", ticket.Players(), last)
	}
}

// gate holds up whoever passes through it until it is opened.
type gate struct {
	reached, opened chan struct{}
	reach, open     func()
}

func newGate() *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.reach, g.open = sync.OnceFunc(func() { close(g.reached) }), sync.OnceFunc(func() { close(g.opened) })
	return g
}

func (s *site) pass(g *gate) {
	g.reach()
	select {
	case <-g.opened:
	case <-s.Context().Done():
	}
}

func (s *site) awaitAt(g *gate) {
	s.Helper()
	select {
	case <-g.reached:
	case <-time.After(rig.Patience):
		s.Fatal("nobody came to the gate")
	}
}
