package frontend

import (
	"context"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	// maxOverdue is how many records may be waiting for a director. It is far more than a short restart leaves at a quiet time.
	maxOverdue = 2000
	// maxQueueing is how many new tickets one frontend works on at once.
	maxQueueing = 1000
)

var overloaded = apierror.Kind{Code: codes.ResourceExhausted, Reason: "OVERLOADED"}

// capacity turns new tickets away while there is more than Lineup can do, so that those it has taken are served.
type capacity struct {
	// maxWaiting is how many tickets may be in the pool. Zero allows any number.
	maxWaiting int
	queueing   atomic.Int32
	// cause is why the whole deployment takes no more, or nil.
	cause atomic.Pointer[string]
}

// admit takes a place for one new ticket. Call leave when that has been dealt with, even after a refusal.
func (c *capacity) admit() (leave func(), err error) {
	cause := c.cause.Load()
	if c.queueing.Add(1) > maxQueueing {
		cause = new("too many tickets are being made at once")
	}
	if cause != nil {
		err = overloaded.Errorf("%s; try again shortly", *cause).With("retry_after", "2")
	}
	return func() { c.queueing.Add(-1) }, err
}

// review looks at the whole deployment. It costs two counts, however much is waiting.
func (c *capacity) review(ctx context.Context, l *runner.Runner) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	overdue, err := l.Overdue(ctx)
	if err != nil {
		return err
	}
	waiting, err := l.Size(ctx, lifecycle.CopyIndex)
	switch {
	case err != nil:
		return err
	case overdue > maxOverdue:
		c.cause.Store(new("the matchmaker is behind with its work"))
	case c.maxWaiting > 0 && waiting >= c.maxWaiting:
		c.cause.Store(new("the queue is full"))
	default:
		c.cause.Store(nil)
	}
	return nil
}
