package allocator_test

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/lineup-mm/lineup/director/allocator"
)

// cabinet is one server that takes one match at a time. Directors are many, so a real one keeps holder where all can see it.
type cabinet struct {
	mu     sync.Mutex
	holder string
}

func (c *cabinet) Allocate(_ context.Context, request allocator.Request) (allocator.Server, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holder != "" && c.holder != request.Key {
		return allocator.Server{}, fmt.Errorf("the cabinet is taken: %w", allocator.ErrNoneFree)
	}
	c.holder = request.Key
	return allocator.Server{ID: "cabinet", Connection: "arcade.example.com:7777"}, nil
}

func (c *cabinet) Release(_ context.Context, release allocator.Release) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holder == release.Key {
		c.holder = ""
	}
	return nil
}

func Example() {
	ctx := context.Background()
	var servers allocator.Allocator = &cabinet{}
	ask := func(key string) {
		server, err := servers.Allocate(ctx, allocator.Request{Key: key})
		if errors.Is(err, allocator.ErrNoneFree) {
			fmt.Println(key, "must wait")
		} else {
			fmt.Println(key, "plays at", server.Connection)
		}
	}
	ask("first")
	ask("first") // The reply was lost.
	ask("second")
	if err := servers.Release(ctx, allocator.Release{Key: "first", Used: true}); err == nil {
		ask("second")
	}
	// Output:
	// first plays at arcade.example.com:7777
	// first plays at arcade.example.com:7777
	// second must wait
	// second plays at arcade.example.com:7777
}
