package client

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxPause leaves a player most of a ready check's time, if a match was found meanwhile.
const maxPause = 3 * time.Second

// method is a generated client's unary call.
type method[Request, Reply any] = func(context.Context, Request, ...grpc.CallOption) (*Reply, error)

// persist makes a call until it is answered or ctx ends.
func persist[Request, Reply any](ctx context.Context, c *Client, call method[Request, Reply], request Request) (*Reply, error) {
	retries := c.newRetrier()
	for {
		try, cancel := context.WithTimeout(ctx, c.options.CallTimeout)
		conn := c.link.inUse()
		reply, err := call(try, request)
		cancel()
		if err == nil {
			return reply, nil
		}
		if status.Code(err) == codes.DeadlineExceeded && ctx.Err() == nil {
			c.link.replace(conn)
		}
		if err := retries.pause(ctx, err); err != nil {
			return nil, err
		}
	}
}

// mayHaveWorked reports whether a call that failed might have been carried out all the same.
func mayHaveWorked(err error) bool {
	return refusedFor(err, "", "UNAVAILABLE", "INTERNAL") && !errors.Is(err, errNoCredential)
}

// retry is persist for as long as the client's patience and life last.
func retry[Request, Reply any](ctx, life context.Context, c *Client, call method[Request, Reply], request Request) (*Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Patience, errUnreachable)
	defer cancel()
	return during(ctx, life, func(ctx context.Context) (*Reply, error) { return persist(ctx, c, call, request) })
}

// during does some work, which the end of a client's or a player's life cuts short. Its error then says so.
func during[T any](ctx, life context.Context, work func(context.Context) (*T, error)) (*T, error) {
	if life.Err() != nil {
		return nil, context.Cause(life)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(life, cancel)()
	made, err := work(ctx)
	switch {
	case err == nil:
		return made, nil
	case life.Err() != nil:
		return nil, context.Cause(life)
	case errors.Is(err, context.DeadlineExceeded) && errors.Is(context.Cause(ctx), errUnreachable):
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return nil, err
}

// retrier paces the attempts of one call or stream.
type retrier struct {
	client *Client
	pauses *backoff.ExponentialBackOff
	// last is the failure before this one, or nil.
	last error
}

func (c *Client) newRetrier() *retrier {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = c.options.FirstPause, maxPause
	return &retrier{client: c, pauses: pauses}
}

// recovered forgets the failures so far.
func (r *retrier) recovered() {
	r.pauses.Reset()
	r.last = nil
}

// pause waits until it is time for another attempt, or returns the error to give up with.
func (r *retrier) pause(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return r.outOfTime(ctx)
	}
	if r.client.life.Err() != nil || !r.mayMend(failure) {
		return failure
	}
	pause := r.pauses.NextBackOff()
	if seconds, err := strconv.ParseUint(Metadata(failure)["retry_after"], 10, 16); err == nil {
		pause += time.Duration(seconds) * time.Second
	}
	r.last = failure
	if notify := r.client.options.OnRetry; notify != nil {
		notify(failure, pause)
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return r.outOfTime(ctx)
	case <-r.client.life.Done():
		return errClosed
	}
}

// outOfTime says what was being retried, so that a wrong address does not look like a bare timeout.
func (r *retrier) outOfTime(ctx context.Context) error {
	if r.last == nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w, after: %w", ctx.Err(), r.last)
}

// mayMend reports whether the same request could fare better another time.
func (r *retrier) mayMend(failure error) bool {
	if errors.Is(failure, errNoCredential) {
		return true
	}
	reason := Reason(failure)
	switch status.Code(failure) {
	case codes.Unavailable, codes.Aborted:
		return true
	case codes.Internal, codes.Unknown, codes.Canceled, codes.DeadlineExceeded:
		// This is how a proxy's reset or timeout arrives.
		_, fromGRPC := status.FromError(failure)
		return fromGRPC && (reason == "" || reason == "INTERNAL")
	case codes.ResourceExhausted:
		// The streams that are too many may be this client's own, whose loss the frontend has yet to notice.
		return reason == "RATE_LIMITED" || reason == "OVERLOADED" || reason == "TOO_MANY_STREAMS"
	case codes.Unauthenticated:
		// A token can expire on its way. If the next has too, nothing is refreshing it.
		refreshed := r.client.options.CredentialFunc != nil || r.client.options.FetchCredential != nil
		return refreshed && stale(failure) && !stale(r.last) || reason == "SIGNING_KEYS_UNAVAILABLE"
	}
	return false
}
