package director

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
)

func borrow(t *testing.T, a *allocators) (done func()) {
	t.Helper()
	_, done, err := a.borrow("p", "static")
	if err != nil {
		t.Fatal(err)
	}
	return done
}

type closable struct {
	none.Allocator
	closes atomic.Int32
}

func (c *closable) Close() error {
	c.closes.Add(1)
	return nil
}

func TestAnAllocatorIsClosedOnceAndAfterItsLastCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			config   *playlist.Config
			built    []*closable
			setupErr error
		)
		a := &allocators{config: func() *playlist.Config { return config }, errlog: errlog.NewLog(coretest.Quiet())}
		a.build = func(*playlist.Allocator) (allocator.Allocator, error) {
			if setupErr != nil {
				return nil, setupErr
			}
			built = append(built, &closable{})
			return built[len(built)-1], nil
		}
		reload := func(id string) {
			config = &playlist.Config{
				Playlists: []*playlist.Playlist{playlist.New(id, playlist.TeamGroup{Count: 2, Size: 1})},
				Allocator: playlist.Allocator{Type: playlist.StaticAllocator},
			}
			a.followConfig(t.Context())
		}
		wantCloses := func(when string, want ...int32) {
			t.Helper()
			synctest.Wait()
			var got []int32
			for _, c := range built {
				got = append(got, c.closes.Load())
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: the allocators were closed %v times, want %v", when, got, want)
			}
		}

		reload("p")
		first, second := borrow(t, a), borrow(t, a)
		reload("p")
		first()
		wantCloses("replaced, with a call in flight", 0, 0)
		second()
		wantCloses("after that call", 1, 0)

		reload("p")
		wantCloses("replaced while idle", 1, 1, 0)

		setupErr = errors.New("no secret")
		reload("p")
		reload("other")
		last := borrow(t, a)
		wantCloses("kept for the matches of a playlist that has gone", 1, 1, 0)

		go a.close()
		wantCloses("stopping, with a call in flight", 1, 1, 0)
		last()
		wantCloses("stopped", 1, 1, 1)
	})
}
