package frontend

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

const (
	backendKey  = "backend-key-0123456789"
	serverKey   = "server-key-0123456789"
	operatorKey = "operator-key-0123456789"
	viewerKey   = "viewer-key-0123456789"
	jwtSecret   = "jwt-secret-0123456789-0123456789-0123456789"

	retention = 10 * time.Minute
	// patience bounds a wait for something that should come at once.
	patience = 20 * time.Second
)

const testConfig = `
playlists:
  - {id: duel, description: One on one, teams: {count: 2, size: 1}, maps: [harbour], rating: {placement_games: 1}}
  - {id: pairs, teams: {count: 2, size: 2}}
  - {id: casual, teams: {count: 2, size: 1}, rating: {ranked: false}}
  - {id: seasonal, teams: {count: 2, size: 1}}
  - {id: brief, teams: {count: 2, size: 2}, abandon_after: 160ms}
  - {id: hosted, teams: {count: 2, size: 2}, short_handed: {mode: partial, after: 0s}, accept: {timeout: 0s}, allocator: {type: listen}}
  - {id: listed, teams: {count: 2, size: 1}, accept: {timeout: 0s}, allocator: {type: static, confirm: true, servers: [{address: "10.0.0.1:7777", capacity: 1000}]}}
regions: [{id: eu, ping: "eu.example.com:7770"}, {id: us, ping: "us.example.com:7770"}]
`

// rig is a frontend on a real store, rating service and local core. Tests play the director's part: see scene_test.go.
type rig struct {
	testing.TB
	*Frontend
	store  *spiedStore
	clock  *clockwork.FakeClock
	config *atomic.Pointer[playlist.Config]
	logged *logtest.Hook
	// secrets is the folder of the key files.
	secrets     string
	archiveURL  string
	stopRatings func()
	// stop ends the frontend's Run.
	stop func()

	grpc, http  transport
	grpcAddress string
	url         string
}

// newRig serves a frontend with every kind of credential set up. Each tweak may change it before it serves.
func newRig(tb testing.TB, tweaks ...func(*Frontend)) *rig {
	tb.Helper()
	return rigOn(tb, storetest.Redis(tb), tweaks...)
}

func rigOn(tb testing.TB, s store.Store, tweaks ...func(*Frontend)) *rig {
	tb.Helper()
	r := &rig{
		TB: tb, store: &spiedStore{Store: s}, clock: clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)),
		config: new(atomic.Pointer[playlist.Config]), secrets: tb.TempDir(), archiveURL: archivetest.File(tb),
	}
	r.configure(testConfig)
	log, logged := logtest.NewNullLogger()
	log.SetLevel(logrus.DebugLevel)
	r.logged = logged

	ratings := rpc.NewServer(log, nil)
	lineupv1.RegisterRatingServiceServer(ratings, ratingsvc.New(ratingsvc.Options{Store: r.store, Config: r.config.Load, Clock: r.clock, Log: log}))
	r.stopRatings = ratings.Stop
	core := coretest.Start(tb, localcore.Options{Log: log})
	l := runner.Open(r.store, r.clock, retention)
	tb.Cleanup(l.Close)
	r.Frontend = New(Options{
		Runner: l, Config: r.config.Load, Auth: r.authenticator(log), Metrics: metrics.New(), Log: log,
		Archive:   archivetest.Open(tb, r.archiveURL),
		Ratings:   lineupv1.NewRatingServiceClient(coretest.Dial(tb, r.serve(ratings))),
		OpenMatch: omclient.New(omclient.Conns{Frontend: core, Backend: core, Query: core}, "test"),
	})
	for _, tweak := range tweaks {
		tweak(r.Frontend)
	}
	r.step(func(w *lifecycle.World) { w.SetArchived(r.options.Archive != nil) })

	server := rpc.NewServer(log, nil, r.ServerOptions()...)
	r.Register(server)
	r.grpcAddress = r.serve(server)
	handler, err := r.Handler()
	r.check(err)
	web := httptest.NewServer(handler)
	tb.Cleanup(web.Close)
	r.url, r.grpc, r.http = web.URL, overGRPC{coretest.Dial(tb, r.grpcAddress)}, overHTTP{web.URL, web.Client()}
	r.stop = r.spawn(r.Run)
	return r
}

func withoutAuth(f *Frontend) { f.options.Auth, f.sessions.auth = nil, nil }

func (r *rig) authenticator(log logrus.FieldLogger) *auth.Authenticator {
	a, err := auth.New(r.Context(), auth.Options{
		BackendKeys:  auth.Secrets{Values: []string{backendKey}},
		ServerKeys:   r.writeSecrets("server", serverKey),
		OperatorKeys: auth.Secrets{Values: []string{operatorKey}},
		ViewerKeys:   r.writeSecrets("viewer", viewerKey),
		JWTSecrets:   r.writeSecrets("jwt", jwtSecret),
		Clock:        r.clock,
	}, log)
	r.check(err)
	r.spawn(func(ctx context.Context) { _ = a.Run(ctx) })
	return a
}

func (r *rig) writeSecrets(name, text string) auth.Secrets {
	path := filepath.Join(r.secrets, name)
	r.check(os.WriteFile(path, []byte(text+"\n"), 0o600))
	return auth.Secrets{File: path}
}

func (r *rig) serve(server *rpc.Server) string {
	listener, err := new(net.ListenConfig).Listen(r.Context(), "tcp", "127.0.0.1:0")
	r.check(err)
	go server.Serve(listener) //nolint:errcheck // A failure shows in the test's calls.
	r.Cleanup(server.Stop)
	return listener.Addr().String()
}

func (r *rig) spawn(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func (r *rig) configure(text string) {
	r.Helper()
	config, err := playlist.Parse("lineup.yaml", []byte(text))
	r.check(err)
	r.config.Store(config)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) token(player string) string { return r.tokenFor(player, 24*time.Hour) }

func (r *rig) tokenFor(player string, ttl time.Duration) string {
	r.Helper()
	token, err := auth.Mint(auth.Options{JWTSecrets: auth.Secrets{Values: []string{jwtSecret}}, Clock: r.clock}, player, ttl)
	r.check(err)
	return token
}

// eachTransport runs a test over gRPC and over HTTP, on a rig each.
func eachTransport(t *testing.T, test func(r *rig, via transport), tweaks ...func(*Frontend)) {
	t.Helper()
	t.Parallel()
	for _, name := range []string{"grpc", "http"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, tweaks...)
			test(r, r.transports()[name])
		})
	}
}

func (r *rig) transports() map[string]transport {
	return map[string]transport{"grpc": r.grpc, "http": r.http}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for ticks, deadline := time.Tick(2*time.Millisecond), time.Now().Add(patience); !holds(); <-ticks {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting until %s", what)
		}
	}
}

func same[T any](r *rig, what string, got, want T) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// spiedStore notes its partitions, so that all that it holds can be compared.
type spiedStore struct {
	store.Store
	names sync.Map
}

func (s *spiedStore) Partition(name string) store.Partition {
	s.names.Store(name, true)
	return s.Store.Partition(name)
}

// contents returns the version of every record but the frontend's sign of life, and the length of the feed.
func (r *rig) contents() map[string]uint64 {
	r.Helper()
	feed, err := r.options.Runner.Partition().ReadLog(r.Context(), lifecycle.FeedLog, 0, 0)
	r.check(err)
	versions := map[string]uint64{"the feed": feed.Last}
	for name := range r.store.names.Range {
		partition := r.store.Store.Partition(name.(string))
		r.check(partition.Keys(r.Context(), "", func(keys []string) error {
			records, err := partition.Get(r.Context(), keys...)
			for i, record := range records {
				if keys[i] != "pulse" {
					versions[fmt.Sprint(name, " ", keys[i])] = uint64(record.Version)
				}
			}
			return err
		}))
	}
	return versions
}

func (r *rig) changesNothing(what string, act func()) {
	r.Helper()
	before := r.contents()
	act()
	same(r, "the store after "+what, r.contents(), before)
}
