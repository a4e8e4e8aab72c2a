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

// firstJoin returns the join that the ticket would be in if it had the first pick.
func firstJoin(ctx context.Context, pass mmf.Pass, ticketID string) (join mmf.Proposal, ok bool) {
	if len(pass.Open) == 0 {
		return join, false
	}
	at := slices.IndexFunc(pass.Tickets, func(t *mmf.Ticket) bool { return t.ID == ticketID })
	moveAhead := aheadByWaitingForEver
	if pass.Playlist.RuleSet != nil || pass.Playlist.AutofillAfter > 0 {
		moveAhead = aheadByHoldingOthersBack // its wait sets more than a window can stand in for
	}
	pass.Tickets = slices.Clone(pass.Tickets)
	joins, _ := backfill.Fill(ctx, pass, moveAhead(pass, at))
	for _, join := range joins {
		if slices.ContainsFunc(join.Sides, func(side mmf.Side) bool { return slices.Contains(side.Tickets, pass.Tickets[at]) }) {
			return join, true
		}
	}
	return join, false
}

// aheadByWaitingForEver replaces a ticket with the oldest there can be, which has the ceiling and window of its true wait.
func aheadByWaitingForEver(pass mmf.Pass, at int) backfill.Window {
	const forever = time.Duration(math.MaxInt64)
	p, waited := pass.Playlist, pass.Now.Sub(pass.Tickets[at].QueuedAt)
	pass.Tickets[at] = edited(pass.Tickets[at:at+1], func(player *mmf.Player) {
		player.Latency = slices.DeleteFunc(slices.Clone(player.Latency), func(ping mmf.Ping) bool { return ping.Millis > p.Latency.At(waited) })
	})[0]
	pass.Tickets[at].QueuedAt = pass.Now.Add(-forever)
	return func(wait time.Duration) float64 {
		if wait == forever {
			wait = waited
		}
		return p.Skill.At(wait)
	}
}

// aheadByHoldingOthersBack replaces the tickets that are older than one with copies that came just after it.
func aheadByHoldingOthersBack(pass mmf.Pass, at int) backfill.Window {
	own := pass.Tickets[at]
	for i, t := range pass.Tickets {
		if rules.OldestFirst(t, own) < 0 {
			pass.Tickets[i] = &mmf.Ticket{ID: t.ID, QueuedAt: own.QueuedAt.Add(time.Nanosecond), Players: t.Players}
		}
	}
	return pass.Playlist.Skill.At
}
