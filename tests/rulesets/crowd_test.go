package rulesets

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// crowd makes tickets that suit a rule set: their values and waits are few, and lie around those that it names.
type crowd struct {
	subject
	rng *rand.Rand
	// numbers and texts have the values that each attribute takes in this crowd.
	numbers      map[string][]float64
	texts        map[string][]string
	waits, pings []float64
	regions      []string
	partyShare   float64
	players      int
}

func newCrowd(s subject, rng *rand.Rand) *crowd {
	c := &crowd{
		subject: s, rng: rng, numbers: map[string][]float64{}, texts: map[string][]string{},
		pings:      some(rng, []float64{10, 20, 30, 45, 60, 90, 140}),
		regions:    pick(rng, nil, []string{"eu"}, []string{"eu", "us"}, []string{"eu", "us"}),
		partyShare: pick(rng, 0, 0.2, 0.5),
	}
	for _, wait := range s.waits() {
		c.waits = append(c.waits, max(wait-1, 0), wait, wait+3)
	}
	c.waits = some(rng, append(c.waits, 300))
	for _, a := range s.PlayerAttributes {
		named := s.constantsOf(a)
		c.texts[a.Name] = some(rng, append(named, "a", "b", "c"))
		if a.Type != "number" {
			continue
		}
		numbers := []float64{0, 1, 2, 3, 5, 8, 10, 12, 14, 20, 30}
		if len(named) > 0 && rng.IntN(2) == 0 {
			numbers = nil
		}
		for _, text := range named {
			numbers = append(numbers, words{text}.numberOr(0))
		}
		c.numbers[a.Name] = some(rng, numbers)
	}
	return c
}

// constantsOf lists an attribute's default, and the values that rules hold it against.
func (s *spec) constantsOf(a specAttribute) []string {
	var constants words
	if a.Default != nil && a.Type != "string_number_map" {
		_ = constants.UnmarshalJSON(a.Default)
	}
	for _, r := range s.Rules {
		if r.Measurements != nil && s.attributeIn(r.Measurements[0]).Name == a.Name && !r.ReferenceValue.isExpression() {
			constants = append(constants, r.ReferenceValue...)
		}
	}
	return constants
}

// some keeps at least one of the values, and more often few than many.
func some[T any](rng *rand.Rand, values []T) []T {
	values = slices.Clone(values)
	rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values[:min(pick(rng, 1, 2, 2, 3, 4, len(values)), len(values))]
}

func (c *crowd) past() time.Time {
	return noon.Add(-time.Duration(pick(c.rng, c.waits...) * float64(time.Second)))
}

func (c *crowd) ticket(most int) *mmf.Ticket {
	t := &mmf.Ticket{ID: fmt.Sprint("t", c.players), QueuedAt: c.past(), Players: []mmf.Player{c.player()}}
	for len(t.Players) < min(most, 3) && c.rng.Float64() < c.partyShare {
		friend := c.player()
		if c.rng.IntN(3) == 0 {
			friend.Attributes = t.Players[0].Attributes
		}
		t.Players = append(t.Players, friend)
	}
	return t
}

func (c *crowd) player() mmf.Player {
	player := mmf.Player{ID: fmt.Sprint("p", c.players), Rating: float64(1400 + c.rng.IntN(200)), Deviation: 60, Attributes: map[string]mmf.Attribute{}}
	c.players++
	for i, region := range c.regions {
		if i == 0 || c.rng.IntN(8) > 0 {
			player.Latency = append(player.Latency, mmf.Ping{Region: region, Millis: pick(c.rng, c.pings...)})
		}
	}
	for _, a := range c.PlayerAttributes {
		if a.Default == nil || c.rng.IntN(12) > 0 {
			player.Attributes[pick(c.rng, a.Name, cmp.Or(a.Key, a.Name))] = c.value(a)
		}
	}
	return player
}

func (c *crowd) value(a specAttribute) mmf.Attribute {
	texts := c.texts[a.Name]
	switch a.Type {
	case "number":
		return mmf.Attribute{Kind: mmf.NumberAttribute, Number: pick(c.rng, c.numbers[a.Name]...)}
	case "string":
		return mmf.Attribute{Kind: mmf.StringAttribute, String: pick(c.rng, texts...)}
	case "string_list":
		list := some(c.rng, texts)
		switch c.rng.IntN(16) {
		case 0:
			list = nil
		case 1:
			list = append(list, list[0])
		case 2, 3:
			list = append(list, fmt.Sprint("p", c.players-2)) // for block lists
		}
		return mmf.Attribute{Kind: mmf.StringListAttribute, Strings: list}
	default:
		return mmf.Attribute{Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{pick(c.rng, texts...): float64(c.rng.IntN(9))}}
	}
}

func (c *crowd) pool(tickets int) mmf.Pass {
	pass := mmf.Pass{Playlist: c.playlist, Now: noon}
	for range tickets {
		pass.Tickets = append(pass.Tickets, c.ticket(c.playlist.Party.MaxSize))
	}
	return pass
}

// lineUp fills the teams at random, mostly to sizes that are allowed at some time.
func (c *crowd) lineUp() mmf.Proposal {
	proposal := mmf.Proposal{}
	if c.regions != nil {
		proposal.Region = pick(c.rng, c.regions...)
	}
	waited, share := pick(c.rng, c.waits...), c.rng.Float64()
	for _, side := range c.sides() {
		least := c.expanded("teams", side.of.Name, "minPlayers", side.of.MinPlayers, waited).numberOr(0)
		size := int(least + share*(float64(side.seats+1)-least))
		if c.rng.IntN(4*len(c.sides())) == 0 {
			size = pick(c.rng, 0, size-1, size+1)
		} else if c.fewestCopies(side.of, waited) < side.of.copies() && c.rng.IntN(4) == 0 {
			size = 0
		}
		var tickets []*mmf.Ticket
		for headcount(tickets) < size {
			tickets = append(tickets, c.ticket(min(size-headcount(tickets), side.seats)))
		}
		if tickets != nil {
			proposal.Sides = append(proposal.Sides, mmf.Side{Name: side.name, Tickets: tickets})
		}
	}
	return proposal
}

// reopen takes some tickets out of a match, never its first. It returns the join that would put them back.
func (c *crowd) reopen(proposal mmf.Proposal) mmf.Proposal {
	first := ticketsIn(proposal)[0]
	open := &mmf.OpenMatch{ID: "m" + first.ID, Region: proposal.Region, OpenedAt: c.past(), Attributes: rules.SharedAttributes(c.playlist, first)}
	join := mmf.Proposal{Region: proposal.Region, Joins: open}
	for _, side := range c.sides() {
		var stay, leave []*mmf.Ticket
		for _, t := range ticketsOn(proposal, side.name) {
			if t != first && c.rng.IntN(3) == 0 {
				leave = append(leave, t)
			} else if headcount(stay)+len(t.Players) <= side.seats {
				stay = append(stay, seated(t))
			}
		}
		open.Sides = append(open.Sides, mmf.OpenSide{
			Name: side.name, Size: side.seats, MinSize: 1, Tickets: stay, Wanted: side.seats - headcount(stay),
			Optional: c.fewestCopies(side.of, 1e9) < side.of.copies(),
		})
		// Only the rule set is on trial, so the match's own limit on imbalance is out of reach.
		if open.MaxImbalance = max(open.MaxImbalance, side.seats); leave != nil {
			join.Sides = append(join.Sides, mmf.Side{Name: side.name, Tickets: leave})
		}
	}
	return join
}

// seated is a ticket as an open match holds it.
func seated(t *mmf.Ticket) *mmf.Ticket {
	held := &mmf.Ticket{ID: t.ID, QueuedAt: t.QueuedAt, Players: slices.Clone(t.Players)}
	for i := range held.Players {
		held.Players[i].Latency = nil
	}
	return held
}

func ticketsOn(proposal mmf.Proposal, name string) []*mmf.Ticket {
	for _, side := range proposal.Sides {
		if side.Name == name {
			return side.Tickets
		}
	}
	return nil
}
