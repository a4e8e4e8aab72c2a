package conformance

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/api/openmatch"
)

// steeredClock runs like the real one. It can also jump ahead, and hold its timers back.
type steeredClock struct {
	clockwork.Clock
	ahead atomic.Int64
	held  sync.RWMutex
}

func (c *steeredClock) Now() time.Time { return c.Clock.Now().Add(time.Duration(c.ahead.Load())) }

func (c *steeredClock) NewTimer(d time.Duration) clockwork.Timer {
	fired := make(chan time.Time, 1)
	return heldTimer{fired: fired, Timer: c.AfterFunc(d, func() {
		c.held.RLock()
		defer c.held.RUnlock()
		fired <- c.Now()
	})}
}

type heldTimer struct {
	clockwork.Timer
	fired chan time.Time
}

func (t heldTimer) Chan() <-chan time.Time { return t.fired }

// inOneCycle returns the functions, and keeps the local core's next cycle open until all have been called.
// On a real core their calls must come within its registration interval.
func inOneCycle(functions ...function) (joining []function) {
	if core.clock == nil {
		return functions
	}
	core.clock.held.Lock()
	release := sync.OnceFunc(core.clock.held.Unlock)
	time.AfterFunc(longestWait, release)
	var called atomic.Int64
	for _, script := range functions {
		joining = append(joining, func(ctx context.Context, propose func(*openmatch.Match)) error {
			if called.Add(1) == int64(len(functions)) {
				release()
			}
			return script(ctx, propose)
		})
	}
	return joining
}

// needsTime skips a case that would have to wait too long for a real core.
func needsTime(t *testing.T) {
	t.Helper()
	if core.clock == nil && core.pendingTimeout > longestWait {
		t.Skipf("needs a pendingReleaseTimeout of at most %v, given in LINEUP_TEST_PENDING_TIMEOUT", longestWait)
	}
}

// elapse lets a share of the pending timeout go by.
func elapse(share float64) {
	span := time.Duration(share * float64(core.pendingTimeout))
	if core.clock == nil {
		time.Sleep(span)
		return
	}
	core.clock.ahead.Add(int64(span))
}
