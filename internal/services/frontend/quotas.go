package frontend

import (
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// These hold for each frontend replica.
const (
	playerCallsPerSecond = 20
	playerCallBurst      = 100
	// explanationCalls is how many calls an explanation counts as, since it runs whole passes.
	explanationCalls = 50
	// joinCodeCalls is the same for a try at a join code, which may be a guess.
	joinCodeCalls = 10
	playerStreams = 16
	keyStreams    = 100_000
)

var (
	rateLimited    = apierror.Kind{Code: codes.ResourceExhausted, Reason: "RATE_LIMITED"}
	tooManyStreams = apierror.Kind{Code: codes.ResourceExhausted, Reason: "TOO_MANY_STREAMS"}
)

// quotas keeps one caller from using up a frontend.
type quotas struct {
	mu      sync.Mutex
	calls   map[string]*rate.Limiter
	streams map[auth.Caller]int
}

// spend takes a call from a player's allowance. Keys are the studio's own, and have no limit.
func (q *quotas) spend(caller auth.Caller, method string, now time.Time) error {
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
	cost, note := 1, ""
	if method == lineupv1.MatchmakingService_ExplainTicket_FullMethodName {
		cost, note = explanationCalls, fmt.Sprintf(", and an explanation counts as %d", explanationCalls)
	}
	if method == lineupv1.PartyService_JoinPartyByCode_FullMethodName {
		cost, note = joinCodeCalls, fmt.Sprintf(", and a try at a join code counts as %d", joinCodeCalls)
	}
	if allowance.AllowN(now, cost) {
		return nil
	}
	seconds := math.Ceil((float64(cost) - allowance.TokensAt(now)) / playerCallsPerSecond)
	return rateLimited.Errorf("a player may make %d calls a second%s", playerCallsPerSecond, note).With("retry_after", fmt.Sprint(seconds))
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
	if caller.Role&(auth.Player|auth.MatchServer|auth.StaticServer) != 0 {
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
