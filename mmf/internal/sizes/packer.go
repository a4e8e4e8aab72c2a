package sizes

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
)

// rememberedAnswers bounds a Packer's memory.
const rememberedAnswers = 1 << 16

// Packer answers which party sizes make a match. It is not safe for concurrent use.
type Packer struct {
	shape   *Shape
	packing packing
	// answers pays because a pool, however large, asks the same few questions.
	answers map[string]int
	key     []byte
	places  []Place
	sides   []spreadSide
}

// NewPacker returns a Packer for the playlist.
func NewPacker(p *playlist.Playlist) *Packer {
	return &Packer{shape: Of(p), answers: map[string]int{}}
}

// Shape is the one that it packs.
func (p *Packer) Shape() *Shape { return p.shape }

// TakeWork returns the computing done since it was last called, in the units of a Seater's Work.
func (p *Packer) TakeWork() int {
	const stepsPerUnit = 16
	work := p.packing.stepsTaken / stepsPerUnit
	p.packing.stepsTaken = 0
	return work
}

// Largest returns the most players that a match within the goal can have if it takes all of must and any of spare,
// or 0 if there is no such match. The two mixes have the same length.
func (p *Packer) Largest(must, spare Mix, goal Goal) int {
	least := must.Players()
	goal.Fewest, goal.Most = max(goal.Fewest, least), min(goal.Most, least+spare.Players())
	if goal.Fewest > goal.Most {
		return 0
	}
	p.key = spare.appendTo(must.appendTo(p.key[:0]))
	for _, n := range [...]int{goal.Fewest, goal.Most, min(goal.Mismatch, len(must))} {
		p.key = binary.AppendUvarint(p.key, uint64(n))
	}
	answer, known := p.answers[string(p.key)]
	if known {
		return answer
	}
	for players := goal.Most; players >= goal.Fewest && answer == 0; players-- {
		if p.packs(must, spare, players, goal.Mismatch) {
			answer = players
		}
	}
	if len(p.answers) == rememberedAnswers {
		clear(p.answers)
	}
	p.answers[string(p.key)] = answer
	return answer
}

func (p *Packer) packs(must, spare Mix, players, mismatch int) bool {
	largest := max(must.Largest(), spare.Largest())
	for frame := range p.shape.Frames(players) {
		// Each choice of the match's largest party sets what the other sides must answer it with.
		for top := min(max(must.Largest(), 1+mismatch), largest); top <= largest; top++ {
			if p.packing.solve(frame, must, spare, players, top-mismatch, top) {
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
func (p *Packer) Plan(frame Frame, mix Mix, lead int) []Place {
	if !p.packing.solve(frame, mix, nil, mix.Players(), lead, 0) {
		return nil
	}
	largest := mix.Largest()
	if mix[largest]*largest < mix.Players() && p.spread(len(frame), mix, lead) {
		return p.places
	}
	p.places = p.places[:0]
	for _, b := range p.packing.placed {
		for range b.count {
			p.places = append(p.places, Place{b.side, b.size})
		}
	}
	slices.SortStableFunc(p.places, func(a, b Place) int { return cmp.Compare(b.Size, a.Size) })
	return p.places
}

type spreadSide struct{ room, load int }

// spread tries to reach the packing's head counts with each party on the side that has the most room.
// The packing itself heaps the large parties together, which would set all the friends against all the strangers.
func (p *Packer) spread(sides int, mix Mix, lead int) bool {
	p.places, p.sides = p.places[:0], append(p.sides[:0], make([]spreadSide, sides)...)
	for _, b := range p.packing.placed {
		p.sides[b.side].room += b.count * b.size
	}
	for size := len(mix) - 1; size > 0; size-- {
		for range mix[size] {
			roomiest, room := 0, 0
			for i, side := range p.sides {
				if side.room > room {
					roomiest, room = i, side.room
				}
			}
			side := &p.sides[roomiest]
			if room < size || side.load == 0 && size < lead {
				return false
			}
			side.room, side.load = side.room-size, side.load+size
			p.places = append(p.places, Place{roomiest, size})
		}
	}
	return true
}
