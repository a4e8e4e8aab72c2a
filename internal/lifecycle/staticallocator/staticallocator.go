// Package staticallocator allocates from a fixed list of servers. Its bookings are in the store, so directors share them.
package staticallocator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

// never is when a booking lapses whose match has no time limit.
var never = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)

type list struct {
	runner *runner.Runner
	spec   *playlist.Allocator
	// byRegion has each region's own servers, and then those that take any. Under "" it has them all.
	byRegion map[string][]playlist.StaticServer
	anywhere []playlist.StaticServer
}

// New returns an allocator that fills its servers in the order of their list.
func New(l *runner.Runner, spec *playlist.Allocator) allocator.Allocator {
	a := &list{runner: l, spec: spec, byRegion: map[string][]playlist.StaticServer{}}
	for _, server := range spec.Servers {
		if server.Region == "" {
			a.anywhere = append(a.anywhere, server)
		} else {
			a.byRegion[server.Region] = append(a.byRegion[server.Region], server)
		}
	}
	for region, own := range a.byRegion {
		a.byRegion[region] = append(own, a.anywhere...)
	}
	a.byRegion[""] = spec.Servers
	return a
}

func (a *list) Allocate(ctx context.Context, request allocator.Request) (allocator.Server, error) {
	servers, listed := a.byRegion[request.Region]
	if !listed {
		servers = a.anywhere
	}
	if len(servers) == 0 {
		return allocator.Server{}, fmt.Errorf("no static server is listed for region %q", request.Region)
	}
	wanted := lifecycle.BookingRequest{Key: request.Key, MatchID: request.MatchID, Servers: servers, Lapse: request.EndsBy, SetAside: a.spec.SetAside}
	if wanted.Lapse.IsZero() {
		wanted.Lapse = never
	}
	if a.spec.Confirm {
		wanted.AnswerTimeout = a.spec.AnswerTimeout
	}
	return a.book(ctx, wanted)
}

// book returns once a server is the match's for sure, or there is none left to ask.
func (a *list) book(ctx context.Context, wanted lifecycle.BookingRequest) (allocator.Server, error) {
	answered, stop := a.runner.Partition().Watch(lifecycle.BookingKey(wanted.Key))
	defer stop()
	for {
		var booking *record.Booking
		switch err := a.runner.Apply(ctx, func(w *lifecycle.World) { booking = w.Book(wanted) }); {
		case err != nil:
			return allocator.Server{}, fmt.Errorf("%w: %w", allocator.ErrTryAgain, err)
		case booking.Released:
			return allocator.Server{}, errors.New("the allocation has been given back")
		case booking.Address == "":
			return allocator.Server{}, allocator.ErrNoneFree
		case booking.AnswerBy == 0:
			return allocator.Server{ID: booking.Address, Connection: booking.Address}, nil
		}
		select {
		case <-answered:
		case <-ctx.Done():
		case <-time.After(time.UnixMicro(booking.AnswerBy).Sub(a.runner.Now())):
		}
	}
}

func (a *list) Release(ctx context.Context, release allocator.Release) error {
	return a.runner.Apply(ctx, func(w *lifecycle.World) { w.Unbook(release.Key) })
}
