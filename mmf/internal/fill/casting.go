package fill

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/cast"
	"github.com/lineup-mm/lineup/mmf/internal/judge"
	"github.com/lineup-mm/lineup/mmf/internal/seat"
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
	solver cast.Solver
	wishes []cast.Wish
}

type castSide struct {
	room  int
	seats cast.Seats
}

func (c *casting) prepare(p *playlist.Playlist, supply [playlist.MaxRoles]int) {
	for role := range p.Roles {
		c.scarcestFirst = append(c.scarcestFirst, role)
	}
	slices.SortStableFunc(c.scarcestFirst, func(a, b int) int { return cmp.Compare(supply[a]*p.Roles[b].Count, supply[b]*p.Roles[a].Count) })
	for _, side := range p.Sides() {
		c.empty = append(c.empty, castSide{side.Size, cast.SeatsOf(p, 1)})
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
	if s.found == nil && !hopeless && lacking != anyRole && !s.gaveUp {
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
	willing = countWilling(r.table.WishesOf(s.anchor), role)
	for _, shelf := range cast.ShelvesFor(role) {
		for position := 0; g.players < s.players && r.casting.vacant(role) > 0; position++ {
			c := s.peek(RoleShelf(r.playlist, shelf), position, s.alone().window)
			if c == nil {
				break
			}
			willing += countWilling(r.table.WishesOf(c.Ticket), role)
			taken := slices.ContainsFunc(s.chosen, func(party seat.Party) bool { return party.Ticket == c.Ticket })
			if !taken && !s.offer(c, role, g) && !s.spend() {
				return willing
			}
		}
	}
	return willing
}

func countWilling(wishes []cast.Wish, role int) (willing int) {
	for i := range wishes {
		if wishes[i][role] != cast.Refused {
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
func (s *Searcher) place(party seat.Party, role int) bool {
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

func (s *Searcher) suitsSide(party seat.Party, side int) bool {
	table, hint := s.ruled.table, s.ruled.casting.hint
	if !table.Has(judge.Sided | judge.SoFar) {
		return true
	}
	table.Begin(s.request.Region, 0)
	for i, at := range hint {
		table.Put(at, s.chosen[i].Ticket)
	}
	table.Put(side, party.Ticket)
	holds := table.Holds(judge.Sided | judge.SoFar)
	s.seater.Work += table.TakeWork() / 4
	return holds
}

// takeSeats gives the role to the party's player who wants it most, and the others the best that is left.
func (s *Searcher) takeSeats(party seat.Party, side *castSide, role int) bool {
	c, roles := &s.ruled.casting, len(s.ruled.playlist.Roles)
	if roles > 0 {
		seats := side.seats
		c.wishes = append(c.wishes[:0], s.ruled.table.WishesOf(party.Ticket)...)
		if role != anyRole {
			keenest := 0
			for i := range c.wishes {
				if c.wishes[i][role] < c.wishes[keenest][role] {
					keenest = i
				}
			}
			if c.wishes[keenest][role] == cast.Refused {
				return false
			}
			c.wishes = slices.Delete(c.wishes, keenest, keenest+1)
			seats[role]--
		}
		if c.solver.Solve(c.wishes, seats, roles) == cast.Impossible {
			return false
		}
		side.seats = c.solver.Left
	}
	side.room -= int(party.Size)
	return true
}
