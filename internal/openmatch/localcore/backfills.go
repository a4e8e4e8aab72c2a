package localcore

import (
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/filter"
)

// errStale drops a match whose backfill has changed or gone since the function saw it.
var errStale = errors.New("the backfill is stale")

type backfill struct {
	// message is replaced and never changed, so it may be sent without the lock.
	message *openmatch.Backfill
	// attached are the tickets that the next acknowledgement assigns. Releasing or assigning them does not detach them.
	attached []string
	// expiresAt is moved only by an acknowledgement.
	expiresAt time.Time
}

func (p *pool) expired(b *backfill) bool { return !p.clock.Now().Before(b.expiresAt) }

func backfillNotFound(id string) error {
	return status.Errorf(codes.NotFound, "backfill %q was not found", id)
}

func (p *pool) liveBackfill(id string) (*backfill, error) {
	b := p.backfills[id]
	if b == nil {
		return nil, backfillNotFound(id)
	}
	if p.expired(b) {
		return nil, status.Errorf(codes.Unavailable, "backfill %q has expired", id)
	}
	return b, nil
}

func (p *pool) createBackfill(sent *openmatch.Backfill, attached []string) *openmatch.Backfill {
	now := p.clock.Now()
	message := proto.CloneOf(sent)
	message.Id, message.CreateTime, message.Generation = newID(), timestamppb.New(now), 1
	p.mu.Lock()
	defer p.mu.Unlock()
	p.backfills[message.GetId()] = &backfill{message: message, attached: attached, expiresAt: now.Add(p.backfillLife)}
	return message
}

// getBackfill finds an expired backfill too, until a cycle sweeps it.
func (p *pool) getBackfill(id string) (*openmatch.Backfill, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if b := p.backfills[id]; b != nil {
		return b.message, nil
	}
	return nil, backfillNotFound(id)
}

func (p *pool) updateBackfill(sent *openmatch.Backfill) (*openmatch.Backfill, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b, err := p.liveBackfill(sent.GetId())
	if err != nil {
		return nil, err
	}
	b.revise(sent)
	b.message.PersistentField = sent.GetPersistentField()
	p.setPendingUntil(b.attached, time.Time{})
	b.attached = nil
	return b.message, nil
}

// revise starts the next generation, with the sent search fields and extensions.
func (b *backfill) revise(sent *openmatch.Backfill) {
	b.message = &openmatch.Backfill{
		Id:              b.message.GetId(),
		CreateTime:      b.message.GetCreateTime(),
		PersistentField: b.message.GetPersistentField(),
		Generation:      b.message.GetGeneration() + 1,
		SearchFields:    sent.GetSearchFields(),
		Extensions:      sent.GetExtensions(),
	}
}

func (p *pool) deleteBackfill(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removeBackfill(id)
}

func (p *pool) removeBackfill(id string) {
	if b := p.backfills[id]; b != nil {
		p.setPendingUntil(b.attached, time.Time{})
		delete(p.backfills, id)
	}
}

func (p *pool) acknowledgeBackfill(id string, assignment *openmatch.Assignment) (*openmatch.AcknowledgeBackfillResponse, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b, err := p.liveBackfill(id)
	if err != nil {
		return nil, err
	}
	response := &openmatch.AcknowledgeBackfillResponse{Backfill: b.message}
	for _, ticketID := range b.attached {
		if t := p.assignOne(ticketID, assignment); t != nil {
			response.Tickets = append(response.Tickets, t.message())
		}
	}
	b.attached, b.expiresAt = nil, p.clock.Now().Add(p.backfillLife)
	return response, nil
}

// applyBackfill creates or updates the backfill of an accepted match, and attaches the match's tickets.
func (p *pool) applyBackfill(match *openmatch.Match) error {
	sent := match.GetBackfill()
	if sent.GetId() == "" {
		match.Backfill = p.createBackfill(sent, ticketIDs(match))
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if b := p.backfills[sent.GetId()]; b == nil || b.message.GetGeneration() != sent.GetGeneration() {
		p.setPendingUntil(ticketIDs(match), time.Time{})
		return errStale
	}
	b, err := p.liveBackfill(sent.GetId())
	if err != nil {
		return err
	}
	b.revise(sent)
	b.attached = append(b.attached, ticketIDs(match)...)
	return nil
}

func (p *pool) visibleBackfills(wanted filter.Filter) []*openmatch.Backfill {
	p.mu.RLock()
	defer p.mu.RUnlock()
	var found []*openmatch.Backfill
	for _, b := range p.backfills {
		if !p.expired(b) && wanted.Keeps(b.message.GetSearchFields(), b.message.GetCreateTime().AsTime()) {
			found = append(found, b.message)
		}
	}
	return found
}

// sweep deletes what has expired. It runs when a cycle ends.
func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sweepTickets()
	for id, b := range p.backfills {
		if p.expired(b) {
			p.removeBackfill(id)
		}
	}
}

func ticketIDs(match *openmatch.Match) []string {
	ids := make([]string, len(match.GetTickets()))
	for i, t := range match.GetTickets() {
		ids[i] = t.GetId()
	}
	return ids
}
