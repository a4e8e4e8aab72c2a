package widening_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// slack keeps rounding out of comparisons with the quality floor.
const slack = 1e-9

// naive is the matching rules by brute force. It shares nothing with the pass but package rules.
type naive struct{ mmf.Pass }

// choice is a set of tickets for an anchor, in the terms by which the pass ranks them.
type choice struct {
	players int
	region  int   // nearest is 0
	members []int // ascending positions among the candidates, where nearest in rating is 0
}

func (a choice) compare(b choice) int {
	return cmp.Or(b.players-a.players, a.region-b.region, slices.Compare(a.members, b.members))
}

// judge replays the pass, and returns the first way in which the proposals depart from the rules.
func (n naive) judge(proposals []mmf.Proposal) error {
	free := slices.SortedFunc(slices.Values(n.Tickets), rules.OldestFirst)
	for _, anchor := range slices.Clone(free) {
		if !slices.Contains(free, anchor) {
			continue
		}
		candidates := n.nearestFirst(anchor, free)
		if len(proposals) == 0 || proposals[0].Anchor != anchor {
			if better, ok := n.betterThan(choice{}, anchor, candidates); ok {
				return fmt.Errorf("%s was passed over, though it had %+v", anchor.ID, better)
			}
			continue
		}
		proposal := proposals[0]
		if err := n.judgeMatch(proposal); err != nil {
			return fmt.Errorf("the match of %s: %w", anchor.ID, err)
		}
		made := n.choiceOf(anchor, proposal.Region, ticketsOf(proposal.Sides), candidates)
		if better, ok := n.betterThan(made, anchor, candidates); ok {
			return fmt.Errorf("%s took %+v, though it had %+v", anchor.ID, made, better)
		}
		free = slices.DeleteFunc(free, func(t *mmf.Ticket) bool { return slices.Contains(ticketsOf(proposal.Sides), t) })
		proposals = proposals[1:]
	}
	if len(proposals) > 0 {
		return fmt.Errorf("the match of %s is out of turn", proposals[0].Anchor.ID)
	}
	return nil
}

func (n naive) judgeMatch(proposal mmf.Proposal) error {
	anchor, group := proposal.Anchor, ticketsOf(proposal.Sides)
	gap, quality := n.measure(proposal.Sides)
	switch {
	case !n.maySit(anchor, group, proposal.Region) || !n.evenParties(anchor, proposal.Sides):
		return fmt.Errorf("it is outside a ramp")
	case math.Abs(quality-proposal.Quality) > slack || quality < n.floor(anchor)-slack:
		return fmt.Errorf("its quality is %g, reported as %g, with a floor of %g", quality, proposal.Quality, n.floor(anchor))
	case len(n.Playlist.Sides()) != 2:
		return nil
	}
	for _, sides := range n.seatings(anchor, group, proposal.Region) {
		if other, _ := n.measure(sides); other < gap-1e-6 && slices.Equal(headCounts(sides), headCounts(proposal.Sides)) {
			return fmt.Errorf("its gap is %g, and the same tickets allow %g", gap, other)
		}
	}
	return nil
}

func (n naive) nearestFirst(anchor *mmf.Ticket, oldestFirst []*mmf.Ticket) []*mmf.Ticket {
	distance := func(t *mmf.Ticket) float64 { return math.Abs(n.rating(t) - n.rating(anchor)) }
	others := slices.DeleteFunc(slices.Clone(oldestFirst), func(t *mmf.Ticket) bool { return t == anchor })
	slices.SortStableFunc(others, func(a, b *mmf.Ticket) int { return cmp.Compare(distance(a), distance(b)) })
	return others
}

func (n naive) regions(t *mmf.Ticket) []mmf.Ping { return rules.AppendRegions(nil, t, math.Inf(1)) }

func (n naive) choiceOf(anchor *mmf.Ticket, region string, group, candidates []*mmf.Ticket) choice {
	c := choice{players: playersIn(group), region: slices.IndexFunc(n.regions(anchor), func(p mmf.Ping) bool { return p.Region == region })}
	for i, t := range candidates {
		if slices.Contains(group, t) {
			c.members = append(c.members, i)
		}
	}
	return c
}

// betterThan tries every region and every subset of the candidates.
func (n naive) betterThan(made choice, anchor *mmf.Ticket, candidates []*mmf.Ticket) (choice, bool) {
	for _, ping := range n.regions(anchor) {
		for subset := range 1 << len(candidates) {
			group := []*mmf.Ticket{anchor}
			for i, t := range candidates {
				if subset>>i&1 == 1 {
					group = append(group, t)
				}
			}
			if !n.maySit(anchor, group, ping.Region) {
				continue
			}
			if c := n.choiceOf(anchor, ping.Region, group, candidates); c.compare(made) < 0 && n.reachesFloor(anchor, group, ping.Region) {
				return c, true
			}
		}
	}
	return choice{}, false
}

// maySit applies the ramps that do not depend on the sides.
func (n naive) maySit(anchor *mmf.Ticket, group []*mmf.Ticket, region string) bool {
	p, seats := n.Playlist, 0
	for _, teams := range p.Teams {
		seats += teams.Count * teams.Size
	}
	if players := playersIn(group); players > seats || players < seats && !rules.MayStartShort(p, n.Now.Sub(anchor.QueuedAt)) {
		return false
	}
	low, high, narrowest := math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, t := range group {
		if millis, ok := rules.Latency(t, region); !ok || millis > n.at(p.Latency, t) {
			return false
		}
		low, high, narrowest = min(low, n.rating(t)), max(high, n.rating(t)), min(narrowest, n.at(p.Skill.Ramp, t))
	}
	if p.Skill.Policy == playlist.Mutual {
		return high-low <= narrowest
	}
	return max(high-n.rating(anchor), n.rating(anchor)-low) <= n.at(p.Skill.Ramp, anchor)
}

// reachesFloor judges two sides by their smallest gap, and more by any seating at all.
func (n naive) reachesFloor(anchor *mmf.Ticket, group []*mmf.Ticket, region string) bool {
	smallestGap, reached := math.Inf(1), false
	for _, sides := range n.seatings(anchor, group, region) {
		gap, quality := n.measure(sides)
		enough := quality >= n.floor(anchor)+slack || gap == 0
		if enough && len(sides) != 2 {
			return true
		}
		if gap < smallestGap-slack {
			smallestGap, reached = gap, enough
		} else if gap < smallestGap+slack {
			reached = reached && enough // a tie may go either way
		}
	}
	return reached
}

// seatings lists every legal way to seat the group.
func (n naive) seatings(anchor *mmf.Ticket, group []*mmf.Ticket, region string) (legal [][]mmf.Side) {
	teams := n.Playlist.Sides()
	seated := make([][]*mmf.Ticket, len(teams))
	var place func(rest []*mmf.Ticket)
	place = func(rest []*mmf.Ticket) {
		if len(rest) == 0 {
			sides := n.sidesOf(teams, seated)
			if n.evenParties(anchor, sides) && rules.Check(n.Playlist, mmf.Proposal{Region: region, Sides: sides}, n.Now) == nil {
				legal = append(legal, sides)
			}
			return
		}
		for i, team := range teams {
			sameAsBefore := i > 0 && teams[i-1].Group == team.Group && len(seated[i-1]) == 0
			if !sameAsBefore && playersIn(seated[i])+len(rest[0].Players) <= team.Size {
				seated[i] = append(seated[i], rest[0])
				place(rest[1:])
				seated[i] = seated[i][:len(seated[i])-1]
			}
		}
	}
	place(group)
	return legal
}

func (n naive) sidesOf(teams []playlist.Side, seated [][]*mmf.Ticket) []mmf.Side {
	sides := make([]mmf.Side, len(teams))
	for i, team := range teams {
		sides[i] = mmf.Side{Name: team.Name, Tickets: slices.Clone(seated[i])}
		if n.Playlist.ShortHanded.Mode == playlist.Bots {
			sides[i].Bots = team.Size - playersIn(seated[i])
		}
	}
	return sides
}

func (n naive) evenParties(anchor *mmf.Ticket, sides []mmf.Side) bool {
	var largest []int
	for _, side := range sides {
		if len(side.Tickets) > 0 {
			largest = append(largest, len(slices.MaxFunc(side.Tickets, func(a, b *mmf.Ticket) int { return len(a.Players) - len(b.Players) }).Players))
		}
	}
	ramp := n.Playlist.Party.MaxMismatch
	return ramp == nil || float64(slices.Max(largest)-slices.Min(largest)) <= n.at(*ramp, anchor)
}

func (n naive) measure(sides []mmf.Side) (gap, quality float64) {
	const scale = 173.7178
	var ranked [][]float64 // each side's μ and φ²
	for _, side := range sides {
		var rating, variance float64
		for _, t := range side.Tickets {
			for _, player := range t.Players {
				rating, variance = rating+n.rating(t), variance+player.Deviation*player.Deviation
			}
		}
		if heads := float64(playersIn(side.Tickets)); heads > 0 {
			ranked = append(ranked, []float64{rating / heads / scale, variance / heads / heads / scale / scale})
		}
	}
	slices.SortFunc(ranked, slices.Compare)
	weakest, strongest := ranked[0], ranked[len(ranked)-1]
	g := 1 / math.Sqrt(1+3*(weakest[1]+strongest[1])/math.Pi/math.Pi)
	return scale * (strongest[0] - weakest[0]), 1 - 2*math.Abs(1/(1+math.Exp(-g*(strongest[0]-weakest[0])))-0.5)
}

func (n naive) rating(t *mmf.Ticket) float64              { return rules.Rating(n.Playlist, t) }
func (n naive) floor(t *mmf.Ticket) float64               { return n.at(n.Playlist.Quality, t) }
func (n naive) at(r playlist.Ramp, t *mmf.Ticket) float64 { return r.At(n.Now.Sub(t.QueuedAt)) }

func ticketsOf(sides []mmf.Side) (tickets []*mmf.Ticket) {
	for _, side := range sides {
		tickets = append(tickets, side.Tickets...)
	}
	return tickets
}

func playersIn(tickets []*mmf.Ticket) (players int) {
	for _, t := range tickets {
		players += len(t.Players)
	}
	return players
}

// headCounts lists the players of the sides that have any, fewest first.
func headCounts(sides []mmf.Side) (counts []int) {
	for _, side := range sides {
		if len(side.Tickets) > 0 {
			counts = append(counts, playersIn(side.Tickets))
		}
	}
	slices.Sort(counts)
	return counts
}
