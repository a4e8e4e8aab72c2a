package localcore

import (
	"crypto/rand"
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/filter"
)

// indexKey is where the real core keeps its list of tickets, among the tickets themselves.
const indexKey = "allTickets"

// assignedLife is how long a ticket outlives its latest assignment, as in Open Match's Helm chart.
const assignedLife = 10 * time.Minute

// pool is the core's storage: tickets here, and backfills in backfills.go.
type pool struct {
	clock                        clockwork.Clock
	pendingTimeout, backfillLife time.Duration

	mu      sync.RWMutex
	tickets map[string]*ticket
	// index holds the tickets that a query may find, each at its own position. Assigned ones never return to it.
	index []*ticket
	// expiries lists the assignments in the order that they were made.
	expiries  []expiry
	backfills map[string]*backfill
}

type ticket struct {
	id        string
	fields    *openmatch.SearchFields
	createdAt time.Time
	// encoded is the ticket as it was created, kept so that a query costs no marshalling. It never changes.
	encoded []byte

	// position is -1 when the ticket is not in the index.
	position     int
	pendingUntil time.Time
	assignment   *openmatch.Assignment
	// expiresAt is set with assignment.
	expiresAt time.Time
	// changed is made for the first watcher, and closed by the next assignment or the deletion.
	changed chan struct{}
}

type expiry struct {
	id string
	at time.Time
}

func newPool(options Options) *pool {
	return &pool{
		clock:          options.Clock,
		pendingTimeout: options.PendingReleaseTimeout,
		backfillLife:   options.PendingReleaseTimeout * 8 / 10,
		tickets:        map[string]*ticket{},
		backfills:      map[string]*backfill{},
	}
}

// newID is as long as the real core's ids.
func newID() string { return strings.ToLower(rand.Text()[:20]) }

// create gives the message its id and creation time, and stores it.
func (p *pool) create(message *openmatch.Ticket) error {
	now := p.clock.Now()
	message.Id, message.CreateTime = newID(), timestamppb.New(now)
	encoded, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	// Every query compares every ticket's tags, which is far quicker when equal ones share their memory.
	for i, tag := range message.GetSearchFields().GetTags() {
		message.SearchFields.Tags[i] = unique.Make(tag).Value()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t := &ticket{id: message.GetId(), fields: message.GetSearchFields(), createdAt: now.Round(0), encoded: encoded, position: len(p.index)}
	p.tickets[t.id] = t
	p.index = append(p.index, t)
	return nil
}

// get returns nil for a ticket that is unknown, deleted or expired.
func (p *pool) get(id string) *openmatch.Ticket {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.find(id).message()
}

func (p *pool) find(id string) *ticket {
	t := p.tickets[id]
	if t == nil || t.assignment != nil && !p.clock.Now().Before(t.expiresAt) {
		return nil
	}
	return t
}

func (t *ticket) message() *openmatch.Ticket {
	if t == nil {
		return nil
	}
	message := &openmatch.Ticket{}
	_ = proto.Unmarshal(t.encoded, message) // These bytes came from Marshal.
	message.Assignment = t.assignment
	return message
}

func (p *pool) delete(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if id == indexKey {
		// The real core uses ids as Redis keys, so this one hides every waiting ticket for good.
		for len(p.index) > 0 {
			p.unindex(p.index[0])
		}
	}
	if t := p.tickets[id]; t != nil {
		p.remove(t)
	}
}

func (p *pool) remove(t *ticket) {
	p.unindex(t)
	delete(p.tickets, t.id)
	t.wakeWatchers()
}

func (p *pool) unindex(t *ticket) {
	if t.position < 0 {
		return
	}
	end := len(p.index) - 1
	last := p.index[end]
	p.index[t.position], last.position = last, t.position
	p.index[end], t.position = nil, -1
	p.index = p.index[:end]
}

func (t *ticket) wakeWatchers() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// visible returns the tickets that a query finds. The caller may read only their ids and encodings.
func (p *pool) visible(wanted filter.Filter) []*ticket {
	now := p.clock.Now()
	p.mu.RLock()
	defer p.mu.RUnlock()
	var found []*ticket
	for _, t := range p.index {
		if !now.Before(t.pendingUntil) && wanted.Keeps(t.fields, t.createdAt) {
			found = append(found, t)
		}
	}
	return found
}

// hold makes tickets pending.
func (p *pool) hold(ids []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setPendingUntil(ids, p.clock.Now().Add(p.pendingTimeout))
}

func (p *pool) release(ids []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setPendingUntil(ids, time.Time{})
}

func (p *pool) setPendingUntil(ids []string, until time.Time) {
	for _, id := range ids {
		if t := p.tickets[id]; t != nil {
			t.pendingUntil = until
		}
	}
}

func (p *pool) releaseAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.index {
		t.pendingUntil = time.Time{}
	}
}

// assign returns the ids that it could not find, and assigns the rest.
func (p *pool) assign(groups []*openmatch.AssignmentGroup) (missing []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, group := range groups {
		for _, id := range group.GetTicketIds() {
			if p.assignOne(id, group.GetAssignment()) == nil {
				missing = append(missing, id)
			}
		}
	}
	return missing
}

func (p *pool) assignOne(id string, assignment *openmatch.Assignment) *ticket {
	t := p.find(id)
	if t == nil {
		return nil
	}
	p.unindex(t)
	t.fields = nil // No query will read them again.
	t.assignment, t.expiresAt = assignment, p.clock.Now().Add(assignedLife)
	p.expiries = append(p.expiries, expiry{t.id, t.expiresAt})
	t.wakeWatchers()
	p.sweepTickets()
	return t
}

// sweepTickets frees the memory of expired tickets, which find already hides.
func (p *pool) sweepTickets() {
	now := p.clock.Now()
	for len(p.expiries) > 0 && !now.Before(p.expiries[0].at) {
		if t := p.tickets[p.expiries[0].id]; t != nil && !now.Before(t.expiresAt) {
			p.remove(t)
		}
		p.expiries = p.expiries[1:]
	}
}

// sighting is a ticket's assignment at one moment.
type sighting struct {
	assignment *openmatch.Assignment
	expiresAt  time.Time
	changed    <-chan struct{}
}

func (p *pool) watch(id string) (seen sighting, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.find(id)
	if t == nil {
		return sighting{}, false
	}
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return sighting{t.assignment, t.expiresAt, t.changed}, true
}
