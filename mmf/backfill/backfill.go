// Package backfill is the first half of a pass: it fills the matches that are already open.
// A match function calls Fill, and makes new matches of the tickets that are left.
package backfill

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/join"
	"github.com/lineup-mm/lineup/mmf/internal/vacancy"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Window says how far a match's skill may be from the rating of a ticket that has waited so long.
// A playlist's Skill.At is one. The nil Window ignores skill.
type Window func(waited time.Duration) float64

// Fill proposes joiners for the pass's open matches, the longest open first. It also returns the tickets that it has
// not used, in the pass's order and perhaps in the pass's own slice. When ctx ends it returns what it has,
// as it does half way to ctx's deadline, so that new matches always get their turn.
//
// Each match gets the largest legal join, and of those the one with the tickets that have waited longest. A joiner
// reaches the match's region within its own latency ramp, and has the match's rules.MatchRating within its own window.
// The playlist's MaxMismatch, at the time that the match has been open, bounds a party's size.
// The joiners go to the sides that leave the match most even.
func Fill(ctx context.Context, pass mmf.Pass, window Window) (joins []mmf.Proposal, rest []*mmf.Ticket) {
	if len(pass.Open) == 0 {
		return nil, pass.Tickets
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	matches := slices.SortedFunc(slices.Values(pass.Open), func(a, b *mmf.OpenMatch) int {
		if order := a.OpenedAt.Compare(b.OpenedAt); order != 0 {
			return order
		}
		return cmp.Compare(a.ID, b.ID)
	})
	pool, lanes := newPool(pass, matches, window)
	joiner, source := join.New(pass.Playlist, pass.Now), &source{pool: pool}
	for i, open := range matches {
		if lanes[i].players == 0 {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		largestParty := min(joiner.Open(open), len(lanes[i].bySize)-1)
		if ramp := pass.Playlist.Party.MaxMismatch; ramp != nil {
			largestParty = min(largestParty, vacancy.PartyLimit(open, ramp.At(pass.Now.Sub(open.OpenedAt))))
		}
		source.start(lanes[i], skillOf(rules.MatchRating(pass.Playlist, open)))
		if joiner.Fill(source, largestParty) {
			joins = append(joins, joiner.Propose())
			for rank := range joiner.Ranks {
				pool.taken[rank] = true
			}
		}
		source.Rewind()
	}
	if len(joins) == 0 {
		return nil, pass.Tickets
	}
	return joins, pool.rest()
}
