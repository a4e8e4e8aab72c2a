package search

import (
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// closed is a cursor past the end of any queue.
const closed = -1

// group sums up the match so far.
type group struct {
	players int
	// low and high are its extreme ratings, and window the narrowest that has to cover them.
	low, high, window float64
}

func (s *Searcher) alone() group {
	anchor := &s.request.Anchor
	g := group{players: int(anchor.Size), low: anchor.Rating, high: anchor.Rating, window: math.Inf(1)}
	if s.request.Mutual {
		g.window = anchor.Window
	}
	return g
}

// restart leaves only the anchor chosen, and one frame of cursors at the head of every queue.
func (s *Searcher) restart() group {
	s.chosen, s.cursors = s.chosen[:0], s.cursors[:0]
	for _, size := range s.sizes {
		s.mix[size], s.cursors = 0, append(s.cursors, 0)
	}
	s.choose(s.request.Anchor.Party)
	return s.alone()
}

func (s *Searcher) choose(party teams.Party) {
	s.chosen = append(s.chosen, party)
	s.mix[party.Size]++
}

func (s *Searcher) unchoose() {
	s.mix[s.chosen[len(s.chosen)-1].Size]--
	s.chosen = s.chosen[:len(s.chosen)-1]
}

// dive takes the most wanted candidates that there is room for, in the hope that their sizes work out.
// When they do it has found what backtrack would, with none of the arithmetic.
func (s *Searcher) dive() bool {
	g := s.restart()
	for g.players < s.players {
		_, c := s.next(s.cursors, g)
		if c == nil {
			break
		}
		if joined, ok := s.admit(g, c); ok {
			s.choose(c.Party)
			g = joined
		} else if !s.spend() {
			break
		}
	}
	if s.ruled != nil {
		s.ruled.reached = g.players
	}
	return g.players == s.players && s.seatOnce(nil)
}

// seatOnce seats a dive's fill. One that fails here is about to be repeated, and should be paid for only once.
func (s *Searcher) seatOnce(hint []int) bool {
	before := s.seater.Work
	seated := s.seat(hint)
	if s.seater.Limit < math.MaxInt {
		s.seater.Limit += s.seater.Work - before
	}
	return seated
}

// backtrack tries the sets of candidates in order, those with the more wanted members first.
func (s *Searcher) backtrack() bool {
	g := s.restart()
	return !s.gaveUp && s.completable(s.cursors, g) && s.extend(g)
}

// extend completes the group with the candidates from the top frame of cursors on.
func (s *Searcher) extend(g group) bool {
	if g.players == s.players {
		seated := s.seat(nil)
		s.spend() // a seating that was cut short is a search given up
		return seated
	}
	top := len(s.cursors)
	for s.spend() {
		cursors := s.cursors[top-len(s.sizes) : top]
		class, c := s.next(cursors, g)
		if c == nil {
			break
		}
		joined, ok := s.admit(g, c)
		if !ok {
			continue
		}
		s.choose(c.Party)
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

// next moves past the most wanted candidate that the group has room for, and returns it with the index of its size.
func (s *Searcher) next(cursors []int, g group) (class int, best *Candidate) {
	for i, size := range s.sizes {
		if g.players+size > s.players {
			break
		}
		if cursors[i] == closed {
			continue
		}
		if c := s.peek(size, cursors[i], g.window); c != nil && (best == nil || c.before(best)) {
			class, best = i, c
		}
	}
	if best != nil {
		cursors[class]++
	}
	return class, best
}

// admit applies the rules that no later choice can mend. A new rule on who may share a match belongs here.
func (s *Searcher) admit(g group, c *Candidate) (joined group, ok bool) {
	g.players += int(c.Size)
	if s.request.Mutual {
		g.low, g.high, g.window = min(g.low, c.Rating), max(g.high, c.Rating), min(g.window, c.Window)
		if g.high-g.low > g.window {
			return g, false
		}
	}
	return g, (s.ruled == nil || s.mayShare(c.Party)) && (!s.conflicts.Has(c.Ticket) || s.getsAlong(c.Party))
}

func (s *Searcher) getsAlong(party teams.Party) bool {
	s.conflicting = append(s.conflicting[:0], party)
	peaceful := true
	for _, other := range s.chosen {
		if s.conflicts.Has(other.Ticket) {
			s.conflicting = append(s.conflicting, other)
			peaceful = peaceful && s.conflicts.Between(party.Ticket, other.Ticket) == 0
		}
	}
	return peaceful || !s.peacefulOnly && s.seater.CompatibleIn(s.request.Region, s.conflicting, s.players)
}

// completable reports whether the party sizes from the cursors on can bring the group to a whole match.
func (s *Searcher) completable(cursors []int, g group) bool {
	return s.reachable(cursors, g, sizes.Goal{Fewest: s.players, Most: s.players, Mismatch: s.request.Mismatch}) > 0
}

// largest returns the size of the largest match, up to most players, that the candidates' sizes allow, or 0.
func (s *Searcher) largest(most int) int {
	g, goal := s.restart(), s.request.Goal
	goal.Most = most
	return s.reachable(s.cursors, g, goal)
}

func (s *Searcher) reachable(cursors []int, g group, goal sizes.Goal) int {
	for i, size := range s.sizes {
		s.spare[size] = 0
		if cursors[i] != closed {
			s.spare[size] = s.count(size, cursors[i], g.window, max(goal.Most-g.players, 0)/size)
		}
	}
	players := s.packer.Largest(s.mix, s.spare, goal)
	s.seater.Work += s.packer.TakeWork()
	return players
}

func (s *Searcher) seat(hint []int) bool {
	s.found = s.seater.Seat(s.chosen, teams.Terms{Floor: s.request.Floor, Mismatch: s.request.Mismatch, Region: s.request.Region, Hint: hint})
	return s.found != nil
}
