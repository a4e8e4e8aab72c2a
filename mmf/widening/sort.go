package widening

import (
	"cmp"
	"math"
	"slices"
)

// item stands for an entry while it is sorted.
type item struct {
	key        uint64
	index, age int32
}

const signBit = 1 << 63

// intKey and floatKey turn numbers into keys that are in the same order.
func intKey(n int64) uint64 { return uint64(n) ^ signBit }

func floatKey(f float64) uint64 {
	if f < 0 {
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}

// sorter is a stable radix sort, which beats comparing several times over on all but the smallest pools.
type sorter struct{ spare []item }

const (
	digitBits        = 11
	digitMask        = 1<<digitBits - 1
	fewestWorthRadix = 256
)

// sort returns the items in the order of their keys, and keeps any memory that the result does not use.
func (s *sorter) sort(items []item) []item {
	if len(items) < fewestWorthRadix {
		slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.key, b.key) })
		return items
	}
	var varying uint64
	for _, it := range items {
		varying |= it.key ^ items[0].key
	}
	s.spare = slices.Grow(s.spare[:0], len(items))[:len(items)]
	for shift := uint(0); shift < 64; shift += digitBits {
		if varying>>shift&digitMask == 0 {
			continue
		}
		var next [digitMask + 1]int32
		for _, it := range items {
			next[it.key>>shift&digitMask]++
		}
		var total int32
		for digit, count := range &next {
			next[digit], total = total, total+count
		}
		sorted := s.spare
		for _, it := range items {
			digit := it.key >> shift & digitMask
			sorted[next[digit]] = it
			next[digit]++
		}
		items, s.spare = sorted, items
	}
	return items
}
