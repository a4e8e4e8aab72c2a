package playlist

import "time"

const defaultAllocationTimeout = 10 * time.Second

// Allocator says where a match's game server comes from.
type Allocator struct {
	Type AllocatorType
	// Timeout is how long a match keeps asking for a server in its own region.
	Timeout time.Duration
	// Servers is the list of a static allocator.
	Servers []StaticServer
}

// AllocatorType names a way to find game servers.
type AllocatorType string

// The allocator types.
const (
	NoAllocator     AllocatorType = "none"   // matches start with no connection
	StaticAllocator AllocatorType = "static" // a fixed list of servers
)

// StaticServer is one game server of a static allocator.
type StaticServer struct {
	// Address is what players are given as their connection. It also names the server.
	Address string
	// Region is empty for a server that takes matches of any region.
	Region string
	// Capacity is how many matches it runs at once.
	Capacity int
}

// AllocatorOf returns the allocator that serves the playlist with the given id.
func (c *Config) AllocatorOf(playlistID string) *Allocator {
	if p := c.Playlist(playlistID); p != nil && p.Allocator != nil {
		return p.Allocator
	}
	return &c.Allocator
}
