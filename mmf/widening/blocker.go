package widening

import (
	"context"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// findBlocker lifts every rule, puts them back one at a time, and blames the first to cost the ticket its match.
func (e *Explanation) findBlocker(ctx context.Context, pass mmf.Pass, own *mmf.Ticket) {
	if e.Blocker = ownFault(pass, own); e.Blocker == RuleSet {
		e.blameTicket(pass.Playlist, own)
	}
	if e.Blocker != "" {
		return
	}
	players := 0
	for _, t := range pass.Tickets {
		players += len(t.Players)
	}
	strict := pass.Playlist
	first := PartySizes
	if players < sizes.Of(strict).Goal(pass.Now.Sub(own.QueuedAt)).Fewest {
		first = TooFewPlayers
	}

	lax := *strict
	lax.MatchOn, lax.Party.MaxMismatch, lax.NoRematch, lax.Quality = nil, nil, 0, playlist.Ramp{}
	lax.Skill = playlist.Skill{Ramp: playlist.Ramp{Start: math.Inf(1), Limit: math.Inf(1)}}
	if lax.Roles, lax.RuleSet = nil, nil; strict.RuleSet != nil {
		lax.ShortHanded.MaxImbalance = laxImbalance(strict)
	}
	tickets := edited(pass.Tickets, func(player *mmf.Player) { player.Latency, player.Avoid = nil, nil })
	open := easygoing(pass.Open, false)
	for _, step := range []struct {
		rule    Rule
		restore func()
	}{
		{first, func() {}},
		{MatchOn, func() { lax.MatchOn = strict.MatchOn }},
		{Latency, func() { tickets, open = edited(pass.Tickets, forgive), easygoing(pass.Open, true) }},
		{Skill, func() { lax.Skill = strict.Skill }},
		{PartyMismatch, func() { lax.Party = strict.Party }},
		{NoRematch, func() { lax.NoRematch = strict.NoRematch }},
		{Avoid, func() { tickets, open = pass.Tickets, pass.Open }},
		{Roles, func() { lax.Roles = strict.Roles }},
		{RuleSet, func() { lax.RuleSet, lax.ShortHanded = strict.RuleSet, strict.ShortHanded }},
		{Quality, func() { lax.Quality = strict.Quality }},
	} {
		step.restore()
		trial := mmf.Pass{Playlist: &lax, Tickets: tickets, Open: open, Now: pass.Now}
		if _, ok := firstPick(ctx, trial, own.ID); ok {
			continue
		}
		switch e.Blocker = step.rule; step.rule {
		case Roles:
			e.Lacking = lackingRoles(trial, own)
		case RuleSet:
			e.findBreach(ctx, trial, own)
		default:
		}
		return
	}
	e.Blocker = SearchEffort
}

// ownFault is the rule, if any, that blocks the ticket whoever else is waiting.
func ownFault(pass mmf.Pass, own *mmf.Ticket) Rule {
	p := pass.Playlist
	lax := *p
	lax.RuleSet = nil
	switch _, agreed := rules.MatchKey(&lax, own); {
	case len(own.Players) > p.Party.MaxSize:
		return PartySizes
	case !agreed:
		return MatchOn
	case len(rules.AppendRegions(nil, own, p.Latency.At(pass.Now.Sub(own.QueuedAt)))) == 0:
		return Latency
	case rules.CheckTicket(&lax, own) != nil:
		return Roles
	case rules.CheckTicket(p, own) != nil:
		return RuleSet
	default:
		return ""
	}
}

// firstPick returns the match that the ticket would make, or else join, if it had the first pick.
func firstPick(ctx context.Context, pass mmf.Pass, ticketID string) (proposal mmf.Proposal, ok bool) {
	pool := newPool(pass)
	if anchor := slices.IndexFunc(pool.tickets, func(t *mmf.Ticket) bool { return t.ID == ticketID }); anchor >= 0 {
		if seating, region := newMatcher(ctx, pass, pool).find(int32(anchor)); seating != nil {
			return teams.NewProposer(pass.Playlist).Propose(seating, pool.tickets, region), true
		}
	}
	return firstJoin(ctx, pass, ticketID)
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
