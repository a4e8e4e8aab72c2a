// Package coretest serves a core, a function or an evaluator on loopback for the length of a test.
package coretest

import (
	"io"
	"net"
	"testing"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// Quiet returns a logger that writes nowhere.
func Quiet() *logrus.Logger {
	log := logrus.New()
	log.SetOutput(io.Discard)
	return log
}

// Serve starts a server with the services that register adds, and returns its address.
func Serve(tb testing.TB, register func(grpc.ServiceRegistrar), options ...grpc.ServerOption) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	check(tb, err)
	server := rpc.NewServer(Quiet(), nil, options...)
	register(server)
	go server.Serve(listener) //nolint:errcheck // A failure shows in the test's calls.
	tb.Cleanup(server.Stop)
	return listener.Addr().String()
}

// Dial returns a plaintext connection.
func Dial(tb testing.TB, address string) *grpc.ClientConn {
	tb.Helper()
	conn, err := rpc.Dial(address, nil)
	check(tb, err)
	tb.Cleanup(func() { conn.Close() })
	return conn
}

// Start serves a local core, and returns a connection to it.
func Start(tb testing.TB, options localcore.Options) *grpc.ClientConn {
	tb.Helper()
	core := localcore.New(options)
	tb.Cleanup(core.Close)
	return Dial(tb, Serve(tb, core.Register))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
