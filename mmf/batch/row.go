package batch

import "iter"

// row is some of a lane's tickets, in rating order.
type row struct {
	entries []*entry
	// before[i] sums up entries[:i].
	before []tally
}

func (r *row) load(p *pool, members []int32, wanted func(member int32) bool) {
	if cap(r.entries) < len(members) {
		r.entries, r.before = make([]*entry, 0, len(members)), make([]tally, 0, len(members)+1)
	}
	r.entries, r.before = r.entries[:0], append(r.before[:0], tally{})
	for _, member := range members {
		if e := &p.entries[member]; !e.taken && wanted(member) {
			e.searched = false
			r.add(e)
		}
	}
}

func (r *row) dropTaken() {
	entries := r.entries
	r.entries, r.before = r.entries[:0], r.before[:1]
	for _, e := range entries {
		if !e.taken {
			r.add(e)
		}
	}
}

func (r *row) add(e *entry) {
	r.before = append(r.before, r.before[len(r.entries)].plus(e))
	r.entries = append(r.entries, e)
}

// run is a row's entries[first:end], which might make a match.
type run struct {
	first, end, players int
	gain                float64
}

// runs yields, for each end in turn, the shortest run that has at least so many players, if it would be worth making.
func (r *row) runs(seats int) iter.Seq[run] {
	return func(yield func(run) bool) {
		first := 0
		for end := 1; end <= len(r.entries); end++ {
			for r.before[end].players-r.before[first+1].players >= seats {
				first++
			}
			sum := r.before[end].minus(r.before[first])
			gain := sum.gain(r.entries[end-1].Rating - r.entries[first].Rating)
			if sum.players >= seats && gain >= 0 && !yield(run{first, end, sum.players, gain}) {
				return
			}
		}
	}
}
