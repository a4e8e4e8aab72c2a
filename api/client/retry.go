package client

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
)

const (
	firstPause = 100 * time.Millisecond
	// maxPause leaves a player most of a ready check's time, if a match was found meanwhile.
	maxPause = 3 * time.Second
)

// retrier paces the attempts of one call or stream.
type retrier struct {
	client *Client
	pauses *backoff.ExponentialBackOff
	// last is the failure before this one, or nil.
	last error
}

func (c *Client) newRetrier() *retrier {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = c.firstPause, maxPause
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
	if r.client.conn.GetState() == connectivity.Shutdown || !r.mayMend(failure) {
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
		return fromGRPC && reason == ""
	case codes.ResourceExhausted:
		// The streams that are too many may be this client's own, whose loss the frontend has yet to notice.
		return reason == "RATE_LIMITED" || reason == "OVERLOADED" || reason == "TOO_MANY_STREAMS"
	case codes.Unauthenticated:
		// A token can expire on its way. If the next has too, nothing is refreshing it.
		refreshable := reason == "TOKEN_EXPIRED" && r.client.options.CredentialFunc != nil && Reason(r.last) != reason
		return refreshable || reason == "SIGNING_KEYS_UNAVAILABLE"
	}
	return false
}
