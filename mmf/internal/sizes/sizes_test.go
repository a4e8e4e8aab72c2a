package sizes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/fixture"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// side is the players that a team has, and its largest party.
type side struct{ players, largest int }

// question is one for Largest, with its parties listed by size: first those that must play, and then the spare ones.
type question struct {
	groups                    []sizes.Group
	imbalance, mismatch, must int
	parties                   []int
}

func (q question) legal(sides []side) bool {
	var empty, largest []int
	for _, group := range q.groups {
		playing := 0
		for _, s := range sides[:group.Count] {
			if s.players == 0 {
				continue
			}
			if s.players < group.MinSize || s.players > group.MaxSize {
				return false
			}
			playing, empty, largest = playing+1, append(empty, group.Size-s.players), append(largest, s.largest)
		}
		if sides = sides[group.Count:]; playing < group.MinCount {
			return false
		}
	}
	return len(empty) > 0 && slices.Max(empty)-slices.Min(empty) <= q.imbalance && slices.Max(largest)-slices.Min(largest) <= q.mismatch
}

// most tries each party from the next one on, on every side and on none.
func (q question) most(sides []side, next, players int) (best int) {
	if next == len(q.parties) {
		if q.legal(sides) {
			return players
		}
		return 0
	}
	if next >= q.must {
		best = q.most(sides, next+1, players)
	}
	for i, before := range sides {
		size := q.parties[next]
		sides[i] = side{before.players + size, max(before.largest, size)}
		best = max(best, q.most(sides, next+1, players+size))
		sides[i] = before
	}
	return best
}

func TestLargestAgreesWithTryingEveryPacking(t *testing.T) {
	rng, packed := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 1500
	for range rounds {
		q := question{imbalance: rng.IntN(4), mismatch: []int{0, 1, sizes.AnyMismatch}[rng.IntN(3)], must: rng.IntN(3)}
		sides := 0
		for _, count := range [][]int{{1}, {2}, {3}, {1, 1}, {2, 1}}[rng.IntN(5)] {
			size := 1 + rng.IntN(5)
			team := playlist.TeamGroup{Count: count, Size: size, MinCount: rng.IntN(count + 1), MinSize: 1 + rng.IntN(size)}
			q.groups = append(q.groups, sizes.Group{TeamGroup: team, MaxSize: max(size-rng.IntN(2), team.MinSize)})
			sides += count
		}
		must, spare := make(sizes.Mix, 4), make(sizes.Mix, 4)
		for n := range 2 + rng.IntN(4) {
			size := 1 + rng.IntN(3)
			if q.parties = append(q.parties, size); n < q.must {
				must[size]++
			} else {
				spare[size]++
			}
		}
		shape := sizes.New(q.groups, q.imbalance)
		got := shape.Largest(must, spare, sizes.Goal{Fewest: shape.Fewest, Most: shape.Most, Mismatch: q.mismatch})
		if want := q.most(make([]side, sides), 0, 0); got != want || shape.Unsure() {
			t.Fatalf("%+v: got %d players, want %d", q, got, want)
		}
		packed += min(got, 1)
	}
	if packed < rounds/4 {
		t.Errorf("only %d of %d mixes made a match, which is too few to prove much", packed, rounds)
	}
}

func TestThePlanOfTheBestFrame(t *testing.T) {
	for _, c := range []struct {
		name  string
		teams playlist.TeamGroup
		mix   sizes.Mix
		want  string // each side's parties
	}{
		{"even head counts", playlist.TeamGroup{Count: 2, Size: 5, MinCount: 2, MinSize: 1}, sizes.Mix{0, 6}, "[[1 1 1] [1 1 1]]"},
		{"full teams before more teams", playlist.TeamGroup{Count: 3, Size: 2, MinCount: 2, MinSize: 1}, sizes.Mix{0, 4}, "[[1 1] [1 1] []]"},
		{"large parties are spread", playlist.TeamGroup{Count: 2, Size: 4, MinCount: 2, MinSize: 4}, sizes.Mix{0, 4, 2}, "[[2 1 1] [2 1 1]]"},
		{"duos never make five", playlist.TeamGroup{Count: 2, Size: 5, MinCount: 2, MinSize: 5}, sizes.Mix{0, 0, 5}, "[[] []]"},
	} {
		shape, sides := sizes.New([]sizes.Group{{TeamGroup: c.teams, MaxSize: c.teams.Size}}, 4), make([][]int, c.teams.Count)
		for frame := range shape.BestFirst(c.mix.Players()) {
			for _, place := range shape.Plan(frame, c.mix, 1) {
				sides[place.Side] = append(sides[place.Side], place.Size)
			}
			break
		}
		if got := fmt.Sprint(sides); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWhatAnOpenMatchHasRoomFor(t *testing.T) {
	pass := fixture.Pass(t, "teams: {count: 2, size: 4}", "")
	var vacancies sizes.Vacancies
	for _, c := range []struct {
		open                     string
		most, widest, partyLimit int
	}{
		{"m: W x4 v X x4", 0, 0, 5},
		{"m: W x3 v X", 4, 3, 3},
		{"m: W x3; wants 0 v X", 2, 2, 3},
		{"m: W v ", 7, 4, 2},
	} {
		open := fixture.Open(t, pass, c.open)
		shape, limit := vacancies.Of(open), sizes.PartyLimit(open, 1)
		if shape.Most != c.most || shape.Widest != c.widest || limit != c.partyLimit {
			t.Errorf("%s: room for %d, %d on a side and parties of %d; want %d, %d and %d", c.open, shape.Most, shape.Widest, limit, c.most, c.widest, c.partyLimit)
		}
	}
}
