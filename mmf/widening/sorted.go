package widening

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/search"
)

// sortedPlayers is how many of the nearest players of each party size a rule set's sorts choose among, beyond a matchful.
const sortedPlayers = 128

// sorted is a walk whose nearest candidates come in the order of the rule set's sorts. The others follow as they are.
type sorted struct {
	walk       *walk
	preference *ruleeval.Preference
	players    int

	batch  []ranked
	order  []radix.Item
	ranks  []float64
	queues [][]search.Candidate // by shelf, the most preferred last
}

type ranked struct {
	search.Candidate
	shelf      int
	first, end int // its place in ranks
}

func (s *sorted) start(anchor int32) {
	s.preference.Anchor(anchor)
	s.batch, s.ranks = s.batch[:0], s.ranks[:0]
	for _, shelf := range s.walk.pool.shelves {
		s.queues[shelf] = s.queues[shelf][:0]
		next := ranked{shelf: shelf}
		for players := 0; players < s.players && s.walk.Next(shelf, &next.Candidate); players += int(next.Size) {
			next.first, s.ranks = len(s.ranks), s.preference.AppendRanks(s.ranks, next.Ticket)
			next.end = len(s.ranks)
			s.batch = append(s.batch, next)
		}
	}
	s.order = s.order[:0]
	for i, r := range s.batch {
		s.order = append(s.order, radix.Item{Key: radix.FloatKey(s.ranks[r.first]), Index: int32(i), Age: r.Rank})
	}
	slices.SortFunc(s.order, func(a, b radix.Item) int {
		if a.Key != b.Key {
			return cmp.Compare(a.Key, b.Key)
		}
		x, y := &s.batch[a.Index], &s.batch[b.Index]
		return cmp.Or(slices.Compare(s.ranks[x.first:x.end], s.ranks[y.first:y.end]), int(a.Age-b.Age))
	})
	for position, item := range slices.Backward(s.order) {
		r := &s.batch[item.Index]
		r.Distance, r.Rank = 0, int32(position-len(s.batch)) // before every candidate of the walk itself
		s.queues[r.shelf] = append(s.queues[r.shelf], r.Candidate)
	}
}

// Next implements search.Source.
func (s *sorted) Next(shelf int, candidate *search.Candidate) bool {
	last := len(s.queues[shelf]) - 1
	if last < 0 {
		return s.walk.Next(shelf, candidate)
	}
	*candidate, s.queues[shelf] = s.queues[shelf][last], s.queues[shelf][:last]
	return true
}
