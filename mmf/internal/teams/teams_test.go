package teams_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// randomMatch has just the players for its teams, some of them tied, and no limit to its effort.
func randomMatch(rng *rand.Rand, count, size int) *teams.Match {
	group := playlist.TeamGroup{Count: count, Size: size, MinCount: count, MinSize: size}
	m := &teams.Match{Effort: teams.Effort{Limit: math.MaxInt32}}
	m.Shape, m.Mismatch, m.MaxGap = sizes.New([]sizes.Group{{TeamGroup: group, MaxSize: size}}, 0), sizes.AnyMismatch, math.Inf(1)
	for m.Players < count*size {
		players := min(1+rng.IntN(4)/2*rng.IntN(size), count*size-m.Players)
		m.Push(teams.Party{Rating: 1500 + 200*rng.NormFloat64(), Variance: float64(players) * 1e4, Size: int32(players), Ticket: int32(len(m.Parties))})
		if m.Last() > 0 && rng.IntN(4) == 0 {
			m.TieLast(rng.IntN(m.Last()), rng.IntN(3) == 0)
		}
	}
	return m
}

// judge forbids the first two parties to share a side, and would rather not have the last on the first side.
type judge struct{}

func (judge) Fits(m *teams.Match, _ int) bool {
	return m.Sides[0] == teams.Unseated || m.Sides[0] != m.Sides[1]
}

func (j judge) Miss(m *teams.Match) float64 {
	if j.Fits(m, 0) {
		return 0
	}
	return 1
}

func (judge) Cost(m *teams.Match, side int, _ teams.Cost) teams.Cost {
	if side == 0 && m.Sides[m.Last()] == 0 {
		return 1
	}
	return 0
}

// measure returns the quality of the match's seating, or -1 if it is not legal.
func measure(m *teams.Match, count int, rules teams.Rules) float64 {
	sums := make([]teams.Team, count)
	for party, side := range m.Sides {
		sums[side].Add(m.Parties[party])
		for _, tie := range m.Ties[party] {
			if tie.Together != (m.Sides[tie.Party] == side) {
				return -1
			}
		}
	}
	if slices.ContainsFunc(sums, func(team teams.Team) bool { return team.Players != m.Players/count }) || rules.Refuses && rules.Judge.Miss(m) > 0 {
		return -1
	}
	return teams.Quality(sums)
}

// bestQuality tries every seating of the parties from the next one on.
func bestQuality(m *teams.Match, next, count int, rules teams.Rules) float64 {
	if next == len(m.Parties) {
		return measure(m, count, rules)
	}
	best := -1.0
	for m.Sides[next] = 0; m.Sides[next] < count; m.Sides[next]++ {
		best = max(best, bestQuality(m, next+1, count, rules))
	}
	m.Sides[next] = teams.Unseated
	return best
}

func TestASeaterAgreesWithTryingEverySeating(t *testing.T) {
	const rounding = 1e-9
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rules := range []teams.Rules{{}, {Judge: judge{}, Refuses: true}, {Judge: judge{}, Refuses: true, Prunes: true}} {
		seater, outcomes := teams.New(rules), map[bool]int{}
		for round := range 500 {
			shape := [][2]int{{2, 2}, {2, 3}, {2, 5}, {3, 2}}[rng.IntN(4)]
			count, m := shape[0], randomMatch(rng, shape[0], shape[1])
			m.Floor = []float64{0, 0.7, 0.9}[rng.IntN(3)]
			best := bestQuality(m, 0, count, rules)
			seated := seater.Seat(m)
			outcomes[seated]++
			switch {
			case seated != (best >= m.Floor) || m.Unsure:
				t.Fatalf("%+v, round %d: seated is %v, with a floor of %g and a best of %g", rules, round, seated, m.Floor, best)
			case !seated && slices.Max(m.Sides) != teams.Unseated:
				t.Fatalf("%+v, round %d: a refused match keeps the sides %v", rules, round, m.Sides)
			case !seated:
			case m.Quality < m.Floor || math.Abs(measure(m, count, rules)-m.Quality) > rounding:
				t.Fatalf("%+v, round %d: the sides %v are illegal, or their quality is not %g", rules, round, m.Sides, m.Quality)
			case count == 2 && m.Quality < best-rounding:
				t.Fatalf("%+v, round %d: two sides have the quality %g, want %g", rules, round, m.Quality, best)
			}
		}
		if min(outcomes[true], outcomes[false]) < 100 {
			t.Errorf("%+v: the outcomes %v are too one-sided to prove much", rules, outcomes)
		}
	}
}

func TestASeaterTakesTheCheaperSeating(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	seater := teams.New(teams.Rules{Judge: judge{}, Prices: true, NamesSides: true})
	for round := range 200 {
		// The teams are alike, so any seating has a twin with the last party on another side.
		m := randomMatch(rng, 2, 2+rng.IntN(3))
		if legal := bestQuality(m, 0, 2, teams.Rules{}) >= 0; seater.Seat(m) != legal || m.Sides[m.Last()] == 0 {
			t.Fatalf("round %d: the sides are %v, and legal is %v", round, m.Sides, legal)
		}
	}
}

func TestTruncateTakesBackPlayersAndTies(t *testing.T) {
	var m teams.Match
	m.Hold(teams.Party{Size: 3}, 1)
	m.Push(teams.Party{Size: 2})
	m.TieLast(0, true)
	m.Push(teams.Party{Size: 1})
	m.TieLast(0, false)
	m.TieLast(1, false)
	m.Truncate(2)
	if m.Players != 2 || m.Held != 1 || !slices.Equal(m.Ties[0], []teams.Tie{{Party: 1, Together: true}}) || len(m.Ties[1]) != 1 {
		t.Errorf("got %d joiners, %d held and the ties %v", m.Players, m.Held, m.Ties)
	}
}
