package backfill

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/join"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// pool indexes the tickets that share a lane with an open match.
type pool struct {
	tickets []*mmf.Ticket // the pass's
	entries []entry
	// byRank lists the entries' tickets oldest first, as indexes into the pass, and taken goes with it.
	byRank []int32
	taken  []bool
	sorter radix.Sorter
	items  []radix.Item
}

type entry struct {
	rating, window float64
	ticket, rank   int32
}

// lane is the tickets that have some open match's attributes, and reach its region.
type lane struct {
	// widest is the most players that a side of any of its matches wants.
	widest  int
	players int
	bySize  []shelf
}

// shelf is a lane's tickets of one party size. They get a tree only when a match asks for them.
type shelf struct {
	entries []int32
	tree    tree
}

// newPool also returns the lane of each match.
func newPool(pass mmf.Pass, matches []*mmf.OpenMatch, window Window) (*pool, []*lane) {
	partitions, lanes := lanesOf(pass, matches)
	n := len(pass.Tickets)
	p := &pool{tickets: pass.Tickets}
	var (
		ages     radix.Ages
		regions  []mmf.Ping
		byRegion = partitions[""]
	)
	for index, t := range pass.Tickets {
		if len(pass.Playlist.MatchOn) > 0 {
			attributes, agreed := rules.MatchKey(pass.Playlist, t)
			if byRegion = partitions[attributes]; !agreed || byRegion == nil {
				continue
			}
		}
		waited := pass.Now.Sub(t.QueuedAt)
		regions = rules.AppendRegions(regions[:0], t, pass.Playlist.Latency.At(waited))
		wanted := false
		for _, ping := range regions {
			wanted = byRegion[ping.Region].add(int32(len(p.entries)), len(t.Players)) || wanted
		}
		if !wanted {
			continue
		}
		if p.entries == nil {
			p.entries, ages = make([]entry, 0, n-index), radix.NewAges(n-index)
		}
		e := entry{rating: rules.Rating(pass.Playlist, t), window: math.Inf(1), ticket: int32(index)}
		if window != nil {
			e.window = window(waited)
		}
		p.entries = append(p.entries, e)
		ages.Add(waited, t.ID)
	}
	p.items = ages.OldestFirst(&p.sorter, func(index int32) string { return p.tickets[p.entries[index].ticket].ID })
	p.byRank, p.taken = make([]int32, len(p.items)), make([]bool, len(p.items))
	for rank, it := range p.items {
		p.entries[it.Index].rank, p.byRank[rank] = int32(rank), p.entries[it.Index].ticket
	}
	return p, lanes
}

// lanesOf returns the lanes by attributes and region, and by match.
func lanesOf(pass mmf.Pass, matches []*mmf.OpenMatch) (partitions map[string]map[string]*lane, lanes []*lane) {
	partitions, lanes = map[string]map[string]*lane{}, make([]*lane, len(matches))
	standIn := &mmf.Ticket{Players: make([]mmf.Player, 1)}
	for i, open := range matches {
		standIn.Players[0].Attributes = open.Attributes
		attributes, _ := rules.MatchKey(pass.Playlist, standIn)
		if partitions[attributes] == nil {
			partitions[attributes] = map[string]*lane{}
		}
		if lanes[i] = partitions[attributes][open.Region]; lanes[i] == nil {
			lanes[i] = &lane{}
			partitions[attributes][open.Region] = lanes[i]
		}
		for side := range open.Sides {
			lanes[i].widest = max(lanes[i].widest, min(open.Sides[side].Wanted, pass.Playlist.Party.MaxSize))
		}
	}
	return partitions, lanes
}

// add reports whether the lane, which may be nil, has any use for a party of the size.
func (l *lane) add(entry int32, size int) bool {
	if l == nil || size > l.widest {
		return false
	}
	for len(l.bySize) <= size {
		l.bySize = append(l.bySize, shelf{})
	}
	l.bySize[size].entries, l.players = append(l.bySize[size].entries, entry), l.players+size
	return true
}

// plant builds a shelf's tree. The order of its leaves only decides its speed, so a rough one will do.
func (p *pool) plant(s *shelf) {
	const finerThanAPoint = 42 // so many of a rating's low bits
	p.items = p.items[:0]
	for _, index := range s.entries {
		p.items = append(p.items, radix.Item{Key: radix.FloatKey(p.entries[index].rating) >> finerThanAPoint, Index: index})
	}
	p.items = p.sorter.Sort(p.items)
	s.tree = newTree(len(p.items), func(leaf int) (skills, int32) {
		e := &p.entries[p.items[leaf].Index]
		return skills{e.rating - e.window, e.rating + e.window}, e.rank
	})
}

func (p *pool) rest() []*mmf.Ticket {
	rest := slices.Clone(p.tickets)
	for rank, taken := range p.taken {
		if taken {
			rest[p.byRank[rank]] = nil
		}
	}
	return slices.DeleteFunc(rest, func(t *mmf.Ticket) bool { return t == nil })
}

// source draws the tickets that suit one match out of its lane's trees.
type source struct {
	pool  *pool
	lane  *lane
	skill skills
	drawn []drawn
}

type drawn struct {
	from tree
	leaf node
}

func (s *source) start(l *lane, skill skills) { s.lane, s.skill, s.drawn = l, skill, s.drawn[:0] }

// Next implements join.Source. A ticket that went to another lane's match leaves this lane only when it comes up.
func (s *source) Next(size int) (join.Candidate, bool) {
	shelf := &s.lane.bySize[size]
	if shelf.tree == nil {
		s.pool.plant(shelf)
	}
	for {
		leaf, ok := shelf.tree.takeOldest(s.skill)
		if !ok {
			return join.Candidate{}, false
		}
		if !s.pool.taken[leaf.rank] {
			s.drawn = append(s.drawn, drawn{shelf.tree, leaf})
			return join.Candidate{Ticket: s.pool.tickets[s.pool.byRank[leaf.rank]], Rank: leaf.rank}, true
		}
	}
}

// putBack returns the tickets that the match did not take.
func (s *source) putBack() {
	for _, d := range s.drawn {
		if !s.pool.taken[d.leaf.rank] {
			d.from.set(d.leaf.leaf, d.leaf)
		}
	}
}
