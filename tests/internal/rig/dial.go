package rig

import (
	"context"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// Dial returns a connection that closes with the test. Each call, and each wait for a stream's next message,
// may take up to Patience, in which it waits for a server that is down.
func Dial(tb testing.TB, address string, options ...grpc.DialOption) *grpc.ClientConn {
	tb.Helper()
	options = append(options, grpc.WithUnaryInterceptor(patientCall), grpc.WithStreamInterceptor(openPatientStream), grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
	conn, err := rpc.Dial(address, nil, options...)
	check(tb, err)
	tb.Cleanup(func() { _ = conn.Close() })
	return conn
}

func patientCall(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	return invoke(ctx, method, request, reply, conn, options...)
}

// patientStream has no deadline, since a test may hold one open for longer than any single wait.
type patientStream struct {
	grpc.ClientStream
	hangUp context.CancelFunc
}

func openPatientStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	s := &patientStream{}
	ctx, s.hangUp = context.WithCancel(ctx)
	err := s.await(func() (err error) {
		s.ClientStream, err = open(ctx, desc, conn, method, options...)
		return err
	})
	return s, err
}

func (s *patientStream) RecvMsg(message any) error {
	return s.await(func() error { return s.ClientStream.RecvMsg(message) })
}

func (s *patientStream) await(step func() error) error {
	limit := time.AfterFunc(Patience, s.hangUp)
	err := step()
	if !limit.Stop() {
		return status.Errorf(codes.DeadlineExceeded, "waited %v on the stream", Patience)
	}
	if err != nil {
		s.hangUp()
	}
	return err
}
