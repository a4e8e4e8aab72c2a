// Package widening is Lineup's default match function. The ticket that has waited longest picks first, and takes the
// tickets nearest to it in rating, within a skill window, a latency ceiling and a quality floor that loosen as it waits.
package widening

import (
	"context"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/search"
)

// New returns the function. Its proposals for open matches come first, and then new matches by their anchors, oldest first.
func New() mmf.Function { return function{} }

type function struct{}

func (function) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	return search.Widening(ctx, pass), nil
}
