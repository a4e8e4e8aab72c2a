// Package none is the allocator for games that find their own servers: a match starts at once, with no connection.
package none

import (
	"context"

	"github.com/lineup-mm/lineup/director/allocator"
)

// Allocator allocates nothing.
type Allocator struct{}

// Allocate returns a server with no connection.
func (Allocator) Allocate(context.Context, allocator.Request) (allocator.Server, error) {
	return allocator.Server{}, nil
}

// Release has nothing to give back.
func (Allocator) Release(context.Context, allocator.Release) error { return nil }
