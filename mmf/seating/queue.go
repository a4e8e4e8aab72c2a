package seating

import (
	"container/list"
	"maps"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/search"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Queue holds tickets in the order in which a function would like to use them, and makes legal matches of them.
// It keeps every hard rule and each ticket's latency ramp, and pays no heed to skill, except to make even sides.
// It is not safe for concurrent use.
type Queue struct {
	shape    *sizes.Shape
	now      time.Time
	tickets  []*mmf.Ticket
	waiting  map[*mmf.Ticket]*waiter
	searcher *search.Searcher
	proposer *teams.Proposer
	budget   search.Budget
	heads    heads
}

// line is the tickets that could share a match, in order, with one list of teams.Party for each party size and each shelf of a role.
type line struct {
	region  string
	shelves map[int]*list.List
}

type waiter struct {
	party  teams.Party
	lines  []*line // nearest region first
	places []place
}

type place struct {
	shelf   *list.List
	element *list.Element
}

func (w *waiter) join(l *line, shelves []int) {
	w.lines = append(w.lines, l)
	for _, shelf := range shelves {
		if l.shelves[shelf] == nil {
			l.shelves[shelf] = list.New()
		}
		w.places = append(w.places, place{l.shelves[shelf], l.shelves[shelf].PushBack(&w.party)})
	}
}

// NewQueue returns a queue of the tickets, the most wanted first. It leaves out those that can never play.
func NewQueue(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) *Queue {
	q := &Queue{shape: sizes.Of(p), now: now, tickets: slices.Clone(tickets), waiting: make(map[*mmf.Ticket]*waiter, len(tickets))}
	type lineKey struct{ attributes, region string }
	lines, sizes := map[lineKey]*line{}, map[int]bool{1: true}
	var regions []mmf.Ping
	table := ruleeval.NewPartitioned(p, now)
	for index, t := range tickets {
		attributes, agreed := rules.MatchKey(p, t)
		size, waited, fit := len(t.Players), now.Sub(t.QueuedAt), true
		shelves := append(make([]int, 0, 8), size)
		if table != nil {
			fit = table.Enter(t)
			shelves = slices.AppendSeq(shelves, search.RoleShelves(p, table.ShelvesOf(int32(index)), size))
		}
		if !agreed || !fit || size > p.Party.MaxSize {
			continue
		}
		w := &waiter{party: teams.PartyOf(p, t, index)}
		q.waiting[t], sizes[size] = w, true
		regions = rules.AppendRegions(regions[:0], t, p.Latency.At(waited))
		for _, ping := range regions {
			if !ruleeval.Reaches(p, t, ping.Region, waited) {
				continue
			}
			key := lineKey{attributes, ping.Region}
			if lines[key] == nil {
				lines[key] = &line{region: ping.Region, shelves: map[int]*list.List{}}
			}
			w.join(lines[key], shelves)
		}
	}
	q.searcher = search.NewSearcher(p, slices.Sorted(maps.Keys(sizes)), conflict.Among(p, tickets, now), table, func() bool { return false })
	q.proposer, q.budget, q.heads.next = teams.NewProposer(p), search.NewBudget(len(tickets), now), map[int]*list.Element{}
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
	request := search.Request{Goal: q.shape.Goal(q.now.Sub(anchor.QueuedAt)), Anchor: search.Candidate{Party: w.party}}
	seating, region := q.searcher.FindAnywhere(&request, &q.budget, len(w.lines), func(region int) (string, search.Source) {
		q.heads.start(w.lines[region], w.party.Ticket)
		return w.lines[region].region, &q.heads
	})
	if seating == nil {
		return proposal, false
	}
	for _, party := range seating.Parties {
		t := q.tickets[party.Ticket]
		for _, at := range q.waiting[t].places {
			at.shelf.Remove(at.element)
		}
		delete(q.waiting, t)
	}
	return q.proposer.Propose(seating, q.tickets, w.lines[region].region), true
}

// heads reads a line from its front, leaving out the anchor.
type heads struct {
	next   map[int]*list.Element
	anchor int32
}

func (h *heads) start(l *line, anchor int32) {
	h.anchor = anchor
	clear(h.next)
	for size, parties := range l.shelves {
		h.next[size] = parties.Front()
	}
}

func (h *heads) Next(size int, c *search.Candidate) bool {
	for element := h.next[size]; element != nil; element = element.Next() {
		if party := element.Value.(*teams.Party); party.Ticket != h.anchor {
			*c, h.next[size] = search.Candidate{Party: *party, Rank: party.Ticket}, element.Next()
			return true
		}
	}
	return false
}
