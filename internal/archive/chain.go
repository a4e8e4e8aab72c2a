package archive

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// millisecond is as exact as a correction's time is. One ban makes many refunds within it.
const millisecond instant = 1000

func (i instant) toMillisecond() instant { return i - i%millisecond }

type placedChange struct {
	change *lineupv1.ListRatingChangesResponse_Change
	place  place
}

// skill is what one change hands on to the next.
type skill struct{ rating, deviation float64 }

func (c placedChange) ends() (before, after skill) {
	e := c.change.Entry
	return skill{e.Before.Rating, e.Before.Deviation}, skill{e.After.Rating, e.After.Deviation}
}

// inOrder takes changes that are newest first by their times, and chains those of each millisecond.
func inOrder(changes []placedChange) (ordered []placedChange) {
	for len(changes) > 0 {
		tied := 1
		for tied < len(changes) && changes[tied].place.At.toMillisecond() == changes[0].place.At.toMillisecond() {
			tied++
		}
		ordered, changes = append(ordered, chain(changes[:tied])...), changes[tied:]
	}
	return ordered
}

// chain orders changes, newest first, so that each begins where the one before it ended.
// A void can lead back to a skill that they have had, so this is Hierholzer's walk.
func chain(tied []placedChange) (chained []placedChange) {
	from, starts := map[skill][]placedChange{}, map[skill]int{}
	for _, c := range tied {
		before, after := c.ends()
		from[before] = append(from[before], c)
		starts[before]++
		starts[after]--
	}
	var walk func(skill)
	walk = func(at skill) {
		for len(from[at]) > 0 {
			c := from[at][0]
			from[at] = from[at][1:]
			_, after := c.ends()
			walk(after)
			chained = append(chained, c)
		}
	}
	for _, c := range tied {
		if before, _ := c.ends(); starts[before] > 0 {
			walk(before)
		}
	}
	// What is left ends where it began, as a result and its void do.
	for _, c := range slices.Backward(tied) {
		before, _ := c.ends()
		walk(before)
	}
	return chained
}
