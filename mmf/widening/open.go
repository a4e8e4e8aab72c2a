package widening

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/backfill"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// stillOpen returns the open matches as the proposals would leave them.
func stillOpen(proposals []mmf.Proposal, matches []*mmf.OpenMatch) []*mmf.OpenMatch {
	joiners := map[*mmf.OpenMatch][]mmf.Side{}
	for _, proposal := range proposals {
		joiners[proposal.Joins] = proposal.Sides
	}
	var left []*mmf.OpenMatch
	for _, open := range matches {
		if sides := joiners[open]; sides != nil {
			if open = joined(open, sides); !rules.CanGrow(open) {
				continue
			}
		}
		left = append(left, open)
	}
	return left
}

func joined(open *mmf.OpenMatch, joiners []mmf.Side) *mmf.OpenMatch {
	grown := *open
	grown.Sides = slices.Clone(open.Sides)
	for i, side := range rules.Together(open, joiners) {
		grown.Sides[i].Tickets = side.Tickets
		grown.Sides[i].Wanted -= rules.Headcount(grown.Sides[i]) - rules.Headcount(open.Sides[i])
	}
	return &grown
}

func forgive(player *mmf.Player) { player.Avoid = nil }

// easygoing returns copies of the matches in which nobody avoids anybody.
func easygoing(matches []*mmf.OpenMatch, keepRegions bool) []*mmf.OpenMatch {
	copies := make([]*mmf.OpenMatch, len(matches))
	for i, open := range matches {
		copies[i] = joined(open, nil)
		if !keepRegions {
			copies[i].Region = ""
		}
		for s, side := range open.Sides {
			copies[i].Sides[s].Tickets = edited(side.Tickets, forgive)
		}
	}
	return copies
}

// canJoin reports whether the ticket would go to an open match if it had the first pick.
func canJoin(ctx context.Context, pass mmf.Pass, ticketID string) bool {
	if len(pass.Open) == 0 {
		return false
	}
	p, at := pass.Playlist, slices.IndexFunc(pass.Tickets, func(t *mmf.Ticket) bool { return t.ID == ticketID })
	waited := pass.Now.Sub(pass.Tickets[at].QueuedAt)
	// It goes first by having waited for ever, but keeps the ceiling and the window of its true wait.
	const forever = time.Duration(math.MaxInt64)
	first := edited(pass.Tickets[at:at+1], func(player *mmf.Player) {
		player.Latency = slices.DeleteFunc(slices.Clone(player.Latency), func(ping mmf.Ping) bool { return ping.Millis > p.Latency.At(waited) })
	})[0]
	first.QueuedAt = pass.Now.Add(-forever)
	pass.Tickets = slices.Clone(pass.Tickets)
	pass.Tickets[at] = first
	joins, _ := backfill.Fill(ctx, pass, func(wait time.Duration) float64 {
		if wait == forever {
			wait = waited
		}
		return p.Skill.At(wait)
	})
	_, matched := leftBy(joins, nil, first)
	return matched
}
