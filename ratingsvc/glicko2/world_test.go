package glicko2

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// world is 1,000 newcomers with true skills of 1500 ± 300, matched by rating. A side plays at its mean, and wins with
// Elo's chance. A score is a player's lead over the match's mean skill, plus a habit, noise and half of their side's luck.
type world struct {
	random  *rand.Rand
	people  []person
	size    int
	spreads *Spreads
	games   int
}

type person struct {
	Skill
	truth, habit float64
}

func newWorld(seed uint64, teamSize int, scores bool) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 7)), people: make([]person, 1000), size: teamSize}
	for i := range w.people {
		w.people[i] = person{Skill: Newcomer(), truth: 1500 + 300*w.random.NormFloat64(), habit: 150 * w.random.NormFloat64()}
	}
	if scores {
		w.spreads = &Spreads{}
	}
	return w
}

func (w *world) playUntil(t *testing.T, games int) {
	for ; w.games < games; w.games++ {
		// Equal ratings meet in no fixed order.
		w.random.Shuffle(len(w.people), func(i, j int) { w.people[i], w.people[j] = w.people[j], w.people[i] })
		slices.SortStableFunc(w.people, func(a, b person) int { return cmp.Compare(a.Rating, b.Rating) })
		for lobby := range slices.Chunk(w.people, 2*w.size) {
			w.random.Shuffle(len(lobby), func(i, j int) { lobby[i], lobby[j] = lobby[j], lobby[i] })
			w.play(t, lobby)
		}
	}
}

func (w *world) play(t *testing.T, lobby []person) {
	var strengths [2]float64
	for i, p := range lobby {
		strengths[i%2] += p.truth / float64(w.size)
	}
	luck := Lead(w.random.Float64(), 0, 0)
	sides := []Side{{Place: 1}, {Place: 2}}
	if strengths[0]+luck < strengths[1] {
		sides[0].Place = 3
	}
	for i, p := range lobby {
		score := p.truth - mean(strengths[:]) + p.habit + 450*w.random.NormFloat64() + luck/2*float64(1-2*(i%2))
		sides[i%2].Players = append(sides[i%2].Players, Player{Skill: p.Skill, Participation: 1, Score: &score})
	}
	var after [][]Skill
	if w.spreads != nil {
		after = RateWithScores(sides, tau, w.spreads)
	} else {
		after = Rate(sides, tau)
	}
	for i := range lobby {
		was, now, won := lobby[i].Shown(), after[i%2][i/2].Shown(), sides[i%2].Place < sides[1-i%2].Place
		if won && now < was || !won && now > was {
			t.Fatalf("the shown rating went from %v to %v, and won is %v", was, now, won)
		}
		lobby[i].Skill = after[i%2][i/2]
	}
}

// measure returns the RMS error, and the shares of players whose true skill is within two deviations and at least the shown rating.
func (w *world) measure() (rms, within, bounded float64) {
	n := float64(len(w.people))
	for _, p := range w.people {
		rms += (p.Rating - p.truth) * (p.Rating - p.truth) / n
		if math.Abs(p.Rating-p.truth) <= 2*p.Deviation {
			within += 1 / n
		}
		if p.Shown() <= p.truth {
			bounded += 1 / n
		}
	}
	return math.Sqrt(rms), within, bounded
}

// The manual quotes these figures, each the median of five worlds. Run with -v to see them.
func TestRatingsFindSkillAndKnowHowWell(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	for _, c := range []struct {
		size     int
		scores   bool
		maxError map[int]float64
	}{
		{1, false, map[int]float64{50: 70}},
		{2, false, map[int]float64{50: 130}},
		{5, false, map[int]float64{50: 220}},
		{5, true, map[int]float64{20: 165}},
		{20, false, map[int]float64{200: 280}},
	} {
		t.Run(fmt.Sprintf("%[1]dv%[1]d scores=%v", c.size, c.scores), func(t *testing.T) {
			t.Parallel()
			var worlds []*world
			for seed := range uint64(5) {
				worlds = append(worlds, newWorld(seed, c.size, c.scores))
			}
			for _, games := range []int{10, 20, 50, 200} {
				var errors, withins, bounds []float64
				for _, w := range worlds {
					w.playUntil(t, games)
					rms, within, bounded := w.measure()
					errors, withins, bounds = append(errors, rms), append(withins, within), append(bounds, bounded)
				}
				rms, within, bounded := median(errors), median(withins), median(bounds)
				t.Logf("after %3d games: error %.0f, %.1f%% within two deviations, %.1f%% at or above the shown rating", games, rms, 100*within, 100*bounded)
				if most, limited := c.maxError[games]; limited && rms > most {
					t.Errorf("after %d games the error is %.0f; want at most %v", games, rms, most)
				}
				if honest := within >= 0.93 && within <= 0.98; !honest && (c.size == 2 || c.size == 5) {
					t.Errorf("after %d games %.3f are within two deviations; want 0.93 to 0.98", games, within)
				}
				if bounded < 0.95 {
					t.Errorf("after %d games the shown rating is a lower bound for only %.3f", games, bounded)
				}
			}
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
