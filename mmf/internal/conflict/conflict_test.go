package conflict_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
)

func avoided(ids []string, player *mmf.Player) []string { return append(ids, player.Avoid...) }

func names(a, b *mmf.Ticket) bool {
	return slices.ContainsFunc(a.Players, func(own mmf.Player) bool {
		return slices.ContainsFunc(b.Players, func(other mmf.Player) bool { return slices.Contains(own.Avoid, other.ID) })
	})
}

// There are so few ids that players name themselves, their own party, strangers, and somebody who is on two tickets.
func TestTheGraphAgreesWithComparingEveryPair(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 500 {
		tickets := make([]*mmf.Ticket, rng.IntN(8))
		for i := range tickets {
			tickets[i] = &mmf.Ticket{Players: make([]mmf.Player, 1+rng.IntN(2))}
			for n := range tickets[i].Players {
				player := &tickets[i].Players[n]
				player.ID = strconv.Itoa(rng.IntN(12))
				for range rng.IntN(3) {
					player.Avoid = append(player.Avoid, strconv.Itoa(rng.IntN(15)))
				}
			}
		}
		graph, conflicts := conflict.Among(tickets, avoided), 0
		for a := range tickets {
			var got, want []int32
			for b := range tickets {
				if a != b && (names(tickets[a], tickets[b]) || names(tickets[b], tickets[a])) {
					want = append(want, int32(b))
				}
			}
			if graph != nil {
				got = slices.Compact(slices.Clone(graph.Of(int32(a))))
			}
			if conflicts += len(want); !slices.Equal(got, want) {
				t.Fatalf("round %d: ticket %d conflicts with %v, want %v", round, a, got, want)
			}
		}
		if conflicts == 0 && graph != nil {
			t.Fatalf("round %d: there is a graph, though no two tickets conflict", round)
		}
	}
}
