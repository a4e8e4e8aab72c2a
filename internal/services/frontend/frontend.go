// Package frontend serves Lineup's API to players, game servers and a studio's backend, over gRPC and HTTP.
//
// It keeps nothing of its own: each call is checked here, becomes a life-cycle step, and is shown to the caller
// as their role allows. Any number of frontends may run.
package frontend

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/frontend/console"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/services/frontend/gateway"
)

const (
	// keepAlive is how long a stream or a connection may be quiet, which is less than most proxies put up with.
	keepAlive = 15 * time.Second
	// connectionBuffer suits many quiet connections with small messages. gRPC's default is 32 KiB each way.
	connectionBuffer = 4 << 10
)

// Options are what a frontend works with.
type Options struct {
	Runner  *runner.Runner
	Ratings lineupv1.RatingServiceClient
	// OpenMatch is only read, for explanations. Directors put the tickets there.
	OpenMatch *omclient.Client
	Config    func() *playlist.Config
	// Archive is nil in a deployment that has none.
	Archive *archive.Archive
	// Auth, if it is nil or not enabled, lets every caller do everything.
	Auth *auth.Authenticator
	// CORSOrigins are the sites whose pages may call the API.
	CORSOrigins []string
	// AnyHost, with no authentication, accepts HTTP requests that were not addressed to loopback.
	AnyHost bool
	// MaxWaiting is how many tickets may be in the pool before new ones are refused. Zero allows any number.
	MaxWaiting int
	Metrics    *metrics.Metrics
	Log        logrus.FieldLogger
}

// Frontend is one replica of the API.
type Frontend struct {
	options   Options
	errlog    *errlog.Log
	quotas    quotas
	sessions  sessions
	capacity  capacity
	rater     rater
	waits     waitBoard
	lineBoard lineBoard
	wishes    shared[[]roleSet]
	forecasts shared[forecast]
	explainer explainer
	reports   reports
	keepAlive time.Duration
	// stopping ends the open streams, whose clients then resume on another replica.
	stopping chan struct{}
}

// New returns a frontend. Its Run must be running while it serves.
func New(options Options) *Frontend {
	options.Runner.Follow(options.Config)
	return &Frontend{
		options: options, errlog: errlog.NewLog(options.Log), keepAlive: keepAlive,
		sessions:  sessions{auth: options.Auth, now: options.Runner.Now, byCredential: map[string]*session{}},
		capacity:  capacity{maxWaiting: options.MaxWaiting, queueing: map[string]int{}},
		rater:     rater{service: options.Ratings},
		waits:     waitBoard{runner: options.Runner},
		explainer: explainer{openMatch: options.OpenMatch, patience: explanationTime, turn: make(chan struct{}, 1), pools: map[string]pool{}},
		stopping:  make(chan struct{}),
	}
}

// ServerOptions must be given to the gRPC server that the frontend is registered on. They hold its access rules.
func (f *Frontend) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(f.guardCall),
		grpc.ChainStreamInterceptor(f.guardStream),
		grpc.MaxRecvMsgSize(largestRequest),
		grpc.MaxHeaderListSize(largestHeaders),
		grpc.ReadBufferSize(connectionBuffer),
		grpc.WriteBufferSize(connectionBuffer),
		// This also lifts the limit on a connection's age, past which gRPC would send no more pings.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: f.keepAlive}),
	}
}

// Register adds the API's services to a server.
func (f *Frontend) Register(server grpc.ServiceRegistrar) {
	matchmaking, ratings := &matchmaking{Frontend: f}, &ratings{Frontend: f}
	lineupv1.RegisterMatchmakingServiceServer(server, matchmaking)
	lineupv1.RegisterPartyServiceServer(server, &parties{Frontend: f})
	lineupv1.RegisterGameServerServiceServer(server, &servers{Frontend: f})
	lineupv1.RegisterOperatorServiceServer(server, &operator{Frontend: f})
	lineupv1.RegisterConsoleServiceServer(server, &inspector{Frontend: f, matchmaking: matchmaking, ratings: ratings})
	lineupv1.RegisterArchiveServiceServer(server, &archives{Frontend: f})
	lineupv1.RegisterFeedServiceServer(server, &feed{Frontend: f})
	lineupv1.RegisterRatingServiceServer(server, ratings)
}

// Handler serves the same calls as JSON over HTTP, the streams as server-sent events, and the console.
func (f *Frontend) Handler() (http.Handler, error) {
	api, err := gateway.New(gateway.Options{
		Register: f.Register, GuardCall: f.guardCall, GuardStream: f.guardStream,
		LargestBody:  largestRequest,
		CORSOrigins:  f.options.CORSOrigins,
		Anonymous:    !f.options.Auth.Enabled(),
		LoopbackOnly: !f.options.Auth.Enabled() && !f.options.AnyHost,
	})
	return console.Beside(api), err
}

// Run gives the sign of life that lets directors judge deadlines, brings new ratings to waiting tickets, and ends the
// streams whose credentials have lapsed. When ctx ends, it ends them all.
func (f *Frontend) Run(ctx context.Context) {
	var reviews sync.WaitGroup
	defer reviews.Wait()
	defer close(f.stopping)
	reviews.Go(func() { f.sessions.run(ctx) })
	reviews.Go(func() { f.keepRatingsFresh(ctx) })
	reviews.Go(func() { f.followSeasons(ctx) })
	ticker := time.NewTicker(lifecycle.HeartbeatInterval)
	defer ticker.Stop()
	// The first beat, and the first after a failure, say that players may not have been heard until now.
	for resuming := true; ; {
		err := f.options.Runner.Apply(ctx, func(w *lifecycle.World) { w.Heartbeat(resuming) })
		resuming = f.errlog.Failed("give a sign of life", err)
		f.errlog.Failed("measure the backlog", f.capacity.review(ctx, f.options.Runner, f.options.Config()))
		f.quotas.forgetIdle(f.options.Runner.Now())
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

type matchmaking struct {
	lineupv1.UnimplementedMatchmakingServiceServer
	*Frontend
}
