package roles_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
)

const (
	keys  = "teams: {count: 2, size: 4}, roles: {tank: 1, damage: 2, healer: 1}, autofill_after: 30s"
	count = 3
)

func TestWishOf(t *testing.T) {
	const no, fill = roles.Refused, roles.Autofill
	p := fixture.Pass(t, keys, "").Playlist
	for _, c := range []struct {
		listed []string
		waited time.Duration
		want   []uint8
	}{
		{nil, 0, []uint8{0, 0, 0}},
		{[]string{"healer", "tank"}, 29 * time.Second, []uint8{1, no, 0}},
		{[]string{"healer", "tank"}, 30 * time.Second, []uint8{1, fill, 0}},
		{[]string{"bard", "damage", "damage", "tank"}, 0, []uint8{1, 0, no}},
	} {
		if got := roles.WishOf(p, &mmf.Player{Roles: c.listed}, c.waited); !slices.Equal(got[:count], c.want) {
			t.Errorf("%v after %v: got %v, want %v", c.listed, c.waited, got[:count], c.want)
		}
	}
}

func TestVacanciesAreTheSeatsThatNobodyHolds(t *testing.T) {
	pass := fixture.Pass(t, keys, "")
	open := fixture.Open(t, pass, "m: X roles=damage,healer; Y roles=tank; Z roles=tank")
	if got, want := roles.Vacancies(pass.Playlist, &open.Sides[0]), (roles.Seats{0, 1, 1}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// castings lists every way to give the players seats that they accept.
func castings(wishes []roles.Wish, seats roles.Seats) (all [][]int8) {
	if len(wishes) == 0 {
		return [][]int8{{}}
	}
	for role := range int8(count) {
		if left := seats; left[role] > 0 && wishes[0][role] != roles.Refused {
			left[role]--
			for _, rest := range castings(wishes[1:], left) {
				all = append(all, append([]int8{role}, rest...))
			}
		}
	}
	return all
}

// regret counts the autofilled, those without their first choice, and how far down their lists those are.
func regret(wishes []roles.Wish, casting []int8) []int {
	counts := make([]int, 3)
	for player, role := range casting {
		if rank := wishes[player][role]; rank == roles.Autofill {
			counts[0]++
		} else if rank > 0 {
			counts[1]++
			counts[2] += int(rank)
		}
	}
	return counts
}

func TestTheSolverAgreesWithTryingEveryCasting(t *testing.T) {
	p, rng := fixture.Pass(t, keys, "").Playlist, rand.New(rand.NewPCG(1, 1))
	var solver roles.Solver
	for range 3000 {
		seats := roles.Seats{int16(rng.IntN(3)), int16(rng.IntN(4)), int16(rng.IntN(3))}
		wishes := make([]roles.Wish, 1+rng.IntN(6))
		for i := range wishes {
			var player mmf.Player
			for _, role := range rng.Perm(count)[:rng.IntN(count+1)] {
				player.Roles = append(player.Roles, p.Roles[role].Name)
			}
			wishes[i] = roles.WishOf(p, &player, time.Duration(rng.IntN(50))*time.Second)
		}
		all, wanted := castings(wishes, seats), rng.IntN(count)
		want := slices.ContainsFunc(all, func(casting []int8) bool { return slices.Contains(casting, int8(wanted)) })
		if got := solver.SolveWith(wishes, seats, count, wanted); got != want {
			t.Fatalf("%v in %v, with one in role %d: got %v", wishes, seats, wanted, got)
		}
		cost := solver.Solve(wishes, seats, count)
		if (cost == roles.Impossible) != (len(all) == 0) {
			t.Fatalf("%v in %v: the cost is %d, and there are %d castings", wishes, seats, cost, len(all))
		}
		if len(all) == 0 {
			continue
		}
		byRegret := func(a, b []int8) int { return slices.Compare(regret(wishes, a), regret(wishes, b)) }
		legal := slices.ContainsFunc(all, func(casting []int8) bool { return slices.Equal(casting, solver.Roles) })
		if best := slices.MinFunc(all, byRegret); !legal || byRegret(solver.Roles, best) != 0 {
			t.Fatalf("%v in %v: got %v, want one as good as %v", wishes, seats, solver.Roles, best)
		}
		if bound := roles.FirstsOf(wishes).LeastCost(&seats); bound > cost {
			t.Fatalf("%v in %v: the lower bound %d is above the cost %d", wishes, seats, bound, cost)
		}
	}
}
