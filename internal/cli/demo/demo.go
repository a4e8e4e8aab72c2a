// Package demo sends simulated players through Lineup's public API, and tells what happens to them.
//
// The players and the game servers run by themselves, far faster than anybody could read. A narrator takes over
// one match at a time, and goes through it at a reader's pace. Watch has no narrator, and slows everybody down
// to be followed in the console. PlayThePast first gives its players a history.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lineup-mm/lineup/api/client"
)

// Config is the config file that the Lineup under the demo must have.
//
//go:embed config.yaml
var Config string

// These say what Config does.
const (
	playlistID = "trios"
	seats      = 6
)

// These bound the run on a slow machine.
const (
	// overtime is how long the narrator may go on after the duration.
	overtime = 5 * time.Second
	// storyTime is how long the narrator has in all, however short the duration.
	storyTime = 15 * time.Second
	// closingTime is how long the leaderboard may take to read.
	closingTime = 3 * time.Second
)

// Options say what to run, and where to tell of it.
type Options struct {
	// Client has the backend's rights.
	Client *client.Client
	Out    io.Writer
	Colour bool
	// Command is how the reader runs lineup.
	Command string
	// Seed decides the players and their luck. Timing still decides who meets whom.
	Seed uint64
	// Duration is how long the players play.
	Duration time.Duration
}

type demo struct {
	Options
	cast   cast
	screen *screen
	// A send on these succeeds only while the narrator waits for a match, and hands that match over.
	found   chan offer
	started chan string
	rated   atomic.Int64
	// declineChance is how often a ticket turns a match down of its own accord.
	declineChance float64
}

// Run plays until the duration is up or ctx ends, and then shows the leaderboard. It fails if no match was rated.
func Run(ctx context.Context, options Options) error {
	d := &demo{
		Options: options, cast: newCast(options.Seed, strings.Fields(handles), "eu", "us"), screen: newScreen(options.Out, options.Colour),
		found: make(chan offer), started: make(chan string),
	}
	d.screen.introduction(d.cast)
	if err := d.play(ctx); err != nil {
		return err
	}
	if d.rated.Load() == 0 {
		return errors.New("the demo stopped before any match was made and rated; --log-level info shows what Lineup was doing")
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closingTime)
	defer cancel()
	standings, err := d.readStandings(closing)
	if err != nil {
		return err
	}
	d.screen.leaderboard(standings)
	sleep(ctx, d.beat())
	d.screen.nextSteps(options.Command)
	return d.screen.err
}

// play returns the first failure of anybody's. Being stopped is none.
func (d *demo) play(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Unlike a deadline, this is not sent to the server, which could act on it before ctx shows it.
	defer time.AfterFunc(max(d.Duration+overtime, storyTime), stop).Stop()
	actors, ctx := errgroup.WithContext(ctx)
	start := func(act func(context.Context) error) {
		actors.Go(func() error {
			err := act(ctx)
			if ctx.Err() != nil {
				err = nil
			}
			return err
		})
	}
	start(func(ctx context.Context) error {
		err := d.narrate(ctx)
		if err == nil {
			stop()
		}
		return err
	})
	start(func(ctx context.Context) error { return d.hostGames(ctx, start, d.hostQuickGame) })
	for _, g := range d.cast.groups {
		start(func(ctx context.Context) error { return d.keepPlaying(ctx, g) })
	}
	return actors.Wait()
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
