// Package seating makes even sides out of whole tickets, and measures how even they are.
package seating

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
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
	if len(tickets) == 0 || slices.ContainsFunc(tickets, func(t *mmf.Ticket) bool { return t == nil || len(t.Players) == 0 }) {
		return mmf.Proposal{}, errors.New("the match or one of its tickets has no players")
	}
	tickets = slices.SortedFunc(slices.Values(tickets), rules.OldestFirst)
	regions := sharedRegions(tickets)
	if len(regions) == 0 {
		return mmf.Proposal{}, errors.New("there is no region that all the players reported a latency to")
	}
	parties, players := make([]teams.Party, len(tickets)), 0
	for i, t := range tickets {
		if err := ruleeval.CheckAttributes(p, t); err != nil {
			return mmf.Proposal{}, err
		}
		parties[i], players = teams.PartyOf(p, t, i), players+len(t.Players)
	}
	if seats := sizes.Of(p).Seats; players > seats || players < seats && !rules.MayStartShort(p, p.ShortHanded.After) {
		return mmf.Proposal{}, fmt.Errorf("the match has %d seats, and its players number %d", seats, players)
	}
	if p.RuleSet == nil {
		regions = regions[:1] // only a latency rule could prefer another
	}
	seating, region := seatAnywhere(p, tickets, parties, regions, now)
	if seating == nil && (p.RuleSet != nil || len(p.Roles) > 0) {
		// rules.Check names the rule that even sides break.
		seating, region = teams.New(p, conflict.Among(p, tickets, now), nil).Seat(parties, hardTerms(p)), regions[0].Region
	}
	if seating == nil {
		return mmf.Proposal{}, whyNoSeating(p, parties)
	}
	proposal := teams.NewProposer(p).Propose(seating, tickets, region)
	if err := rules.Check(p, proposal, now); err != nil {
		return mmf.Proposal{}, err
	}
	return proposal, nil
}

// seatAnywhere returns a seating in the first of the regions that has one, or nil.
func seatAnywhere(p *playlist.Playlist, tickets []*mmf.Ticket, parties []teams.Party, regions []mmf.Ping, now time.Time) (*teams.Seating, string) {
	const ruledEffort = 1 << 21 // a tenth of a second
	seater := teams.New(p, conflict.Among(p, tickets, now), ruleeval.Of(p, tickets, now))
	if p.RuleSet != nil || len(p.Roles) > 0 {
		seater.Limit = ruledEffort
	}
	mismatches := slices.Compact([]int{sizes.Of(p).Goal(now.Sub(tickets[0].QueuedAt)).Mismatch, hardTerms(p).Mismatch})
	for _, ping := range regions {
		for _, mismatch := range mismatches {
			if seating := seater.Seat(parties, teams.Terms{Mismatch: mismatch, Region: ping.Region}); seating != nil {
				return seating, ping.Region
			}
		}
	}
	return nil, ""
}

// hardTerms are those of rules.Check, which holds a match only to the limit of the ramp.
func hardTerms(p *playlist.Playlist) teams.Terms {
	if p.Party.MaxMismatch == nil {
		return teams.Terms{Mismatch: sizes.AnyMismatch}
	}
	return teams.Terms{Mismatch: int(min(p.Party.MaxMismatch.Limit, sizes.AnyMismatch))}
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

func whyNoSeating(p *playlist.Playlist, parties []teams.Party) error {
	switch peaceful := teams.New(p, nil, nil); {
	case peaceful.Seat(parties, teams.Terms{Mismatch: sizes.AnyMismatch}) == nil:
		return errors.New("parties of these sizes cannot make up the playlist's teams")
	case peaceful.Seat(parties, hardTerms(p)) == nil:
		return errors.New("one side's largest party would be too much larger than another's")
	default:
		return errors.New("every way to make the sides breaks an avoid list or repeats a recent match")
	}
}
