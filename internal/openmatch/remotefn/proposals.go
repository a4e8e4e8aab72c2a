package remotefn

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

type candidate struct {
	mmf.Proposal
	tickets []*mmf.Ticket
	score   float64
	kept    bool
}

// toProposals returns the matches that are legal and win their overlaps, in the order sent.
func toProposals(pass mmf.Pass, matches []*openmatch.Match, refuse func(*openmatch.Match, error)) []mmf.Proposal {
	byID := make(map[string]*mmf.Ticket, len(pass.Tickets))
	for _, ticket := range pass.Tickets {
		byID[ticket.ID] = ticket
	}
	open := make(map[string]*mmf.OpenMatch, len(pass.Open))
	for _, match := range pass.Open {
		open[match.ID] = match
	}
	var candidates []*candidate
	for _, match := range matches {
		if c, err := seat(pass, byID, open, match); err != nil {
			refuse(match, err)
		} else {
			candidates = append(candidates, c)
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(candidates), func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.Quality, a.Quality))
	})
	taken, filled := map[*mmf.Ticket]bool{}, map[*mmf.OpenMatch]bool{}
	for _, c := range ranked {
		if c.kept = !filled[c.Joins] && !slices.ContainsFunc(c.tickets, func(t *mmf.Ticket) bool { return taken[t] }); c.kept {
			filled[c.Joins] = c.Joins != nil
			for _, ticket := range c.tickets {
				taken[ticket] = true
			}
		}
	}
	var proposals []mmf.Proposal
	for _, c := range candidates {
		if c.kept {
			proposals = append(proposals, c.Proposal)
		}
	}
	return proposals
}

func seat(pass mmf.Pass, byID map[string]*mmf.Ticket, open map[string]*mmf.OpenMatch, match *openmatch.Match) (c *candidate, err error) {
	decoded := wire.DecodeMatch(match)
	c = &candidate{}
	for _, ticket := range decoded.Tickets {
		c.tickets = append(c.tickets, byID[ticket.OpenMatchID])
	}
	// A backfill object has its match's id, so a backfill needs no extension to name one.
	joined := wire.JoinedBackfill(match)
	if decoded.Joins != nil {
		joined = decoded.Joins.MatchID
	}
	switch joins := open[joined]; {
	case joined != "" && joins == nil:
		err = errors.New("it joins a match that is not open")
	case len(c.tickets) == 0:
		err = errors.New("it has no tickets")
	case slices.Contains(c.tickets, nil):
		err = errors.New("it has a ticket that is not in the pool")
	case len(decoded.Sides) == 0 && joins != nil:
		c.Proposal, err = seating.Join(pass.Playlist, joins, c.tickets, pass.Now)
	case len(decoded.Sides) == 0:
		c.Proposal, err = seating.Arrange(pass.Playlist, c.tickets, pass.Now)
	default:
		c.Proposal, err = seatAsTold(pass, joins, c.tickets, decoded)
	}
	if err != nil {
		return nil, err
	}
	var scored bool
	if c.score, scored = wire.DecodeScore(match); !scored {
		c.score = wire.Score(c.Anchor.QueuedAt)
	}
	return c, nil
}

func seatAsTold(pass mmf.Pass, joins *mmf.OpenMatch, tickets []*mmf.Ticket, match wire.Match) (mmf.Proposal, error) {
	errMismatch := errors.New("its sides must seat each of its tickets once, and no other")
	unseated := make(map[string]*mmf.Ticket, len(tickets))
	for _, ticket := range tickets {
		unseated[ticket.ID] = ticket
	}
	proposal := mmf.Proposal{Anchor: slices.MinFunc(tickets, rules.OldestFirst), Region: match.Region, Joins: joins}
	seats := 0
	for _, told := range match.Sides {
		side := mmf.Side{Name: told.Name, Bots: told.Bots}
		for _, id := range told.OpenMatchIDs {
			if unseated[id] == nil {
				return proposal, errMismatch
			}
			side.Tickets = append(side.Tickets, unseated[id])
			delete(unseated, id)
			seats++
		}
		proposal.Sides = append(proposal.Sides, side)
	}
	if seats != len(tickets) {
		return proposal, errMismatch
	}
	if err := rules.Check(pass.Playlist, proposal, pass.Now); err != nil {
		return proposal, err
	}
	sides := proposal.Sides
	if joins != nil {
		sides = rules.Together(joins, sides)
	}
	proposal.Quality = cmp.Or(match.Quality, seating.Quality(pass.Playlist, sides))
	return proposal, nil
}
