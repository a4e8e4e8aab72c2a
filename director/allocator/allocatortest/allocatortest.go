// Package allocatortest checks that an allocator keeps the promises that a director relies on.
package allocatortest

import (
	"context"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/director/allocator"
)

// Host is a set of free game servers, and the way to them.
type Host struct {
	// New returns an allocator for these servers, as one more director would have it.
	New func() allocator.Allocator
	// Servers is how many there are. A few will do. With 0 there is no limit, and nothing that needs one is checked.
	Servers int
	// MatchesPerServer is how many matches each runs at once. The default is 1.
	MatchesPerServer int
	// Prepare, if set, adds what the allocator needs to each request, such as a Region or MatchOn values.
	Prepare func(*allocator.Request)

	// KeepsReleased says that a release does not free a server: the server must stop by itself.
	KeepsReleased bool
	// TakesSpares says that calls with one Key that overlap may get different servers.
	// Releasing one of those must then leave the others alone.
	TakesSpares bool

	// Patience is how long the allocator may keep a check waiting, with ErrTryAgain or for a released server
	// to be free. The default is 10 seconds.
	Patience time.Duration
}

// Run runs each check as a subtest, on a fresh host.
func Run(t *testing.T, newHost func(*testing.T) Host) {
	t.Helper()
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			host := newHost(t)
			if c.needsLimit && host.Servers == 0 {
				t.Skip("the host has no limit")
			}
			if err := c.run(newTrial(host), t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}

type check struct {
	name       string
	needsLimit bool
	run        func(*trial, context.Context) error
}
