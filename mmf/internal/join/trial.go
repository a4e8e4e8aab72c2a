package join

import (
	"cmp"
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/vacancy"
)

// trial is byRules's search for a join of one size in one frame.
type trial struct {
	frame  vacancy.Frame
	chosen []recruit
	// autofill says whether anybody may have a role that they did not list.
	autofill bool
	// after[i] is the players of the candidates from i on.
	after []int
	// floor is the effort left at which the trial gives up.
	floor  int
	orders []int // a stack of orders of the sides
}

// largest keeps the largest join of more than so many players that it finds, and returns its size or else that number.
func (j *byRules) largest(beyond int) int {
	j.after = zeroed(j.after, len(j.candidates)+1)
	for i, r := range slices.Backward(j.candidates) {
		j.after[i] = j.after[i+1] + r.size
	}
	for players := min(j.room.Most, j.after[0]); players > beyond; players-- {
		for _, j.frame = range j.room.Frames {
			if players >= j.frame.Least && players <= j.frame.Most && (j.try(players, false) || j.playlist.AutofillAfter > 0 && j.try(players, true)) {
				return players
			}
		}
	}
	return beyond
}

// try has a share of the effort, and enough for one fill at least, so that a size with no join cannot starve the next.
func (j *byRules) try(players int, autofill bool) bool {
	j.autofill, j.floor = autofill, j.left-max(j.left/4, 16+8*players)
	if !j.extend(0, players) {
		return false
	}
	j.even()
	j.best = append(j.best[:0], j.chosen...)
	for len(j.chosen) > 0 {
		j.undo()
	}
	return true
}

// extend chooses the missing players among the candidates from the given one on. If it fails it changes nothing.
func (j *byRules) extend(from, missing int) bool {
	owed := 0
	for side, span := range j.frame.Spans {
		if joining := j.sides[side].joining; joining > 0 || !span.OrNone {
			owed += max(span.Least-joining, 0)
		}
	}
	if owed > missing || missing == 0 {
		return owed == 0 && j.table.Holds(ruleeval.Whole|ruleeval.Sided)
	}
	for i := from; j.after[i] >= missing && j.left > j.floor; i++ {
		r := j.candidates[i]
		if j.left--; r.size > missing {
			continue
		}
		top := len(j.orders)
		for _, side := range j.sidesFor(r) {
			if j.put(r, side) {
				if j.extend(i+1, missing-r.size) {
					j.orders = j.orders[:top]
					return true
				}
				j.undo()
			}
		}
		j.orders = j.orders[:top]
	}
	return false
}

// sidesFor pushes the sides with room for the recruit: the emptiest first, and then the one that it would even out most.
func (j *byRules) sidesFor(r recruit) []int {
	top, total, players := len(j.orders), 0.0, 0
	for side, span := range j.frame.Spans {
		total, players = total+j.sides[side].balance, players+j.sides[side].present+j.sides[side].joining
		if j.sides[side].joining+r.size <= span.Most {
			j.orders = append(j.orders, side)
		}
	}
	mean := total / float64(max(players, 1))
	empty := func(side int) int { return j.open.Sides[side].Size - j.sides[side].present - j.sides[side].joining }
	tilt := func(side int) float64 {
		return (j.sides[side].balance - mean*float64(j.sides[side].present+j.sides[side].joining)) * (r.balance - mean)
	}
	slices.SortStableFunc(j.orders[top:], func(a, b int) int { return cmp.Or(empty(b)-empty(a), cmp.Compare(tilt(a), tilt(b))) })
	return j.orders[top:]
}

// put seats the recruit, unless that breaks something that no further joiner could mend.
func (j *byRules) put(r recruit, side int) bool {
	j.seat(r, side)
	cost := j.roleCost(side)
	fits := cost < roles.Impossible && (j.autofill || !cost.Autofills()) && j.atPeace(r.index) && j.table.Holds(ruleeval.Whole|ruleeval.Sided|ruleeval.SoFar)
	if !fits {
		j.undo()
	}
	j.left -= 1 + j.table.TakeWork()/4
	return fits
}

func (j *byRules) seat(r recruit, side int) {
	r.side, j.sideOf[r.index] = side, side
	j.chosen = append(j.chosen, r)
	j.sides[side].joining += r.size
	j.sides[side].balance += r.balance * float64(r.size)
	j.table.Put(j.sides[side].judged, r.index)
}

func (j *byRules) undo() {
	r := j.chosen[len(j.chosen)-1]
	j.chosen, j.sideOf[r.index] = j.chosen[:len(j.chosen)-1], unseated
	j.sides[r.side].joining -= r.size
	j.sides[r.side].balance -= r.balance * float64(r.size)
	j.table.Undo()
}

func (j *byRules) roleCost(side int) roles.Cost {
	if len(j.playlist.Roles) == 0 {
		return 0
	}
	j.wishes = j.wishes[:0]
	for _, r := range j.chosen {
		if r.side == side {
			j.wishes = append(j.wishes, j.table.WishesOf(r.index)...)
		}
	}
	return j.solver.Solve(j.wishes, j.sides[side].seats, len(j.playlist.Roles)).SpreadOver(1)
}

func (j *byRules) atPeace(ticket int32) bool {
	for other := 0; j.conflicts.Has(ticket) && other < len(j.sideOf); other++ {
		broken := conflict.Rematch
		if j.sideOf[other] == j.sideOf[ticket] {
			broken = conflict.Avoid
		}
		if j.sideOf[other] != unseated && j.conflicts.Between(ticket, int32(other))&broken != 0 {
			return false
		}
	}
	return true
}

// merit orders the seatings of the same joiners: by their roles, and then by the gap between the sides.
type merit struct {
	roles roles.Cost
	gap   float64
}

func (j *byRules) merit() (m merit) {
	weakest, strongest := math.Inf(1), math.Inf(-1)
	for at, side := range j.sides {
		if m.roles = min(m.roles+j.roleCost(at), roles.Impossible); side.present+side.joining > 0 {
			strength := side.balance / float64(side.present+side.joining)
			weakest, strongest = min(weakest, strength), max(strongest, strength)
		}
	}
	m.gap = strongest - weakest
	return m
}

// even swaps joiners of one size for as long as that is legal and has more merit.
func (j *byRules) even() {
	const maxSwapsTried, closeEnough = 256, 0.01
	best, order, tried := j.merit(), slices.Clone(j.chosen), 0
	for improved := true; improved; {
		improved = false
		for pair := 0; pair < len(order)*len(order) && tried < maxSwapsTried; pair++ {
			a, b := &order[pair/len(order)], &order[pair%len(order)]
			if a.side >= b.side || a.size != b.size {
				continue
			}
			tried++
			a.side, b.side = b.side, a.side
			j.reseat(order)
			m := j.merit()
			better := m.roles < best.roles || m.roles == best.roles && m.gap < best.gap-closeEnough
			if better && j.atPeace(a.index) && j.atPeace(b.index) && j.table.Holds(ruleeval.Sided) {
				best, improved = m, true
			} else {
				a.side, b.side = b.side, a.side
			}
		}
	}
	j.reseat(order)
}

func (j *byRules) reseat(order []recruit) {
	for len(j.chosen) > 0 {
		j.undo()
	}
	for _, r := range order {
		j.seat(r, r.side)
	}
}
