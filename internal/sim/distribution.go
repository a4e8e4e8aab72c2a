package sim

import (
	"maps"
	"math"
	"slices"
)

const (
	// maxExact is how many measurements a distribution keeps one by one.
	maxExact = 100_000
	// binBits is how many bits of a value's fraction choose its bin, which makes bins under 0.05% wide.
	binBits = 11
)

// distribution is any number of measurements, none negative, in bounded memory. Past maxExact it only counts them in bins.
// A percentile is then the greatest value in its bin, so it is at most a bin's width too high, and the maximum is exact.
type distribution struct {
	count int
	sum   float64
	exact sample
	bins  map[uint64]bin
}

type bin struct {
	count    int
	greatest float64
}

func (d *distribution) add(value float64) {
	d.count++
	d.sum += value
	if d.exact = append(d.exact, value); d.count <= maxExact {
		return
	}
	if d.bins == nil {
		d.bins = map[uint64]bin{}
	}
	for _, value := range d.exact {
		// The bits of floats that are not negative are in the same order as their values.
		const fractionBits = 52
		key := math.Float64bits(math.Abs(value)) >> (fractionBits - binBits)
		b := d.bins[key]
		d.bins[key] = bin{b.count + 1, max(b.greatest, value)}
	}
	if d.exact = d.exact[:0]; cap(d.exact) > maxExact {
		d.exact = nil
	}
}

func (d *distribution) mean() float64 { return d.sum / float64(max(d.count, 1)) }

// percentiles are the 0th to the 100th, by nearest rank.
type percentiles []float64

// at is zero if nothing was measured.
func (p percentiles) at(percent int) float64 {
	if p == nil {
		return 0
	}
	return p[percent]
}

func (d *distribution) percentiles() (all percentiles) {
	passed := 0
	pass := func(b bin) {
		for passed += b.count; len(all) <= 100 && nearestRank(d.count, len(all)) < passed; {
			all = append(all, b.greatest)
		}
	}
	slices.Sort(d.exact)
	for _, value := range d.exact {
		pass(bin{1, value})
	}
	for _, key := range slices.Sorted(maps.Keys(d.bins)) {
		pass(d.bins[key])
	}
	return all
}

func (d *distribution) summary() (mean, p95 float64, all percentiles) {
	all = d.percentiles()
	return d.mean(), all.at(95), all
}
