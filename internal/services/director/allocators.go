package director

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
)

// allocators builds each playlist's allocator when it is first needed, and again when the config changes.
// An allocator is lent only while it is in built, so one that has left can be closed when its calls have ended.
type allocators struct {
	config func() *playlist.Config
	build  func(*playlist.Allocator) (allocator.Allocator, error)
	errlog *errlog.Log

	mu      sync.Mutex
	built   map[allocatorKey]*builtAllocator
	closing sync.WaitGroup
}

type allocatorKey struct {
	playlist string
	kind     playlist.AllocatorType
}

type builtAllocator struct {
	allocator.Allocator
	spec  *playlist.Allocator
	calls sync.WaitGroup
}

// borrow returns the allocator for a match that was claimed under the given type. It stays open until done is called.
func (a *allocators) borrow(playlistID, kind string) (source allocator.Allocator, done func(), err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	current, err := a.current(allocatorKey{playlistID, playlist.AllocatorType(kind)})
	if err != nil {
		return nil, nil, err
	}
	current.calls.Add(1)
	return current.Allocator, current.calls.Done, nil
}

// followConfig replaces the allocators that a new config has outdated, so that a quiet playlist's is closed too.
func (a *allocators) followConfig(context.Context) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for key := range a.built {
		// A setup that fails is reported by the next match that needs it.
		_, _ = a.current(key)
	}
}

// current returns the key's allocator as the config now has it. The caller holds mu.
// A match outlives a config that drops its playlist or changes its type, and keeps the allocator that it had.
func (a *allocators) current(key allocatorKey) (*builtAllocator, error) {
	config := a.config()
	spec := config.AllocatorOf(key.playlist)
	known := a.built[key]
	if known != nil && (known.spec == spec || spec.Type != key.kind || config.Playlist(key.playlist) == nil) {
		return known, nil
	}
	if spec.Type != key.kind {
		// The old settings went with an earlier process. Without them some types can still give a server back.
		spec = &playlist.Allocator{Type: key.kind}
	}
	fresh, err := a.build(spec)
	if err != nil {
		return nil, fmt.Errorf("set up the %s allocator: %w", key.kind, err)
	}
	if known != nil {
		a.retire(known)
	}
	if a.built == nil {
		a.built = map[allocatorKey]*builtAllocator{}
	}
	a.built[key] = &builtAllocator{Allocator: fresh, spec: spec}
	return a.built[key], nil
}

// retire closes the allocator once its calls in flight have ended, and does not wait for that.
func (a *allocators) retire(old *builtAllocator) {
	closer, ok := old.Allocator.(io.Closer)
	if !ok {
		return
	}
	a.closing.Go(func() {
		old.calls.Wait()
		a.errlog.Failed("close an allocator", closer.Close())
	})
}

// close returns when every allocator has been closed.
func (a *allocators) close() {
	a.mu.Lock()
	for _, old := range a.built {
		a.retire(old)
	}
	clear(a.built)
	a.mu.Unlock()
	a.closing.Wait()
}
