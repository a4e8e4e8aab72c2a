package widening

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// ErrNoSuchTicket is what Explain wraps when the ticket is not in the pass.
var ErrNoSuchTicket = errors.New("no such ticket in the pool")

// Explain says why the pass leaves a ticket waiting, or that it does not. It runs the pass, and then up to a few hundred
// more over the tickets that are left. If ctx ends first it returns ctx's error.
func Explain(ctx context.Context, pass mmf.Pass, ticketID string) (Explanation, error) {
	at := slices.IndexFunc(pass.Tickets, func(t *mmf.Ticket) bool { return t.ID == ticketID })
	if at < 0 {
		return Explanation{}, fmt.Errorf("ticket %q: %w", ticketID, ErrNoSuchTicket)
	}
	p, ticket := pass.Playlist, pass.Tickets[at]
	waited := max(pass.Now.Sub(ticket.QueuedAt), 0)
	e := Explanation{
		Waited: waited, Rating: rules.Rating(p, ticket), Outlook: MatchesNow,
		Window: p.Skill.At(waited), Ceiling: p.Latency.At(waited), Floor: p.Quality.At(waited),
	}
	for _, ping := range rules.AppendRegions(nil, ticket, e.Ceiling) {
		e.Regions = append(e.Regions, ping.Region)
	}
	left, proposals, matched := pass, match(ctx, pass), false
	left.Tickets, matched = leftBy(proposals, pass.Tickets, ticket)
	left.Open = stillOpen(proposals, pass.Open)
	e.Removed, e.Candidates = sift(left, ticket, len(pass.Tickets)-len(left.Tickets))
	if !matched {
		e.findBlocker(ctx, left, ticket)
		e.Outlook, e.MatchIn = outlook(ctx, left, ticket)
	}
	if err := ctx.Err(); err != nil {
		return Explanation{}, err
	}
	return e, nil
}

// leftBy returns the tickets that are in no proposal or in the same one as own, and whether own is in one.
func leftBy(proposals []mmf.Proposal, tickets []*mmf.Ticket, own *mmf.Ticket) (left []*mmf.Ticket, matched bool) {
	taken := map[*mmf.Ticket]bool{}
	for _, proposal := range proposals {
		if slices.ContainsFunc(proposal.Sides, func(side mmf.Side) bool { return slices.Contains(side.Tickets, own) }) {
			matched = true
			continue
		}
		for _, side := range proposal.Sides {
			for _, t := range side.Tickets {
				taken[t] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(tickets), func(t *mmf.Ticket) bool { return taken[t] }), matched
}

// sift counts the other tickets by the first rule that keeps each from sharing any match with own.
func sift(pass mmf.Pass, own *mmf.Ticket, taken int) (removed []Removal, candidates int) {
	s := newSieve(pass, own)
	counts := map[Rule]int{Taken: taken}
	for index, t := range pass.Tickets {
		if t != own {
			counts[s.ruleAgainst(t, index)]++
		}
	}
	for _, rule := range []Rule{Taken, PartySizes, MatchOn, Latency, Skill, NoRematch, Avoid, Roles, RuleSet} {
		if counts[rule] > 0 {
			removed = append(removed, Removal{rule, counts[rule]})
		}
	}
	return removed, counts[""]
}

// sieve holds single tickets against the one that is being explained.
type sieve struct {
	pass             mmf.Pass
	own              teams.Party
	attributes       string
	agreed           bool
	regions          []mmf.Ping
	window           float64
	seats            int
	conflicts        *conflict.Graph
	peaceful, seater *teams.Seater
	// lax is the playlist without its rule set, and the table and its seater are nil if that is the same.
	lax   *playlist.Playlist
	table *ruleeval.Table
	fit   []bool
	ruled *teams.Seater
}

func newSieve(pass mmf.Pass, own *mmf.Ticket) *sieve {
	p, waited := pass.Playlist, pass.Now.Sub(own.QueuedAt)
	s := &sieve{
		pass: pass, own: teams.PartyOf(p, own, slices.Index(pass.Tickets, own)), window: p.Skill.At(waited),
		regions: rules.AppendRegions(nil, own, p.Latency.At(waited)), seats: sizes.Of(p).Seats,
		conflicts: conflict.Among(p, pass.Tickets, pass.Now),
	}
	lax := *p
	lax.RuleSet, s.lax = nil, &lax
	if s.table = ruleeval.New(p, pass.Now); s.table != nil {
		for _, t := range pass.Tickets {
			_, fit := s.table.Add(t)
			s.fit = append(s.fit, fit)
		}
		s.ruled = teams.New(&lax, nil, ruleeval.Of(&lax, pass.Tickets, pass.Now))
	}
	s.attributes, s.agreed = rules.MatchKey(s.lax, own)
	s.peaceful, s.seater = teams.New(p, nil, nil), teams.New(p, s.conflicts, nil)
	return s
}

func (s *sieve) ruleAgainst(t *mmf.Ticket, index int) Rule {
	p, waited := s.pass.Playlist, s.pass.Now.Sub(t.QueuedAt)
	pair := []teams.Party{s.own, teams.PartyOf(p, t, index)}
	attributes, agreed := rules.MatchKey(s.lax, t)
	reaches := func(region mmf.Ping) bool {
		millis, ok := rules.Latency(t, region.Region)
		return ok && millis <= p.Latency.At(waited)
	}
	window := s.window
	if p.Skill.Policy == playlist.Mutual {
		window = min(window, p.Skill.At(waited))
	}
	switch kind := s.conflicts.Between(s.own.Ticket, int32(index)); {
	case len(t.Players) > p.Party.MaxSize || !s.peaceful.Compatible(pair, s.seats):
		return PartySizes
	case !s.agreed || !agreed || attributes != s.attributes:
		return MatchOn
	case !slices.ContainsFunc(s.regions, reaches):
		return Latency
	case math.Abs(pair[1].Rating-s.own.Rating) > window:
		return Skill
	case kind == 0 || s.seater.Compatible(pair, s.seats):
		return s.ruledOut(pair, slices.DeleteFunc(slices.Clone(s.regions), func(region mmf.Ping) bool { return !reaches(region) }))
	case kind&conflict.Rematch != 0:
		return NoRematch
	default:
		return Avoid
	}
}

// ruledOut asks the roles and the rule set about a pair that shares the regions.
func (s *sieve) ruledOut(pair []teams.Party, regions []mmf.Ping) Rule {
	if s.table == nil {
		return ""
	}
	if !s.ruled.Compatible(pair, s.seats) {
		return Roles
	}
	for i := 0; i < len(regions) && s.fit[pair[0].Ticket] && s.fit[pair[1].Ticket]; i++ {
		s.table.Begin(regions[i].Region, 1)
		s.table.Put(0, pair[0].Ticket)
		if s.table.Put(0, pair[1].Ticket); s.table.Holds(ruleeval.Whole | ruleeval.SoFar) {
			return ""
		}
	}
	return RuleSet
}
