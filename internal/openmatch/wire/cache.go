package wire

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// keptUnseen is how long a ticket is remembered after it was last in a pool. One that was only pending is back by then.
const keptUnseen = 5 * time.Second

// cache has tickets as one playlist sees them, by their ids in Open Match.
//
// Open Match cannot edit a ticket and never gives an id twice, so what is here cannot go out of date.
// It does not say who is waiting: every read asks the core that. It is safe for concurrent use.
type cache struct {
	mu      sync.Mutex
	decoder decoder
	byID    map[string]*cached
	// order has them as they were decoded, which is also how they lie in memory.
	order []*cached
	// holders has the tickets that use a Lineup id or a player id.
	holders map[string][]*cached
	bytes   int
	// pools counts the pools that have been made.
	pools uint64
}

type cached struct {
	// seenAt is in Unix nanoseconds, and pool is the number of the last pool that had it.
	seenAt int64
	pool   uint64
	// contested marks one that has shared an id or a player with another. Only those are compared for each pass.
	contested, forgotten bool
	// fault is kept so that a malformed ticket is not fetched again and again.
	fault error
	entry
	bytes int
}

func newCache(p *playlist.Playlist, deployment string) *cache {
	return &cache{decoder: decoder{playlist: p, deployment: deployment}, byID: map[string]*cached{}, holders: map[string][]*cached{}}
}

// size is how many bytes its tickets took to fetch.
func (c *cache) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// lookUp appends the tickets that it has to found, and puts the other ids in missing.
func (c *cache) lookUp(found []*cached, ids [][]byte, missing map[string]bool) []*cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		if t := c.byID[string(id)]; t != nil {
			found = append(found, t)
		} else {
			missing[string(id)] = true
		}
	}
	return found
}

// decode appends some encoded tickets to found, and keeps those that are new.
func (c *cache) decode(found []*cached, tickets [][]byte, now time.Time) []*cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, encoded := range tickets {
		t := c.byID[c.decoder.id(encoded)]
		if t == nil {
			t = &cached{bytes: len(encoded), seenAt: now.UnixNano()}
			if err := c.decoder.ticket(encoded, &t.entry); err != nil {
				t.Ticket, t.fault = mmf.Ticket{}, fmt.Errorf("ticket %q: %w", t.openMatchID, err)
			}
			c.keep(t)
		}
		found = append(found, t)
	}
	// The decoder's messages point into the page, which may be very large.
	c.decoder = decoder{playlist: c.decoder.playlist, deployment: c.decoder.deployment}
	return found
}

// pool returns what a pass may match of the tickets that a read found, and forgets those that have long been gone.
func (c *cache) pool(found []*cached, now time.Time) *Pool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pools++
	seenAt := now.UnixNano()
	for _, t := range found {
		if t.forgotten { // Another read ended while this one ran.
			if c.byID[t.openMatchID] == nil {
				c.keep(t)
			}
			t = c.byID[t.openMatchID]
		}
		t.pool, t.seenAt = c.pools, seenAt
	}
	p := &Pool{entries: make([]*entry, 0, len(found)), Tickets: make([]*mmf.Ticket, 0, len(found))}
	var rivals []*entry
	for _, t := range c.order {
		switch {
		case t.pool != c.pools:
			if time.Duration(seenAt-t.seenAt) > keptUnseen {
				c.forget(t)
			}
		case t.fault != nil:
			p.Malformed, p.FirstFault = p.Malformed+1, cmp.Or(p.FirstFault, t.fault)
		case t.contested:
			rivals = append(rivals, &t.entry)
		default:
			p.add(&t.entry)
		}
	}
	if len(c.order) > len(c.byID) {
		c.order = slices.DeleteFunc(c.order, func(t *cached) bool { return t.forgotten })
	}
	p.addNewest(rivals)
	return p
}

func (c *cache) keep(t *cached) {
	c.byID[t.openMatchID], c.order, c.bytes, t.forgotten = t, append(c.order, t), c.bytes+t.bytes, false
	for name := range t.names() {
		holders := c.holders[name]
		// Any holder after the first was marked when it came.
		if len(holders) > 0 && holders[0] != t {
			t.contested, holders[0].contested = true, true
		}
		c.holders[name] = append(holders, t)
	}
}

func (c *cache) forget(t *cached) {
	delete(c.byID, t.openMatchID)
	c.bytes, t.forgotten = c.bytes-t.bytes, true
	for name := range t.names() {
		if others := slices.DeleteFunc(c.holders[name], func(holder *cached) bool { return holder == t }); len(others) > 0 {
			c.holders[name] = others
		} else {
			delete(c.holders, name)
		}
	}
}

// names yields what no two tickets of a pass may share.
func (t *cached) names() iter.Seq[string] {
	return func(yield func(string) bool) {
		more := t.fault == nil && yield(t.ID)
		for i := 0; more && i < len(t.Players); i++ {
			more = yield(t.Players[i].ID)
		}
	}
}
