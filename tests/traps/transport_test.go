package traps

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// onePage is a Query service whose every answer is the same page of tickets.
type onePage struct {
	openmatch.UnimplementedQueryServiceServer
	page *openmatch.QueryTicketsResponse
}

func (q onePage) QueryTickets(_ *openmatch.QueryTicketsRequest, stream grpc.ServerStreamingServer[openmatch.QueryTicketsResponse]) error {
	return stream.Send(q.page)
}

// counter is a function that counts its tickets.
type counter struct{ tickets atomic.Int64 }

func (c *counter) Match(_ context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	c.tickets.Store(int64(len(pass.Tickets)))
	return nil, nil
}

func TestTrap08APassReadsAPageOf10000TicketsAbove4MiB(t *testing.T) {
	const tickets = 10_000
	p := must(playlist.Parse("config", []byte(playlists("id: duel, "+duel)))).Playlists[0]
	page := &openmatch.QueryTicketsResponse{}
	for i := range tickets {
		id := fmt.Sprintf("%064d", i)
		ticket := &mmf.Ticket{ID: id, QueuedAt: time.Now(), Players: []mmf.Player{{ID: id, Rating: 1500, Deviation: 350}}}
		encoded := must(wire.EncodeCopy(deployment, 1, []wire.View{{Playlist: p, Ticket: ticket}}))
		encoded.Id = id
		page.Tickets = append(page.Tickets, encoded)
	}
	if size := proto.Size(page); size <= 4<<20 {
		t.Fatalf("the page has only %d bytes", size)
	}
	query := coretest.Serve(t, func(r grpc.ServiceRegistrar) { openmatch.RegisterQueryServiceServer(r, onePage{page: page}) })
	// A plugin's author may bring a connection with gRPC's default limit.
	plain := must(grpc.NewClient(query, grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer plain.Close()
	var seen counter
	function := coretest.Serve(t, func(r grpc.ServiceRegistrar) {
		server.Register(r, server.Options{Functions: map[string]mmf.Function{"": &seen}, Query: plain, Log: coretest.Quiet()})
	})

	request := &openmatch.RunRequest{Profile: must(wire.Profile{Playlist: p, Deployment: deployment, Budget: rig.Patience}.Encode())}
	stream := must(openmatch.NewMatchFunctionClient(coretest.Dial(t, function)).Run(t.Context(), request))
	if err := wire.Receive(stream, func(*openmatch.RunResponse) {}); err != nil || seen.tickets.Load() != tickets {
		t.Errorf("the pass saw %d of %d tickets: %v", seen.tickets.Load(), tickets, err)
	}
}

// inMemory serves on a listener that a fake clock can wait for, and returns the option that dials it.
func inMemory(t *testing.T, server *grpc.Server) grpc.DialOption {
	t.Helper()
	listener := bufconn.Listen(1 << 16)
	go server.Serve(listener) //nolint:errcheck // A failure shows in the test's calls.
	t.Cleanup(server.Stop)
	return grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) })
}

// quiet is how long connections are left idle, on a fake clock. A server with gRPC's defaults hangs up after 80 s,
// and Lineup's retire a connection on purpose after about two minutes.
const quiet = 100 * time.Second

func TestServersPutUpWithTheCoresPingsOnAnIdleConnection(t *testing.T) {
	survives := func(newServer func() *grpc.Server) (survived bool) {
		synctest.Test(t, func(t *testing.T) {
			asTheCore := grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second, PermitWithoutStream: true})
			conn := must(grpc.NewClient("passthrough:///function", inMemory(t, newServer()), asTheCore, grpc.WithTransportCredentials(insecure.NewCredentials())))
			defer conn.Close()
			conn.Connect()
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), quiet)
			defer cancel()
			survived = !conn.WaitForStateChange(ctx, connectivity.Ready)
		})
		return survived
	}
	if !survives(func() *grpc.Server { return rpc.NewServer(coretest.Quiet(), nil).Server }) {
		t.Error("Lineup's server hung up")
	}
	if survives(func() *grpc.Server { return grpc.NewServer() }) {
		t.Error("a server with gRPC's defaults did not hang up, so this test shows nothing")
	}
}

func TestClientsPingNoMoreOftenThanTheCoreAllows(t *testing.T) {
	survives := func(shortestGap time.Duration) (survived bool) {
		synctest.Test(t, func(t *testing.T) {
			core := grpc.NewServer(grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: shortestGap, PermitWithoutStream: true}))
			grpc_health_v1.RegisterHealthServer(core, health.NewServer())
			conn := must(rpc.Dial("passthrough:///core", nil, inMemory(t, core)))
			defer conn.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			time.AfterFunc(quiet, cancel)
			stream := must(grpc_health_v1.NewHealthClient(conn).Watch(ctx, &grpc_health_v1.HealthCheckRequest{}))
			survived = status.Code(wire.Receive(stream, func(*grpc_health_v1.HealthCheckResponse) {})) == codes.Canceled
		})
		return survived
	}
	if !survives(10 * time.Second) {
		t.Error("a server with the core's policy hung up on a quiet stream")
	}
	if survives(time.Minute) {
		t.Error("a stricter server did not hang up, so Lineup sends no pings and would not notice a dead peer")
	}
}

func TestEveryAddressOfAHeadlessServiceIsUsed(t *testing.T) {
	t.Parallel()
	pods := map[string]*rpc.Server{}
	var records resolver.State
	for range 3 {
		listener, pod := listen(t), rpc.NewServer(coretest.Quiet(), nil)
		go pod.Serve(listener) //nolint:errcheck // A failure shows in the test's calls.
		t.Cleanup(pod.Stop)
		pods[listener.Addr().String()] = pod
		records.Addresses = append(records.Addresses, resolver.Address{Addr: listener.Addr().String()})
	}
	// It stands in for DNS, which is where a bare host:port must go.
	dns := manual.NewBuilderWithScheme("dns")
	dns.InitialState(records)
	conn := must(rpc.Dial("open-match-query.invalid:50503", nil, grpc.WithResolvers(dns)))
	defer conn.Close()

	for len(pods) > 1 {
		var answering peer.Peer
		rig.Await(t, fmt.Sprintf("%d calls running to go to as many pods", len(pods)), func() bool {
			answered := map[string]bool{}
			for range pods {
				if _, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}, grpc.Peer(&answering)); err == nil {
					answered[answering.Addr.String()] = true
				}
			}
			return len(answered) == len(pods)
		})
		pods[answering.Addr.String()].Stop()
		delete(pods, answering.Addr.String())
	}
}

func TestTLSBetweenAllParts(t *testing.T) {
	if rig.OutsideCore() != "" {
		t.Skip("the outside core has none of this test's certificates")
	}
	t.Parallel()
	ca := tlstest.NewCA(t)
	pair := ca.Issue("127.0.0.1")
	d := rig.Start(t, rig.Options{
		Setup: rig.Services, Config: playlists("id: duel, " + duel),
		Flags: map[string]string{"internal-tls-cert": pair.CertFile, "internal-tls-key": pair.KeyFile, "internal-tls-ca": ca.File},
	})
	c := d.Client(t)
	match := rig.Play(c.Queue("duel", "ada"), c.Queue("duel", "bob"))
	if result := rig.Call(t, c.RateResult, rig.Result("duel", match.Id, []string{"ada"}, []string{"bob"})); !result.Rated {
		t.Errorf("the result was not rated: %v", result)
	}

	for name := range strings.FieldsSeq("core mmf evaluator ratingsvc") {
		answers := func(config *tls.Config) error {
			conn := must(rpc.Dial(d.Process(name).GRPC, config))
			defer conn.Close()
			_, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
			return err
		}
		// Like Open Match's core, this caller has no certificate of its own.
		if err := answers(&tls.Config{RootCAs: ca.Pool()}); err != nil {
			t.Errorf("%s over TLS: %v", name, err)
		}
		if answers(nil) == nil {
			t.Errorf("%s answers in plain text", name)
		}
	}
}
