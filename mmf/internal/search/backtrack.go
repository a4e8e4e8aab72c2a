package search

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/pool"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// closed is a cursor past the end of any queue.
const closed = -1

// backtracking is the state of a choice among the candidates of each party size.
type backtracking struct {
	// mix counts the joiners by size, and spare the candidates who could follow them.
	mix, spare sizes.Mix
	// cursors is a stack of frames, each a position in the queue of every size.
	cursors []int
	// reached is the most joiners that a fill has got together.
	reached int
	// strained says that the attempt went beyond a fill, and sawTies that it met a party that was tied to another.
	strained, sawTies bool
	// untiedOnly passes over every such party.
	untiedOnly bool
}

// span is the joiners' extreme ratings, and the narrowest window that has to cover them. Only mutual windows narrow it.
type span struct{ low, high, window float64 }

// restart leaves only the anchor chosen, and one frame of cursors at the head of every queue.
// It is not ok if the anchor cannot join those who hold seats.
func (s *Searcher) restart() (alone span, ok bool) {
	s.match.Truncate(s.match.Held)
	s.cursors = s.cursors[:0]
	for _, size := range s.sizes {
		s.mix[size] = 0
		s.cursors = append(s.cursors, 0)
	}
	for _, size := range s.pool.Sizes[len(s.sizes):] {
		s.mix[size], s.spare[size] = 0, 0
	}
	alone = span{low: math.Inf(1), high: math.Inf(-1), window: math.Inf(1)}
	if s.request.Anchor == nil {
		return alone, true
	}
	return s.choose(alone, s.request.Anchor)
}

// choose adds a party to the match, unless that breaks something that no later choice could mend.
func (s *Searcher) choose(g span, e *pool.Entry) (joined span, ok bool) {
	if s.mutual {
		g = span{min(g.low, e.Rating), max(g.high, e.Rating), min(g.window, e.Window)}
		if g.high-g.low > g.window {
			return g, false
		}
	}
	if !s.set.Add(&s.match, e.Party) {
		return g, false
	}
	s.mix[e.Size]++
	return g, true
}

func (s *Searcher) unchoose() {
	m := &s.match
	s.mix[m.Parties[m.Last()].Size]--
	m.Truncate(m.Last())
}

// mayBeSeated reports whether the party that was chosen last could have a side, given the right company.
func (s *Searcher) mayBeSeated() bool {
	tied := len(s.match.Ties[s.match.Last()]) > 0
	s.sawTies = s.sawTies || tied
	return (!tied || !s.untiedOnly) && s.seater.CanSeat(&s.match, s.players)
}

// dive takes the most wanted candidates that there is room for, in the hope that their sizes work out.
// When they do it has found what backtrack would, with none of the arithmetic.
func (s *Searcher) dive() bool {
	m := &s.match
	g, ok := s.restart()
	for ok && m.Players < s.players {
		_, c := s.next(s.cursors, g)
		if c == nil {
			break
		}
		joined, chosen := s.choose(g, c.Entry)
		if chosen && (len(m.Ties[m.Last()]) == 0 || s.mayBeSeated()) {
			g = joined
			continue
		}
		if chosen {
			s.unchoose()
		}
		ok = s.spend()
	}
	s.reached = max(s.reached, m.Players)
	return m.Players == s.players && s.seat()
}

// sizesAddUp reports whether the fill that just failed had parties that make up the teams.
func (s *Searcher) sizesAddUp() bool {
	m := &s.match
	clear(s.spare)
	return m.Players == s.players && s.shape.Largest(s.mix, s.spare, sizes.Goal{Fewest: s.players, Most: s.players, Mismatch: m.Mismatch}) > 0
}

// seat judges a complete match, and gives it sides.
func (s *Searcher) seat() bool {
	m := &s.match
	seated := s.set.Holds(m) && s.seater.Seat(m)
	m.Shape = s.shape // Holds may have changed it
	return seated
}

// backtrack tries the sets of candidates in order, those with the more wanted members first.
func (s *Searcher) backtrack() bool {
	g, ok := s.restart()
	return ok && s.completable(s.cursors, g) && s.extend(g)
}

// extend completes the match with the candidates from the top frame of cursors on.
func (s *Searcher) extend(g span) bool {
	if s.match.Players == s.players {
		return s.seat()
	}
	top := len(s.cursors)
	for s.spend() {
		cursors := s.cursors[top-len(s.sizes) : top]
		class, c := s.next(cursors, g)
		if c == nil {
			break
		}
		joined, ok := s.choose(g, c.Entry)
		if !ok {
			continue
		}
		switch {
		case !s.completable(cursors, joined):
			if joined.window == g.window {
				// The sizes do not add up, and a later party of this size would have even fewer to choose from.
				cursors[class] = closed
			}
		case s.mayBeSeated():
			s.cursors = append(s.cursors, cursors...)
			if s.extend(joined) {
				return true
			}
			s.cursors = s.cursors[:top]
		}
		s.unchoose()
	}
	return false
}

// next moves past the most wanted candidate that the match has room for, and returns it with the index of its size.
func (s *Searcher) next(cursors []int, g span) (class int, best *pool.Candidate) {
	for i, size := range s.sizes {
		if s.match.Players+size > s.players {
			break
		}
		if cursors[i] == closed {
			continue
		}
		if c := s.peek(s.pool.SizeShelf(size), cursors[i], g.window); c != nil && (best == nil || c.Before(best)) {
			class, best = i, c
		}
	}
	if best != nil {
		cursors[class]++
	}
	return class, best
}

// completable reports whether the party sizes from the cursors on can bring the joiners to a whole match.
// A pool of duos for five-a-side is thus refused at once, without trying any set of them.
func (s *Searcher) completable(cursors []int, g span) bool {
	return s.reachable(cursors, g, s.players, s.players) > 0
}

// largest returns the most joiners, up to so many, that the candidates' sizes allow, or 0.
func (s *Searcher) largest(most int) int {
	g, ok := s.restart()
	if !ok {
		return 0
	}
	return s.reachable(s.cursors, g, s.match.Fewest, most)
}

func (s *Searcher) reachable(cursors []int, g span, fewest, most int) int {
	m := &s.match
	for i, size := range s.sizes {
		s.spare[size] = 0
		if cursors[i] != closed {
			s.spare[size] = s.count(size, cursors[i], g.window, max(most-m.Players, 0)/size)
		}
	}
	players := s.shape.Largest(s.mix, s.spare, sizes.Goal{Fewest: fewest, Most: most, Mismatch: m.Mismatch})
	m.Work += s.shape.TakeWork()
	return players
}
