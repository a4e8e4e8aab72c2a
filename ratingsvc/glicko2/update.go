package glicko2

import "math"

const (
	convergence = 1e-6
	// maxSteps bounds each loop of the volatility iteration. Real results need fewer than twenty steps.
	maxSteps = 100
	// minVolatility keeps the logarithm of a volatility finite.
	minVolatility = 1e-6
)

// evidence sums a player's results: steps 3 and 4 of the paper. It holds 1/v and Δ/v in place of v and Δ,
// because these stay small when a result was all but certain.
type evidence struct {
	information float64
	surprise    float64
}

// add counts one result, at a weight. Slope is how far the log odds of that result follow the player's own skill:
// the paper's g, times their share of their side.
func (e *evidence) add(weight, slope, expected, outcome float64) {
	e.information += weight * slope * slope * expected * (1 - expected)
	e.surprise += weight * slope * (outcome - expected)
}

// update is steps 5 to 8 of the paper, for a player who was there for a share of the period.
func (s Skill) update(e evidence, share, tau float64) Skill {
	phi := clamp(s.Deviation, 0, InitialDeviation) / scale
	sigma := nextVolatility(phi, s.Volatility, tau, e)
	drifted := phi*phi + share*sigma*sigma
	variance := 1 / (1/drifted + e.information)
	moved := scale * variance * e.surprise
	deviation := min(scale*math.Sqrt(variance), InitialDeviation)
	return Skill{
		Rating:     s.Rating + moved,
		Deviation:  deviation,
		Volatility: sigma,
		Habit:      s.Habit.afterResult(moved, scale*scale*drifted, deviation*deviation),
	}
}

// nextVolatility is step 5: it finds the root of f by the Illinois method.
func nextVolatility(phi, sigma, tau float64, e evidence) float64 {
	sigma = clamp(sigma, minVolatility, MaxVolatility)
	start := 2 * math.Log(sigma)
	// The paper's f, with the first fraction multiplied above and below by 1/v².
	f := func(x float64) float64 {
		ex := math.Exp(x)
		spread := 1 + e.information*(phi*phi+ex)
		return ex*(e.surprise*e.surprise-e.information*spread)/(2*spread*spread) - (x-start)/(tau*tau)
	}

	a, b := start, start-tau
	if excess := e.surprise*e.surprise - e.information*(1+e.information*phi*phi); excess > 0 {
		b = math.Log(excess) - 2*math.Log(e.information)
	} else {
		for step := 0; step < maxSteps && f(b) < 0; step++ {
			b -= tau
		}
	}

	fa, fb := f(a), f(b)
	for step := 0; step < maxSteps && math.Abs(b-a) > convergence; step++ {
		c := a + (a-b)*fa/(fb-fa)
		fc := f(c)
		if fc*fb <= 0 {
			a, fa = b, fb
		} else {
			fa /= 2
		}
		b, fb = c, fc
	}
	if math.IsNaN(a) {
		return sigma
	}
	return clamp(math.Exp(a/2), minVolatility, MaxVolatility)
}
