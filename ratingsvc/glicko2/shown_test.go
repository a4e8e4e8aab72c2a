package glicko2

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// coverage plays rounds in which everybody has one game, and returns the share of players whose true skill
// is at least their shown rating. True skills are normal, 1500 ± 300, and a side plays at its mean.
func coverage(teamSize, games int, bySkill bool) float64 {
	type person struct {
		Skill
		truth, queuePlace float64
	}
	random := rand.New(rand.NewPCG(7, 7))
	people := make([]person, 2000)
	for i := range people {
		people[i] = person{Skill: Newcomer(), truth: 1500 + 300*random.NormFloat64()}
	}
	for range games {
		for i := range people {
			people[i].queuePlace = 50 * random.NormFloat64()
			if bySkill {
				people[i].queuePlace += people[i].Rating
			}
		}
		slices.SortFunc(people, func(a, b person) int { return cmp.Compare(a.queuePlace, b.queuePlace) })
		for lobby := range slices.Chunk(people, 2*teamSize) {
			sides, lead := []Side{{Place: 1}, {Place: 2}}, 0.0
			for i, p := range lobby {
				sides[i%2].Players = append(sides[i%2].Players, Player{Skill: p.Skill, Participation: 1})
				lead += p.truth * float64(1-2*(i%2)) / float64(teamSize)
			}
			if random.Float64() > 1/(1+math.Pow(10, -lead/400)) {
				sides[0].Place = 3
			}
			after := Rate(sides, tau)
			for i := range lobby {
				lobby[i].Skill = after[i%2][i/2]
			}
		}
	}
	var held float64
	for _, p := range people {
		if p.Shown() <= p.truth {
			held++
		}
	}
	return held / float64(len(people))
}

// The manual quotes these figures. Run with -v to see them.
func TestTheShownRatingIsALowerBoundOnlyInDuels(t *testing.T) {
	for _, c := range []struct {
		teamSize, games int
		matched, random float64
	}{
		{1, 50, 0.995, 0.988},
		{2, 50, 0.84, 0.87},
		{5, 10, 0.79, 0.80},
		{5, 50, 0.68, 0.72},
		{5, 200, 0.77, 0.82},
	} {
		matched, random := coverage(c.teamSize, c.games, true), coverage(c.teamSize, c.games, false)
		t.Logf("%[1]dv%[1]d after %d games: %.1f%% matched by rating, %.1f%% matched at random", c.teamSize, c.games, 100*matched, 100*random)
		if math.Abs(matched-c.matched) > 0.02 || math.Abs(random-c.random) > 0.02 {
			t.Errorf("the manual says %v and %v", c.matched, c.random)
		}
	}
}
