package join

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/mmf/internal/vacancy"
)

// packing is a search for a legal join of a given head count, which holds every chosen party and any of the supply.
type packing struct {
	// supply[size] is how many more parties of that size could be chosen.
	supply []int
	// spare[side*len(supply)+size] is how many of them the join that was found has on that side.
	spare []int
	// steps is how many the search has left.
	steps int
	// sizesFit is false if the last search failed before it came to any conflict.
	sizesFit bool

	spans []vacancy.Span
	// The parties in entangled are placed one by one, and the others only counted, by size.
	entangled []int
	plain     []int
	// placed is the entangled players on each side, and needs and takes are what each side and those after it still
	// need and could still take.
	placed, needs, takes []int
	// used is the parties of each size that have a place, and slack the players that may yet come from the supply.
	used  []int
	slack int
}

// pack looks for a join of so many players. Beyond what a search with no wrong turn takes, it has so many steps.
// If it finds one, every chosen party has a side.
func (j *bySize) pack(players, effort int) bool {
	k := &j.packing
	k.entangled = k.entangled[:0]
	if k.sizesFit = j.search(players, effort); !k.sizesFit {
		return false
	}
	// Most conflicts can be kept apart in whatever places the sizes were given.
	if j.seatInPlaces(true) && j.seatInPlaces(false) {
		return true
	}
	j.listEntangled()
	return j.search(players, effort) && j.seatInPlaces(false)
}

// search places the parties that are listed as entangled, and finds places for the other chosen ones.
func (j *bySize) search(players, effort int) bool {
	k, sides, sizes := &j.packing, len(j.open.Sides), len(j.packing.supply)
	k.plain, k.used, k.spare = zeroed(k.plain, sizes), zeroed(k.used, sizes), zeroed(k.spare, sides*sizes)
	k.placed, k.needs, k.takes = zeroed(k.placed, sides), zeroed(k.needs, sides+1), zeroed(k.takes, sides+1)
	k.slack = players
	for _, i := range j.chosen {
		p := &j.parties[i]
		p.side, k.slack = unseated, k.slack-p.size
		k.plain[p.size]++
	}
	for _, i := range k.entangled {
		k.plain[j.parties[i].size]--
	}
	for _, frame := range j.room.Frames {
		if players < frame.Least || players > frame.Most || k.slack > k.supplyUpTo(frame.Widest) {
			continue
		}
		allowed := effort + 4*(sides*sizes+len(k.entangled))
		k.spans, k.steps = frame.Spans, allowed
		found := j.place(k.entangled, players)
		j.choosing.spent += allowed - k.steps
		if found {
			return true
		}
	}
	return false
}

// supplyUpTo is the players in the supply's parties of at most the given size.
func (k *packing) supplyUpTo(largest int) (players int) {
	for size, parties := range k.supply[:min(largest+1, len(k.supply))] {
		players += size * parties
	}
	return players
}

// listEntangled puts each party that has a conflict soon after one that it conflicts with, so that a wrong side shows at once.
// Of groups with no conflict between them, those tied to the match's own players come first, and then the largest.
func (j *bySize) listEntangled() {
	const unlisted, listed = 1, 2
	k, state := &j.packing, make([]byte, len(j.parties))
	for _, i := range j.chosen {
		state[i] = unlisted
	}
	list := func(i int) {
		if state[i] == unlisted && j.parties[i].entangled() {
			state[i], k.entangled = listed, append(k.entangled, i)
		}
	}
	roots := slices.SortedStableFunc(slices.Values(j.chosen), func(a, b int) int {
		return cmp.Or(len(j.parties[b].barred)-len(j.parties[a].barred), j.parties[b].size-j.parties[a].size)
	})
	next := 0
	for _, root := range roots {
		for list(root); next < len(k.entangled); next++ {
			for _, l := range j.parties[k.entangled[next]].links {
				list(l.party)
			}
		}
	}
}

// place seats the entangled parties, and then counts out the rest of the players.
func (j *bySize) place(entangled []int, players int) bool {
	k := &j.packing
	if len(entangled) == 0 {
		for side, span := range slices.Backward(k.spans) {
			needs := span.Needs()
			if k.placed[side] > 0 {
				needs = max(span.Least-k.placed[side], 0)
			}
			k.needs[side], k.takes[side] = k.needs[side+1]+needs, k.takes[side+1]+span.Most-k.placed[side]
		}
		k.steps -= len(k.spans)
		return k.fillFrom(0, players)
	}
	p, roomiest := &j.parties[entangled[0]], 0
	for side, span := range k.spans {
		if span.Most-k.placed[side] > k.spans[roomiest].Most-k.placed[roomiest] {
			roomiest = side
		}
	}
	for n := 0; n < len(k.spans) && k.steps > 0; n++ {
		side := (roomiest + n) % len(k.spans)
		if k.placed[side]+p.size > k.spans[side].Most || !j.welcome(p, side) {
			continue
		}
		k.steps--
		p.side, k.placed[side] = side, k.placed[side]+p.size
		if j.place(entangled[1:], players-p.size) {
			return true
		}
		p.side, k.placed[side] = unseated, k.placed[side]-p.size
	}
	return false
}

// fillFrom shares out so many players among a side and those after it.
func (k *packing) fillFrom(side, players int) bool {
	if side == len(k.spans) {
		return players == 0
	}
	span, placed := k.spans[side], k.placed[side]
	least, most := max(span.Least-placed, players-k.takes[side+1], 0), min(span.Most-placed, players-k.needs[side+1])
	if least <= most && k.fillSide(side, len(k.supply)-1, least, most, players) {
		return true
	}
	return span.OrNone && placed == 0 && players <= k.takes[side+1] && k.fillFrom(side+1, players)
}

// fillSide gives a side from least to most more players, in parties of at most the given size, large ones first.
func (k *packing) fillSide(side, size, least, most, players int) bool {
	size = min(size, most)
	for size > 0 && k.left(size) == 0 {
		size--
	}
	if size == 0 {
		return least <= 0 && k.fillFrom(side+1, players)
	}
	smaller := 0
	for s := 1; s < size; s++ {
		smaller += s * k.left(s)
	}
	owed, slack := max(k.plain[size]-k.used[size], 0), k.slack
	for count := min(k.left(size), most/size); count >= 0 && count*size+smaller >= least && k.steps > 0; count-- {
		k.steps--
		k.used[size], k.slack = k.used[size]+count, slack-max(count-owed, 0)*size
		if k.fillSide(side, size-1, least-count*size, most-count*size, players-count*size) {
			k.spare[side*len(k.supply)+size] = count
			return true
		}
		k.used[size], k.slack = k.used[size]-count, slack
	}
	return false
}

// left is how many more parties of a size can have a place. The supply only gets the slack,
// so a join with the right head count has left out no chosen party.
func (k *packing) left(size int) int {
	owed := max(k.plain[size]-k.used[size], 0)
	return min(k.plain[size]+k.supply[size]-k.used[size], owed+k.slack/size)
}

// seatInPlaces gives the places that were found to the unseated parties that have a conflict, or to those that have none.
func (j *bySize) seatInPlaces(entangled bool) bool {
	k := &j.packing
	first := zeroed(k.used, len(k.used)) // by size, the first side that may have a place
	for _, i := range j.chosen {
		if p := &j.parties[i]; p.side == unseated && p.entangled() == entangled {
			for k.spare[first[p.size]*len(k.supply)+p.size] == 0 {
				first[p.size]++
			}
			if !j.takeSpare(p, first[p.size]) {
				return false
			}
		}
	}
	return true
}

// takeSpare seats a party in a place that the last join found kept for one of its size.
func (j *bySize) takeSpare(p *party, firstSide int) bool {
	k := &j.packing
	for side := firstSide; side < len(j.open.Sides); side++ {
		if spare := &k.spare[side*len(k.supply)+p.size]; *spare > 0 && j.welcome(p, side) {
			*spare--
			p.side = side
			return true
		}
	}
	return false
}
