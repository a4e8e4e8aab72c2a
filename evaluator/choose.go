// Package evaluator chooses among the overlapping proposals of one Open Match cycle.
//
// Choose is the decision, and Register serves it. It works beside any match function.
package evaluator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

// Proposal is what the choice needs to know of a proposed match.
type Proposal struct {
	// ID settles the last ties, so that the order of arrival does not matter.
	ID      string
	Tickets []Ticket
	// Score, if HasScore, ranks the proposal; the higher wins. Without one it ranks by its longest-waiting ticket,
	// as if its score were minus that ticket's queue time in Unix seconds, or last if no queue time is known.
	Score    float64
	HasScore bool
	// Quality settles equal ranks; the higher wins.
	Quality float64
	// HasBackfill marks a proposal that creates a backfill, or updates the one that BackfillID names.
	HasBackfill bool
	BackfillID  string
	// Joins, unless empty, stands for the open match that the tickets go to.
	Joins string
}

// Ticket is one ticket of a proposal.
type Ticket struct {
	ID string
	// Players are those known to be on the ticket. Their ids count within Deployment, since a cluster may serve several games.
	Players    []string
	Deployment string
	// QueuedAt is zero when unknown.
	QueuedAt time.Time
}

// Choose returns the indexes of the proposals to accept. No two of them share a ticket, a player, a backfill or an open match,
// and every other proposal overlaps one of them.
//
// It accepts proposals in order of rank. Then, where one alone blocks several, it takes the several if they match
// more tickets and no ticket that loses its match has waited longer than any that gains one.
// A proposal with a score of its own, or with a queue time unknown, is never part of such a trade.
//
// The result is in order of rank, but with backfill proposals last: in Open Match an expired backfill
// strands every match that comes after it.
func Choose(proposals []Proposal) []int {
	c := newChoice(proposals)
	c.acceptWhatFits()
	if c.trade() {
		c.acceptWhatFits()
	}
	var plain, backfills []int
	for _, candidate := range c.ranked {
		switch {
		case !candidate.accepted:
		case candidate.HasBackfill:
			backfills = append(backfills, candidate.index)
		default:
			plain = append(plain, candidate.index)
		}
	}
	return append(plain, backfills...)
}

type candidate struct {
	*Proposal
	index int
	score float64
	// claims are what it cannot share. The first len(Tickets) are its tickets, in order.
	claims   []claim
	tradable bool
	accepted bool
	// blocked are the tradable candidates that overlap this accepted one and no other, in order of rank.
	blocked []*candidate
}

type choice struct {
	ranked []*candidate
	// holder is the accepted candidate that has each claim, or nil.
	holder []*candidate
	// mark is scratch space for a trade: it equals the candidate being traded where that trade has used the claim.
	mark []*candidate
}

func newChoice(proposals []Proposal) *choice {
	claims, count := numberClaims(proposals)
	c := &choice{ranked: make([]*candidate, len(proposals)), holder: make([]*candidate, count), mark: make([]*candidate, count)}
	candidates := make([]candidate, len(proposals))
	for i := range proposals {
		score, tradable := rank(&proposals[i])
		candidates[i] = candidate{Proposal: &proposals[i], index: i, score: score, claims: claims[i], tradable: tradable}
		c.ranked[i] = &candidates[i]
	}
	slices.SortFunc(c.ranked, func(a, b *candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(b.Quality, a.Quality), cmp.Compare(a.ID, b.ID), cmp.Compare(a.index, b.index))
	})
	return c
}

func rank(p *Proposal) (score float64, tradable bool) {
	if p.HasScore && !math.IsNaN(p.Score) {
		return p.Score, false
	}
	score, tradable = math.Inf(-1), len(p.Tickets) > 0
	for _, ticket := range p.Tickets {
		if ticket.QueuedAt.IsZero() {
			tradable = false
		} else {
			score = max(score, wire.Score(ticket.QueuedAt))
		}
	}
	return score, tradable
}

func (c *choice) acceptWhatFits() {
	held := func(claim claim) bool { return c.holder[claim] != nil }
	for _, candidate := range c.ranked {
		if !candidate.accepted && !slices.ContainsFunc(candidate.claims, held) {
			c.setAccepted(candidate, true)
		}
	}
}

func (c *choice) setAccepted(subject *candidate, accepted bool) {
	var holder *candidate
	if subject.accepted = accepted; accepted {
		holder = subject
	}
	for _, claim := range subject.claims {
		c.holder[claim] = holder
	}
}
