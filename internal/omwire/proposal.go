package omwire

import (
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/mmf"
)

// maxWholeTickets bounds the bytes of the tickets that a match holds whole. The core takes 4 MiB a message.
const maxWholeTickets = 3 << 20

// Score ranks a proposal by the queue time of its longest-waiting ticket. It reads no clock,
// so the scores of different passes and replicas compare exactly.
func Score(oldest time.Time) float64 { return -unixSeconds(oldest) }

// EncodeProposal returns a proposal of this pool's tickets as a match with a random id.
// Copies go by id alone. Other frontends' tickets go whole, as their directors expect, while they fit.
func (p *Pool) EncodeProposal(proposal mmf.Proposal) (*openmatch.Match, error) {
	match := &openmatch.Match{MatchId: rand.Text()}
	extension := &lineupv1.ProposalExtension{Region: proposal.Region, Quality: proposal.Quality}
	var (
		oldest     time.Time
		wholeBytes int
	)
	for _, side := range proposal.Sides {
		encoded := &lineupv1.ProposalExtension_Side{Name: side.Name, Bots: uint32(max(side.Bots, 0)), TicketIds: make([]string, len(side.Tickets))}
		for i, ticket := range side.Tickets {
			e, err := p.take(ticket)
			if err != nil {
				return nil, err
			}
			sent := &openmatch.Ticket{Id: e.openMatchID}
			if e.foreign != "" && wholeBytes+len(e.foreign) <= maxWholeTickets {
				wholeBytes += len(e.foreign)
				if err := proto.Unmarshal([]byte(e.foreign), sent); err != nil {
					return nil, err
				}
			}
			if oldest.IsZero() || e.QueuedAt.Before(oldest) {
				oldest = e.QueuedAt
			}
			encoded.TicketIds[i] = e.openMatchID
			match.Tickets = append(match.Tickets, sent)
			extension.Summaries = append(extension.Summaries, e.summary())
		}
		extension.Sides = append(extension.Sides, encoded)
	}
	if len(match.Tickets) == 0 {
		return nil, errors.New("it has no tickets")
	}
	var err error
	if match.Extensions, err = extend(ProposalKey, extension); err != nil {
		return nil, err
	}
	match.Extensions[EvaluationKey], err = anypb.New(&openmatch.DefaultEvaluationCriteria{Score: Score(oldest)})
	return match, err
}

// take returns a ticket's entry once, so that a faulty function cannot put a player in two seats.
func (p *Pool) take(ticket *mmf.Ticket) (*entry, error) {
	if ticket == nil {
		return nil, errors.New("it has a nil ticket")
	}
	e := p.byID[ticket.ID]
	if e == nil || e.dropped {
		return nil, fmt.Errorf("ticket %q is not in the pass, or was proposed already", ticket.ID)
	}
	e.dropped = true
	return e, nil
}

func (e *entry) summary() *lineupv1.ProposalExtension_Summary {
	summary := &lineupv1.ProposalExtension_Summary{TicketId: e.openMatchID, QueuedAt: timestamppb.New(e.QueuedAt), PlayerIds: make([]string, len(e.Players))}
	if e.foreign == "" {
		summary.LineupId, summary.Epoch, summary.Deployment = e.ID, e.epoch, e.deployment
	}
	for i := range e.Players {
		summary.PlayerIds[i] = e.Players[i].ID
	}
	return summary
}
