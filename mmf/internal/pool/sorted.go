package pool

import (
	"cmp"
	"slices"
)

// sortedPlayers is how many of the nearest players on each shelf a rule set's sorts choose among, beyond a matchful.
const sortedPlayers = 128

// Sorted is a Walk whose nearest candidates come in the order of a rule set's sorts. The others follow as they are.
//
// A match takes only a few of those candidates. So they are kept in a heap, which costs little to make and gives up
// each next one on demand, and are never sorted in full.
type Sorted struct {
	walk  *Walk
	heap  []ranked
	ranks []float64
	// unranked counts each shelf's candidates in the heap, and queues has those that have left it and not been asked for.
	unranked []int
	queues   [][]Candidate
	nextRank int32
}

type ranked struct {
	rank  float64 // by the first sort
	entry int32
	shelf int32
	// ranks[first:end] are its ranks by the other sorts.
	first, end int32
}

// NewSorted returns one that is ready to Start.
func NewSorted(w *Walk) *Sorted {
	return &Sorted{walk: w, unranked: make([]int, len(w.cursors)), queues: make([][]Candidate, len(w.cursors))}
}

// Start draws the nearest candidates of a walk that has just begun, for a match of so many seats.
func (s *Sorted) Start(anchor *Entry, seats int) {
	sort := s.walk.pool.Set.Sort
	sort.Anchor(anchor.Ticket)
	s.heap, s.ranks = s.heap[:0], s.ranks[:0]
	for shelf := range s.queues {
		s.queues[shelf], s.unranked[shelf] = s.queues[shelf][:0], 0
		for players := 0; players < seats+sortedPlayers; s.unranked[shelf]++ {
			c := s.walk.Next(shelf)
			if c.Entry == nil {
				break
			}
			first := len(s.ranks)
			s.ranks = sort.AppendRanks(s.ranks, c.Ticket)
			s.heap = append(s.heap, ranked{s.ranks[first], c.Ticket, int32(shelf), int32(first + 1), int32(len(s.ranks))})
			players += int(c.Size)
		}
	}
	s.nextRank = int32(-len(s.heap)) // before every candidate of the walk itself
	for at := len(s.heap) / 2; at >= 0; at-- {
		s.sink(at)
	}
}

// Next implements Source.
func (s *Sorted) Next(shelf int) Candidate {
	for len(s.queues[shelf]) == 0 {
		if s.unranked[shelf] == 0 {
			return s.walk.Next(shelf)
		}
		best, last := s.heap[0], len(s.heap)-1
		s.heap[0] = s.heap[last]
		s.heap = s.heap[:last]
		s.sink(0)
		s.unranked[best.shelf]--
		s.queues[best.shelf] = append(s.queues[best.shelf], Candidate{Entry: &s.walk.pool.Entries[best.entry], Rank: s.nextRank})
		s.nextRank++
	}
	next := s.queues[shelf][0]
	s.queues[shelf] = slices.Delete(s.queues[shelf], 0, 1)
	return next
}

func (s *Sorted) sink(at int) {
	for child := 2*at + 1; child < len(s.heap); at, child = child, 2*child+1 {
		if child+1 < len(s.heap) && s.before(&s.heap[child+1], &s.heap[child]) {
			child++
		}
		if !s.before(&s.heap[child], &s.heap[at]) {
			return
		}
		s.heap[at], s.heap[child] = s.heap[child], s.heap[at]
	}
}

func (s *Sorted) before(a, b *ranked) bool {
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	entries := s.walk.pool.Entries
	byOtherSorts := slices.Compare(s.ranks[a.first:a.end], s.ranks[b.first:b.end])
	return cmp.Or(byOtherSorts, cmp.Compare(entries[a.entry].Age, entries[b.entry].Age)) < 0
}
