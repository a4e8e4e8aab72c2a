package glicko2

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// scoredMatch is a win for the first of two sides of newcomers, with these scores in order.
func scoredMatch(scores ...float64) []Side {
	sides := []Side{{Place: 1}, {Place: 2}}
	for i, score := range scores {
		side := &sides[2*i/len(scores)]
		side.Players = append(side.Players, Player{Skill: Newcomer(), Participation: 1, Score: &score})
	}
	return sides
}

func TestScoresInADrawnDuelByHand(t *testing.T) {
	sides := scoredMatch(30, 10)
	sides[1].Place = 1
	drawn, got := Rate(sides, tau)[0][0], RateWithScores(sides, tau, &Spreads{})[0][0]

	// The spread is √200, so the reading is 300·10/√200. Half of its precision goes into the unknown level.
	v := drawn.Deviation * drawn.Deviation
	total := 300*300 + v + 150*150
	p, f := 300/math.Sqrt2/total, 0.5/total
	check(t, got, skill(1500+v*p, math.Sqrt(v-v*v*f), drawn.Volatility), 1e-9, 0)
	want := Habit{Mean: 150 * 150 * p, Learned: math.Pow(150, 4) * f, Covariance: -v * 150 * 150 * f}
	if off := math.Abs(got.Habit.Mean-want.Mean) + math.Abs(got.Habit.Learned-want.Learned) + math.Abs(got.Habit.Covariance-want.Covariance); off > 1e-6 {
		t.Errorf("the habit is %+v, want %+v", got.Habit, want)
	}
}

func TestOnlyDifferencesInScoreCountInAnyUnit(t *testing.T) {
	want := RateWithScores(scoredMatch(9, 2, 4, 3), tau, &Spreads{})
	got := RateWithScores(scoredMatch(9500, 2500, 4500, 3500), tau, &Spreads{})
	for i := range want {
		for k := range want[i] {
			check(t, got[i][k], want[i][k], 1e-9, 0)
		}
	}
	if got[0][0].Rating <= got[0][1].Rating {
		t.Errorf("the higher scorer has %v, and their team-mate %v", got[0][0].Rating, got[0][1].Rating)
	}
}

func TestScoresThatSayNothingChangeNothing(t *testing.T) {
	for name, change := range map[string]func(sides []Side){
		"all equal": func(sides []Side) { copy(sides, scoredMatch(0.1, 0.1, 0.1, 0.1, 0.1, 0.1)) },
		"one side has none": func(sides []Side) {
			sides[1].Players[0].Score, sides[1].Players[1].Leaver = nil, true
		},
		"one side came late": func(sides []Side) {
			sides[0].Players[0].Participation, sides[0].Players[1].Participation = 0.89, 0
		},
	} {
		sides := scoredMatch(9, 2, 4, 3)
		change(sides)
		if got, want := RateWithScores(sides, tau, &Spreads{}), Rate(sides, tau); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestASpreadOutlivesABrokenScoreAndFollowsANewUnit(t *testing.T) {
	random, spreads := rand.New(rand.NewPCG(4, 4)), &Spreads{}
	play := func(matches int, unit float64) {
		for range matches {
			RateWithScores(scoredMatch(unit*random.NormFloat64(), unit*random.NormFloat64(), unit*random.NormFloat64(), unit*random.NormFloat64()), tau, spreads)
		}
	}
	near := func(when string, want float64) {
		if got := spreads.Player.deviation(); got < 0.85*want || got > 1.15*want {
			t.Errorf("%s the spread is %v, want about %v", when, got, want)
		}
	}
	play(1000, 10)
	play(1, MaxScore/10)
	near("after a broken score", 10)
	play(10_000, 1000)
	near("in a new unit", 1000)
}

func TestASpreadOutlivesBrokenScoresInItsFirstMatches(t *testing.T) {
	for name, c := range map[string]struct {
		players, blank int
		broken         []int
	}{
		"the first":               {4, 0, []int{0}},
		"the fifth":               {4, 0, []int{4}},
		"the first and the third": {4, 0, []int{0, 2}},
		"a large first":           {100, 0, []int{0}},
		"after scores of zero":    {4, 50, []int{50}},
	} {
		random, spreads := rand.New(rand.NewPCG(6, 6)), &Spreads{}
		for match := range 400 {
			scores := make([]float64, c.players)
			for i := range scores {
				if match >= c.blank {
					scores[i] = 10 * random.NormFloat64()
				}
			}
			if slices.Contains(c.broken, match) {
				scores[0] = math.MaxUint32
			}
			RateWithScores(scoredMatch(scores...), tau, spreads)
		}
		for _, got := range []float64{spreads.Player.deviation(), spreads.Side.deviation() * math.Sqrt(float64(c.players/2))} {
			if got < 8 || got > 16 {
				t.Errorf("%s: a spread is %v, want about 10", name, got)
			}
		}
	}
}

func TestAnyScoresLeaveSoundSkills(t *testing.T) {
	random, spreads := rand.New(rand.NewPCG(5, 5)), &Spreads{}
	values := []float64{0, math.SmallestNonzeroFloat64, 1e-160, 1, -1, 1e9, MaxScore, -MaxScore}
	skills := [][]Skill{{Newcomer(), skill(1e5, 1e-3, 1e-6)}, {skill(-1e5, 1, 0.1), Newcomer()}}
	for range 20_000 {
		pick := func() float64 { return values[random.IntN(len(values))] }
		sides := scoredMatch(pick(), pick(), pick(), pick())
		sides[0].Place = 1 + random.IntN(3)
		for i := range 4 {
			sides[i/2].Players[i%2].Skill = skills[i/2][i%2]
		}
		skills = RateWithScores(sides, tau, spreads)
		for i := range 4 {
			s := skills[i/2][i%2]
			if sound := math.Abs(s.Rating) < 1e6 && s.Deviation > 0 && s.Habit.Sound(s.Deviation); !sound {
				t.Fatalf("%+v gave %+v", sides, s)
			}
		}
	}
}
