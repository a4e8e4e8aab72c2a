package search

import (
	"math/bits"
	"math/rand/v2"
	"time"
)

const (
	// baseReserve is the effort that the first hard search gets in even the smallest pool: about a millisecond.
	baseReserve = 20_000
	// maxEffort keeps any one search to a fraction of a second.
	maxEffort = 1 << 22
)

// budget shares out the effort of a pass, so that a pool in which every search is hard still costs about n·log n.
type budget struct {
	// The k-th search to need more than its fill gets 1/k of the reserve, and hard counts those so far. Anchors of
	// the scarcest kind are counted apart, or the crowd that is waiting for them would leave them nothing.
	reserve int
	hard    struct{ common, scarce int }
	// credit pays for the candidates that fills pass over.
	credit int
	// few counts the searches among few candidates, by how many players they had to spare.
	few  [fewCandidates + 1]int
	lots rand.PCG
}

// newBudget returns the budget of a pass over so many tickets. The same time draws the same lots.
func newBudget(tickets int, now time.Time) budget {
	b := budget{reserve: baseReserve + tickets/2, credit: baseReserve + 4*tickets}
	b.lots.Seed(uint64(now.Unix()), uint64(now.Nanosecond()))
	return b
}

// share returns the effort of the next search beyond its fill. It is 0 for most once the shares have dwindled.
//
// Hopeless old tickets could take the same shares in every pass, and starve those behind them. So there are lots, drawn
// anew in each pass: one search in 8^j gets 4^j times its share, and once those have dwindled one in 32^j gets 4^j fills.
func (b *budget) share(fill, hard int) int {
	const maxLuck = 11
	draw := bits.TrailingZeros64(b.lots.Uint64())
	if share := b.reserve / (hard + 1); share >= fill {
		return int(min(int64(share)<<(2*min(draw/3, maxLuck)), maxEffort))
	}
	if draw < 5 {
		return 0
	}
	return int(min(int64(fill)<<(2*min(draw/5, maxLuck)), maxEffort))
}

// shareForFew returns the effort of a search that has few choices, and so may well finish. The fewer players it has to
// spare the more it gets, and each number of those has a reserve of its own, so that hopeless searches leave it some.
func (b *budget) shareForFew(spare int) int {
	spare = min(max(spare, 0), fewCandidates)
	b.few[spare]++
	return 10 * baseReserve / ((1 + spare) * (1 + spare) * b.few[spare])
}
