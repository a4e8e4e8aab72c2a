package rulesets

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// troupe makes tickets for a playlist with roles, and casts them by brute force.
type troupe struct {
	*playlist.Playlist
	rng     *rand.Rand
	players int
}

func newTroupe(t *testing.T, seed int) *troupe {
	t.Helper()
	rng := seeded(seed)
	shape := pick(rng,
		"teams: {count: 2, size: 2}, roles: {tank: 1, damage: 1}",
		"teams: {count: 2, size: 3}, roles: {tank: 1, damage: 1, support: 1}",
		"teams: {count: 2, size: 4}, roles: {tank: 1, damage: 2, support: 1}",
		"teams: {count: 1, size: 5}, roles: {tank: 1, damage: 2, support: 2}",
		"teams: {count: 3, size: 2}, roles: {tank: 1, damage: 1}",
		"ruleset: {teams: [{name: crew, minPlayers: 3, maxPlayers: 3, quantity: 2}]}, roles: {tank: 1, damage: 2}")
	text := fmt.Sprintf("playlists: [{id: roles, %s, skill: {start: 5000}, quality: {start: 0}%s}]", shape, pick(rng, "", ", autofill_after: 30s"))
	config, err := playlist.Parse("roles.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return &troupe{Playlist: config.Playlists[0], rng: rng}
}

func (c *troupe) pool(tickets int) mmf.Pass {
	pass, names := mmf.Pass{Playlist: c.Playlist, Now: noon}, []string{}
	for _, role := range c.Roles {
		names = append(names, role.Name)
	}
	for range tickets {
		t := &mmf.Ticket{ID: fmt.Sprint("t", c.players), QueuedAt: noon.Add(-time.Duration(pick(c.rng, 0, 10, 29, 30, 90)) * time.Second)}
		for range pick(c.rng, 1, 1, 1, 1, 2) {
			roles := pick(c.rng, some(c.rng, names), some(c.rng, names), []string{pick(c.rng, names...)}, []string{"damage"}, []string{"damage"})
			if c.rng.IntN(12) == 0 {
				roles = nil
			}
			t.Players = append(t.Players, mmf.Player{ID: fmt.Sprint("p", c.players), Rating: float64(1300 + c.rng.IntN(400)), Deviation: 60, Roles: roles})
			c.players++
		}
		pass.Tickets = append(pass.Tickets, t)
	}
	return pass
}

// regret is what is wrong with a casting, worst first: the autofilled, the sum of their squares on each side, which is
// least when they are spread evenly, and those who were given a later choice.
type regret [3]int

var impossible = regret{1 << 20}

func (r regret) plus(other regret) regret {
	return regret{r[0] + other[0], r[1] + other[1], r[2] + other[2]}
}

func lesser(a, b regret) regret {
	if slices.Compare(a[:], b[:]) <= 0 {
		return a
	}
	return b
}

func (r regret) ofOneSide() regret {
	if r[0] >= impossible[0] {
		return impossible
	}
	return regret{r[0], r[0] * r[0], r[2]}
}

type actor struct {
	mmf.Player
	waited time.Duration
}

func actorsOf(tickets []*mmf.Ticket) (actors []actor) {
	for _, t := range tickets {
		for _, player := range t.Players {
			actors = append(actors, actor{player, noon.Sub(t.QueuedAt)})
		}
	}
	return actors
}

func (c *troupe) regretOf(a actor, role string) regret {
	switch rank := slices.Index(a.Roles, role); {
	case rank == 0 || a.Roles == nil:
		return regret{}
	case rank > 0:
		return regret{2: 1}
	case c.AutofillAfter > 0 && a.waited >= c.AutofillAfter:
		return regret{0: 1}
	default:
		return impossible
	}
}

// seats lists the roles of a team, less those that the tickets hold.
func (c *troupe) seats(held []*mmf.Ticket) (seats []string) {
	for _, role := range c.Roles {
		seats = append(seats, slices.Repeat([]string{role.Name}, role.Count)...)
	}
	for _, a := range actorsOf(held) {
		at := slices.Index(seats, a.Roles[0])
		seats = slices.Delete(seats, at, at+1)
	}
	return seats
}

// bestOnSide tries each actor in each seat.
func (c *troupe) bestOnSide(actors []actor, seats []string) regret {
	if len(actors) == 0 {
		return regret{}
	}
	best := impossible
	for i, role := range seats {
		if own := c.regretOf(actors[0], role); own != impossible && slices.Index(seats, role) == i {
			best = lesser(best, own.plus(c.bestOnSide(actors[1:], slices.Concat(seats[:i], seats[i+1:]))))
		}
	}
	return best
}

// best tries each ticket on each side. If spare, tickets may be left out, and it stops at the first way to fill every seat.
func (c *troupe) best(sides [][]*mmf.Ticket, seats [][]string, tickets []*mmf.Ticket, spare bool) regret {
	if len(tickets) == 0 {
		var total regret
		for i, side := range sides {
			if spare && headcount(side) < len(seats[i]) {
				return impossible
			}
			total = total.plus(c.bestOnSide(actorsOf(side), seats[i]).ofOneSide())
		}
		return lesser(total, impossible)
	}
	best := impossible
	for i, side := range sides {
		if headcount(side)+len(tickets[0].Players) <= len(seats[i]) && (!spare || best == impossible) {
			sides[i] = append(slices.Clone(side), tickets[0])
			best, sides[i] = lesser(best, c.best(sides, seats, tickets[1:], spare)), side
		}
	}
	if spare && best == impossible {
		return c.best(sides, seats, tickets[1:], spare)
	}
	return best
}

func (c *troupe) vacancies(open *mmf.OpenMatch) (seats [][]string) {
	for i := range c.Sides() {
		if open == nil {
			seats = append(seats, c.seats(nil))
		} else {
			seats = append(seats, c.seats(open.Sides[i].Tickets))
		}
	}
	return seats
}

// cast returns the roles that Lineup gives, once it is sure that they are the vacant ones and that everybody accepts theirs.
func (c *troupe) cast(t *testing.T, proposal mmf.Proposal) (roles map[string]string, total regret) {
	t.Helper()
	roles, err := rules.Roles(c.Playlist, proposal, noon)
	if err != nil {
		t.Fatal(err, show(proposal))
	}
	for i, seats := range c.vacancies(proposal.Joins) {
		var side regret
		for _, a := range actorsOf(ticketsOn(proposal, c.Sides()[i].Name)) {
			at := slices.Index(seats, roles[a.ID])
			if at < 0 || c.regretOf(a, roles[a.ID]) == impossible {
				t.Fatalf("%s is given %q, which is not vacant or not accepted\n%s%s", a.ID, roles[a.ID], c.Encode(), show(proposal))
			}
			seats, side = slices.Delete(seats, at, at+1), side.plus(c.regretOf(a, roles[a.ID]))
		}
		total = total.plus(side.ofOneSide())
	}
	return roles, total
}

func TestRolesAreTheBestThatAMatchsPlayersAllow(t *testing.T) {
	t.Parallel()
	for function := range functions {
		t.Run(function, func(t *testing.T) {
			var seen regret
			for seed := range max(100, seeds(100)) { // Fewer miss a case that is asked for below.
				c := newTroupe(t, seed)
				for _, proposal := range run(t, function, c.pool(14)) {
					_, got := c.cast(t, proposal)
					if want := c.best(make([][]*mmf.Ticket, len(c.Sides())), c.vacancies(nil), ticketsIn(proposal), false); got != want {
						t.Errorf("the regret is %v, and could be %v\n%s%s", got, want, c.Encode(), show(proposal))
					}
					seen = regret{0: max(seen[0], got[0]), 2: max(seen[2], got[2])}
				}
			}
			if seen[0] < 2 || seen[2] == 0 {
				t.Error("no match had to autofill twice, or to give a later choice")
			}
		})
	}
}

func TestAPassFillsTheRolesWhereBruteForceDoes(t *testing.T) {
	t.Parallel()
	possible := 0
	for seed := range seeds(150) {
		c := newTroupe(t, seed)
		pass := c.pool(5 + seed%3)
		want := c.best(make([][]*mmf.Ticket, len(c.Sides())), c.vacancies(nil), pass.Tickets, true) != impossible
		for function := range functions {
			if got := len(run(t, function, pass)) > 0; got != want {
				t.Errorf("%s makes a match: %v, and brute force: %v\n%s%s", function, got, want, c.Encode(), showTickets(pass.Tickets))
			}
		}
		if want {
			possible++
		}
	}
	if t.Log(possible); possible == 0 || possible == seeds(150) {
		t.Error("the pools do not cover both answers")
	}
}

// vacate opens a match that some tickets have left. The others hold the roles that they were given.
func (c *troupe) vacate(t *testing.T, match mmf.Proposal, leavers []*mmf.Ticket) *mmf.OpenMatch {
	t.Helper()
	roles, _ := c.cast(t, match)
	open := &mmf.OpenMatch{ID: "open", OpenedAt: noon.Add(-time.Minute), MaxImbalance: c.Teams[0].Size}
	for _, side := range match.Sides {
		var stay []*mmf.Ticket
		for _, ticket := range slices.DeleteFunc(slices.Clone(side.Tickets), func(t *mmf.Ticket) bool { return slices.Contains(leavers, t) }) {
			held := seated(ticket)
			for i := range held.Players {
				held.Players[i].Roles = []string{roles[held.Players[i].ID]}
			}
			stay = append(stay, held)
		}
		size := headcount(side.Tickets)
		open.Sides = append(open.Sides, mmf.OpenSide{Name: side.Name, Size: size, MinSize: size, Tickets: stay, Wanted: size - headcount(stay)})
	}
	return open
}

func TestAJoinRefillsTheRolesThatLeft(t *testing.T) {
	t.Parallel()
	refilled, unfillable := 0, 0
	for seed := range seeds(150) {
		c := newTroupe(t, seed)
		matches := run(t, "widening", c.pool(14))
		if len(matches) == 0 {
			continue
		}
		tickets := ticketsIn(matches[0])
		open := c.vacate(t, matches[0], []*mmf.Ticket{pick(c.rng, tickets...), pick(c.rng, tickets...)})
		pass := c.pool(1 + seed%4)
		pass.Open = []*mmf.OpenMatch{open}
		nobody := make([][]*mmf.Ticket, len(open.Sides))
		fillable := c.best(nobody, c.vacancies(open), pass.Tickets, true) != impossible
		for function := range functions {
			var join mmf.Proposal
			if proposals := run(t, function, pass); len(proposals) > 0 && proposals[0].Joins != nil {
				join = proposals[0]
			}
			if full := headcount(ticketsIn(join)) == len(slices.Concat(c.vacancies(open)...)); full != fillable {
				t.Fatalf("%s fills the match: %v, and brute force: %v\n%s%s%s", function, full, fillable, c.Encode(), showTickets(pass.Tickets), show(join))
			}
			if _, got := c.cast(t, join); fillable && got != c.best(nobody, c.vacancies(open), ticketsIn(join), false) {
				t.Errorf("%s's joiners have a regret of %v, and could have less\n%s%s", function, got, c.Encode(), show(join))
			}
		}
		if fillable {
			refilled++
		} else {
			unfillable++
		}
	}
	if t.Log(refilled, unfillable); refilled == 0 || unfillable == 0 {
		t.Error("the pools do not cover both answers")
	}
}
