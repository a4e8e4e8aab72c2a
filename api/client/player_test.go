package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

func (f *fake) GetPlayerStatus(context.Context, *lineupv1.GetPlayerStatusRequest) (*lineupv1.PlayerStatus, error) {
	return &lineupv1.PlayerStatus{}, nil
}

func (f *fake) WatchPlayer(_ *lineupv1.WatchPlayerRequest, s grpc.ServerStreamingServer[lineupv1.PlayerEvent]) error {
	_ = s.Send(&lineupv1.PlayerEvent{Status: &lineupv1.PlayerStatus{}})
	<-s.Context().Done()
	return nil
}

// lagging is a frontend whose stream shows an earlier match until the client has asked whether that is the latest.
type lagging struct {
	lineupv1.UnimplementedMatchmakingServiceServer
	queued        atomic.Bool
	made, checked chan struct{}
}

func assigned(match string, queuedAt int64) *lineupv1.PlayerStatus {
	return &lineupv1.PlayerStatus{
		EndedTicket: &lineupv1.Ticket{Id: "for " + match, State: lineupv1.Ticket_ASSIGNED, MatchId: match, QueuedAt: &timestamppb.Timestamp{Seconds: queuedAt}},
		Assignment:  &lineupv1.Assignment{MatchId: match, Connection: "there"},
	}
}

func (l *lagging) GetPlayerStatus(context.Context, *lineupv1.GetPlayerStatusRequest) (*lineupv1.PlayerStatus, error) {
	if !l.queued.Load() {
		return assigned("old", 1), nil
	}
	close(l.checked)
	return assigned("new", 2), nil
}

func (l *lagging) CreateTicket(context.Context, *lineupv1.CreateTicketRequest) (*lineupv1.Ticket, error) {
	l.queued.Store(true)
	close(l.made)
	return assigned("new", 2).EndedTicket, nil
}

func (l *lagging) WatchPlayer(_ *lineupv1.WatchPlayerRequest, s grpc.ServerStreamingServer[lineupv1.PlayerEvent]) error {
	_ = s.Send(&lineupv1.PlayerEvent{Status: assigned("old", 1)})
	<-l.made
	_ = s.Send(&lineupv1.PlayerEvent{Status: assigned("old", 1)})
	<-l.checked
	_ = s.Send(&lineupv1.PlayerEvent{Status: assigned("new", 2)})
	<-s.Context().Done()
	return nil
}

func TestALaggingStreamDoesNotEndASearch(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	lineupv1.RegisterMatchmakingServiceServer(server, &lagging{made: make(chan struct{}), checked: make(chan struct{})})
	go server.Serve(listener) //nolint:errcheck // It ends with Stop.
	defer server.Stop()
	found, err := (&fake{Listener: listener}).connect(t, Options{}).Player("fox").FindMatch(t.Context(), Search{})
	if err != nil || found.MatchId != "new" {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestACancelledSearchIsNotQueuedOnceThereIsRoom(t *testing.T) {
	f := startFake(t, nil, func(*fake, call) error { return refuse(codes.ResourceExhausted, "OVERLOADED") })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := f.connect(t, Options{OnRetry: func(error, time.Duration) { cancel() }}).Player("fox").FindMatch(ctx, Search{})
	if !errors.Is(err, context.Canceled) || len(f.seen()) != 1 {
		t.Errorf("got %v after %d attempts", err, len(f.seen()))
	}
}

func TestClosingEndsACallInItsPause(t *testing.T) {
	for name, shut := range map[string]func(*Player){"player": (*Player).Close, "client": func(p *Player) { p.client.Close() }} {
		t.Run(name, func(t *testing.T) {
			f := startFake(t, nil, func(*fake, call) error {
				return refuse(codes.ResourceExhausted, "RATE_LIMITED").With("retry_after", "3600")
			})
			var p *Player
			p = f.connect(t, Options{OnRetry: func(error, time.Duration) { shut(p) }}).Player("fox")
			_, err := p.FindMatch(t.Context(), Search{})
			_, later := p.CreateParty(t.Context())
			<-p.Done()
			if got := []string{Reason(err), Reason(later), Reason(p.Err())}; !slices.Equal(got, []string{Closed, Closed, Closed}) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestCallsThatAreRefusedTogetherShareOneFetch(t *testing.T) {
	const callers = 8
	var arrived, done sync.WaitGroup
	arrived.Add(callers)
	f := startFake(t, nil, func(_ *fake, c call) error {
		if c.authorization != "Bearer token1" {
			return nil
		}
		arrived.Done()
		arrived.Wait()
		return refuse(codes.Unauthenticated, InvalidCredential)
	})
	fetches := 0
	c := f.connect(t, Options{FetchCredential: func(context.Context) (string, error) {
		if fetches++; fetches == 2 {
			return "", errors.New("the login service is down")
		}
		return fmt.Sprint("token", fetches), nil
	}})
	for range callers {
		done.Go(func() {
			if _, err := c.Queue(t.Context(), nil); err != nil {
				t.Error(err)
			}
		})
	}
	if done.Wait(); fetches != 3 {
		t.Errorf("fetched %d times, want the first token, a failure and the next token", fetches)
	}
}

func TestAReplacedConnectionLastsAsLongAsItsStreams(t *testing.T) {
	replaced := make(chan struct{})
	f := startFake(t, nil, func(_ *fake, c call) error {
		c.send(1)
		<-replaced
		c.send(2)
		return nil
	})
	c := f.connect(t, Options{})
	old := c.link.inUse()
	for event, err := range c.WatchTicket(t.Context(), "id", 0) {
		if err != nil {
			t.Fatal(err)
		}
		if event.Number == 1 {
			c.link.replace(old)
			close(replaced)
		}
	}
	if len(f.seen()) != 1 || c.link.inUse() == old {
		t.Errorf("the stream took %d attempts, and the connection is the same: %t", len(f.seen()), c.link.inUse() == old)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for state := old.GetState(); state != connectivity.Shutdown; state = old.GetState() {
		if !old.WaitForStateChange(ctx, state) {
			t.Fatal("the old connection is still open")
		}
	}
}

func TestPingFallsBackToHTTP(t *testing.T) {
	serve := func(status int) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(server.Close)
		return server.URL
	}
	mute, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	latency := pingAll(t.Context(), []*lineupv1.Region{
		{Id: "firewalled", PingUdp: mute.LocalAddr().String(), PingUrl: serve(http.StatusOK)},
		{Id: "broken", PingUrl: serve(http.StatusBadGateway)},
		{Id: "no beacon"},
	})
	if len(latency) != 1 || latency["firewalled"] <= 0 {
		t.Errorf("got %v", latency)
	}
}

// gRPC's own pings would find a dead connection too, so only the count of connections shows who did.
func TestSilenceIsRetriedOnANewConnection(t *testing.T) {
	for name, use := range map[string]func(*Client) error{
		"call":   func(c *Client) error { _, err := c.Queue(t.Context(), nil); return err },
		"stream": func(c *Client) error { _, err := collect(c.WatchTicket(t.Context(), "id", 0)); return err },
	} {
		t.Run(name, func(t *testing.T) {
			f := startFake(t, nil, func(f *fake, c call) error {
				f.mu.Lock()
				first := len(f.conns) == 1
				f.mu.Unlock()
				if first {
					<-c.ctx.Done()
				}
				return c.ctx.Err()
			})
			var client *Client
			retries := 0
			client = f.connect(t, Options{CallTimeout: 200 * time.Millisecond, IdleTimeout: 200 * time.Millisecond, OnRetry: func(error, time.Duration) {
				if retries++; retries == 10 {
					client.Close()
				}
			}})
			if err := use(client); err != nil {
				t.Errorf("got %v after %d retries", err, retries)
			}
		})
	}
}
