package search

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// anyRole is the role that is wanted of a party when any will do.
const anyRole = -1

// casting is a dive that gives each party its side and roles as it takes it, so that it never takes one too many of a kind.
type casting struct {
	// scarcestFirst orders the roles by their supply for each seat.
	scarcestFirst []int
	empty, sides  []castSide
	// hint has the side of each chosen party.
	hint   []int
	order  []int
	solver roles.Solver
	wishes []roles.Wish
}

type castSide struct {
	room  int
	seats roles.Seats
}

func (c *casting) prepare(p *playlist.Playlist, supply [playlist.MaxRoles]int) {
	for role := range p.Roles {
		c.scarcestFirst = append(c.scarcestFirst, role)
	}
	slices.SortStableFunc(c.scarcestFirst, func(a, b int) int { return cmp.Compare(supply[a]*p.Roles[b].Count, supply[b]*p.Roles[a].Count) })
	for _, side := range p.Sides() {
		c.empty = append(c.empty, castSide{side.Size, roles.SeatsOf(p, 1)})
	}
}

func (c *casting) vacant(role int) (seats int) {
	for i := range c.sides {
		seats += int(c.sides[i].seats[role])
	}
	return seats
}

// diveBySide is dive for a playlist in which sides matter. It also reports whether it has shown that there is no match.
func (s *Searcher) diveBySide() (found, hopeless bool) {
	lacking, hopeless := s.castAround(anyRole)
	if s.found == nil && !hopeless && lacking != anyRole && !s.gaveUp && countWilling(s.ruled.table.WishesOf(s.anchor), lacking) > 0 {
		s.castAround(lacking) // the anchor may have to play what nobody else will
	}
	return s.found != nil, hopeless
}

// castAround seats the anchor in a role and completes its match. It returns the role that it could not fill, if any.
func (s *Searcher) castAround(anchorRole int) (lacking int, hopeless bool) {
	r, c := s.ruled, &s.ruled.casting
	g := s.restart()
	c.sides, c.hint = append(c.sides[:0], c.empty...), c.hint[:0]
	if !s.place(s.chosen[0], anchorRole) {
		return anyRole, anchorRole == anyRole
	}
	spare := s.seats - s.players
	for _, role := range c.scarcestFirst {
		willing := s.fillRole(role, &g)
		if spare -= c.vacant(role); spare < 0 {
			r.reached = max(r.reached, s.players+spare)
			return role, !s.gaveUp && willing < r.playlist.Roles[role].Count*len(c.sides)-(s.seats-s.players)
		}
	}
	for g.players < s.players && len(c.scarcestFirst) == 0 {
		_, candidate := s.next(s.cursors, g)
		if candidate == nil || !s.offer(candidate, anyRole, &g) && !s.spend() {
			break
		}
	}
	if r.reached = max(r.reached, g.players); g.players == s.players {
		s.seatOnce(c.hint)
	}
	return anyRole, false
}

// fillRole takes the most willing and then the most wanted players for a role, until its seats or the match are full.
// If it runs out of them first, it returns at least as many as there were.
func (s *Searcher) fillRole(role int, g *group) (willing int) {
	r := s.ruled
	seats := r.playlist.Roles[role].Count // the most that one party could take
	willing = min(countWilling(r.table.WishesOf(s.anchor), role), seats)
	for _, shelf := range roles.ShelvesFor(role) {
		reader := shelfReader{solos: roleShelf(r.playlist, shelf, false), parties: roleShelf(r.playlist, shelf, true)}
		for g.players < s.players && r.casting.vacant(role) > 0 {
			c := s.nextOn(&reader, r.casting.roomWith(role) > 1)
			if c == nil {
				break
			}
			willing += min(countWilling(r.table.WishesOf(c.Ticket), role), seats)
			taken := slices.ContainsFunc(s.chosen, func(party teams.Party) bool { return party.Ticket == c.Ticket })
			if taken || s.offer(c, role, g) {
				continue
			}
			if reader.misfits += min(int(c.Size)-1, 1); !s.spend() {
				return willing
			}
		}
		// Parties that there was no room for still count, until there are enough to prove nothing.
		for ; reader.skipped && willing < seats*len(r.casting.sides); reader.nextParty++ {
			c := s.peek(reader.parties, reader.nextParty, s.alone().window)
			if c == nil {
				break
			}
			willing += min(countWilling(r.table.WishesOf(c.Ticket), role), seats)
		}
	}
	return willing
}

// shelfReader is a place among the solos and the parties of one shelf.
type shelfReader struct {
	solos, parties      int
	nextSolo, nextParty int
	// misfits counts the parties that were refused, and skipped says that some were never looked at.
	misfits int
	skipped bool
}

// nextOn moves past the more wanted of the next solo and the next party. After a few parties that did not fit,
// solos come first.
func (s *Searcher) nextOn(r *shelfReader, roomForParty bool) *Candidate {
	const fewMisfits = 4
	reach := s.alone().window
	solo := s.peek(r.solos, r.nextSolo, reach)
	if solo == nil || roomForParty && r.misfits < fewMisfits {
		switch party := s.peek(r.parties, r.nextParty, reach); {
		case party == nil:
		case !roomForParty:
			r.skipped = true
		case solo == nil || party.before(solo):
			r.nextParty++
			return party
		}
	}
	r.nextSolo++
	return solo
}

// roomWith is the most room on any side that has a seat for the role.
func (c *casting) roomWith(role int) (room int) {
	for i := range c.sides {
		if c.sides[i].seats[role] > 0 {
			room = max(room, c.sides[i].room)
		}
	}
	return room
}

func countWilling(wishes []roles.Wish, role int) (willing int) {
	for i := range wishes {
		if wishes[i][role] != roles.Refused {
			willing++
		}
	}
	return willing
}

// offer takes the candidate, if there is a side for it on which one of its players has the role.
func (s *Searcher) offer(c *Candidate, role int, g *group) bool {
	if g.players+int(c.Size) > s.players {
		return false
	}
	joined, ok := s.admit(*g, c)
	if ok = ok && s.place(c.Party, role); ok {
		s.choose(c.Party)
		*g = joined
	}
	return ok
}

// place tries the roomiest side first.
func (s *Searcher) place(party teams.Party, role int) bool {
	c := &s.ruled.casting
	c.order = c.order[:0]
	for side := range c.sides {
		if c.sides[side].room >= int(party.Size) && (role == anyRole || c.sides[side].seats[role] > 0) {
			c.order = append(c.order, side)
		}
	}
	for len(c.order) > 0 {
		at := 0
		for i, side := range c.order {
			if c.sides[side].room > c.sides[c.order[at]].room {
				at = i
			}
		}
		side := c.order[at]
		if s.suitsSide(party, side) && s.takeSeats(party, &c.sides[side], role) {
			c.hint = append(c.hint, side)
			return true
		}
		c.order = slices.Delete(c.order, at, at+1)
	}
	return false
}

func (s *Searcher) suitsSide(party teams.Party, side int) bool {
	table, hint := s.ruled.table, s.ruled.casting.hint
	if !table.Has(ruleeval.Sided | ruleeval.SoFar) {
		return true
	}
	table.Begin(s.request.Region, 0)
	for i, at := range hint {
		table.Put(at, s.chosen[i].Ticket)
	}
	table.Put(side, party.Ticket)
	holds := table.Holds(ruleeval.Sided | ruleeval.SoFar)
	s.seater.Work += table.TakeWork()
	return holds
}

// takeSeats gives the party the best roles that the side has left, one of them being the given role.
func (s *Searcher) takeSeats(party teams.Party, side *castSide, role int) bool {
	c, roles := &s.ruled.casting, len(s.ruled.playlist.Roles)
	switch {
	case roles == 0:
	case party.Size == 1 && role != anyRole:
		side.seats[role]-- // it came from the role's shelf, or is an anchor that was asked
	case s.castParty(s.ruled.table.WishesOf(party.Ticket), side.seats, role):
		side.seats = c.solver.Left
	default:
		return false
	}
	side.room -= int(party.Size)
	return true
}

// castParty leaves its answer in the solver. If the party's best roles lack the wanted one, each member is asked in turn.
func (s *Searcher) castParty(wishes []roles.Wish, seats roles.Seats, role int) bool {
	c, count := &s.ruled.casting, len(s.ruled.playlist.Roles)
	if s.seater.Work += len(wishes); c.solver.Solve(wishes, seats, count) == roles.Impossible {
		return false
	}
	if role == anyRole || c.solver.Left[role] < seats[role] {
		return true
	}
	seats[role]--
	for i := range wishes {
		if wishes[i][role] == roles.Refused {
			continue
		}
		c.wishes = append(append(c.wishes[:0], wishes[:i]...), wishes[i+1:]...)
		if s.seater.Work += len(wishes); c.solver.Solve(c.wishes, seats, count) < roles.Impossible {
			return true
		}
	}
	return false
}
