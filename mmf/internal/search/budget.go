package search

import (
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/lineup-mm/lineup/mmf/internal/sizes"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

const (
	// baseReserve is the effort that the first hard anchor gets in even the smallest pool.
	baseReserve = 20_000
	// maxEffort keeps any one search to a fraction of a second.
	maxEffort = 1 << 22
)

// Budget shares out the effort of a pass, so that a pool in which every search is hard still costs about n·log n.
//
// The k-th anchor to need more than its first fill gets 1/k of a reserve. So that hopeless anchors cannot starve those
// behind them, one search in 8^j also gets 4^j times its share, by lots that are drawn anew in each pass.
type Budget struct {
	reserve, hard int
	lots          rand.PCG
}

// NewBudget returns the budget of a pass over so many tickets. The same time draws the same lots.
func NewBudget(tickets int, now time.Time) Budget {
	r := Budget{reserve: baseReserve + tickets/2}
	r.lots.Seed(uint64(now.Unix()), uint64(now.Nanosecond()))
	return r
}

func (r *Budget) next(firstFill int) int {
	luck := min(bits.TrailingZeros64(r.lots.Uint64())/3, 11)
	share := int64(firstFill + r.reserve/(r.hard+1))
	return int(min(share<<(2*luck)-int64(firstFill), maxEffort))
}

// nextByRules is next for a search whose dive has an allowance of its own, and that has rules to judge at every step.
// Once the shares have dwindled to less than a fill, only one search in 32^j goes further, with 4^j fills.
func (r *Budget) nextByRules(fill int) int {
	if r.reserve/(r.hard+1) >= fill {
		return r.next(fill)
	}
	if luck := min(bits.TrailingZeros64(r.lots.Uint64())/5, 11); luck > 0 {
		return int(min(int64(fill)<<(2*luck), maxEffort))
	}
	return 0
}

// FindAnywhere returns the largest match that any of the anchor's regions has, and the first region to have it.
// It asks in for a region's name and candidates, from their start, before each search there. It passes over a region
// whose source is nil. It changes the request. The anchor is the first of the parties, and the seating is valid until
// the next call.
func (s *Searcher) FindAnywhere(request *Request, budget *Budget, regions int, in func(region int) (string, Source)) (best *teams.Seating, bestRegion int) {
	s.anchor = request.Anchor.Ticket
	for region := range regions {
		for narrow := range s.attempts {
			goal := request.Goal
			if narrow != nil {
				goal = narrow.Narrow(goal)
			}
			if goal.Fewest > goal.Most {
				continue
			}
			var source Source
			if request.Region, source = in(region); source == nil {
				break
			}
			switch found := s.findWithin(budget, request, goal, source); {
			case found == nil:
			case s.players == request.Most:
				return found, region
			default:
				s.best.CopyFrom(found)
				best, bestRegion, request.Fewest = &s.best, region, s.players+1
			}
		}
	}
	return best, bestRegion
}

func (s *Searcher) findWithin(budget *Budget, request *Request, goal sizes.Goal, source Source) *teams.Seating {
	before := s.Work()
	if s.ruled == nil {
		request.Effort = budget.next(s.FirstFill())
	} else {
		request.Effort = budget.nextByRules(s.FirstFill())
	}
	found := s.find(request, goal, source)
	// By rules, a first fill is no longer free, and going back that pays off is not held against the next anchor.
	if s.strained && (s.ruled == nil && s.Work()-before > 2*s.FirstFill() || s.ruled != nil && (found == nil || s.Work()-before > 8*s.FirstFill())) {
		budget.hard++
	}
	return found
}
