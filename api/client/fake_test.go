package client

import (
	"context"
	"crypto/tls"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// call is one attempt, as the fake saw it.
type call struct {
	ctx context.Context
	// attempt counts from 0.
	attempt       int
	authorization string
	after         uint64
	requestID     string
	// send sends the event with a number, on a stream.
	send func(number uint64)
}

// fake is a frontend that leaves every answer to one function.
type fake struct {
	lineupv1.UnimplementedMatchmakingServiceServer
	lineupv1.UnimplementedPartyServiceServer
	lineupv1.UnimplementedFeedServiceServer
	net.Listener
	answer func(*fake, call) error

	mu    sync.Mutex
	calls []call
	conns []net.Conn
}

func startFake(t *testing.T, secure *tls.Config, answer func(*fake, call) error) *fake {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f := &fake{Listener: listener, answer: answer}
	server := rpc.NewServer(logrus.New(), secure)
	lineupv1.RegisterMatchmakingServiceServer(server, f)
	lineupv1.RegisterPartyServiceServer(server, f)
	lineupv1.RegisterFeedServiceServer(server, f)
	go server.Serve(f) //nolint:errcheck // It ends with Stop.
	t.Cleanup(server.Stop)
	return f
}

func (f *fake) connect(t *testing.T, options Options) *Client {
	t.Helper()
	options.FirstPause = 100 * time.Microsecond
	c, err := New(f.Addr().String(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func (f *fake) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.conns = append(f.conns, conn)
	}
	return conn, err
}

// cut breaks the connections with no goodbye, so whatever was on its way may or may not arrive.
func (f *fake) cut() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, conn := range f.conns {
		conn.Close()
	}
	f.conns = nil
	return status.Error(codes.Unavailable, "cut")
}

func (f *fake) seen() []call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

func (f *fake) take(c call) error {
	if values := metadata.ValueFromIncomingContext(c.ctx, "authorization"); len(values) > 0 {
		c.authorization = values[0]
	}
	f.mu.Lock()
	c.attempt = len(f.calls)
	f.calls = append(f.calls, c)
	f.mu.Unlock()
	return f.answer(f, c)
}

func stream[E any](f *fake, s grpc.ServerStreamingServer[E], after uint64, event func(uint64) *E) error {
	return f.take(call{ctx: s.Context(), after: after, send: func(n uint64) { _ = s.Send(event(n)) }})
}

func (f *fake) CreateTicket(ctx context.Context, r *lineupv1.CreateTicketRequest) (*lineupv1.Ticket, error) {
	return &lineupv1.Ticket{Playlists: r.Playlists}, f.take(call{ctx: ctx, requestID: r.RequestId})
}

func (f *fake) WatchTicket(r *lineupv1.WatchTicketRequest, s grpc.ServerStreamingServer[lineupv1.TicketEvent]) error {
	return stream(f, s, uint64(r.After), func(n uint64) *lineupv1.TicketEvent { return &lineupv1.TicketEvent{Number: uint32(n), TicketId: r.Id} })
}

func (f *fake) WatchMatch(r *lineupv1.WatchMatchRequest, s grpc.ServerStreamingServer[lineupv1.MatchEvent]) error {
	return stream(f, s, uint64(r.After), func(n uint64) *lineupv1.MatchEvent { return &lineupv1.MatchEvent{Number: uint32(n), MatchId: r.Id} })
}

func (f *fake) WatchParty(r *lineupv1.WatchPartyRequest, s grpc.ServerStreamingServer[lineupv1.PartyEvent]) error {
	return stream(f, s, uint64(r.After), func(n uint64) *lineupv1.PartyEvent { return &lineupv1.PartyEvent{Number: uint32(n), PartyId: r.Id} })
}

func (f *fake) WatchFeed(r *lineupv1.WatchFeedRequest, s grpc.ServerStreamingServer[lineupv1.FeedEvent]) error {
	return stream(f, s, r.After, func(n uint64) *lineupv1.FeedEvent { return &lineupv1.FeedEvent{Number: n} })
}

// dropping serves the events up to a number, and fails in every way that can be retried, at seeded points.
func dropping(seed, last uint64) func(*fake, call) error {
	return func(f *fake, c call) error {
		random := rand.New(rand.NewPCG(seed, uint64(c.attempt)))
		for n := c.after + 1; ; n++ {
			switch random.IntN(24) {
			case 0:
				return f.cut()
			case 1:
				return apierror.Unavailable.Errorf("this frontend is stopping")
			case 2:
				return status.Error(codes.Internal, "a proxy reset the stream")
			case 3:
				return status.Error(codes.DeadlineExceeded, "a proxy timed out")
			case 4, 5:
				c.send(n - 1) // a keep-alive
			}
			if n > last {
				return nil
			}
			c.send(n)
		}
	}
}

func refuse(code codes.Code, reason string) *apierror.Error {
	return apierror.Kind{Code: code, Reason: reason}.Errorf("refused")
}
