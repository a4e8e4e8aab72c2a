// Package radix sorts the tickets of a large pool, by age or by any number.
package radix

import (
	"cmp"
	"math"
	"slices"
)

// Item stands for an entry while it is sorted.
type Item struct {
	Key   uint64
	Index int32
	// Age is the caller's own, and only carried along.
	Age int32
}

const signBit = 1 << 63

// intKey turns integers into keys that are in the same order.
func intKey(n int64) uint64 { return uint64(n) ^ signBit }

// FloatKey does the same for numbers that are not NaN.
func FloatKey(f float64) uint64 {
	if f < 0 {
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}

// Sorter is a stable radix sort, which beats comparing several times over on all but the smallest pools.
type Sorter struct{ spare []Item }

const (
	digitBits        = 11
	digitMask        = 1<<digitBits - 1
	fewestWorthRadix = 256
)

// Sort returns the items in the order of their keys, and keeps any memory that the result does not use.
func (s *Sorter) Sort(items []Item) []Item {
	if len(items) < fewestWorthRadix {
		slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
		return items
	}
	var varying uint64
	for _, it := range items {
		varying |= it.Key ^ items[0].Key
	}
	s.spare = slices.Grow(s.spare[:0], len(items))[:len(items)]
	for shift := uint(0); shift < 64; shift += digitBits {
		if varying>>shift&digitMask == 0 {
			continue
		}
		var next [digitMask + 1]int32
		for _, it := range items {
			next[it.Key>>shift&digitMask]++
		}
		var total int32
		for digit, count := range &next {
			next[digit], total = total, total+count
		}
		sorted := s.spare
		for _, it := range items {
			digit := it.Key >> shift & digitMask
			sorted[next[digit]] = it
			next[digit]++
		}
		items, s.spare = sorted, items
	}
	return items
}
