// Package allocator is the interface by which a director finds game servers.
package allocator

import (
	"context"
	"errors"
	"time"
)

// Allocator finds game servers and gives them back. Its calls come concurrently, and from several directors.
//
// One that holds connections or the like may also be an io.Closer. A director closes it once, after its last call has
// returned, when a new config replaces it or the director stops.
type Allocator interface {
	// Allocate finds a server for a match. A request whose Key it has seen must get the same server again, because
	// the first reply may have been lost. An error that is neither ErrNoneFree nor ErrTryAgain is not retried
	// in that region.
	Allocate(ctx context.Context, request Request) (Server, error)
	// Release gives back what a Key took. It may come twice, or for a Key that took nothing, and neither is an error.
	// It is called again after an error.
	Release(ctx context.Context, release Release) error
}

// The failures that are worth retrying. Wrap them to add a cause.
var (
	// ErrNoneFree says that the region has no server to spare, and that none was taken.
	ErrNoneFree = errors.New("no server is free")
	// ErrTryAgain says that the attempt failed for a passing reason. A server may have been taken.
	ErrTryAgain = errors.New("the allocation should be tried again")
)

// Request describes a match that needs a server.
type Request struct {
	// Key is the same for every attempt for one match in one region. It is fit to be a Kubernetes label.
	Key string
	// Attempt counts the requests with this Key, from 1.
	Attempt int
	// Deadline is when the director stops retrying after ErrTryAgain. Those retries share it, and a match that
	// asks again after waiting in line has a new one.
	Deadline time.Time

	MatchID string
	// Credential is for the game server to call Lineup with, and is good for this match alone. It is a secret.
	Credential string
	Playlist   string
	// Region is empty when the players reported no latencies. Any server will do then.
	Region string
	Map    string
	// MatchOn has the values that everybody in the match shares, such as the game's build.
	MatchOn map[string]string
	Sides   []Side
	// Private is set if a party's leader or the backend chose the players. Its sides may be short or uneven.
	Private bool
	// EndsBy is a time by which the match will have been released. It is zero if the match has no time limit.
	EndsBy time.Time
}

// Side is one team of a match.
type Side struct {
	Name    string
	Players []Player
	Bots    int
}

// Player is one player of a match.
type Player struct {
	ID string
	// TicketID is shared by players who queued together.
	TicketID string
	// Role is empty if the playlist has no roles.
	Role string
	// Token is the seat's join token. It is a secret: keep it out of logs.
	Token string
	// Payload is the ticket's opaque text from the backend, up to 4 KiB. It is the same for all its players.
	Payload string
}

// Server is where a match is played.
type Server struct {
	// ID tells this server from the allocator's others.
	ID string
	// Connection is given to the players as it is.
	Connection string
}

// Release names an allocation to give back.
type Release struct {
	Key     string
	MatchID string
	Region  string
	// Server is zero if no reply to Allocate came. Otherwise give back only this one, should the Key have taken several.
	Server Server
	// Used is set when the match was played and has ended, and unset when it never started there.
	Used bool
}
