package widening

import (
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/fill"
	"github.com/lineup-mm/lineup/mmf/internal/judge"
)

// sortedPlayers is how many of the nearest players of each party size a rule set's sorts choose among, beyond a matchful.
const sortedPlayers = 128

// sorted is a walk whose nearest candidates come in the order of the rule set's sorts. The others follow as they are.
type sorted struct {
	walk       *walk
	preference *judge.Preference
	players    int

	batch  []ranked
	ranks  []float64
	queues [][]fill.Candidate // by shelf, the most preferred last
}

type ranked struct {
	fill.Candidate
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
	slices.SortFunc(s.batch, func(a, b ranked) int {
		if order := slices.Compare(s.ranks[a.first:a.end], s.ranks[b.first:b.end]); order != 0 {
			return order
		}
		return int(a.Rank - b.Rank)
	})
	for position, r := range slices.Backward(s.batch) {
		r.Distance, r.Rank = 0, int32(position-len(s.batch)) // before every candidate of the walk itself
		s.queues[r.shelf] = append(s.queues[r.shelf], r.Candidate)
	}
}

// Next implements fill.Source.
func (s *sorted) Next(shelf int, candidate *fill.Candidate) bool {
	last := len(s.queues[shelf]) - 1
	if last < 0 {
		return s.walk.Next(shelf, candidate)
	}
	*candidate, s.queues[shelf] = s.queues[shelf][last], s.queues[shelf][:last]
	return true
}
