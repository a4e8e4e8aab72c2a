// Package conflict turns lists of players' ids, such as avoid lists, into a graph between tickets, so that a search
// compares no strings.
package conflict

import (
	"slices"

	"github.com/lineup-mm/lineup/mmf"
)

// Graph says which tickets conflict. It knows them by their index.
type Graph struct {
	// others[first[t]:first[t+1]] are those that ticket t conflicts with, ascending. Each conflict is there from both ends.
	others, first []int32
}

// Names appends the ids of the players whom one player conflicts with.
type Names func(ids []string, player *mmf.Player) []string

// Among returns the graph of the tickets, or nil if no two conflict.
func Among(tickets []*mmf.Ticket, names Names) *Graph {
	var (
		owners *owners
		pairs  [][2]int32
		ids    []string
	)
	for from, t := range tickets {
		ids = ids[:0]
		for i := range t.Players {
			ids = names(ids, &t.Players[i])
		}
		if owners == nil && len(ids) > 0 {
			owners = ownersOf(tickets)
		}
		for _, id := range ids {
			for at := owners.last[id]; at > 0; at = owners.chain[at].previous {
				if to := owners.chain[at].ticket; to != int32(from) {
					pairs = append(pairs, [2]int32{int32(from), to})
				}
			}
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	return newGraph(len(tickets), pairs)
}

// owners finds a player's tickets. One who holds a seat in an open match may be on a waiting ticket too.
type owners struct {
	last  map[string]int32 // an index into chain, where 0 is the end
	chain []owner
}

type owner struct{ ticket, previous int32 }

func ownersOf(tickets []*mmf.Ticket) *owners {
	o := &owners{last: make(map[string]int32, len(tickets)), chain: make([]owner, 1, len(tickets)+1)}
	for index, t := range tickets {
		for i := range t.Players {
			id := t.Players[i].ID
			o.chain = append(o.chain, owner{int32(index), o.last[id]})
			o.last[id] = int32(len(o.chain) - 1)
		}
	}
	return o
}

// newGraph is a counting sort: first[t] begins as the end of t's list, and moves back as the list is filled.
func newGraph(tickets int, pairs [][2]int32) *Graph {
	g := &Graph{others: make([]int32, 2*len(pairs)), first: make([]int32, tickets+1)}
	for _, pair := range pairs {
		g.first[pair[0]]++
		g.first[pair[1]]++
	}
	for t := range tickets {
		g.first[t+1] += g.first[t]
	}
	for _, pair := range pairs {
		for end, from := range pair {
			g.first[from]--
			g.others[g.first[from]] = pair[1-end]
		}
	}
	for t := range int32(tickets) {
		slices.Sort(g.Of(t))
	}
	return g
}

// Of returns the tickets that one conflicts with, ascending. Two that name each other list each other twice.
func (g *Graph) Of(ticket int32) []int32 { return g.others[g.first[ticket]:g.first[ticket+1]] }
