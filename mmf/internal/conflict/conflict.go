// Package conflict turns the avoid lists and recent opponents of a pool into a graph between its tickets,
// so that a search compares no strings.
package conflict

import (
	"cmp"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Kind is a set of things that two tickets may not be to each other.
type Kind uint8

// The kinds of conflict. Two tickets with both cannot share a match.
const (
	Avoid   Kind = 1 << iota // they may not be team-mates
	Rematch                  // they may not be opponents
)

// Graph holds the conflicts between tickets, which it knows by their index. The nil Graph has none.
type Graph struct {
	// edges[first[t]:first[t+1]] are ticket t's, sorted by the other ticket. Each conflict is there from both ends.
	edges []edge
	first []int32
}

type edge struct {
	from, to int32
	kind     Kind
}

// Possible reports whether the ticket names anybody that it could conflict with.
func Possible(p *playlist.Playlist, t *mmf.Ticket) bool {
	for i := range t.Players {
		if len(t.Players[i].Avoid) > 0 || p.NoRematch > 0 && len(t.Players[i].Opponents) > 0 {
			return true
		}
	}
	return false
}

// Among returns the graph of the tickets.
func Among(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) *Graph {
	if !slices.ContainsFunc(tickets, func(t *mmf.Ticket) bool { return Possible(p, t) }) {
		return nil
	}
	var edges []edge
	owners := ownersOf(tickets)
	link := func(from int32, player string, kind Kind) {
		for at := owners.last[player]; at > 0; at = owners.chain[at].previous {
			if to := owners.chain[at].ticket; to != from {
				edges = append(edges, edge{from, to, kind}, edge{to, from, kind})
			}
		}
	}
	for index, t := range tickets {
		for i := range t.Players {
			for _, id := range t.Players[i].Avoid {
				link(int32(index), id, Avoid)
			}
			for _, met := range t.Players[i].Opponents {
				if rules.TooSoon(p, met, now) {
					link(int32(index), met.ID, Rematch)
				}
			}
		}
	}
	return newGraph(len(tickets), edges)
}

// owners finds a player's tickets. A stale copy can give a player more than one.
type owners struct {
	last  map[string]int32 // an index into chain, where 0 is the end
	chain []owner
}

type owner struct{ ticket, previous int32 }

func ownersOf(tickets []*mmf.Ticket) owners {
	o := owners{last: make(map[string]int32, len(tickets)), chain: make([]owner, 1, len(tickets)+1)}
	for index, t := range tickets {
		for i := range t.Players {
			id := t.Players[i].ID
			o.chain = append(o.chain, owner{int32(index), o.last[id]})
			o.last[id] = int32(len(o.chain) - 1)
		}
	}
	return o
}

func newGraph(tickets int, edges []edge) *Graph {
	g := &Graph{edges: make([]edge, len(edges)), first: make([]int32, tickets+1)}
	for _, e := range edges {
		g.first[e.from]++
	}
	for t := range tickets {
		g.first[t+1] += g.first[t]
	}
	for _, e := range edges {
		g.first[e.from]--
		g.edges[g.first[e.from]] = e
	}
	for t := range tickets {
		slices.SortFunc(g.of(int32(t)), func(a, b edge) int { return cmp.Compare(a.to, b.to) })
	}
	return g
}

func (g *Graph) of(ticket int32) []edge { return g.edges[g.first[ticket]:g.first[ticket+1]] }

// Has reports whether the ticket conflicts with any other.
func (g *Graph) Has(ticket int32) bool { return g != nil && g.first[ticket] < g.first[ticket+1] }

// Between returns how two tickets conflict, or 0.
func (g *Graph) Between(a, b int32) Kind {
	if !g.Has(a) {
		return 0
	}
	var kind Kind
	edges := g.of(a)
	at, _ := slices.BinarySearchFunc(edges, b, func(e edge, to int32) int { return cmp.Compare(e.to, to) })
	for ; at < len(edges) && edges[at].to == b; at++ {
		kind |= edges[at].kind
	}
	return kind
}
