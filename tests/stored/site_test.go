package stored

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/lifecycle/matchmetrics"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/lifecycle/staticallocator"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/services/director"
	"github.com/lineup-mm/lineup/internal/services/frontend"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/mmf/widening"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// site is all of Lineup in this process, on a clock that moves only when it is told to, so that nothing expires.
type site struct {
	lineupv1.MatchmakingServiceClient
	lineupv1.PartyServiceClient
	lineupv1.GameServerServiceClient
	lineupv1.OperatorServiceClient
	lineupv1.RatingServiceClient

	t        *testing.T
	conn     *grpc.ClientConn
	clock    *clockwork.FakeClock
	config   *playlist.Config
	frontend *frontend.Frontend
	director director.Options
}

// newSite answers calls at once. Nothing happens in the background until run.
func newSite(t *testing.T, data store.Store, config []byte, now time.Time) *site {
	t.Helper()
	s := &site{t: t, clock: clockwork.NewFakeClockAt(now), config: must(playlist.Parse(configFile, config))}
	log, current := coretest.Quiet(), func() *playlist.Config { return s.config }
	l := runner.Open(data, s.clock, 10*time.Minute)
	t.Cleanup(l.Close)

	core := coretest.Start(t, localcore.Options{
		RegistrationInterval: 50 * time.Millisecond, Log: log,
		Evaluator: coretest.Serve(t, func(r grpc.ServiceRegistrar) { evaluator.Register(r, log) }),
	})
	openMatch := omclient.New(omclient.Conns{Frontend: core, Backend: core, Query: core}, "default")
	s.director = director.Options{
		Runner: l, OpenMatch: openMatch, Config: current, Metrics: matchmetrics.New(metrics.New()), Log: log,
		Budget: rig.Patience, BackfillObjectRefresh: 100 * time.Millisecond, FeedRetention: time.Hour,
		Function: coretest.Serve(t, func(r grpc.ServiceRegistrar) {
			server.Register(r, server.Options{Functions: map[string]mmf.Function{"": widening.New()}, Query: core, Log: log})
		}),
		NewAllocator: func(spec *playlist.Allocator) (allocator.Allocator, error) {
			if spec.Type == playlist.StaticAllocator {
				return keepsServers{staticallocator.New(l, spec)}, nil
			}
			return none.Allocator{}, nil
		},
	}
	ratings := coretest.Serve(t, func(r grpc.ServiceRegistrar) {
		lineupv1.RegisterRatingServiceServer(r, ratingsvc.New(ratingsvc.Options{Store: data, Config: current, Clock: s.clock, Log: log}))
	})
	s.frontend = frontend.New(frontend.Options{
		Runner: l, OpenMatch: openMatch, Config: current, Metrics: metrics.New(), Log: log,
		Ratings: lineupv1.NewRatingServiceClient(coretest.Dial(t, ratings)),
	})
	s.conn = coretest.Dial(t, coretest.Serve(t, s.frontend.Register, s.frontend.ServerOptions()...))
	s.MatchmakingServiceClient = lineupv1.NewMatchmakingServiceClient(s.conn)
	s.PartyServiceClient = lineupv1.NewPartyServiceClient(s.conn)
	s.GameServerServiceClient = lineupv1.NewGameServerServiceClient(s.conn)
	s.OperatorServiceClient = lineupv1.NewOperatorServiceClient(s.conn)
	s.RatingServiceClient = lineupv1.NewRatingServiceClient(s.conn)
	return s
}

// keepsServers fails every release, which leaves that work in the store.
type keepsServers struct{ allocator.Allocator }

func (keepsServers) Release(context.Context, allocator.Release) error { return errors.New("not now") }

func (s *site) run() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.frontend.Run(ctx) })
	running.Go(func() { director.Run(ctx, s.director) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

func player(id string, roles ...string) *lineupv1.Player {
	return &lineupv1.Player{Id: id, Roles: roles, Latency: map[string]float64{"eu": 20}, CanHost: true}
}

// traveller can play in both regions.
func traveller(id string) *lineupv1.Player {
	p := player(id)
	p.Latency["us"] = 30
	return p
}

func (s *site) queue(playlistID string, p *lineupv1.Player) string {
	s.t.Helper()
	return rig.Call(s.t, s.CreateTicket, &lineupv1.CreateTicketRequest{Playlists: []string{playlistID}, Players: []*lineupv1.Player{p}}).Id
}

func (s *site) status(playerID string) *lineupv1.PlayerStatus {
	s.t.Helper()
	return rig.Call(s.t, s.GetPlayerStatus, &lineupv1.GetPlayerStatusRequest{PlayerId: playerID})
}

func (s *site) await(ticketID string, state lineupv1.Ticket_State) (ticket *lineupv1.Ticket) {
	s.t.Helper()
	rig.Await(s.t, "a ticket to be "+state.String(), func() bool {
		ticket = rig.Call(s.t, s.GetTicket, &lineupv1.GetTicketRequest{Id: ticketID})
		return ticket.State == state
	})
	return ticket
}

func (s *site) accept(matchID, playerID string) {
	s.t.Helper()
	rig.Call(s.t, s.AcceptMatch, &lineupv1.AcceptMatchRequest{Id: matchID, PlayerId: playerID})
}

func duelResult(matchID, winner, loser string) *lineupv1.RateResultRequest {
	return rig.Result("duel", matchID, []string{winner}, []string{loser})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
