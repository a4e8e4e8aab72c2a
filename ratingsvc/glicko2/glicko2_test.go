package glicko2

import (
	"math"
	"math/rand/v2"
	"testing"
)

const tau = 0.5

func skill(rating, deviation, volatility float64) Skill {
	return Skill{Rating: rating, Deviation: deviation, Volatility: volatility}
}

func full(rating, deviation float64) Player {
	return Player{Skill: skill(rating, deviation, InitialVolatility), Participation: 1}
}

func side(place int, players ...Player) Side { return Side{Place: place, Players: players} }

func duel(winner, loser Skill) (Skill, Skill) {
	after := Rate([]Side{side(1, Player{Skill: winner, Participation: 1}), side(2, Player{Skill: loser, Participation: 1})}, tau)
	return after[0][0], after[1][0]
}

// game is one result in the paper's terms, with a weight.
type game struct{ rating, deviation, score, weight float64 }

// byThePaper follows Glickman's steps in his own variables, with bisection for the volatility.
// It shares no code with the package.
//
// The player was there for a share of the period, and is a part of their side.
func byThePaper(s Skill, share, part float64, games ...game) Skill {
	mu, phi := (s.Rating-1500)/173.7178, s.Deviation/173.7178
	var inverseV, sum float64
	for _, j := range games {
		phiJ := j.deviation / 173.7178
		g := 1 / math.Sqrt(1+3*phiJ*phiJ/(math.Pi*math.Pi))
		e := 1 / (1 + math.Exp(-g*(mu-(j.rating-1500)/173.7178)))
		inverseV += j.weight * part * part * g * g * e * (1 - e)
		sum += j.weight * part * g * (j.score - e)
	}
	v, a := 1/inverseV, math.Log(s.Volatility*s.Volatility)
	delta, low, high := v*sum, a-2, a+2
	for range 60 {
		x := (low + high) / 2
		if math.Exp(x)*(delta*delta-phi*phi-v-math.Exp(x))/(2*math.Pow(phi*phi+v+math.Exp(x), 2)) > (x-a)/(tau*tau) {
			low = x
		} else {
			high = x
		}
	}
	sigma := min(math.Exp(low/2), 0.1)
	phi = 1 / math.Sqrt(1/(phi*phi+share*sigma*sigma)+1/v)
	return skill(1500+173.7178*(mu+phi*phi*sum), 173.7178*phi, sigma)
}

func inOnePeriod(s Skill, games ...game) Skill {
	var e evidence
	for _, j := range games {
		g := damping(j.deviation * j.deviation)
		e.add(1, g, expectation(s.Rating-j.rating, g), j.score)
	}
	return s.update(e, 1, tau)
}

func check(t *testing.T, got, want Skill, points, volatility float64) {
	t.Helper()
	agrees := math.Abs(got.Rating-want.Rating) <= points && math.Abs(got.Deviation-want.Deviation) <= points && math.Abs(got.Volatility-want.Volatility) <= volatility
	if !agrees {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestThePapersExample(t *testing.T) {
	got := inOnePeriod(skill(1500, 200, 0.06), game{1400, 30, 1, 1}, game{1550, 100, 0, 1}, game{1700, 300, 0, 1})
	// The paper rounds as it goes.
	check(t, got, skill(1464.06, 151.52, 0.05999), 0.011, 1e-5)
}

func TestManyUpsetsInOnePeriodRaiseVolatility(t *testing.T) {
	weak, upsets := skill(1450, 40, 0.06), make([]game, 29)
	for i := range upsets {
		upsets[i] = game{1600, 40, 1, 1}
	}
	got := inOnePeriod(weak, upsets...)
	check(t, got, byThePaper(weak, 1, 1, upsets...), 1e-4, 1e-7)
	if got.Volatility < 0.062 || got.Volatility >= MaxVolatility {
		t.Errorf("volatility is %v; want it clearly up from 0.06, and under the cap", got.Volatility)
	}
}

// Each case gives the games that the rules make of a match, for the first player of the first side.
func TestTheRulesForMatches(t *testing.T) {
	half, absent, leaver, volatile := full(1600, 90), full(300, 200), full(1600, 90), full(900, 50)
	half.Participation, absent.Participation, volatile.Volatility = 0.5, 0, 0.1
	leaver.Participation, leaver.Leaver = 0, true
	spared := full(1600, 90)
	spared.Spared = 0.6
	for name, c := range map[string]struct {
		sides       []Side
		share, part float64
		games       []game
	}{
		"a win":  {[]Side{side(1, full(1600, 90)), side(2, full(1450, 200))}, 1, 1, []game{{1450, 200, 1, 1}}},
		"a draw": {[]Side{side(3, full(1600, 90)), side(3, full(1450, 200))}, 1, 1, []game{{1450, 200, 0.5, 1}}},
		"a team-mate's uncertainty blurs the result as an opponent's does": {
			[]Side{side(2, full(1900, 90), full(1100, 240)), side(1, full(1400, 60), full(1700, 80))},
			1, 0.5,
			[]game{{1550 + 400, 130, 0, 1}}, // 130² = 120² + 30² + 40²
		},
		"five sides weigh a half each": {
			[]Side{side(2, full(1600, 90)), side(1, full(1500, 50)), side(2, full(1400, 60)), side(4, full(1800, 70)), side(5, full(1000, 80))},
			1, 1,
			[]game{{1500, 50, 0, 0.5}, {1400, 60, 0.5, 0.5}, {1800, 70, 1, 0.5}, {1000, 80, 1, 0.5}},
		},
		"participation sets the shares": {
			[]Side{side(1, half, full(1300, 90)), side(2, full(1450, 80), absent)},
			0.5, 1.0 / 3,
			[]game{{1450 + 200, 100, 1, 1}},
		},
		"half of a duel is half a result": {[]Side{side(1, half), side(2, full(1450, 80))}, 0.5, 1, []game{{1450, 80, 1, 0.5}}},
		"a side where nobody took part has a plain mean": {
			[]Side{side(1, full(600, 90)), side(2, absent, absent)}, 1, 1, []game{{300, 100 * math.Sqrt2, 1, 1}},
		},
		"a leaver played it all and loses to every side": {
			[]Side{side(1, leaver, full(1500, 120)), side(1, full(1450, 80)), side(3, full(1400, 45))},
			1, 0.5,
			[]game{{1500, 100, 0, 0.75}, {1450, 75, 0, 0.75}},
		},
		"only a loss is spared": {
			[]Side{side(2, spared), side(1, full(1450, 80)), side(3, full(1400, 70))},
			1, 1,
			[]game{{1450, 80, 0, 0.75 * 0.4}, {1400, 70, 1, 0.75}},
		},
		"volatility is capped": {[]Side{side(1, volatile), side(2, full(2000, 50))}, 1, 1, []game{{2000, 50, 1, 1}}},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, Rate(c.sides, tau)[0][0], byThePaper(c.sides[0].Players[0].Skill, c.share, c.part, c.games...), 1e-4, 1e-7)
		})
	}
	check(t, Rate([]Side{side(1, absent, half), side(2, half)}, tau)[0][0], absent.Skill, 0, 0)
	check(t, Rate([]Side{side(1, leaver)}, tau)[0][0], leaver.Skill, 0, 0)
}

func TestAbsence(t *testing.T) {
	settled := skill(1800, 60, 0.06)
	for periods, deviation := range map[float64]float64{0: 60, -5: 60, 0.5: 60.451, 100: 120.267, 1e6: 350, math.MaxFloat64: 350} {
		check(t, settled.AfterAbsence(periods), skill(1800, deviation, 0.06), 0.001, 0)
	}
}

func TestWinChance(t *testing.T) {
	// With no uncertainty the scale is Elo's, where 400 points are odds of ten to one.
	for want, sides := range map[float64][2]Strength{0.5: {{1500, 350}, {1500, 30}}, 10.0 / 11: {{1900, 0}, {1500, 0}}, 0.376: {{1400, 80}, {1500, 150}}} {
		if got := WinChance(sides[0], sides[1]); math.Abs(got-want) > 0.0005 {
			t.Errorf("WinChance%v = %v, want %v", sides, got, want)
		}
	}
}

func TestLeadUndoesWinChance(t *testing.T) {
	a, b := MeanStrength(4, 4*1720, 4*200*200), Strength{1500, 60}
	if got := Lead(WinChance(a, b), 100, 60); math.Abs(got-220) > 1e-9 {
		t.Errorf("the lead is %v, want 220", got)
	}
}

func TestTheShownRatingIsHeldOnlyWhileItMustBe(t *testing.T) {
	settled := skill(1900, 50, 0.06)
	winner, _ := duel(settled, skill(1400, 50, 0.06))
	_, loser := duel(skill(2000, 50, 0.06), Newcomer())
	if winner.Shown() != 1800 || loser.Shown() != 800 {
		t.Errorf("the settled winner is shown %v, want 1800, and the new loser %v, want 800", winner.Shown(), loser.Shown())
	}
	if away := winner.AfterAbsence(10); math.Abs(winner.Shown()-away.Shown()-2*(away.Deviation-winner.Deviation)) > 1e-9 {
		t.Errorf("absence took %+v to %+v; want the shown rating down by twice the deviation's rise", winner, away)
	}
	loser, winner = duel(loser, winner)
	if winner.ShownOffset != 0 || loser.ShownOffset != 0 {
		t.Errorf("after an upset the offsets are %v and %v, want 0", winner.ShownOffset, loser.ShownOffset)
	}
}

func TestLongSeriesStayBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates many games")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		games     int
		firstWins func(a, b Skill) bool
	}{
		"coin tosses":        {500_000, func(_, _ Skill) bool { return random.IntN(2) == 0 }},
		"alternating upsets": {10_000, func(a, b Skill) bool { return a.Rating < b.Rating }},
	} {
		a, b := Newcomer(), Newcomer()
		for n := range c.games {
			if c.firstWins(a, b) {
				a, b = duel(a, b)
			} else {
				b, a = duel(b, a)
			}
			for _, s := range []Skill{a, b} {
				bounded := math.Abs(s.Rating-1500) < 300 && s.Deviation > 20 && s.Deviation < 100 && s.Volatility > 0.01 && s.Volatility <= MaxVolatility
				if n > 100 && !bounded {
					t.Fatalf("%s: %+v after %d games", name, s, n)
				}
			}
		}
	}
}

func TestAnyFiniteInputGivesAFiniteOutput(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	sizes := []float64{0, math.SmallestNonzeroFloat64, 1e-160, 1e-9, 0.06, 0.5, 1, 350, 1500, 8000, 1e9, 1e160, math.MaxFloat64}
	pick := func() float64 { return sizes[random.IntN(len(sizes))] * float64(1-2*random.IntN(2)) }
	for range 20_000 {
		sides := make([]Side, 2+random.IntN(2))
		for i := range sides {
			sides[i].Place = random.IntN(3)
			for range 1 + random.IntN(3) {
				sides[i].Players = append(sides[i].Players, Player{
					Skill: skill(pick(), pick(), pick()), Participation: clamp(math.Abs(pick()), math.SmallestNonzeroFloat64, 1), Leaver: random.IntN(9) == 0,
				})
			}
		}
		anyTau := pick()
		for _, after := range Rate(sides, anyTau) {
			for _, s := range after {
				sound := math.Abs(s.Rating) <= math.MaxFloat64 && s.Deviation >= 0 && s.Deviation <= InitialDeviation && s.Volatility > 0 && s.Volatility <= MaxVolatility
				if !sound {
					t.Fatalf("%+v with tau %v gave %+v", sides, anyTau, s)
				}
			}
		}
	}
}

func TestAWinNeverLowersAndALossNeverRaises(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	draw := func() Skill {
		return skill(1500+4000*random.NormFloat64(), 1+349*random.Float64(), 0.001+0.099*random.Float64())
	}
	for range 50_000 {
		a, b := draw(), draw()
		winner, loser := duel(a, b)
		if rightWay := winner.Rating >= a.Rating && loser.Rating <= b.Rating && winner.Shown() >= a.Shown() && loser.Shown() <= b.Shown(); !rightWay {
			t.Fatalf("%+v beat %+v, giving %+v and %+v", a, b, winner, loser)
		}
	}
}

func TestAnUpsetAcrossAnyGapMovesAsMuchAsAWideOne(t *testing.T) {
	wide, _ := duel(skill(0, 50, 0.06), skill(4000, 50, 0.06))
	for _, gap := range []float64{6500, 7000, 1e6, 1e300} {
		got, _ := duel(skill(0, 50, 0.06), skill(gap, 50, 0.06))
		check(t, got, wide, 0.001, 1e-6)
	}
}
