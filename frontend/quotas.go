package frontend

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/internal/auth"
	"github.com/lineup-mm/lineup/internal/refusal"
)

// These hold for each frontend replica.
const (
	playerCallsPerSecond = 20
	playerCallBurst      = 100
	playerStreams        = 16
	keyStreams           = 100_000
)

var (
	rateLimited    = refusal.Kind{Code: codes.ResourceExhausted, Reason: "RATE_LIMITED"}
	tooManyStreams = refusal.Kind{Code: codes.ResourceExhausted, Reason: "TOO_MANY_STREAMS"}
)

// quotas keeps one caller from using up a frontend.
type quotas struct {
	mu      sync.Mutex
	calls   map[string]*rate.Limiter
	streams map[auth.Caller]int
}

// spend takes one call from a player's allowance. Keys are the studio's own, and have no limit.
func (q *quotas) spend(caller auth.Caller, now time.Time) error {
	if caller.Role != auth.Player {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	allowance := q.calls[caller.PlayerID]
	if allowance == nil {
		if q.calls == nil {
			q.calls = map[string]*rate.Limiter{}
		}
		allowance = rate.NewLimiter(playerCallsPerSecond, playerCallBurst)
		q.calls[caller.PlayerID] = allowance
	}
	if !allowance.AllowN(now, 1) {
		return rateLimited.Errorf("a player may make %d calls a second", playerCallsPerSecond).With("retry_after", "1")
	}
	return nil
}

// forgetIdle drops the allowances that are full again, so that memory follows the players who are active.
func (q *quotas) forgetIdle(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for id, allowance := range q.calls {
		if allowance.TokensAt(now) >= playerCallBurst {
			delete(q.calls, id)
		}
	}
}

func (q *quotas) openStream(caller auth.Caller) (closeStream func(), err error) {
	most := keyStreams
	if caller.Role == auth.Player {
		most = playerStreams
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.streams[caller] >= most {
		return nil, tooManyStreams.Errorf("a %s may have %d streams open", caller.Role, most)
	}
	if q.streams == nil {
		q.streams = map[auth.Caller]int{}
	}
	q.streams[caller]++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.streams[caller]--; q.streams[caller] == 0 {
			delete(q.streams, caller)
		}
	}, nil
}
