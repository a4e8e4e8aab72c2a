// Package mmf is the interface of a match function, and the plain types that it works on.
package mmf

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

// Function proposes matches among waiting tickets.
type Function interface {
	// Match runs one pass. No ticket may be in two of its proposals, and it must not change the pass.
	// When ctx ends it returns the proposals that it has, with no error. Passes may run concurrently.
	Match(ctx context.Context, pass Pass) ([]Proposal, error)
}

// Pass is all that one run of a function may look at.
type Pass struct {
	Playlist *playlist.Playlist
	// Tickets are in no order. They share no id and no player, and each has at least one player.
	Tickets []*Ticket
	// Open are the matches that want more players, in no order. A function that ignores them does no backfill.
	Open []*OpenMatch
	Now  time.Time
}

// Proposal is a match that a function would like to start. Its tickets point into the pass.
type Proposal struct {
	// Anchor is the ticket that the match was built around. It is on one of the sides.
	Anchor *Ticket
	// Region is empty when nobody reported a latency.
	Region string
	// Sides are in the playlist's order. A team with neither players nor bots is left out.
	Sides []Side
	// Quality runs from 0, a foregone conclusion, to 1, a coin toss.
	Quality float64
	// Joins, unless nil, is the open match that the tickets go to. Sides then has only the joiners, and no bots.
	// A pass has at most one proposal for each open match.
	Joins *OpenMatch
}

// Side is one team of a proposal.
type Side struct {
	// Name is one of the names in the playlist's Sides.
	Name    string
	Tickets []*Ticket
	// Bots is how many of the team's seats are left for bots.
	Bots int
}
