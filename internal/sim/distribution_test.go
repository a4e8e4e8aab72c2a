package sim

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPercentilesAreExactForFewValuesAndCloseForMany(t *testing.T) {
	for count, tolerance := range map[int]float64{1: 0, 7: 0, maxExact: 0, maxExact + 1: 0.0005, 5 * maxExact: 0.0005} {
		random := rand.New(rand.NewPCG(1, 2))
		var d distribution
		var all sample
		for range count {
			value := max(30*random.ExpFloat64()-1, 0)
			d.add(value)
			all = append(all, value)
		}
		slices.Sort(all)
		got := d.percentiles()
		for percent := range 101 {
			if want := all[nearestRank(count, percent)]; got[percent] < want || got[percent] > want*(1+tolerance) {
				t.Errorf("of %d values, percentile %d is %v, want %v", count, percent, got[percent], want)
			}
		}
		if got[100] != all[count-1] {
			t.Errorf("of %d values, the greatest is %v, want %v", count, got[100], all[count-1])
		}
		if kept := cap(d.exact) + len(d.bins); count > maxExact && kept > maxExact/2 {
			t.Errorf("of %d values, %d are kept", count, kept)
		}
	}
}
