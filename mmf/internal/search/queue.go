package search

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// fewCandidates is the most candidates among which a search tries every choice, whatever its share of the budget.
const fewCandidates = 14

// queues keep what an attempt has drawn from its source, since it goes over the same candidates many times.
type queues struct {
	source  pool.Source
	byShelf []queue
	used    []int // the shelves that this attempt has drawn from
	// mutual wants the spread along the lane within every member's window.
	mutual bool
}

// queue is one shelf's candidates, most wanted first.
type queue struct {
	candidates    []pool.Candidate
	used, drained bool
}

// draw starts on the candidates of an attempt.
func (s *Searcher) draw(place pool.Place) {
	for _, shelf := range s.used {
		s.byShelf[shelf] = queue{candidates: s.byShelf[shelf].candidates[:0]}
	}
	r := &s.request
	s.used, s.sawTies, s.mutual = s.used[:0], false, s.set.Mutual && r.Open == nil
	if r.Open != nil {
		reach := math.Inf(1)
		if s.narrow {
			reach = teams.SafeGap(s.match.Floor) / 2
		}
		s.oldest.Start(r.Open, reach)
		s.source = s.oldest
		return
	}
	window := r.Anchor.Window
	if r.Reach != nil {
		window = min(window, *r.Reach)
	}
	s.walk.Start(place, window, s.narrow)
	s.source = s.walk
	if s.sorted != nil {
		s.sorted.Start(r.Anchor, s.shape.Seats())
		s.source = s.sorted
	}
}

// peek returns the candidate at a position on a shelf, if there is one within reach.
// The pointer is valid until that shelf's queue next grows.
func (s *Searcher) peek(shelf, position int, reach float64) *pool.Candidate {
	q := &s.byShelf[shelf]
	for position >= len(q.candidates) {
		if q.drained {
			return nil
		}
		if !q.used {
			q.used = true
			s.used = append(s.used, shelf)
		}
		switch c := s.source.Next(shelf); {
		case c.Entry == nil:
			q.drained = true
		case s.suits(&c):
			q.candidates = append(q.candidates, c)
		case !s.spend():
			return nil
		}
	}
	if c := &q.candidates[position]; c.Distance <= reach {
		return c
	}
	return nil
}

// suits reports whether a candidate could be in the match, whoever else joins.
func (s *Searcher) suits(c *pool.Candidate) bool {
	m, r := &s.match, &s.request
	switch {
	case c.Entry == r.Anchor, s.mutual && c.Distance > c.Window:
		return false
	case int(c.Stage) < m.Stage && !s.set.ByOldest:
		return false
	default:
		return (r.Only == nil || r.Only(c.Entry)) && s.set.Suits(m, c.Party)
	}
}

// count returns how many candidates of a party size are within reach from a position on, up to enough.
func (s *Searcher) count(size, position int, reach float64, enough int) int {
	shelf := s.pool.SizeShelf(size)
	if enough == 0 || s.peek(shelf, position+enough-1, reach) != nil {
		return enough
	}
	candidates, n := s.byShelf[shelf].candidates, 0
	for position+n < len(candidates) && candidates[position+n].Distance <= reach {
		n++
	}
	return n
}

// fewCandidates reports whether the candidates are few, or leave no choice. It also returns how many players they
// have beyond what the match takes.
func (s *Searcher) fewCandidates() (spare int, few bool) {
	s.allow(fewCandidates)
	s.restart()
	tickets := 0
	spare = s.match.Players - s.players
	for _, size := range s.sizes {
		n := s.count(size, 0, math.Inf(1), max(fewCandidates-tickets, -spare/size)+1)
		tickets += n
		spare += n * size
		if tickets > fewCandidates && spare > 0 {
			return 0, false
		}
	}
	return spare, !s.gaveUp
}
