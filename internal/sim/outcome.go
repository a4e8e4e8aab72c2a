package sim

import (
	"math/rand/v2"

	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// drawLuck returns how many points better than its strength each side plays in one match.
//
// It is Gumbel noise, which makes any two sides finish in the order that Glicko-2 expects of known ratings.
// It sums to zero, so of two sides each has half of the luck that decides between them.
func drawLuck(random *rand.Rand, sides int) []float64 {
	// A draw of zero would be infinite luck.
	const minDraw = 1e-12
	luck := make(sample, sides)
	for i := range luck {
		// The odds against are exponential, and the logarithm of that is Gumbel.
		luck[i] = glicko2.Lead(1/(1+max(random.ExpFloat64(), minDraw)), 0, 0)
	}
	mean := luck.mean()
	for i := range luck {
		luck[i] -= mean
	}
	return luck
}

// places returns how many sides finish ahead of each.
func places(strengths, luck []float64) []int {
	ahead := make([]int, len(strengths))
	for i := range strengths {
		for j := range strengths {
			if strengths[j]+luck[j] > strengths[i]+luck[i] {
				ahead[i]++
			}
		}
	}
	return ahead
}
