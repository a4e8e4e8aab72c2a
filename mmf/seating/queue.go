package seating

import (
	"container/list"
	"maps"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/clash"
	"github.com/lineup-mm/lineup/mmf/internal/fill"
	"github.com/lineup-mm/lineup/mmf/internal/seat"
	"github.com/lineup-mm/lineup/mmf/internal/shape"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Queue holds tickets in the order in which a function would like to use them, and makes legal matches of them.
// It keeps every hard rule and each ticket's latency ramp, and pays no heed to skill, except to make even sides.
// It is not safe for concurrent use.
type Queue struct {
	shape    *shape.Shape
	now      time.Time
	tickets  []*mmf.Ticket
	waiting  map[*mmf.Ticket]*waiter
	searcher *fill.Searcher
	proposer *seat.Proposer
	ration   fill.Ration
	heads    heads
}

// line is the tickets that could share a match, in order, with one list of seat.Party for each party size.
type line struct {
	region string
	bySize map[int]*list.List
}

type waiter struct {
	party  seat.Party
	places []place // nearest region first
}

type place struct {
	line    *line
	element *list.Element
}

// NewQueue returns a queue of the tickets, the most wanted first. It leaves out those that can never play.
func NewQueue(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) *Queue {
	q := &Queue{shape: shape.Of(p), now: now, tickets: slices.Clone(tickets), waiting: make(map[*mmf.Ticket]*waiter, len(tickets))}
	type lineKey struct{ attributes, region string }
	lines, sizes := map[lineKey]*line{}, map[int]bool{1: true}
	var regions []mmf.Ping
	for index, t := range tickets {
		attributes, agreed := rules.MatchKey(p, t)
		size := len(t.Players)
		if !agreed || size > p.Party.MaxSize {
			continue
		}
		w := &waiter{party: seat.PartyOf(p, t, index)}
		q.waiting[t], sizes[size] = w, true
		regions = rules.AppendRegions(regions[:0], t, p.Latency.At(now.Sub(t.QueuedAt)))
		for _, ping := range regions {
			key := lineKey{attributes, ping.Region}
			if lines[key] == nil {
				lines[key] = &line{region: ping.Region, bySize: map[int]*list.List{}}
			}
			l := lines[key]
			if l.bySize[size] == nil {
				l.bySize[size] = list.New()
			}
			w.places = append(w.places, place{l, l.bySize[size].PushBack(&w.party)})
		}
	}
	q.searcher = fill.NewSearcher(p, slices.Sorted(maps.Keys(sizes)), clash.Among(p, tickets, now), func() bool { return false })
	q.proposer, q.ration, q.heads.next = seat.NewProposer(p), fill.NewRation(len(tickets), now), map[int]*list.Element{}
	return q
}

// Take makes a match of the anchor and the earliest tickets that will do, and takes them all out of the queue.
// It is the largest match that the anchor's wait allows, in the anchor's nearest region that has one.
// It is not ok if there is none, or if the anchor is no longer in the queue.
func (q *Queue) Take(anchor *mmf.Ticket) (proposal mmf.Proposal, ok bool) {
	w := q.waiting[anchor]
	if w == nil {
		return proposal, false
	}
	request := fill.Request{Goal: q.shape.Goal(q.now.Sub(anchor.QueuedAt)), Anchor: fill.Candidate{Party: w.party}}
	seating, region := q.searcher.FindAnywhere(&request, &q.ration, len(w.places), func(region int) fill.Source {
		q.heads.start(w.places[region].line, w.party.Ticket)
		return &q.heads
	})
	if seating == nil {
		return proposal, false
	}
	for _, party := range seating.Parties {
		t := q.tickets[party.Ticket]
		for _, at := range q.waiting[t].places {
			at.line.bySize[len(t.Players)].Remove(at.element)
		}
		delete(q.waiting, t)
	}
	return q.proposer.Propose(seating, q.tickets, w.places[region].line.region), true
}

// heads reads a line from its front, leaving out the anchor.
type heads struct {
	next   map[int]*list.Element
	anchor int32
}

func (h *heads) start(l *line, anchor int32) {
	h.anchor = anchor
	clear(h.next)
	for size, parties := range l.bySize {
		h.next[size] = parties.Front()
	}
}

func (h *heads) Next(size int, c *fill.Candidate) bool {
	for element := h.next[size]; element != nil; element = element.Next() {
		if party := element.Value.(*seat.Party); party.Ticket != h.anchor {
			*c, h.next[size] = fill.Candidate{Party: *party, Rank: party.Ticket}, element.Next()
			return true
		}
	}
	return false
}
