package constraint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// Roles is the rule that each side's players can all have a role that they accept.
const Roles Rule = "roles"

var _ = register(kind{
	rule: Roles, order: 80,
	compile: func(s *Set) Constraint {
		if len(s.Playlist.Roles) == 0 {
			return nil
		}
		c := &casting{set: s, roles: s.Playlist.Roles, firstShelf: s.Shelves, teamSeats: roles.SeatsOf(s.Playlist, 1)}
		c.tickets = make([]wishList, len(s.Tickets))
		c.wishes = make([]roles.Wish, 0, len(s.Tickets)*3/2)
		s.Shelves = c.autofillShelf() + 1
		return c
	},
	cause: func(f *Facts) string {
		if len(f.Lacking) == 0 {
			return "The roles that the waiting players accept cannot make up the teams with it."
		}
		return "Too few of the players who suit it will play " + strings.Join(f.Lacking, " or ") + "."
	},
})

// casting prices a side by the roles that its joiners would get, and makes a Need of each role.
// A role has a shelf for first choices and one for later choices. One more shelf has all who may be autofilled.
type casting struct {
	indifferent
	set        *Set
	roles      []playlist.Role
	firstShelf int
	teamSeats  roles.Seats

	tickets []wishList
	wishes  []roles.Wish // of every waiting player
	supply  [playlist.MaxRoles]int

	// vacant has the seats of each side of the match in hand, and booked those that each of its parties took in Book.
	vacant, booked []roles.Seats
	solver         roles.Solver
	gathered       []roles.Wish
}

// wishList is a ticket's place in the wishes, and its first choices.
type wishList struct {
	first, end int32
	firsts     roles.Firsts
}

func (c *casting) autofillShelf() int { return c.firstShelf + 2*len(c.roles) }

func (c *casting) wishesOf(ticket int32) []roles.Wish {
	return c.wishes[c.tickets[ticket].first:c.tickets[ticket].end]
}

func (c *casting) Enter(e *Entry, t *mmf.Ticket) bool {
	first := len(c.wishes)
	for i := range t.Players {
		wish := roles.WishOf(c.set.Playlist, &t.Players[i], e.Waited)
		c.wishes = append(c.wishes, wish)
		for role, rank := range wish[:len(c.roles)] {
			switch rank {
			case roles.Refused:
			case roles.Autofill:
				e.Shelves |= 1 << c.autofillShelf()
			default:
				e.Shelves |= 1 << (c.firstShelf + 2*role + min(int(rank), 1))
				c.supply[role]++
			}
		}
	}
	own := c.wishes[first:]
	c.tickets[e.Index] = wishList{int32(first), int32(len(c.wishes)), roles.FirstsOf(own)}
	return c.solver.Solve(own, c.teamSeats, len(c.roles)) < roles.Impossible
}

func (c *casting) Renumber(from []int32) {
	c.tickets = pick(c.tickets, from)
	wishes := make([]roles.Wish, 0, len(c.wishes))
	for i := range c.tickets {
		first := len(wishes)
		wishes = append(wishes, c.wishesOf(int32(i))...)
		c.tickets[i].first, c.tickets[i].end = int32(first), int32(len(wishes))
	}
	c.wishes = wishes
}

func (c *casting) Prepare() Scope {
	needs := make([]*roleNeed, len(c.roles))
	for role := range needs {
		shelf := c.firstShelf + 2*role
		needs[role] = &roleNeed{c, role, []int{shelf, shelf + 1, c.autofillShelf()}}
	}
	// The scarcest role has the fewest willing players for each of its seats.
	slices.SortStableFunc(needs, func(a, b *roleNeed) int {
		return cmp.Compare(c.supply[a.role]*c.roles[b.role].Count, c.supply[b.role]*c.roles[a.role].Count)
	})
	for _, need := range needs {
		c.set.Needs = append(c.set.Needs, need)
	}
	return Begins | Books | Fits | Prices
}

func (c *casting) Begin(m *teams.Match) bool {
	c.vacant = c.vacant[:0]
	if m.Open != nil {
		for i := range m.Open.Sides {
			c.vacant = append(c.vacant, roles.Vacancies(c.set.Playlist, &m.Open.Sides[i]))
		}
		return true
	}
	for _, group := range c.set.Playlist.Teams {
		for range group.Count {
			c.vacant = append(c.vacant, c.teamSeats)
		}
	}
	return true
}

func (c *casting) Fits(m *teams.Match, party int) bool {
	return c.Cost(m, m.Sides[party], teams.Impossible) < teams.Impossible
}

func (c *casting) Cost(m *teams.Match, side int, limit teams.Cost) teams.Cost {
	seats, sides := c.seatsOf(side)
	if limit < teams.Impossible && m.Players <= roles.MaxFirsts {
		var firsts roles.Firsts
		for i := m.Held; i < len(m.Parties); i++ {
			if m.Sides[i] == side {
				firsts += c.tickets[m.Parties[i].Ticket].firsts
			}
		}
		if least := teams.Cost(firsts.LeastCost(&seats)); least > limit {
			return least
		}
	}
	c.gathered = c.gathered[:0]
	for i := m.Held; i < len(m.Parties); i++ {
		if m.Sides[i] == side || side == teams.Unseated {
			c.gathered = append(c.gathered, c.wishesOf(m.Parties[i].Ticket)...)
		}
	}
	m.Work += 1 + len(c.gathered)/4 + len(m.Parties)/16
	return teams.Cost(c.solver.Solve(c.gathered, seats, len(c.roles)).SpreadOver(sides))
}

// seatsOf returns those of one side, or for Unseated of all, and how many sides that is.
func (c *casting) seatsOf(side int) (seats roles.Seats, sides int) {
	if side != teams.Unseated {
		return c.vacant[side], 1
	}
	for i := range c.vacant {
		for role := range c.roles {
			seats[role] += c.vacant[i][role]
		}
	}
	return seats, len(c.vacant)
}

// Book gives the party the best roles that its side has left, one of them being the role for which it was drawn.
// Without bookings, a player who was drawn as a second-choice tank would be counted as their first choice.
func (c *casting) Book(m *teams.Match, drawnFor Need) bool {
	last := m.Last()
	left := c.vacant[m.Sides[last]]
	for i := m.Held; i < last; i++ {
		if m.Sides[i] == m.Sides[last] {
			left = left.Less(c.booked[i-m.Held])
		}
	}
	wishes, wanted := c.wishesOf(m.Parties[last].Ticket), roles.Any
	if need, ok := drawnFor.(*roleNeed); ok {
		wanted = need.role
	}
	m.Work += len(wishes)
	if !c.solver.SolveWith(wishes, left, len(c.roles), wanted) {
		return false
	}
	c.booked = append(c.booked[:last-m.Held], left.Less(c.solver.Left))
	return true
}

// Blame names the roles that a full match needs more of than the ticket and its company would play.
func (c *casting) Blame(q *Inquiry) {
	p := c.set.Playlist
	missing := roles.SeatsOf(p, len(p.Sides()))
	for _, t := range append(slices.Collect(q.Company), q.Ticket) {
		for i := range t.Players {
			for role, rank := range roles.WishOf(p, &t.Players[i], c.set.Now.Sub(t.QueuedAt)) {
				if rank != roles.Refused && missing[role] > 0 {
					missing[role]--
				}
			}
		}
	}
	for role := range c.roles {
		if missing[role] > 0 {
			q.Lacking = append(q.Lacking, c.roles[role].Name)
		}
	}
}

type roleNeed struct {
	*casting
	role    int
	shelves []int
}

func (n *roleNeed) Shelves() []int { return n.shelves }

func (n *roleNeed) Lacks(m *teams.Match, _ int, bySide []int) {
	for side := range bySide {
		bySide[side] = int(n.vacant[side][n.role])
	}
	for i, side := range m.Sides[m.Held:] {
		bySide[side] -= int(n.booked[i][n.role])
	}
}

// Demand is the players who cannot all have another role.
func (n *roleNeed) Demand(_ *teams.Match, players int) int {
	seats, _ := n.seatsOf(teams.Unseated)
	for role := range n.roles {
		if role != n.role {
			players -= int(seats[role])
		}
	}
	return players
}

func (n *roleNeed) Supply(ticket int32) (willing int) {
	for _, wish := range n.wishesOf(ticket) {
		if wish[n.role] != roles.Refused {
			willing++
		}
	}
	return min(willing, n.roles[n.role].Count)
}
