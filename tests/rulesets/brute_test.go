package rulesets

import (
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// passesAllowed is how often the search, which has a budget of effort, may try a small pool.
const passesAllowed = 8

// seatings tries every way to add some of the tickets to the proposal, and stops at the first that is legal.
func (c *crowd) seatings(proposal mmf.Proposal, tickets []*mmf.Ticket) bool {
	free, owed := make([]int, len(proposal.Sides)), 0
	for i, side := range c.sides() {
		players := headcount(proposal.Sides[i].Tickets)
		if free[i] = side.seats - players; proposal.Joins != nil {
			free[i] -= headcount(proposal.Joins.Sides[i].Tickets)
		} else if players > 0 || side.of.MinQuantity == nil {
			owed += max(side.fewest-players, 0)
		}
	}
	switch {
	case owed > headcount(tickets):
		return false
	case len(tickets) == 0:
		return !c.skipsACopy(proposal) && c.broken(proposal, noon) == ""
	}
	for i := range proposal.Sides {
		side := &proposal.Sides[i]
		side.Tickets = append(side.Tickets, tickets[0])
		if len(tickets[0].Players) <= free[i] && c.seatings(proposal, tickets[1:]) {
			return true
		}
		side.Tickets = side.Tickets[:len(side.Tickets)-1]
	}
	return c.seatings(proposal, tickets[1:])
}

// skipsACopy reports whether a new match has, say, red_002 and no red_001. A search uses a team's copies in order.
func (c *crowd) skipsACopy(proposal mmf.Proposal) bool {
	for i, side := range c.sides()[1:] {
		if proposal.Joins == nil && side.of.Name == c.sides()[i].of.Name && len(ticketsOn(proposal, c.sides()[i].name)) == 0 && len(ticketsOn(proposal, side.name)) > 0 {
			return true
		}
	}
	return false
}

// bruteForce finds a legal new match, or a legal join if there is an open match.
func (c *crowd) bruteForce(tickets []*mmf.Ticket, open *mmf.OpenMatch) (mmf.Proposal, bool) {
	proposal, regions := mmf.Proposal{Joins: open}, append(slices.Clone(c.regions), "")
	if open != nil {
		regions = []string{open.Region}
	}
	for _, side := range c.sides() {
		proposal.Sides = append(proposal.Sides, mmf.Side{Name: side.name})
	}
	for _, proposal.Region = range regions {
		near := slices.DeleteFunc(slices.Clone(tickets), func(t *mmf.Ticket) bool {
			_, reported := pings(t, proposal.Region)
			return !reported
		})
		if c.seatings(proposal, near) {
			return proposal, true
		}
	}
	return proposal, false
}

// tries counts the pools that have a match or a join, and the searches that took more than one pass to find it.
type tries struct{ Matches, Joins, Retried int }

func (n *tries) search(t *testing.T, c *crowd) {
	t.Helper()
	pass := c.pool(min(3+c.rng.IntN(4), max(9-len(c.sides()), 3))) // there are about sides^tickets seatings
	legal, ok := c.bruteForce(pass.Tickets, nil)
	if !ok {
		return
	}
	n.Matches++
	n.wantFound(t, c, pass, legal)

	open := c.reopen(legal).Joins
	pass = c.pool(1 + c.rng.IntN(4))
	pass.Open = []*mmf.OpenMatch{open}
	if legal, ok = c.bruteForce(pass.Tickets, open); ok {
		n.Joins++
		n.wantFound(t, c, pass, legal)
	}
}

func (n *tries) wantFound(t *testing.T, c *crowd, pass mmf.Pass, legal mmf.Proposal) {
	t.Helper()
	for _, function := range ruleSetFunctions {
		passes := 1
		for pass.Now = noon; len(run(t, function, pass)) == 0; pass.Now = pass.Now.Add(time.Millisecond) {
			if passes++; passes > passesAllowed {
				t.Fatalf("%s finds nothing\n%s%s\nthough this is legal:%s", function, c.text, showTickets(pass.Tickets), show(legal))
			}
		}
		if passes > 1 {
			n.Retried++
		}
	}
}

func (n *tries) wantSome(t *testing.T) {
	t.Helper()
	if t.Logf("%+v", *n); n.Matches == 0 || n.Joins == 0 {
		t.Error("no pool had a match and a join")
	}
}

func TestAPassFindsAMatchWhereBruteForceDoes(t *testing.T) {
	t.Parallel()
	var n tries
	forEachFile(t, func(t *testing.T, s subject) {
		for seed := range seeds(25) {
			n.search(t, newCrowd(s, seeded(seed)))
		}
	})
	n.wantSome(t)
}

func TestAPassFindsAMatchWhereBruteForceDoesUnderRandomRules(t *testing.T) {
	t.Parallel()
	var n tries
	for seed := range seeds(200) {
		rng := seeded(seed)
		n.search(t, newCrowd(randomSubject(t, rng), rng))
	}
	n.wantSome(t)
}

func TestANewcomerMayJoinAMatchWhoseOwnLimitsHaveTightened(t *testing.T) {
	t.Parallel()
	s := readSubject(t, "tightening.json", []byte(`{
		"playerAttributes": [{"name": "level", "type": "number"}],
		"teams": [{"name": "all", "minPlayers": 3, "maxPlayers": 3}],
		"rules": [{"name": "Close", "type": "batchDistance", "batchAttribute": "level", "maxDistance": 10}],
		"expansions": [{"target": "rules[Close].maxDistance", "steps": [{"waitTimeSeconds": 30, "value": 2}]}]}`))
	at := func(id string, level float64) *mmf.Ticket {
		attributes := map[string]mmf.Attribute{"level": {Kind: mmf.NumberAttribute, Number: level}}
		return &mmf.Ticket{ID: id, QueuedAt: noon, Players: []mmf.Player{{ID: id, Rating: 1500, Deviation: 60, Attributes: attributes}}}
	}
	open := &mmf.OpenMatch{ID: "open", OpenedAt: noon.Add(-time.Minute), Sides: []mmf.OpenSide{
		{Name: "all", Size: 3, MinSize: 3, Wanted: 1, Tickets: []*mmf.Ticket{at("low", 1), at("high", 9)}},
	}}
	for _, function := range ruleSetFunctions {
		if got := run(t, function, mmf.Pass{Playlist: s.playlist, Tickets: []*mmf.Ticket{at("new", 5)}, Open: []*mmf.OpenMatch{open}, Now: noon}); len(got) != 1 {
			t.Errorf("%s leaves the seat empty", function)
		}
	}
}
