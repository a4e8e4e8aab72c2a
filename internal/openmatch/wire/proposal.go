package wire

import (
	"crypto/rand"
	"errors"
	"math"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/mmf"
)

// maxWholeTickets bounds the bytes of the tickets that a match holds whole. The core takes 4 MiB a message.
const maxWholeTickets = 3 << 20

// Score ranks a proposal by the queue time of its longest-waiting ticket. It reads no clock,
// so the scores of different passes and replicas compare exactly.
func Score(oldest time.Time) float64 { return -unixSeconds(oldest) }

// EncodeProposal returns a proposal of this pool's tickets as a match with a random id. It is not safe for concurrent use.
// Copies go by id alone. Other frontends' tickets go whole, as their directors expect, while they fit.
func (p *Pool) EncodeProposal(proposal mmf.Proposal) (*openmatch.Match, error) {
	joins, err := p.encodeOpening(proposal.Joins)
	if err != nil {
		return nil, err
	}
	entries, err := p.take(proposal)
	if err != nil {
		return nil, err
	}
	if proposal.Joins != nil {
		delete(p.openings, proposal.Joins.ID)
	}
	match := &openmatch.Match{MatchId: rand.Text(), Tickets: make([]*openmatch.Ticket, len(entries))}
	tickets, oldest, wholeBytes := make([]openmatch.Ticket, len(entries)), entries[0].QueuedAt, 0
	for i, e := range entries {
		match.Tickets[i], tickets[i].Id = &tickets[i], e.openMatchID
		if e.foreign != nil && wholeBytes+len(e.foreign) <= maxWholeTickets {
			wholeBytes += len(e.foreign)
			if err := proto.Unmarshal(e.foreign, &tickets[i]); err != nil {
				return nil, err
			}
		}
		if e.QueuedAt.Before(oldest) {
			oldest = e.QueuedAt
		}
	}
	match.Extensions = map[string]*anypb.Any{
		ProposalKey:   {TypeUrl: "type.googleapis.com/lineup.v1.ProposalExtension", Value: append(p.encodeExtension(proposal, entries), joins...)},
		EvaluationKey: {TypeUrl: "type.googleapis.com/openmatch.DefaultEvaluationCriteria", Value: appendDouble(nil, 1, Score(oldest))},
	}
	return match, nil
}

// take returns a proposal's entries, side by side. Each can be taken once, so that a faulty function cannot seat a player twice.
func (p *Pool) take(proposal mmf.Proposal) ([]*entry, error) {
	seats, readable := 0, utf8.ValidString(proposal.Region)
	for _, side := range proposal.Sides {
		seats, readable = seats+len(side.Tickets), readable && utf8.ValidString(side.Name)
	}
	if seats == 0 || !readable {
		return nil, errors.New("it has no tickets, or a name that is not UTF-8")
	}
	if p.free == nil {
		p.free = make(map[string]*entry, len(p.entries))
		for _, e := range p.entries {
			p.free[e.ID] = e
		}
	}
	entries := make([]*entry, 0, seats)
	for _, side := range proposal.Sides {
		for _, ticket := range side.Tickets {
			var e *entry
			if ticket != nil {
				e = p.free[ticket.ID]
			}
			if e == nil {
				for _, taken := range entries {
					p.free[taken.ID] = taken
				}
				return nil, errors.New("it has a ticket that is not in the pass, or was proposed already")
			}
			delete(p.free, e.ID)
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// encodeExtension writes a lineup.v1.ProposalExtension. Generated code would allocate four times for each ticket.
func (p *Pool) encodeExtension(proposal mmf.Proposal, entries []*entry) []byte {
	whole, part := p.scratch[0][:0], p.scratch[1]
	whole = appendText(whole, 1, proposal.Region)
	unseated := entries
	for _, side := range proposal.Sides {
		part = appendText(part[:0], 1, side.Name)
		for _, e := range unseated[:len(side.Tickets)] {
			part = appendText(part, 2, e.openMatchID)
		}
		unseated = unseated[len(side.Tickets):]
		part = appendInteger(part, 3, uint64(max(side.Bots, 0)))
		whole = appendMessage(whole, 2, part)
	}
	whole = appendDouble(whole, 3, proposal.Quality)
	for _, e := range entries {
		part = e.appendSummary(part[:0])
		whole = appendMessage(whole, 4, part)
	}
	p.scratch = [2][]byte{whole, part}
	return append([]byte(nil), whole...)
}

func (e *entry) appendSummary(b []byte) []byte {
	b = appendText(b, 1, e.openMatchID)
	if e.foreign == nil {
		b = appendText(b, 2, e.ID)
		b = appendInteger(b, 3, e.epoch)
		b = appendText(b, 4, e.deployment)
	}
	var stamp [24]byte
	b = appendMessage(b, 5, appendInteger(appendInteger(stamp[:0], 1, uint64(e.QueuedAt.Unix())), 2, uint64(e.QueuedAt.Nanosecond())))
	for i := range e.Players {
		b = appendText(b, 6, e.Players[i].ID)
	}
	return b
}

func appendText(b []byte, field protowire.Number, text string) []byte {
	return protowire.AppendString(protowire.AppendTag(b, field, protowire.BytesType), text)
}

func appendMessage(b []byte, field protowire.Number, encoded []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), encoded)
}

func appendInteger(b []byte, field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(b, field, protowire.VarintType), value)
}

func appendDouble(b []byte, field protowire.Number, value float64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(b, field, protowire.Fixed64Type), math.Float64bits(value))
}
