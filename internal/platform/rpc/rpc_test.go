package rpc

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/net/dns/dnsmessage"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/test/bufconn"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoCallerHoldsUpAStop(t *testing.T) {
	for name, linger := range map[string]func(*testing.T, *bufconn.Listener){
		"a connection that says nothing": func(t *testing.T, listener *bufconn.Listener) {
			conn, err := listener.DialContext(t.Context())
			must(t, err)
			t.Cleanup(func() { conn.Close() })
		},
		"an open stream": func(t *testing.T, listener *bufconn.Listener) {
			conn, err := Dial("passthrough:///server", nil,
				grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
			must(t, err)
			t.Cleanup(func() { conn.Close() })
			_, err = grpc_health_v1.NewHealthClient(conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})
			must(t, err)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			listener, stopped := bufconn.Listen(1<<16), make(chan error)
			ctx, stop := context.WithCancel(t.Context())
			go func() { stopped <- NewServer(logrus.New(), nil).Run(ctx, listener) }()
			linger(t, listener)
			synctest.Wait()
			stop()
			began := time.Now()
			must(t, <-stopped)
			if took := time.Since(began); took > stopGrace {
				t.Errorf("with %s, stopping took %v on the fake clock", name, took)
			}
		})
	}
}

// nameServer answers every query on loopback with one IPv4 address, or with "no such name" while it has none.
type nameServer struct {
	address string
	answer  atomic.Pointer[[4]byte]
	lookups atomic.Int64
}

func startNameServer(t *testing.T) *nameServer {
	t.Helper()
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	n := &nameServer{address: socket.LocalAddr().String()}
	go func() {
		for packet := make([]byte, 1500); ; {
			size, from, err := socket.ReadFrom(packet)
			var message dnsmessage.Message
			if err != nil || message.Unpack(packet[:size]) != nil {
				return
			}
			n.fill(&message)
			reply, _ := message.Pack()
			_, _ = socket.WriteTo(reply, from)
		}
	}()
	return n
}

func (n *nameServer) fill(message *dnsmessage.Message) {
	message.Response, message.Authoritative = true, true
	question, answer := message.Questions[0], n.answer.Load()
	if question.Type != dnsmessage.TypeA {
		return
	}
	n.lookups.Add(1)
	if answer == nil {
		message.RCode = dnsmessage.RCodeNameError
		return
	}
	message.Answers = []dnsmessage.Resource{{
		Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}, Body: &dnsmessage.AResource{A: *answer},
	}}
}

// A headless Service's name leads to other addresses after a restart, and to none in between.
func TestAServerIsFoundAtItsNewAddress(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	server := NewServer(logrus.New(), nil)
	go server.Serve(listener) //nolint:errcheck // A failure shows in the test's calls.
	t.Cleanup(server.Stop)

	for name, before := range map[string]*[4]byte{"after another": {127, 0, 0, 2}, "after none": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			names := startNameServer(t)
			names.answer.Store(before)
			onlyTheNewAddress := grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
				if address != listener.Addr().String() {
					return nil, net.ErrClosed
				}
				return new(net.Dialer).DialContext(ctx, "tcp", address)
			})
			_, port, _ := net.SplitHostPort(listener.Addr().String())
			conn, err := Dial("dns://"+names.address+"/pods.test.:"+port, nil, onlyTheNewAddress)
			must(t, err)
			defer conn.Close()
			// Left to itself, gRPC would not look again for 30 s.
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			client, request := grpc_health_v1.NewHealthClient(conn), &grpc_health_v1.HealthCheckRequest{}
			if _, err := client.Check(ctx, request); err == nil {
				t.Fatal("a call succeeded before the name led to the server")
			}
			names.answer.Store(&[4]byte{127, 0, 0, 1})
			_, err = client.Check(ctx, request, grpc.WaitForReady(true))
			must(t, err)
			if lookups := names.lookups.Load(); lookups > 20 {
				t.Errorf("the name was looked up %d times", lookups)
			}
		})
	}
}
