package join

import "slices"

// Effort is counted in steps, not in time, so that a pass has the same result on any machine.
const (
	// packEffort is for one question about party sizes, and seatEffort for the only one that Seat asks.
	packEffort = 1 << 10
	seatEffort = 1 << 18
	// matchEffort is for one match. What is beyond ownEffort comes out of passEffort, which all matches share.
	ownEffort   = 1 << 8
	matchEffort = 1 << 17
	passEffort  = 1 << 21
	// A match looks at no more candidates of a size than would fill it, and these to stand in for those that conflict.
	understudies = 32
)

// choosing is a search for the oldest candidates that make up a head count.
type choosing struct {
	source Source
	// heads and lines are by party size.
	heads []Candidate
	lines []line
	// refused are the parties that a conflict has kept out of the present search.
	refused []int
	// A search that has spent its allowance no longer goes back on a choice.
	spent, allowance, reserve int
}

// line is the candidates of one party size.
type line struct {
	parties []int
	// next is the first that has been neither chosen nor passed over.
	next int
	// undrawn is how many more may be drawn.
	undrawn int
}

func (j *bySize) Fill(source Source, largestParty int) bool {
	c := &j.choosing
	c.source, c.spent, c.allowance = source, 0, ownEffort+min(c.reserve, matchEffort)
	defer func() { c.reserve = max(c.reserve-max(c.spent-ownEffort, 0), 0) }()
	j.packing.supply = zeroed(j.packing.supply, largestParty+1)
	if j.room.Most == 0 || j.fillQuickly(largestParty) {
		return j.room.Most > 0
	}
	source.Rewind()
	j.forget()
	c.lines = slices.Grow(c.lines[:0], largestParty+1)[:largestParty+1]
	for size := 1; size <= largestParty; size++ {
		c.lines[size] = line{parties: c.lines[size].parties[:0], undrawn: j.room.Most/size + understudies}
	}
	for players := min(j.room.Most, j.stock(j.room.Most)); players > 0; {
		c.refused = c.refused[:0]
		if j.withinReach(players, players) && j.extend(players, players) {
			return true
		}
		// With no effort left to try other company for them, do without the parties that conflicted.
		if !c.weary() || !c.dropRefused() {
			players--
		}
	}
	return false
}

func (c *choosing) weary() bool { return c.spent > c.allowance }

func (c *choosing) dropRefused() bool {
	slices.Sort(c.refused)
	for size := range c.lines {
		c.lines[size].parties = slices.DeleteFunc(c.lines[size].parties, func(i int) bool {
			_, refused := slices.BinarySearch(c.refused, i)
			return refused
		})
	}
	return len(c.refused) > 0
}

// stock draws enough of each size to make up the missing players alone, if it can. It returns the players in supply.
func (j *bySize) stock(missing int) (players int) {
	c := &j.choosing
	for size := 1; size < len(c.lines); size++ {
		l, enough := &c.lines[size], missing/size
		for l.undrawn > 0 && len(l.parties)-l.next < enough {
			if candidate, ok := c.source.Next(size); !ok {
				l.undrawn = 0
			} else if j.meet(candidate) {
				l.parties, l.undrawn = append(l.parties, len(j.parties)-1), l.undrawn-1
			}
		}
		j.packing.supply[size] = min(len(l.parties)-l.next, enough)
		players += size * j.packing.supply[size]
	}
	return players
}

// withinReach reports whether the supply could bring the chosen parties to the head count, if none of it conflicted.
func (j *bySize) withinReach(players, missing int) bool {
	effort := packEffort
	if j.choosing.weary() {
		effort = 0
	}
	j.packing.sizesFit = false
	return j.stock(missing) >= missing && j.pack(players, effort)
}

// extend chooses the missing players from the candidates that are still in line. The head count is within reach.
// If it fails it leaves the lines and the chosen as they were.
func (j *bySize) extend(players, missing int) bool {
	if missing == 0 {
		return true
	}
	c := &j.choosing
	var passed []int // the sizes of the parties that this call has moved past
	defer func() {
		for _, size := range passed {
			c.lines[size].next--
		}
	}()
	var hopeless []int // the sizes that cannot be next, whoever has them
	for planned := true; ; planned = false {
		index := j.oldest(missing, hopeless)
		if index < 0 {
			return false
		}
		p := &j.parties[index]
		size := p.size
		c.lines[size].next++
		passed, j.chosen = append(passed, size), append(j.chosen, index)
		c.spent++
		fits := planned && j.takeSpare(p, 0) || j.withinReach(players, missing-size)
		if fits && j.extend(players, missing-size) {
			return true
		}
		p = &j.parties[index] // drawing may have moved it
		p.side, j.chosen = unseated, j.chosen[:len(j.chosen)-1]
		switch {
		case fits && c.weary():
			return false
		case fits:
		case !j.packing.sizesFit || !p.entangled():
			hopeless = append(hopeless, size)
		default:
			c.refused = append(c.refused, index)
		}
	}
}

// oldest returns the party in line that has waited longest and has at most so many players, or -1.
func (j *bySize) oldest(missing int, except []int) int {
	j.stock(missing)
	oldest := -1
	for size, l := range j.choosing.lines {
		if j.packing.supply[size] == 0 || slices.Contains(except, size) {
			continue
		}
		if index := l.parties[l.next]; oldest < 0 || j.parties[index].Rank < j.parties[oldest].Rank {
			oldest = index
		}
	}
	return oldest
}
