package radix

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSorterIsStableAndKeepsTheOrderOfNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{10, 5000} {
		numbers := []float64{math.Copysign(0, -1), 0, math.Copysign(0, -1), -math.MaxFloat64, math.MaxFloat64}
		for range size {
			numbers = append(numbers, math.Round(1000*rng.NormFloat64())/10)
		}
		var items []Item
		for i, n := range numbers {
			items = append(items, Item{Key: FloatKey(n), Index: int32(i)})
		}
		want := slices.Clone(items)
		slices.SortStableFunc(want, func(a, b Item) int { return cmp.Compare(numbers[a.Index], numbers[b.Index]) })
		if !slices.Equal(new(Sorter).Sort(items), want) {
			t.Errorf("%d numbers came out in the wrong order", len(numbers))
		}
	}
}
