package fill

import (
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/lineup-mm/lineup/mmf/internal/seat"
)

const (
	// baseReserve is the effort that the first hard anchor gets in even the smallest pool.
	baseReserve = 20_000
	// mostEffort keeps any one search to a fraction of a second.
	mostEffort = 1 << 22
)

// Ration shares out the effort of a pass, so that a pool in which every search is hard still costs about n·log n.
//
// The k-th anchor to need more than its first fill gets 1/k of a reserve. So that hopeless anchors cannot starve those
// behind them, one search in 8^j also gets 4^j times its share, by lots that are drawn anew in each pass.
type Ration struct {
	reserve, hard int
	lots          rand.PCG
}

// NewRation returns the ration of a pass over so many tickets. The same time draws the same lots.
func NewRation(tickets int, now time.Time) Ration {
	r := Ration{reserve: baseReserve + tickets/2}
	r.lots.Seed(uint64(now.Unix()), uint64(now.Nanosecond()))
	return r
}

func (r *Ration) next(firstFill int) int {
	luck := min(bits.TrailingZeros64(r.lots.Uint64())/3, 11)
	share := int64(firstFill + r.reserve/(r.hard+1))
	return int(min(share<<(2*luck)-int64(firstFill), mostEffort))
}

// FindAnywhere returns the largest match that any of the anchor's regions has, and the first region to have it.
// It asks in for each region's candidates, and passes over one for which that returns nil. It changes the request.
func (s *Searcher) FindAnywhere(request *Request, ration *Ration, regions int, in func(region int) Source) (best *seat.Seating, bestRegion int) {
	for region := range regions {
		source := in(region)
		if source == nil {
			continue
		}
		before := s.Work()
		request.Effort = ration.next(s.FirstFill())
		found := s.Find(request, source)
		if s.strained && s.Work()-before > 2*s.FirstFill() {
			ration.hard++
		}
		switch {
		case found == nil:
		case s.players == request.Most:
			return found, region
		default:
			s.best.CopyFrom(found)
			best, bestRegion, request.Fewest = &s.best, region, s.players+1
		}
	}
	return best, bestRegion
}
