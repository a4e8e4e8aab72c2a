package sizes

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// maxAnswers bounds a shape's memory.
const maxAnswers = 1 << 16

// AnyMismatch lets the sides' largest parties differ freely.
const AnyMismatch = math.MaxInt32

// Goal is the size of match that is wanted.
type Goal struct {
	// Fewest and Most bound its players.
	Fewest, Most int
	// Mismatch is by how many players the sides' largest parties may differ.
	Mismatch int
}

// packer is the part of a Shape that answers which party sizes make a match.
type packer struct {
	packing packing
	// answers pays because a pool, however large, asks the same few questions.
	answers map[string]int
	key     []byte
	places  []Place
	sides   []spreadSide
}

// TakeWork returns the steps of packing since it was last called, in units of roughly 50 ns.
func (s *Shape) TakeWork() int {
	const stepsPerUnit = 16
	work := s.packing.stepsTaken / stepsPerUnit
	s.packing.stepsTaken = 0
	return work
}

// Unsure reports whether any packing was cut short, so that a "no" of this shape may be wrong.
func (s *Shape) Unsure() bool { return s.packing.cutShort }

// Largest returns the most players that a match within the goal can have if it takes all of must and any of spare,
// or 0 if there is no such match. The two mixes have the same length.
func (s *Shape) Largest(must, spare Mix, goal Goal) int {
	least := must.Players()
	goal.Fewest, goal.Most = max(goal.Fewest, least), min(goal.Most, least+spare.Players())
	if goal.Fewest > goal.Most {
		return 0
	}
	s.key = spare.appendTo(must.appendTo(s.key[:0]))
	for _, n := range [...]int{goal.Fewest, goal.Most, min(goal.Mismatch, len(must))} {
		s.key = binary.AppendUvarint(s.key, uint64(n))
	}
	answer, known := s.answers[string(s.key)]
	if known {
		return answer
	}
	for players := goal.Most; players >= goal.Fewest && answer == 0; players-- {
		if s.packs(must, spare, players, goal.Mismatch) {
			answer = players
		}
	}
	if s.answers == nil || len(s.answers) == maxAnswers {
		s.answers = map[string]int{}
	}
	s.answers[string(s.key)] = answer
	return answer
}

func (s *Shape) packs(must, spare Mix, players, mismatch int) bool {
	largest := max(must.Largest(), spare.Largest())
	for frame := range s.Frames(players) {
		// Each choice of the match's largest party sets what the other sides must answer it with.
		for top := min(max(must.Largest(), 1+mismatch), largest); top <= largest; top++ {
			if s.packing.solve(frame, must, spare, players, top-mismatch, top) {
				return true
			}
		}
	}
	return false
}

// Place is room for one party on one side.
type Place struct{ Side, Size int }

// Plan finds a place in the frame for every party of the mix, so that each side has one of at least lead players.
// The places come largest first, and are valid until the next call. It returns nil if there is no way.
func (s *Shape) Plan(frame Frame, mix Mix, lead int) []Place {
	if !s.packing.solve(frame, mix, nil, mix.Players(), lead, 0) {
		return nil
	}
	largest := mix.Largest()
	if mix[largest]*largest < mix.Players() && s.spread(len(frame), mix, lead) {
		return s.places
	}
	s.places = s.places[:0]
	for _, b := range s.packing.placed {
		for range b.count {
			s.places = append(s.places, Place{b.side, b.size})
		}
	}
	slices.SortStableFunc(s.places, func(a, b Place) int { return cmp.Compare(b.Size, a.Size) })
	return s.places
}

type spreadSide struct{ room, load int }

// spread tries to reach the packing's head counts with each party on the side that has the most room.
// The packing itself heaps the large parties together, which would set all the friends against all the strangers.
func (s *Shape) spread(sides int, mix Mix, lead int) bool {
	s.places, s.sides = s.places[:0], append(s.sides[:0], make([]spreadSide, sides)...)
	for _, b := range s.packing.placed {
		s.sides[b.side].room += b.count * b.size
	}
	for size := len(mix) - 1; size > 0; size-- {
		for range mix[size] {
			roomiest, room := 0, 0
			for i, side := range s.sides {
				if side.room > room {
					roomiest, room = i, side.room
				}
			}
			side := &s.sides[roomiest]
			if room < size || side.load == 0 && size < lead {
				return false
			}
			side.room, side.load = side.room-size, side.load+size
			s.places = append(s.places, Place{roomiest, size})
		}
	}
	return true
}
