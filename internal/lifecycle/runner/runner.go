// Package runner runs life-cycle steps against the store: it loads what they read, and commits what they change.
//
// The steps of one process share round trips. Each round reads every waiting step's records at once, runs the steps
// in order, each seeing those before it, and commits them together. So steps of one process never conflict,
// however many want the same record, and one that loses to another process simply joins the next round.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/store"
)

const (
	// largestRound bounds how long one commit holds Redis, which runs nothing else meanwhile.
	largestRound = 256
	roundTimeout = 5 * time.Second
)

// ErrClosed is what a step gets from a runner that has been closed.
var ErrClosed = errors.New("the service is stopping")

// Runner runs steps. It is safe for concurrent use.
type Runner struct {
	store     store.Store
	partition store.Partition
	clock     clockwork.Clock
	retention time.Duration
	observers []func(lifecycle.Measure)
	config    atomic.Pointer[func() *playlist.Config]

	jobs    chan *job
	closing chan struct{}
	running sync.WaitGroup
}

// job is a step that is waiting for its outcome.
type job struct {
	ctx  context.Context
	step func(*lifecycle.World) error
	seed [32]byte
	// keys are those that the step looked at when it last ran.
	keys []string
	// measures are what it did then.
	measures []lifecycle.Measure
	done     chan error
}

// Open starts a runner. Retention is how long tickets, matches and parties can be read after they end.
// The observers are told what each committed step did.
func Open(s store.Store, clock clockwork.Clock, retention time.Duration, observers ...func(lifecycle.Measure)) *Runner {
	l := &Runner{
		store: s, partition: s.Partition(lifecycle.Partition), clock: clock, retention: retention, observers: observers,
		jobs: make(chan *job), closing: make(chan struct{}),
	}
	l.running.Go(l.run)
	return l
}

// Follow gives each step the config as it is then. A service whose steps change a match's seats must call it first.
func (l *Runner) Follow(config func() *playlist.Config) { l.config.Store(&config) }

// Close fails the steps that have not been committed, and waits for the round that is under way.
func (l *Runner) Close() {
	close(l.closing)
	l.running.Wait()
}

// Partition gives direct access to the indexes, logs and wake-ups. Records are read and written in this package alone.
func (l *Runner) Partition() store.Partition { return l.partition }

// Now is the time by the clock that steps are given.
func (l *Runner) Now() time.Time { return l.clock.Now() }

// Retention is how long what has ended can still be read.
func (l *Runner) Retention() time.Duration { return l.retention }

// Do runs a step and commits it. The step may run several times, and its last run decides.
// If it returns an error nothing changes. After any other error, it may or may not have been committed.
func (l *Runner) Do(ctx context.Context, step func(*lifecycle.World) error) error {
	j := &job{ctx: ctx, step: step, done: make(chan error, 1)}
	_, _ = rand.Read(j.seed[:]) // It never fails.

	// A run with nothing loaded costs no round trip, and finds the first records to read.
	blind := l.world(j, l.clock.Now(), func(string) (store.Record, bool) { return store.Record{}, false })
	_ = runStep(j, blind)
	j.keys = append(blind.Missing(), lifecycle.KeepingKey)

	select {
	case l.jobs <- j:
	case <-ctx.Done():
		return ctx.Err()
	case <-l.closing:
		return ErrClosed
	}
	// The step writes to its caller's variables, so Do never returns while it could still run.
	if err := <-j.done; err != nil {
		return err
	}
	for _, measure := range j.measures {
		for _, observe := range l.observers {
			observe(measure)
		}
	}
	return nil
}

// Apply is Do for a step that cannot be refused.
func (l *Runner) Apply(ctx context.Context, step func(*lifecycle.World)) error {
	return l.Do(ctx, func(w *lifecycle.World) error {
		step(w)
		return nil
	})
}

// Get is Do for a step that returns a value.
func Get[T any](ctx context.Context, l *Runner, step func(*lifecycle.World) (T, error)) (T, error) {
	var value T
	err := l.Do(ctx, func(w *lifecycle.World) (err error) {
		value, err = step(w)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return value, nil
}

func (l *Runner) world(j *job, now time.Time, read func(string) (store.Record, bool)) *lifecycle.World {
	inputs := lifecycle.Inputs{Now: now, Retention: l.retention, Seed: j.seed, Read: read}
	if config := l.config.Load(); config != nil {
		inputs.Config = (*config)()
	}
	return lifecycle.NewWorld(inputs)
}

func (l *Runner) run() {
	var waiting []*job
	for pace := (coalesce.Pace{}); ; pace.Wait() {
		if len(waiting) == 0 {
			select {
			case j := <-l.jobs:
				waiting = append(waiting, j)
			case <-l.closing:
			}
		}
		select {
		case <-l.closing:
			finish(waiting, ErrClosed)
			return
		default:
			waiting = l.admit(waiting)
			pace.Begin(len(waiting), len(waiting) == largestRound)
			waiting = l.round(waiting)
		}
	}
}

// admit adds the jobs that have come meanwhile, without waiting for any.
func (l *Runner) admit(waiting []*job) []*job {
	for len(waiting) < largestRound {
		select {
		case j := <-l.jobs:
			waiting = append(waiting, j)
		default:
			return waiting
		}
	}
	return waiting
}

func finish(jobs []*job, err error) {
	for _, j := range jobs {
		j.done <- err
	}
}
