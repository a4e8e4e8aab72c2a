package search

import "github.com/lineup-mm/lineup/mmf/internal/teams"

// Candidate is a ticket that might join the anchor.
type Candidate struct {
	teams.Party
	// Distance, and on a tie the lower Rank, says which of two candidates is more wanted.
	Distance float64
	Rank     int32
	// Window counts only in a mutual request.
	Window float64
}

func (c *Candidate) before(other *Candidate) bool {
	return c.Distance < other.Distance || c.Distance == other.Distance && c.Rank < other.Rank
}

// Source supplies one search with candidates. A search asks only for as many as it needs.
type Source interface {
	// Next sets c to the most wanted party of the size that it has not given yet, or returns false.
	// In a playlist with roles it is also asked for the RoleShelves, and gives those apart from the sizes.
	Next(size int, c *Candidate) bool
}

// queue is the candidates of one party size that have been drawn from the source, most wanted first.
type queue struct {
	candidates    []Candidate
	used, drained bool
}

// peek returns the candidate of the size at a position in its queue, if there is one within reach.
// The pointer is valid until the queue next grows.
func (s *Searcher) peek(size, position int, reach float64) *Candidate {
	q := &s.queues[size]
	for position >= len(q.candidates) {
		if q.drained {
			return nil
		}
		if !q.used {
			q.used, s.drawnFrom = true, append(s.drawnFrom, size)
		}
		q.candidates = append(q.candidates, Candidate{})
		drawn := &q.candidates[len(q.candidates)-1]
		q.drained = !s.source.Next(size, drawn)
		if q.drained || s.request.Mutual && drawn.Distance > drawn.Window || s.leavesOut(drawn.Ticket) {
			q.candidates = q.candidates[:len(q.candidates)-1]
			if q.drained || !s.spend() {
				return nil
			}
		}
	}
	if c := &q.candidates[position]; c.Distance <= reach {
		return c
	}
	return nil
}

// count returns how many candidates of the size are within reach from a position on, up to enough.
func (s *Searcher) count(size, position int, reach float64, enough int) int {
	if enough == 0 || s.peek(size, position+enough-1, reach) != nil {
		return enough
	}
	candidates, n := s.queues[size].candidates, 0
	for position+n < len(candidates) && candidates[position+n].Distance <= reach {
		n++
	}
	return n
}

// fewCandidates reports whether the source has so few that every choice among them must be tried.
func (s *Searcher) fewCandidates() bool {
	s.allow(exhaustiveCandidates)
	left := exhaustiveCandidates
	for _, size := range s.sizes {
		if left -= s.count(size, 0, s.alone().window, left+1); left < 0 {
			return false
		}
	}
	return !s.gaveUp
}
