package backfill

import "github.com/lineup-mm/lineup/mmf/internal/join"

// source draws the tickets that suit one match out of its lane's trees.
type source struct {
	pool  *pool
	lane  *lane
	skill skills
	drawn []drawn
}

type drawn struct {
	from *shelf
	leaf node
}

func (s *source) start(l *lane, skill skills) { s.lane, s.skill = l, skill }

// Next implements join.Source. A ticket that went to another lane's match leaves this lane only when it comes up.
func (s *source) Next(size int) (join.Candidate, bool) { return s.from(&s.lane.bySize[size]) }

// NextOn implements join.Source.
func (s *source) NextOn(shelf int) (join.Candidate, bool) { return s.from(&s.lane.byRole[shelf]) }

func (s *source) from(shelf *shelf) (join.Candidate, bool) {
	if shelf.tree == nil {
		s.pool.plant(shelf)
	}
	for {
		if shelf.shown != 0 {
			shelf.tree.remove(shelf.shown)
		}
		leaf, ok := shelf.tree.oldest(s.skill)
		if shelf.shown = leaf.leaf; !ok {
			return join.Candidate{}, false
		}
		if !s.pool.taken[leaf.rank] {
			s.drawn = append(s.drawn, drawn{shelf, leaf})
			return join.Candidate{Ticket: s.pool.byRank[leaf.rank], Rank: leaf.rank}, true
		}
	}
}

// Rewind implements join.Source. Of the tickets that were drawn, it leaves in the trees those that are not taken.
func (s *source) Rewind() {
	for _, d := range s.drawn {
		if d.from.shown = 0; s.pool.taken[d.leaf.rank] {
			d.from.tree.remove(d.leaf.leaf)
		} else {
			d.from.tree.set(d.leaf.leaf, d.leaf)
		}
	}
	s.drawn = s.drawn[:0]
}
