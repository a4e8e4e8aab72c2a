// Package batch is the match function that chooses the matches of the whole pool together. It gives up widening's
// oldest-first order, and no other rule, for tighter matches at the same wait.
//
// Each ticket has an allowance: the spread of ratings that it is worth to end its wait. A match gains its players' mean
// allowance less its spread, and a pass looks for the matches that gain most in all.
package batch

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/backfill"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/widening"
)

// maxHold is how long a ticket may be kept from a match that widening would give it.
const maxHold = 2 * time.Minute

// New returns the function. Its proposals for open matches come first, and then those of tickets that are due.
func New() mmf.Function { return function{} }

type function struct{}

func (function) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	p := pass.Playlist
	if p.RuleSet != nil || math.IsInf(p.Skill.Start, 1) {
		// A rule set says for itself who is close, and with no skill window there is nothing to put a price on waiting.
		return widening.New().Match(ctx, pass)
	}
	joins, rest := backfill.Fill(ctx, pass, p.Skill.At)
	pass.Tickets, pass.Open = rest, nil

	// Those who are due choose first. If they came last, their neighbours could pair off without them for ever.
	hold := dueAfter(p)
	due, err := widenFor(ctx, pass, func(waited time.Duration) bool { return waited >= hold })
	if err != nil || ctx.Err() != nil {
		return append(joins, due...), err
	}
	pass.Tickets = without(pass.Tickets, due)

	var full []mmf.Proposal
	full, pass.Tickets = chooseTogether(ctx, pass)

	short, err := widenFor(ctx, pass, func(waited time.Duration) bool { return waited < hold && rules.MayStartShort(p, waited) })
	return slices.Concat(joins, due, full, short), err
}

// dueAfter leaves a ticket at least half of its time in the queue to be matched as widening would.
func dueAfter(p *playlist.Playlist) time.Duration {
	if p.Timeout > 0 {
		return min(maxHold, p.Timeout/2)
	}
	return maxHold
}

// widenFor returns those of widening's matches that have a ticket whose wait qualifies.
// Out of time it returns them all, for nothing better will follow.
func widenFor(ctx context.Context, pass mmf.Pass, qualifies func(waited time.Duration) bool) ([]mmf.Proposal, error) {
	served := func(t *mmf.Ticket) bool { return qualifies(pass.Now.Sub(t.QueuedAt)) }
	if ctx.Err() != nil || !slices.ContainsFunc(pass.Tickets, served) {
		return nil, nil //nolint:nilerr // a pass that meets its deadline returns what it has
	}
	proposals, err := widening.New().Match(ctx, pass)
	if err != nil || ctx.Err() != nil {
		return proposals, err
	}
	return slices.DeleteFunc(proposals, func(proposal mmf.Proposal) bool {
		return !slices.ContainsFunc(proposal.Sides, func(side mmf.Side) bool { return slices.ContainsFunc(side.Tickets, served) })
	}), nil
}

// without returns the tickets that are in none of the proposals. It does not change the slice.
func without(tickets []*mmf.Ticket, proposals []mmf.Proposal) []*mmf.Ticket {
	if len(proposals) == 0 {
		return tickets
	}
	used := make(map[*mmf.Ticket]bool, len(proposals)*len(proposals[0].Sides))
	for _, proposal := range proposals {
		for _, side := range proposal.Sides {
			for _, t := range side.Tickets {
				used[t] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(tickets), func(t *mmf.Ticket) bool { return used[t] })
}
