package redisstore

import (
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// clock tells Redis's time without asking for it. It runs on from the last reading at the rate of this machine's
// monotonic clock, and never goes backwards: when it is found to be ahead, it runs at half speed until it is right.
type clock struct {
	// Clock is this machine's, which also serves for timers.
	clockwork.Clock

	mu sync.Mutex
	// When this machine's clock said setAt, this one said setTo, and was ahead of Redis's by ahead.
	setAt, setTo time.Time
	ahead        time.Duration
}

// Clock implements store.Store.
func (s *Store) Clock() clockwork.Clock { return &s.clock }

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.at(c.Clock.Now())
}

func (c *clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

func (c *clock) at(local time.Time) time.Time {
	passed := local.Sub(c.setAt)
	return c.setTo.Add(passed - min(c.ahead, passed/2))
}

// correct takes in Redis's answer to a question that was put at asked, by this machine's clock. Redis's time is now
// between that answer and a round trip later. Only a clock outside those bounds is moved, so a slow answer does no harm.
func (c *clock) correct(asked, answer time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	local := c.Clock.Now()
	latest := answer.Add(local.Sub(asked))
	var now time.Time
	if !c.setAt.IsZero() {
		now = c.at(local)
	} else if now = local.Round(0); now.After(latest) {
		now = latest // Nobody has read it yet.
	}
	if now.Before(answer) {
		now = answer
	}
	c.setAt, c.setTo, c.ahead = local, now, max(now.Sub(latest), 0)
}
