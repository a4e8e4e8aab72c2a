package widening

import (
	"context"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/shape"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// blocker lifts every rule, puts them back one at a time, and returns the first to cost the ticket its match.
func blocker(ctx context.Context, pass mmf.Pass, own *mmf.Ticket) Rule {
	if rule := ownFault(pass, own); rule != "" {
		return rule
	}
	players := 0
	for _, t := range pass.Tickets {
		players += len(t.Players)
	}
	strict := pass.Playlist
	sizes := PartySizes
	if players < shape.Of(strict).Goal(pass.Now.Sub(own.QueuedAt)).Fewest {
		sizes = TooFewPlayers
	}

	lax := *strict
	lax.MatchOn, lax.Party.MaxMismatch, lax.NoRematch, lax.Quality = nil, nil, 0, playlist.Ramp{}
	lax.Skill = playlist.Skill{Ramp: playlist.Ramp{Start: math.Inf(1), Limit: math.Inf(1)}}
	tickets := edited(pass.Tickets, func(player *mmf.Player) { player.Latency, player.Avoid = nil, nil })
	open := easygoing(pass.Open, false)
	for _, step := range []struct {
		rule    Rule
		restore func()
	}{
		{sizes, func() {}},
		{MatchOn, func() { lax.MatchOn = strict.MatchOn }},
		{Latency, func() { tickets, open = edited(pass.Tickets, forgive), easygoing(pass.Open, true) }},
		{Skill, func() { lax.Skill = strict.Skill }},
		{PartyMismatch, func() { lax.Party = strict.Party }},
		{NoRematch, func() { lax.NoRematch = strict.NoRematch }},
		{Avoid, func() { tickets, open = pass.Tickets, pass.Open }},
		{Quality, func() { lax.Quality = strict.Quality }},
	} {
		step.restore()
		trial := mmf.Pass{Playlist: &lax, Tickets: tickets, Open: open, Now: pass.Now}
		if !canAnchor(ctx, trial, own.ID) && !canJoin(ctx, trial, own.ID) {
			return step.rule
		}
	}
	return SearchEffort
}

// ownFault is the rule, if any, that blocks the ticket whoever else is waiting.
func ownFault(pass mmf.Pass, own *mmf.Ticket) Rule {
	p := pass.Playlist
	switch _, agreed := rules.MatchKey(p, own); {
	case len(own.Players) > p.Party.MaxSize:
		return PartySizes
	case !agreed:
		return MatchOn
	case len(rules.AppendRegions(nil, own, p.Latency.At(pass.Now.Sub(own.QueuedAt)))) == 0:
		return Latency
	default:
		return ""
	}
}

// canAnchor reports whether the ticket would find a match if it had the first pick.
func canAnchor(ctx context.Context, pass mmf.Pass, ticketID string) bool {
	pool := newPool(pass)
	anchor := slices.IndexFunc(pool.tickets, func(t *mmf.Ticket) bool { return t.ID == ticketID })
	if anchor < 0 {
		return false
	}
	seating, _ := newMatcher(ctx, pass, pool).find(int32(anchor))
	return seating != nil
}

// edited returns copies of the tickets, with the edit made to each player.
func edited(tickets []*mmf.Ticket, edit func(*mmf.Player)) []*mmf.Ticket {
	copies := make([]*mmf.Ticket, len(tickets))
	for i, t := range tickets {
		ticket := *t
		ticket.Players = slices.Clone(t.Players)
		for j := range ticket.Players {
			edit(&ticket.Players[j])
		}
		copies[i] = &ticket
	}
	return copies
}
