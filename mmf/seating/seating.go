// Package seating makes even sides out of whole tickets, and measures how even they are.
package seating

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/clash"
	"github.com/lineup-mm/lineup/mmf/internal/seat"
	"github.com/lineup-mm/lineup/mmf/internal/shape"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Quality runs from 0, a foregone conclusion, to 1, a coin toss. It is 1 − 2·|p − ½|, where p is the Glicko-2 chance
// that the strongest side beats the weakest. Bots do not count, so players on one side only make it 1.
func Quality(p *playlist.Playlist, sides []mmf.Side) float64 {
	teams := make([]seat.Team, len(sides))
	for i, side := range sides {
		for _, t := range side.Tickets {
			teams[i].Add(seat.PartyOf(p, t, 0))
		}
	}
	return seat.Quality(teams)
}

// Arrange makes a match of exactly these tickets, whatever their order. Its anchor is the one that has waited longest,
// its region the one where the worst latency is lowest, and its sides as even as can be found.
// The proposal passes rules.Check. If none could, the error says why, in words fit for a player.
func Arrange(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) (mmf.Proposal, error) {
	if len(tickets) == 0 || slices.ContainsFunc(tickets, func(t *mmf.Ticket) bool { return t == nil || len(t.Players) == 0 }) {
		return mmf.Proposal{}, errors.New("the match or one of its tickets has no players")
	}
	tickets = slices.SortedFunc(slices.Values(tickets), rules.OldestFirst)
	region, ok := fairestRegion(tickets)
	if !ok {
		return mmf.Proposal{}, errors.New("there is no region that all the players reported a latency to")
	}
	parties, players := make([]seat.Party, len(tickets)), 0
	for i, t := range tickets {
		parties[i], players = seat.PartyOf(p, t, i), players+len(t.Players)
	}
	if seats := shape.Of(p).Seats; players > seats || players < seats && !rules.MayStartShort(p, p.ShortHanded.After) {
		return mmf.Proposal{}, fmt.Errorf("the match has %d seats, and its players number %d", seats, players)
	}
	seater := seat.New(p, clash.Among(p, tickets, now))
	seating := seater.Seat(parties, seat.Terms{Mismatch: shape.Of(p).Goal(now.Sub(tickets[0].QueuedAt)).Mismatch})
	if seating == nil && p.Party.MaxMismatch != nil {
		seating = seater.Seat(parties, hardTerms(p))
	}
	if seating == nil {
		return mmf.Proposal{}, whyNoSeating(p, parties)
	}
	proposal := seat.NewProposer(p).Propose(seating, tickets, region)
	if err := rules.Check(p, proposal, now); err != nil {
		return mmf.Proposal{}, err
	}
	return proposal, nil
}

// hardTerms are those of rules.Check, which holds a match only to the limit of the ramp.
func hardTerms(p *playlist.Playlist) seat.Terms {
	if p.Party.MaxMismatch == nil {
		return seat.Terms{Mismatch: shape.AnyMismatch}
	}
	return seat.Terms{Mismatch: int(min(p.Party.MaxMismatch.Limit, shape.AnyMismatch))}
}

// fairestRegion breaks a tie by the anchor's own latency.
func fairestRegion(tickets []*mmf.Ticket) (region string, ok bool) {
	lowest := math.Inf(1)
	for _, ping := range rules.AppendRegions(nil, tickets[0], math.Inf(1)) {
		worst := 0.0
		for _, t := range tickets {
			millis, reported := rules.Latency(t, ping.Region)
			if !reported {
				millis = math.Inf(1)
			}
			worst = max(worst, millis)
		}
		if worst < lowest {
			region, lowest, ok = ping.Region, worst, true
		}
	}
	return region, ok
}

func whyNoSeating(p *playlist.Playlist, parties []seat.Party) error {
	switch peaceful := seat.New(p, nil); {
	case peaceful.Seat(parties, seat.Terms{Mismatch: shape.AnyMismatch}) == nil:
		return errors.New("parties of these sizes cannot make up the playlist's teams")
	case peaceful.Seat(parties, hardTerms(p)) == nil:
		return errors.New("one side's largest party would be too much larger than another's")
	default:
		return errors.New("every way to make the sides breaks an avoid list or repeats a recent match")
	}
}
