package pool

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSlotSetFindsItsNearestMembers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 63, 64, 65, 4095, 4096, 4097, 300_000} {
		set, members := newSlotSet(size), []int32{0, int32(size - 1)}
		for range 40 {
			members = append(members, rng.Int32N(int32(size)))
		}
		slices.Sort(members)
		members = slices.Compact(members)
		for _, member := range members {
			set.add(member)
		}
		for len(members) > 0 {
			at := rng.IntN(len(members))
			removed := members[at]
			set.remove(removed)
			members = slices.Delete(members, at, at+1)
			for _, i := range []int32{0, removed, removed + 1, rng.Int32N(int32(size)), int32(size)} {
				padded := slices.Concat([]int32{none}, members, []int32{none})
				next, _ := slices.BinarySearch(members, i)
				if before, from := set.before(i), set.from(i); before != padded[next] || from != padded[next+1] {
					t.Fatalf("around %d in %v: got %d and %d", i, members, before, from)
				}
			}
		}
	}
}
