package cli

import (
	"fmt"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/director/allocator/static"
	"github.com/lineup-mm/lineup/internal/ledger"
)

func newAllocator(l *ledger.Ledger, spec *playlist.Allocator) (allocator.Allocator, error) {
	switch spec.Type {
	case playlist.NoAllocator, playlist.ListenAllocator: // the life cycle itself finds a hosting player
		return none.Allocator{}, nil
	case playlist.StaticAllocator:
		return static.New(l, spec), nil
	}
	return nil, fmt.Errorf("this version has no allocator of type %q", spec.Type)
}
