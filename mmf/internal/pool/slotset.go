package pool

import (
	"math/bits"
	"slices"
)

type bitmap []uint64

func newBitmap(size int) bitmap { return make(bitmap, size/64+1) }

func (b bitmap) add(i int32)      { b[i>>6] |= 1 << (i & 63) }
func (b bitmap) remove(i int32)   { b[i>>6] &^= 1 << (i & 63) }
func (b bitmap) has(i int32) bool { return b[i>>6]&(1<<(i&63)) != 0 }

// none is what a slotSet finds when there is nothing to find.
const none = -1

// slotSet finds its nearest member on either side in a few steps, however many have been removed in between.
// Level 0 has a bit for each slot, and each level above has a bit for each word below that is not zero.
type slotSet []bitmap

func newSlotSet(size int) slotSet {
	set := slotSet{newBitmap(size)}
	for below := set[0]; len(below) > 1; below = set[len(set)-1] {
		set = append(set, newBitmap(len(below)))
	}
	return set
}

func (s slotSet) clone() (copied slotSet) {
	for _, level := range s {
		copied = append(copied, slices.Clone(level))
	}
	return copied
}

func (s slotSet) add(i int32) {
	for _, level := range s {
		level.add(i)
		i >>= 6
	}
}

func (s slotSet) remove(i int32) {
	for _, level := range s {
		level.remove(i)
		if level[i>>6] != 0 {
			return
		}
		i >>= 6
	}
}

// from returns the least member that is at least i, which may be one past the last slot.
func (s slotSet) from(i int32) int32 {
	for height, level := range s {
		if word := level[i>>6] >> (i & 63); word != 0 {
			i += int32(bits.TrailingZeros64(word))
			for ; height > 0; height-- {
				i = i<<6 + int32(bits.TrailingZeros64(s[height-1][i]))
			}
			return i
		}
		i = i>>6 + 1
	}
	return none
}

// before returns the greatest member that is less than i.
func (s slotSet) before(i int32) int32 {
	for height, level := range s {
		if word := level[i>>6] & (1<<(i&63) - 1); word != 0 {
			i = i&^63 + int32(bits.Len64(word)) - 1
			for ; height > 0; height-- {
				i = i<<6 + int32(bits.Len64(s[height-1][i])) - 1
			}
			return i
		}
		i >>= 6
	}
	return none
}
