package backfill

import (
	"math"
	"slices"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/radix"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// pool indexes the tickets that share a lane with an open match.
type pool struct {
	tickets []*mmf.Ticket // the pass's
	entries []entry
	// byRank lists the entries' tickets oldest first, and taken goes with it.
	byRank []*mmf.Ticket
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
	// byRole has cast's shelves, in a playlist with roles.
	byRole []shelf
}

// shelf is a lane's tickets of one party size or one role. They get a tree only when a match asks for them.
type shelf struct {
	entries []int32
	tree    tree
	// shown is the leaf that the match in hand has drawn last, or 0. Often it draws no further, so that stays in the tree.
	shown int32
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
		if len(pass.Playlist.MatchOn) > 0 || pass.Playlist.RuleSet != nil {
			attributes, agreed := rules.MatchKey(pass.Playlist, t)
			if byRegion = partitions[attributes]; !agreed || byRegion == nil {
				continue
			}
		}
		waited := pass.Now.Sub(t.QueuedAt)
		regions = rules.AppendRegions(regions[:0], t, pass.Playlist.Latency.At(waited))
		wanted, shelves := false, roles.ShelvesOf(pass.Playlist, t, waited)
		for _, ping := range regions {
			wanted = ruleeval.Reaches(pass.Playlist, t, ping.Region, waited) && byRegion[ping.Region].add(int32(len(p.entries)), len(t.Players), shelves) || wanted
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
	p.byRank, p.taken = make([]*mmf.Ticket, len(p.items)), make([]bool, len(p.items))
	for rank, it := range p.items {
		p.entries[it.Index].rank = int32(rank)
	}
	for _, e := range p.entries {
		p.byRank[e.rank] = p.tickets[e.ticket]
	}
	return p, lanes
}

// lanesOf returns the lanes by attributes and region, and by match.
func lanesOf(pass mmf.Pass, matches []*mmf.OpenMatch) (partitions map[string]map[string]*lane, lanes []*lane) {
	partitions, lanes = map[string]map[string]*lane{}, make([]*lane, len(matches))
	for i, open := range matches {
		attributes := rules.OpenKey(pass.Playlist, open)
		if partitions[attributes] == nil {
			partitions[attributes] = map[string]*lane{}
		}
		if lanes[i] = partitions[attributes][open.Region]; lanes[i] == nil {
			lanes[i] = &lane{}
			if len(pass.Playlist.Roles) > 0 {
				lanes[i].byRole = make([]shelf, roles.AutofillShelf+1)
			}
			partitions[attributes][open.Region] = lanes[i]
		}
		for side := range open.Sides {
			lanes[i].widest = max(lanes[i].widest, min(open.Sides[side].Wanted, pass.Playlist.Party.MaxSize))
		}
	}
	return partitions, lanes
}

// add reports whether the lane, which may be nil, has any use for a party of the size.
func (l *lane) add(entry int32, size int, shelves roles.Shelves) bool {
	if l == nil || size > l.widest {
		return false
	}
	for len(l.bySize) <= size {
		l.bySize = append(l.bySize, shelf{})
	}
	l.bySize[size].entries, l.players = append(l.bySize[size].entries, entry), l.players+size
	for shelf := range shelves.All {
		l.byRole[shelf].entries = append(l.byRole[shelf].entries, entry)
	}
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
	for _, e := range p.entries {
		if p.taken[e.rank] {
			rest[e.ticket] = nil
		}
	}
	return slices.DeleteFunc(rest, func(t *mmf.Ticket) bool { return t == nil })
}
