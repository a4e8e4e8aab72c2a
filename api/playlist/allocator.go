package playlist

import "time"

// Allocator says where a match's game server comes from.
type Allocator struct {
	Type AllocatorType
	// Timeout is how long a match keeps asking for a server in its own region.
	Timeout time.Duration
	// Servers is the list of a static allocator.
	Servers []StaticServer
	// Confirm makes a static server accept a match before players are sent to it.
	Confirm bool
	// AnswerTimeout is how long a static server has to confirm, or a hosting player to report an address.
	AnswerTimeout time.Duration
	// SetAside is how long a static server that refused or stayed silent is passed over.
	SetAside time.Duration
}

// AllocatorType names a way to find game servers.
type AllocatorType string

// The allocator types.
const (
	NoAllocator     AllocatorType = "none"   // matches start with no connection
	StaticAllocator AllocatorType = "static" // a fixed list of servers
	ListenAllocator AllocatorType = "listen" // one of the players hosts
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
