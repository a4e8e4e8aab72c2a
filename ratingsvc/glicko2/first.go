package glicko2

// ChancesOfFirst returns each side's chance of coming first. They sum to 1.
// For two sides that is WinChance. For more it is estimated from the chances of each pair, by Luce's choice rule.
func ChancesOfFirst(sides []Strength) []float64 {
	chances, total := make([]float64, len(sides)), 0.0
	for i, own := range sides {
		// The rule gives 1 over the sum of the odds against a side, itself included.
		var oddsAgainst float64
		for _, other := range sides {
			chance := WinChance(own, other)
			oddsAgainst += (1 - chance) / chance
		}
		chances[i] = 1 / oddsAgainst
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}
