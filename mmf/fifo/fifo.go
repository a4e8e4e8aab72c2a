// Package fifo is the match function that serves the first to come. It ignores skill, except to make even sides.
// It is also the one to copy when you write your own.
package fifo

import (
	"context"
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/backfill"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// New returns the function.
func New() mmf.Function { return function{} }

type function struct{}

func (function) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	// Open matches come first. With no window, any skill suits them.
	proposals, rest := backfill.Fill(ctx, pass, nil)

	// A function must not change the pass, so this sorts a copy.
	tickets := slices.SortedFunc(slices.Values(rest), rules.OldestFirst)
	queue := seating.NewQueue(pass.Playlist, tickets, pass.Now)
	for _, anchor := range tickets {
		if ctx.Err() != nil {
			break // out of time: what has been found is still good
		}
		if proposal, ok := queue.Take(anchor); ok {
			proposals = append(proposals, proposal)
		}
	}
	return proposals, nil //nolint:nilerr // a pass that meets its deadline returns what it has
}
