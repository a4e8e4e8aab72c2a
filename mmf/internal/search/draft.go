package search

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/pool"
)

// drafting is the state of a draft: a fill that draws the players whom the match needs before any others, and gives each
// party its side as it takes it. So it never takes one too many of a kind.
type drafting struct {
	// room has the seats that each side has left, and lacks how many more it wants for the need in hand.
	room, lacks []int
	sides       []int
	span        span
}

// drafts reports whether who may join depends on which side still has room for them, so that a dive is of no use.
func (s *Searcher) drafts() bool { return s.set.Seating.Prunes }

// fillWithPatience dives, or drafts, or both. Constraints may refuse most candidates, so it may pass over more of them
// than a fill pays for. That comes out of a credit which matches refill, so a pass in which nothing works soon stops paying.
func (s *Searcher) fillWithPatience() (found bool) {
	m, most := &s.match, 8*s.fill()
	patience := min(s.budget.credit, most)
	before, limit := m.Work, m.Limit-m.Work+patience
	renew := func() { m.Limit, s.gaveUp = m.Work+limit, false }
	if renew(); !s.drafts() {
		found = s.dive()
	}
	for greed := 1; !found && (s.drafts() || len(s.set.Needs) > 0); greed *= 2 {
		renew()
		var lacking constraint.Need
		found, lacking = s.draft(nil, greed)
		if anchor := s.request.Anchor; !found && lacking != nil && anchor != nil && lacking.Supply(anchor.Ticket) > 0 {
			found, _ = s.draft(lacking, greed) // the anchor may have to play what nobody else will
		}
		if !s.set.Greedy || lacking != nil || greed >= s.players || m.Work-before > limit {
			break
		}
	}
	s.budget.credit -= min(m.Work-before, patience)
	if found {
		s.budget.credit += 2 * most
	}
	return found
}

// lacksANeed reports whether the anchor and all its candidates together bring less than some need demands.
// That proves that there is no match, at the cost of reading only as many of them as are demanded.
func (s *Searcher) lacksANeed() bool {
	for _, need := range s.set.Needs {
		missing := need.Demand(&s.match, s.players)
		if anchor := s.request.Anchor; anchor != nil {
			missing -= need.Supply(anchor.Ticket)
		}
		for _, shelf := range need.Shelves() {
			solos, parties := pool.NeedShelves(shelf)
			missing = s.stillMissing(need, parties, s.stillMissing(need, solos, missing))
		}
		if missing > 0 && !s.gaveUp {
			return true
		}
	}
	return false
}

func (s *Searcher) stillMissing(need constraint.Need, shelf, missing int) int {
	for position := 0; missing > 0; position++ {
		c := s.peek(shelf, position, math.Inf(1))
		if c == nil {
			break
		}
		missing -= need.Supply(c.Ticket)
	}
	return missing
}

// draft seats the anchor, for the given need if any, and completes its match. It also returns a need that it could not meet.
func (s *Searcher) draft(anchorFor constraint.Need, greed int) (found bool, lacking constraint.Need) {
	m, ok := &s.match, false
	s.span, ok = s.restart()
	s.measureRoom()
	if !ok || s.request.Anchor != nil && !s.place(anchorFor) {
		return false, nil
	}
	for _, need := range s.set.Needs {
		if s.meet(need, greed) || lacking != nil {
			continue
		}
		lacking = need
		brought := 0
		for _, party := range m.Parties[m.Held:] {
			brought += need.Supply(party.Ticket)
		}
		if missing := need.Demand(m, s.players) - brought; missing > 0 {
			s.reached = max(s.reached, s.players-missing)
			return false, lacking
		}
	}
	clear(s.lacks)
	for m.Players < s.players {
		_, c := s.next(s.cursors, s.span)
		if c == nil || !s.offer(c.Entry, nil) && !s.spend() {
			break
		}
	}
	s.reached = max(s.reached, m.Players)
	return m.Players == s.players && s.seat(), lacking
}

// measureRoom takes the fullest frame, with no more of its optional sides than the players need.
func (s *Searcher) measureRoom() {
	s.room = s.room[:0]
	for frame := range s.shape.Frames(s.players) {
		seats := 0
		for _, side := range frame {
			if !side.Optional {
				seats += side.Max
			}
		}
		for _, side := range frame {
			switch {
			case !side.Optional || s.match.Open != nil:
			case seats < s.players:
				seats += side.Max
			default:
				side.Max = 0
			}
			s.room = append(s.room, side.Max)
		}
		break
	}
	s.lacks = append(s.lacks[:0], s.room...)
}

// meet takes the most fitting and then the most wanted players for a need. It reports whether no side is left wanting.
func (s *Searcher) meet(need constraint.Need, greed int) bool {
	room := s.roomFor(need, greed)
	for _, shelf := range need.Shelves() {
		var reader shelfReader
		reader.solos, reader.parties = pool.NeedShelves(shelf)
		for room > 0 {
			c := s.nextOn(&reader, room > 1)
			if c == nil {
				break
			}
			size := int(c.Size)
			if s.offer(c.Entry, need) {
				room = s.roomFor(need, greed)
				continue
			}
			reader.misfits += min(size-1, 1)
			if !s.spend() {
				return false
			}
		}
	}
	return room == 0
}

// roomFor sets lacks, and returns the largest party that some side which lacks the need could take.
func (s *Searcher) roomFor(need constraint.Need, greed int) (room int) {
	need.Lacks(&s.match, greed, s.lacks)
	for side, lacks := range s.lacks {
		if lacks > 0 {
			room = max(room, s.room[side])
		}
	}
	return min(room, s.players-s.match.Players)
}

// shelfReader is a place among the solos and the parties of one shelf.
type shelfReader struct {
	solos, parties      int
	nextSolo, nextParty int
	// misfits counts the parties that were refused.
	misfits int
}

// nextOn moves past the more wanted of the next solo and the next party. After a few parties that did not fit,
// solos come first.
func (s *Searcher) nextOn(r *shelfReader, roomForParty bool) *pool.Candidate {
	const maxMisfits = 4
	solo := s.peek(r.solos, r.nextSolo, s.span.window)
	if roomForParty && (solo == nil || r.misfits < maxMisfits) {
		if party := s.peek(r.parties, r.nextParty, s.span.window); party != nil && (solo == nil || party.Before(solo)) {
			r.nextParty++
			return party
		}
	}
	r.nextSolo++
	return solo
}

// offer takes a candidate if there is a side for it, and one that lacks the need if it was drawn for one.
func (s *Searcher) offer(e *pool.Entry, drawnFor constraint.Need) bool {
	m := &s.match
	for _, party := range m.Parties[m.Held:] {
		if party.Ticket == e.Ticket {
			return false // it came up on another shelf
		}
	}
	if m.Players+int(e.Size) > s.players {
		return false
	}
	joined, ok := s.choose(s.span, e)
	if !ok {
		return false
	}
	if !s.place(drawnFor) {
		s.unchoose()
		return false
	}
	s.span = joined
	return true
}

// place finds a side for the last party, trying the roomiest first.
func (s *Searcher) place(drawnFor constraint.Need) bool {
	m := &s.match
	size := int(m.Parties[m.Last()].Size)
	s.sides = s.sides[:0]
	for side, room := range s.room {
		if room >= size && (drawnFor == nil || s.lacks[side] > 0) {
			s.sides = append(s.sides, side)
		}
	}
	for len(s.sides) > 0 {
		at := 0
		for i, side := range s.sides {
			if s.room[side] > s.room[s.sides[at]] {
				at = i
			}
		}
		side := s.sides[at]
		m.Sides[m.Last()] = side
		if s.set.Book(m, drawnFor) {
			s.room[side] -= size
			return true
		}
		s.sides = slices.Delete(s.sides, at, at+1)
	}
	return false
}
