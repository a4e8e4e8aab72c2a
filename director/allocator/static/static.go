// Package static allocates from a fixed list of servers. Its bookings are in the store, so directors share them.
package static

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/ledger"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

// never is when a booking lapses whose match has no time limit.
var never = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)

type list struct {
	ledger *ledger.Ledger
	// byRegion has each region's own servers, and then those that take any. Under "" it has them all.
	byRegion map[string][]playlist.StaticServer
	anywhere []playlist.StaticServer
}

// New returns an allocator that fills its servers in the order of their list.
func New(l *ledger.Ledger, spec *playlist.Allocator) allocator.Allocator {
	a := &list{ledger: l, byRegion: map[string][]playlist.StaticServer{}}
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
	lapse := request.EndsBy
	if lapse.IsZero() {
		lapse = never
	}
	address, err := ledger.Get(ctx, a.ledger, func(w *lifecycle.World) (string, error) {
		return w.Book(request.Key, request.MatchID, servers, lapse)
	})
	switch {
	case err == nil:
		return allocator.Server{ID: address, Connection: address}, nil
	case errors.Is(err, lifecycle.ErrAllBooked):
		return allocator.Server{}, allocator.ErrNoneFree
	case errors.Is(err, lifecycle.ErrBookingReleased):
		return allocator.Server{}, err
	}
	return allocator.Server{}, fmt.Errorf("%w: %w", allocator.ErrTryAgain, err)
}

func (a *list) Release(ctx context.Context, release allocator.Release) error {
	return a.ledger.Apply(ctx, func(w *lifecycle.World) { w.Unbook(release.Key) })
}
