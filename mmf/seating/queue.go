package seating

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/search"
)

// Queue holds tickets in the order in which a function would like to use them, and makes legal matches of them.
// It keeps every hard rule and each ticket's latency ramp, and pays no heed to skill, except to make even sides.
// It is not safe for concurrent use.
type Queue struct {
	pool     *pool.Pool
	entries  map[*mmf.Ticket]*pool.Entry
	searcher *search.Searcher
}

// NewQueue returns a queue of the tickets, the most wanted first. It leaves out those that can never play.
func NewQueue(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) *Queue {
	index := pool.InOrder(mmf.Pass{Playlist: p, Tickets: tickets, Now: now}, constraint.Options{})
	q := &Queue{pool: index, entries: make(map[*mmf.Ticket]*pool.Entry, len(tickets)), searcher: search.New(context.Background(), index)}
	for i := range index.Entries {
		q.entries[index.Set.Tickets[i]] = &index.Entries[i]
	}
	return q
}

// Take makes a match of the anchor and the earliest tickets that will do, and takes them all out of the queue.
// It is the largest match that the anchor's wait allows, in the anchor's nearest region that has one.
// It is not ok if there is none, or if the anchor is no longer in the queue.
func (q *Queue) Take(anchor *mmf.Ticket) (proposal mmf.Proposal, ok bool) {
	e := q.entries[anchor]
	if e == nil || q.pool.Taken(e.Ticket) {
		return proposal, false
	}
	match := q.searcher.Turn(e)
	if match == nil {
		return proposal, false
	}
	return q.searcher.Take(match), true
}
