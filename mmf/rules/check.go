// Package rules holds a playlist's hard rules, which bind every match function, and the measures of a ticket that
// they rest on. Skill and quality are not among them: those are each function's own business.
package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// Check returns nil if the proposal is a legal match, or a legal way to join an open one, and otherwise the first rule that it breaks.
// The error is fit to show to a player: it names no other player or ticket. For a rule set's rule it is a *Breach.
func Check(p *playlist.Playlist, proposal mmf.Proposal, now time.Time) error {
	var tickets []*mmf.Ticket
	for _, side := range proposal.Sides {
		tickets = append(tickets, side.Tickets...)
	}
	if err := checkTickets(p, tickets); err != nil {
		return err
	}
	if proposal.Joins != nil {
		if err := checkJoin(p, proposal, tickets, now); err != nil {
			return err
		}
	} else if err := checkNewMatch(p, proposal, tickets, now); err != nil {
		return err
	}
	if err := checkRuleSet(p, proposal, now); err != nil {
		return err
	}
	_, err := Roles(p, proposal, now)
	return err
}

func checkNewMatch(p *playlist.Playlist, proposal mmf.Proposal, tickets []*mmf.Ticket, now time.Time) error {
	longestWait := now.Sub(slices.MinFunc(tickets, OldestFirst).QueuedAt)
	if err := checkShape(p, proposal.Sides, longestWait); err != nil {
		return err
	}
	if err := checkRegion(p, tickets, proposal.Region); err != nil {
		return err
	}
	if err := checkMatchOn(p.MatchOn, tickets); err != nil {
		return err
	}
	if err := checkMismatch(p, proposal.Sides); err != nil {
		return err
	}
	return checkCompany(p, proposal.Sides, now, func(*mmf.Ticket) bool { return true })
}

func checkTickets(p *playlist.Playlist, tickets []*mmf.Ticket) error {
	if len(tickets) == 0 {
		return errors.New("the match has no players")
	}
	seenTickets := make(map[string]bool, len(tickets))
	seenPlayers := make(map[string]bool, len(tickets))
	for _, t := range tickets {
		switch {
		case t == nil || len(t.Players) == 0:
			return errors.New("a ticket has no players")
		case seenTickets[t.ID]:
			return errors.New("a ticket is in the match twice")
		case len(t.Players) > p.Party.MaxSize:
			return fmt.Errorf("a party has %d players, and the most allowed is %d", len(t.Players), p.Party.MaxSize)
		}
		seenTickets[t.ID] = true
		for i := range t.Players {
			if seenPlayers[t.Players[i].ID] {
				return errors.New("a player is in the match twice")
			}
			seenPlayers[t.Players[i].ID] = true
		}
	}
	return nil
}

func checkRegion(p *playlist.Playlist, tickets []*mmf.Ticket, region string) error {
	limit := loosest(p.Latency)
	for _, t := range tickets {
		switch millis, ok := Latency(t, region); {
		case !ok && region == "":
			return errors.New("the match has no region, though a player reported latencies")
		case !ok:
			return fmt.Errorf("a player reported no latency to region %q", region)
		case millis > limit:
			return fmt.Errorf("a player is %g ms from region %q, and the limit is %g ms", millis, region, limit)
		}
	}
	return nil
}

func checkMismatch(p *playlist.Playlist, sides []mmf.Side) error {
	if p.Party.MaxMismatch == nil {
		return nil
	}
	least, most := math.MaxInt, 0
	for _, side := range sides {
		if largest := sizes.LargestParty(side.Tickets); largest > 0 {
			least, most = min(least, largest), max(most, largest)
		}
	}
	if limit := loosest(*p.Party.MaxMismatch); float64(most-least) > limit {
		return fmt.Errorf("the largest party is %d on one side and %d on another, and they may differ by %g at most", most, least, limit)
	}
	return nil
}

// loosest is the highest value that a ramp ever takes, or would if it moved.
func loosest(r playlist.Ramp) float64 { return max(r.Start, r.Limit) }

// checkCompany applies the rules on who may play with and against whom, to each pair with a new ticket in it.
func checkCompany(p *playlist.Playlist, sides []mmf.Side, now time.Time, isNew func(*mmf.Ticket) bool) error {
	type seat struct {
		side   int
		ticket *mmf.Ticket
		player *mmf.Player
	}
	var seats []seat
	byPlayer := map[string]seat{}
	for index, side := range sides {
		for _, t := range side.Tickets {
			for i := range t.Players {
				seats = append(seats, seat{index, t, &t.Players[i]})
				byPlayer[t.Players[i].ID] = seats[len(seats)-1]
			}
		}
	}
	judged := func(a, b seat) bool { return isNew(a.ticket) || isNew(b.ticket) }
	for _, own := range seats {
		for _, id := range own.player.Avoid {
			if other, ok := byPlayer[id]; ok && other.side == own.side && other.ticket != own.ticket && judged(own, other) {
				return errors.New("two team-mates are kept apart by an avoid list")
			}
		}
		for _, met := range own.player.Opponents {
			if other, ok := byPlayer[met.ID]; ok && other.side != own.side && TooSoon(p, met, now) && judged(own, other) {
				return fmt.Errorf("two opponents have met within the last %v", p.NoRematch)
			}
		}
	}
	return nil
}

// TooSoon reports whether the playlist's NoRematch still forbids playing against the opponent.
func TooSoon(p *playlist.Playlist, met mmf.Opponent, now time.Time) bool {
	return p.NoRematch > 0 && now.Sub(met.MetAt) < p.NoRematch
}
