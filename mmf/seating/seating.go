// Package seating makes even sides out of whole tickets, and measures how even they are.
package seating

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Quality runs from 0, a foregone conclusion, to 1, a coin toss. It is 1 − 2·|p − ½|, where p is the Glicko-2 chance
// that the strongest side beats the weakest. Bots do not count, so players on one side only make it 1.
func Quality(p *playlist.Playlist, sides []mmf.Side) float64 {
	sums := make([]teams.Team, len(sides))
	for i, side := range sides {
		for _, t := range side.Tickets {
			sums[i].Add(teams.PartyOf(p, t, 0))
		}
	}
	return teams.Quality(sums)
}

// Arrange makes a match of exactly these tickets, whatever their order. Its anchor is the one that has waited longest,
// its region the one where the worst latency is lowest, and its sides as even as can be found.
// The proposal passes rules.Check. If none could, the error says why, in words fit for a player.
func Arrange(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) (mmf.Proposal, error) {
	if len(tickets) == 0 || slices.ContainsFunc(tickets, isEmpty) {
		return mmf.Proposal{}, errors.New("the match or one of its tickets has no players")
	}
	tickets = slices.SortedFunc(slices.Values(tickets), rules.OldestFirst)
	regions := sharedRegions(tickets)
	if len(regions) == 0 {
		return mmf.Proposal{}, errors.New("there is no region that all the players reported a latency to")
	}
	players := 0
	for _, t := range tickets {
		if err := ruleeval.CheckAttributes(p, t); err != nil {
			return mmf.Proposal{}, err
		}
		players += len(t.Players)
	}
	seats := sizes.New(sizes.GroupsOf(p), 0).Seats()
	if players > seats || players < seats && !rules.MayStartShort(p, p.ShortHanded.After) {
		return mmf.Proposal{}, fmt.Errorf("the match has %d seats, and its players number %d", seats, players)
	}
	if p.RuleSet == nil {
		regions = regions[:1] // only a latency rule could prefer another
	}
	return seat(mmf.Pass{Playlist: p, Tickets: tickets, Now: now}, regions, "parties of these sizes cannot make up the playlist's teams")
}

// Join adds exactly these tickets to an open match, whatever their order, on the sides that leave it most even.
// The proposal passes rules.Check. If none could, the error says why, in words fit for a player.
func Join(p *playlist.Playlist, open *mmf.OpenMatch, tickets []*mmf.Ticket, now time.Time) (mmf.Proposal, error) {
	if len(tickets) == 0 || slices.ContainsFunc(tickets, isEmpty) {
		return mmf.Proposal{}, errors.New("nobody joins the match, or a ticket has no players")
	}
	pass := mmf.Pass{Playlist: p, Tickets: slices.SortedFunc(slices.Values(tickets), rules.OldestFirst), Open: []*mmf.OpenMatch{open}, Now: now}
	return seat(pass, []mmf.Ping{{Region: open.Region}}, "parties of these sizes do not fit the match's open seats, or would leave its sides uneven")
}

func isEmpty(t *mmf.Ticket) bool { return t == nil || len(t.Players) == 0 }

// seat makes one match of the whole pass, in the first of the regions that has one. If there is none it lifts one
// constraint after another, the last first, so that rules.Check can name what the nearest match breaks.
func seat(pass mmf.Pass, regions []mmf.Ping, ifSizesFail string) (mmf.Proposal, error) {
	p, hard := pass.Playlist, constraint.Hard(pass.Playlist)
	// Parties are as alike as their ramp asks if they can be, though only its limit binds.
	alike := *hard
	alike.Party = p.Party
	pass.Playlist = &alike
	var options constraint.Options
	for {
		index := pool.InOrder(pass, options)
		if proposal, ok := seatAll(index, len(pass.Tickets), regions); ok {
			if err := rules.Check(p, proposal, pass.Now); err != nil {
				return mmf.Proposal{}, err
			}
			return proposal, nil
		}
		switch left := index.Set.Rules; {
		case len(left) == 0:
			return mmf.Proposal{}, errors.New(ifSizesFail)
		case pass.Playlist != hard:
			pass.Playlist = hard
		default:
			options.Lifted = append(options.Lifted, left[len(left)-1])
		}
	}
}

// seatAll looks for a lane that has all of so many tickets. With the rule on latency lifted, a lane has no region.
func seatAll(index *pool.Pool, tickets int, regions []mmf.Ping) (proposal mmf.Proposal, ok bool) {
	const effort = 1 << 21 // a tenth of a second
	var open *pool.Open
	if len(index.Open) < len(index.Set.Open) {
		return proposal, false
	} else if len(index.Open) > 0 {
		open = &index.Open[0]
	}
	searcher := search.New(context.Background(), index)
	for _, ping := range regions {
		for lane := range int32(len(index.Lanes)) {
			entries := slices.Collect(index.Members(lane))
			if region := index.Lanes[lane].Region; len(entries) < tickets || region != ping.Region && region != "" {
				continue
			}
			if m := searcher.Seat(lane, open, entries, effort); m != nil {
				m.Region = ping.Region
				return searcher.Propose(m), true
			}
		}
	}
	return proposal, false
}

// sharedRegions returns those that everybody reported, by their worst latency, and on a tie by the anchor's own.
func sharedRegions(tickets []*mmf.Ticket) []mmf.Ping {
	regions := rules.AppendRegions(nil, tickets[0], math.Inf(1))
	for i := range regions {
		for _, t := range tickets {
			millis, reported := rules.Latency(t, regions[i].Region)
			if !reported {
				millis = math.Inf(1)
			}
			regions[i].Millis = max(regions[i].Millis, millis)
		}
	}
	slices.SortStableFunc(regions, func(a, b mmf.Ping) int { return cmp.Compare(a.Millis, b.Millis) })
	return slices.DeleteFunc(regions, func(ping mmf.Ping) bool { return math.IsInf(ping.Millis, 1) })
}
