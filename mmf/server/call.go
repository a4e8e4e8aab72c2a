package server

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/mmf"
)

// overrunGrace is how long past its budget a function has to notice and return.
const overrunGrace = time.Second

// callWithin runs the function so that neither a panic nor a hang reaches beyond this one call.
// The budget starts only now: if reading the pool could use it up, a pool that had grown large would never shrink.
func callWithin(ctx context.Context, j job, pass mmf.Pass) ([]mmf.Proposal, error) {
	type outcome struct {
		proposals []mmf.Proposal
		err       error
	}
	budget, cancel := context.WithTimeout(ctx, j.Budget)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				j.log.WithFields(logrus.Fields{"panic": cause, "stack": string(debug.Stack())}).Error("the match function panicked")
				done <- outcome{err: status.Errorf(codes.Internal, "the match function panicked: %v", cause)}
			}
		}()
		proposals, err := j.function.Match(budget, pass)
		done <- outcome{proposals, err}
	}()
	select {
	case result := <-done:
		return result.proposals, result.err
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	case <-time.After(j.Budget + overrunGrace):
		return nil, status.Errorf(codes.DeadlineExceeded, "the match function ran on past its budget of %v; it must return when its context ends", j.Budget)
	}
}
