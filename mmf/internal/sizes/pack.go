package sizes

import (
	"encoding/binary"
	"slices"
)

// Mix counts parties by their size. Index 0 is unused.
type Mix []int

// Players is how many players the parties have between them.
func (m Mix) Players() int {
	players := 0
	for size, count := range m {
		players += size * count
	}
	return players
}

// Largest is the size of the largest party, or 0.
func (m Mix) Largest() int {
	size := len(m) - 1
	for size > 0 && m[size] == 0 {
		size--
	}
	return size
}

func (m Mix) appendTo(key []byte) []byte {
	for _, count := range m {
		key = binary.AppendUvarint(key, uint64(count))
	}
	return key
}

// packingSteps bounds one packing, which is NP-hard. Real shapes take about one step a party.
const packingSteps = 200_000

// packing is a depth-first search for a way to fill a frame's sides, one after another, with the largest parties first.
type packing struct {
	frame Frame
	// needs[i] and holds[i] are the fewest and the most players that the sides from i on can take.
	needs, holds []int
	// stock is the parties not yet placed, and owed those of them that have to be.
	stock, owed Mix
	owedPlayers int
	// lead is the size that each side's largest party must reach.
	lead   int
	placed []batch
	// deadEnds are the states between two sides that have already failed.
	deadEnds map[string]struct{}
	key      []byte
	// steps are those left to this packing, and stepsTaken those of all since the Shape last asked.
	steps, stepsTaken int
	cutShort          bool
}

// batch is some parties of one size on one side.
type batch struct {
	side, size, count int
	owed              int // how many of them were owed
}

// solve looks for a packing of exactly so many players that has all of must and any of spare, in which each side's
// largest party is from lead to top players. It leaves the answer in placed.
func (p *packing) solve(frame Frame, must, spare Mix, players, lead, top int) bool {
	p.frame, p.lead, p.steps, p.placed, p.deadEnds = frame, lead, packingSteps, p.placed[:0], nil
	p.owed, p.owedPlayers = append(p.owed[:0], must...), must.Players()
	p.stock = append(p.stock[:0], must...)
	for size := 1; size < len(spare) && size <= top; size++ {
		p.stock[size] += spare[size]
	}
	p.needs = slices.Grow(p.needs[:0], len(frame)+1)[:len(frame)+1]
	p.holds = slices.Grow(p.holds[:0], len(frame)+1)[:len(frame)+1]
	p.needs[len(frame)], p.holds[len(frame)] = 0, 0
	for i, side := range slices.Backward(frame) {
		p.needs[i], p.holds[i] = p.needs[i+1], p.holds[i+1]+side.Max
		if !side.Optional {
			p.needs[i] += side.Min
		}
	}
	solved := p.stock.Players() >= players && p.fillFrom(0, players)
	p.stepsTaken += packingSteps - p.steps
	p.cutShort = p.cutShort || p.steps <= 0
	return solved
}

// fillFrom puts exactly so many players on side i and those after it.
func (p *packing) fillFrom(i, players int) bool {
	switch {
	case players < p.needs[i] || players > p.holds[i] || players < p.owedPlayers:
		return false
	case players == 0:
		return true
	}
	if p.deadEnds != nil {
		if _, dead := p.deadEnds[string(p.state(i, players))]; dead {
			return false
		}
	}
	if p.open(i, players) || p.frame[i].Optional && p.fillFrom(p.nextKind(i), players) {
		return true
	}
	if p.deadEnds == nil {
		p.deadEnds = map[string]struct{}{}
	}
	p.deadEnds[string(p.state(i, players))] = struct{}{}
	return false
}

// open starts on side i. When the remaining sides are all alike, the largest owed party may as well go on this one,
// which spares trying it on each of the others.
func (p *packing) open(i, players int) bool {
	top := len(p.stock) - 1
	if p.owedPlayers == 0 || p.frame[i].Kind != p.frame[len(p.frame)-1].Kind {
		return p.add(i, top, 0, players, false)
	}
	size := p.owed.Largest()
	if size > p.frame[i].Max {
		return false
	}
	p.place(i, size, 1)
	if p.add(i, top, size, players-size, size >= p.lead) {
		return true
	}
	p.undo()
	return false
}

// add puts parties of up to the given size on side i, which has load players so far, and goes on to the next side.
// There are still so many players to place, and led says whether the side has its lead.
func (p *packing) add(i, size, load, players int, led bool) bool {
	if p.steps--; p.steps < 0 || players < p.owedPlayers {
		return false
	}
	room := min(p.frame[i].Max-load, players-p.needs[i+1])
	for size = min(size, room); size > 0 && (led || size >= p.lead); size-- {
		for count := min(p.stock[size], room/size); count > 0 && p.steps > 0; count-- {
			p.place(i, size, count)
			if p.add(i, size-1, load+count*size, players-count*size, true) {
				return true
			}
			p.undo()
		}
	}
	return led && load >= p.frame[i].Min && p.fillFrom(i+1, players)
}

func (p *packing) place(side, size, count int) {
	owed := min(count, p.owed[size])
	p.stock[size] -= count
	p.owed[size] -= owed
	p.owedPlayers -= owed * size
	p.placed = append(p.placed, batch{side, size, count, owed})
}

func (p *packing) undo() {
	last := p.placed[len(p.placed)-1]
	p.placed = p.placed[:len(p.placed)-1]
	p.stock[last.size] += last.count
	p.owed[last.size] += last.owed
	p.owedPlayers += last.owed * last.size
}

func (p *packing) nextKind(i int) int {
	kind := p.frame[i].Kind
	for i < len(p.frame) && p.frame[i].Kind == kind {
		i++
	}
	return i
}

// state leaves out what is owed, which follows from the stock.
func (p *packing) state(i, players int) []byte {
	p.key = p.stock.appendTo(binary.AppendUvarint(binary.AppendUvarint(p.key[:0], uint64(i)), uint64(players)))
	return p.key
}
