package join

import (
	"cmp"
	"math"

	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

const (
	// exactSeatings is the most ways to seat the joiners that are all tried.
	exactSeatings = 1 << 12
	// polishEffort bounds the steps, for each joiner, of improving a seating that has more ways than that.
	polishEffort = 1 << 10
	// sameGap is the difference in rating that counts as rounding.
	sameGap = 1e-6
)

// evening is a search for the most even seating of the chosen parties.
type evening struct {
	// teams hold the match's own players, and the joiners too once the search is over.
	teams []teams.Team
	// joining and ratings are each side's joiners, and the sum of the ratings of all its players.
	joining []int
	ratings []float64
	// measures and bestSides go with chosen.
	measures  []teams.Party
	bestSides []int
	best      unevenness
}

// unevenness ranks seatings. A side with nobody on it has no strength to compare, and is worse than any gap.
type unevenness struct {
	deserted int
	gap      float64
	// crowding is least when the empty seats are spread evenly.
	crowding int
}

func (u unevenness) less(other unevenness) bool {
	if math.Abs(u.gap-other.gap) <= sameGap {
		u.gap = other.gap
	}
	return cmp.Or(cmp.Compare(u.deserted, other.deserted), cmp.Compare(u.gap, other.gap), cmp.Compare(u.crowding, other.crowding)) < 0
}

// even moves the chosen parties from a legal seating to the most even one, and returns the whole match's teams.
func (j *bySize) even() []teams.Team {
	e, sides := &j.evening, len(j.open.Sides)
	e.teams, e.joining, e.ratings = zeroed(e.teams, sides), zeroed(e.joining, sides), zeroed(e.ratings, sides)
	choices := 0
	for side := range j.open.Sides {
		for _, t := range j.open.Sides[side].Tickets {
			measure := teams.PartyOf(j.playlist, t, 0)
			e.teams[side].Add(measure)
			e.ratings[side] += measure.Rating * float64(measure.Size)
		}
		if j.open.Sides[side].Wanted > 0 {
			choices++
		}
	}
	e.measures, e.bestSides = e.measures[:0], e.bestSides[:0]
	seatings := 1
	for n, i := range j.chosen {
		side := j.parties[i].side
		e.measures, e.bestSides = append(e.measures, teams.PartyOf(j.playlist, j.parties[i].Ticket, 0)), append(e.bestSides, side)
		j.parties[i].side, seatings = unseated, min(seatings*choices, exactSeatings+1)
		j.move(n, side)
	}
	if e.best = j.unevenness(); seatings > exactSeatings {
		j.polish()
	} else if seatings > 1 {
		j.tryAll()
	}
	for n, i := range j.chosen {
		e.teams[j.parties[i].side].Add(e.measures[n])
	}
	return e.teams
}

// move puts the nth chosen party on a side, or on none.
func (j *bySize) move(n, side int) {
	e, p := &j.evening, &j.parties[j.chosen[n]]
	weight := e.measures[n].Rating * float64(p.size)
	if p.side != unseated {
		e.joining[p.side], e.ratings[p.side] = e.joining[p.side]-p.size, e.ratings[p.side]-weight
	}
	if p.side = side; side != unseated {
		e.joining[side], e.ratings[side] = e.joining[side]+p.size, e.ratings[side]+weight
	}
}

func (e *evening) players(side int) int { return e.teams[side].Players + e.joining[side] }

func (e *evening) strength(side int) float64 { return e.ratings[side] / float64(e.players(side)) }

func (j *bySize) unevenness() (u unevenness) {
	e, weakest, strongest := &j.evening, math.Inf(1), math.Inf(-1)
	for side := range j.open.Sides {
		empty := j.open.Sides[side].Size - e.players(side)
		u.crowding += empty * empty
		if e.players(side) > 0 {
			weakest, strongest = min(weakest, e.strength(side)), max(strongest, e.strength(side))
		} else if !j.open.Sides[side].Optional {
			u.deserted++
		}
	}
	u.gap = strongest - weakest
	return u
}

// improved notes the present seating as the best, if it is that and is legal.
func (j *bySize) improved() bool {
	u := j.unevenness()
	if !u.less(j.evening.best) || !j.room.Allows(j.evening.joining) {
		return false
	}
	j.evening.best = u
	return true
}

func (j *bySize) fits(n, side int) bool {
	p := &j.parties[j.chosen[n]]
	return j.evening.joining[side]+p.size <= j.open.Sides[side].Wanted && j.welcome(p, side)
}

func (j *bySize) tryAll() {
	for n := range j.chosen {
		j.move(n, unseated)
	}
	j.tryFrom(0)
	for n, side := range j.evening.bestSides {
		j.move(n, side)
	}
}

func (j *bySize) tryFrom(n int) {
	if n == len(j.chosen) {
		if j.improved() {
			for n, i := range j.chosen {
				j.evening.bestSides[n] = j.parties[i].side
			}
		}
		return
	}
	for side := range j.open.Sides {
		if j.fits(n, side) {
			j.move(n, side)
			j.tryFrom(n + 1)
			j.move(n, unseated)
		}
	}
}

// polish moves single parties, and swaps those of one size, for as long as that helps.
func (j *bySize) polish() {
	sides := len(j.open.Sides)
	for steps, helped := polishEffort*len(j.chosen), true; helped; {
		helped = false
		for n := 0; n < len(j.chosen) && steps > 0; n++ {
			swapped := false
			for other := range j.chosen {
				swapped = j.swapIfCloser(n, other) || swapped
			}
			if swapped {
				helped, j.evening.best = true, j.unevenness()
			}
			steps -= len(j.chosen) + sides
			for side := range sides {
				if from := j.parties[j.chosen[n]].side; side != from && j.fits(n, side) {
					steps -= sides
					if j.move(n, side); j.improved() {
						helped = true
					} else {
						j.move(n, from)
					}
				}
			}
		}
	}
}

// swapIfCloser swaps two parties if that brings their sides closer in strength, and neither past where the other was.
func (j *bySize) swapIfCloser(n, other int) bool {
	e, a, b := &j.evening, &j.parties[j.chosen[n]], &j.parties[j.chosen[other]]
	strong, weak := a.side, b.side
	shift := (e.measures[n].Rating - e.measures[other].Rating) * float64(a.size)
	if strong == weak || a.size != b.size || shift <= sameGap {
		return false
	}
	if shift/float64(min(e.players(strong), e.players(weak))) >= e.strength(strong)-e.strength(weak)-sameGap {
		return false
	}
	j.move(n, weak)
	j.move(other, strong)
	if j.welcome(a, weak) && j.welcome(b, strong) {
		return true
	}
	j.move(n, strong)
	j.move(other, weak)
	return false
}
