package rules_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/rules"
)

func randomOpenMatch(rng *rand.Rand) *mmf.OpenMatch {
	open := &mmf.OpenMatch{MaxImbalance: rng.IntN(4) * rng.IntN(2)}
	for range 1 + rng.IntN(4) {
		side := mmf.OpenSide{Size: 1 + rng.IntN(4), Optional: rng.IntN(3) == 0}
		present := rng.IntN(side.Size + 1)
		if side.MinSize, side.Wanted = 1+rng.IntN(side.Size), side.Size-present; rng.IntN(3) == 0 {
			side.Wanted = rng.IntN(side.Size+2) - 1 // even more than it has room for, or less than none
		}
		if present > 0 {
			side.Tickets = []*mmf.Ticket{{Players: make([]mmf.Player, present)}}
		}
		open.Sides = append(open.Sides, side)
	}
	return open
}

// legalJoin is the rule in its own words: the empty seats end within the imbalance, or the join only levels up.
func legalJoin(open *mmf.OpenMatch, joining []int) bool {
	var before, after, joined, opened []int // empty seats
	for i, side := range open.Sides {
		empty := side.Size - rules.Headcount(side)
		inPlay := !side.Optional || empty < side.Size
		if joining[i] > 0 && (joining[i] > min(side.Wanted, empty) || !inPlay && joining[i] < side.MinSize) {
			return false
		}
		if inPlay {
			before = append(before, empty)
		} else if joining[i] > 0 {
			opened = append(opened, empty-joining[i])
		}
		if joining[i] > 0 {
			joined = append(joined, empty-joining[i])
		}
		if inPlay || joining[i] > 0 {
			after = append(after, empty-joining[i])
		}
	}
	if len(joined) == 0 {
		return false
	}
	levels := len(before) > 0 && slices.Min(joined) >= slices.Min(before) &&
		!slices.ContainsFunc(opened, func(empty int) bool { return empty > slices.Min(before)+open.MaxImbalance })
	return levels || slices.Max(after)-slices.Min(after) <= open.MaxImbalance
}

func someFrameHolds(shape *sizes.Shape, joining []int, players int) bool {
	for frame := range shape.Frames(players) {
		holds := true
		for i, side := range frame {
			holds = holds && (joining[i] == 0 && side.Optional || joining[i] >= side.Min && joining[i] <= side.Max)
		}
		if holds {
			return true
		}
	}
	return false
}

func TestBalanceAgreesWithTryingEveryJoin(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for range 3000 {
		open := randomOpenMatch(rng)
		frames := sizes.Vacant(open)
		joining, largest := make([]int, len(open.Sides)), 0
		var try func(side, players int)
		try = func(side, players int) {
			if side < len(joining) {
				for joining[side] = 0; joining[side] <= open.Sides[side].Size; joining[side]++ {
					try(side+1, players+joining[side])
				}
				return
			}
			want, err := legalJoin(open, joining), rules.CheckBalance(open, joining)
			if allowed := players > 0 && someFrameHolds(frames, joining, players); want != (err == nil) || want != allowed {
				t.Fatalf("%v into %+v: legal is %v, CheckBalance says %v, and the frames say %v", joining, open, want, err, allowed)
			}
			if want {
				largest = max(largest, players)
			}
		}
		try(0, 0)
		if rules.CanGrow(open) != (largest > 0) || frames.Most != largest {
			t.Fatalf("%+v can take %d: CanGrow is %v, and the frames say %d", open, largest, rules.CanGrow(open), frames.Most)
		}
	}
}
