package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

// signPatience covers a change of leader, which is no fault.
const signPatience = lifecycle.LeaseTime + time.Second

func (e *examination) checkRedis(ctx context.Context) Finding {
	opened, err := within(ctx, func() (Store, error) { return e.OpenStore(ctx) })
	if err != nil {
		return fault(err.Error(), "start Redis, and give the director's URL as --redis.")
	}
	e.store = opened
	warnings, err := within(ctx, func() ([]string, error) { return opened.Warnings(ctx), nil })
	switch {
	case err != nil:
		return fault("cannot read Redis's settings: "+err.Error(), "see what keeps Redis busy.")
	case len(warnings) > 0:
		// Each says what to change.
		return fault(strings.Join(warnings, " "), "")
	}
	return ok("it answers, keeps an append-only file and evicts none of Lineup's keys")
}

func (e *examination) checkDirector(ctx context.Context) Finding {
	return e.checkHeartbeat(ctx, "director", "renewed its lead", func(s lifecycle.Heartbeats) time.Time { return s.Director })
}

func (e *examination) checkFrontend(ctx context.Context) Finding {
	return e.checkHeartbeat(ctx, "frontend", "gave a sign of life", func(s lifecycle.Heartbeats) time.Time { return s.Frontend })
}

// checkHeartbeat waits for a sign of life to change. Comparing it with the clock would trust this machine's.
func (e *examination) checkHeartbeat(ctx context.Context, service, did string, sign func(lifecycle.Heartbeats) time.Time) Finding {
	if e.store == nil {
		return skipped("Redis")
	}
	l := runner.Open(e.store, clockwork.NewRealClock(), 0)
	defer func() { go l.Close() }() // It waits for a read that may be stuck.
	read := func() (time.Time, error) {
		return within(ctx, func() (time.Time, error) {
			return runner.Get(ctx, l, func(w *lifecycle.World) (time.Time, error) { return sign(w.Heartbeats()), nil })
		})
	}
	first, err := read()
	patience := min(signPatience, e.Timeout*3/4)
	for until, tick := time.Now().Add(patience), time.Tick(100*time.Millisecond); err == nil && time.Now().Before(until); <-tick {
		var latest time.Time
		if latest, err = read(); err == nil && !latest.IsZero() && !latest.Equal(first) {
			return ok("a %s %s just now", service, did)
		}
	}
	if err != nil {
		return fault(err.Error(), "see what keeps Redis from answering.")
	}
	detail := fmt.Sprintf("no %s %s in %v", service, did, patience)
	if !first.IsZero() {
		detail += ", nor since " + first.UTC().Format(time.RFC3339)
	}
	return fault(detail, fmt.Sprintf("run 'lineup %s' with this --redis and --deployment, and read its log if it is running.", service))
}
