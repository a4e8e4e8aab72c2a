package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store"
)

// signPatience covers a change of leader, which is no fault.
const signPatience = lifecycle.LeaseTime + time.Second

func (e *examination) checkRedis(ctx context.Context) Finding {
	opened, err := within(ctx, func() (Store, error) { return e.OpenStore(ctx) })
	if err != nil {
		return storeFault(err, "start Redis, and give the director's URL as --redis.")
	}
	if _, err := within(ctx, func() (struct{}, error) { return struct{}{}, opened.Ping(ctx) }); err != nil {
		go opened.Close() // It waits for a call that may be stuck.
		return storeFault(err, "see why Redis takes no writes.")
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
	return ok("it takes writes, keeps an append-only file and evicts none of Lineup's keys")
}

func (e *examination) checkDisk(ctx context.Context) Finding {
	if _, err := within(ctx, func() (struct{}, error) { return struct{}{}, e.CheckRoom() }); err != nil {
		return storeFault(err, "give the folder of 'lineup serve' as --data, and run the doctor as the same user.")
	}
	return ok("the store's file has room to grow")
}

// storeFault gives a trouble its own remedy, and any other error the usual one.
func storeFault(err error, usual string) Finding {
	if trouble, named := errors.AsType[*store.Trouble](err); named {
		return fault(strings.Replace(err.Error(), trouble.Error(), trouble.Cause, 1), trouble.Remedy+".")
	}
	return fault(err.Error(), usual)
}

func (e *examination) checkDirector(ctx context.Context) Finding {
	return e.checkHeartbeat(ctx, "director", "renewed its lead", func(s lifecycle.Heartbeats) time.Time { return s.Director })
}

func (e *examination) checkFrontend(ctx context.Context) Finding {
	return e.checkHeartbeat(ctx, "frontend", "gave a sign of life", func(s lifecycle.Heartbeats) time.Time { return s.Frontend })
}

// checkHeartbeat waits for a sign of life to change.
func (e *examination) checkHeartbeat(ctx context.Context, service, did string, sign func(lifecycle.Heartbeats) time.Time) Finding {
	if e.store == nil {
		return skipped("Redis")
	}
	l := runner.Open(e.store, e.store.Clock(), 0)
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
