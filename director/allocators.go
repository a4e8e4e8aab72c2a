package director

import (
	"fmt"
	"sync"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
)

// allocators builds each playlist's allocator when it is first needed, and again when the config changes.
type allocators struct {
	config func() *playlist.Config
	build  func(*playlist.Allocator) (allocator.Allocator, error)

	mu    sync.Mutex
	built map[allocatorKey]builtAllocator
}

type allocatorKey struct {
	playlist string
	kind     playlist.AllocatorType
}

type builtAllocator struct {
	spec *playlist.Allocator
	allocator.Allocator
}

// of returns the allocator for a match that was claimed under the given type.
// A match outlives a config that drops its playlist or changes that type, and keeps the allocator that it had.
func (a *allocators) of(playlistID, kind string) (allocator.Allocator, error) {
	key := allocatorKey{playlistID, playlist.AllocatorType(kind)}
	config := a.config()
	spec := config.AllocatorOf(playlistID)

	a.mu.Lock()
	defer a.mu.Unlock()
	if known, ok := a.built[key]; ok && (known.spec == spec || spec.Type != key.kind || config.Playlist(playlistID) == nil) {
		return known.Allocator, nil
	}
	if spec.Type != key.kind {
		// The old settings went with an earlier process. Without them some types can still give a server back.
		spec = &playlist.Allocator{Type: key.kind}
	}
	fresh, err := a.build(spec)
	if err != nil {
		return nil, fmt.Errorf("set up the %s allocator: %w", kind, err)
	}
	if a.built == nil {
		a.built = map[allocatorKey]builtAllocator{}
	}
	a.built[key] = builtAllocator{spec, fresh}
	return fresh, nil
}
