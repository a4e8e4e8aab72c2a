package batch

import (
	"math"
	"sort"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/search"
)

// neighbours reads a row outwards from an anchor, nearest in rating first, as far as the anchor's window and allowance.
type neighbours struct {
	anchor *entry
	// lines are by party size and then by the table's shelves of roles.
	lines    []line
	table    *ruleeval.Table // nil without roles
	playlist *playlist.Playlist
}

// line is a row's tickets of one party size, or on one shelf.
type line struct {
	entries []*entry
	// above and below lead from a taken position towards one that is not.
	above, below []int32
	// up and down are the next positions to read, once started.
	up, down int32
	started  bool
}

func (n *neighbours) load(entries []*entry) {
	for shelf := range n.lines {
		l := &n.lines[shelf]
		l.entries, l.above, l.below = l.entries[:0], l.above[:0], l.below[:0]
	}
	for _, e := range entries {
		n.lines[e.Size].add(e)
		if n.table != nil {
			for shelf := range search.RoleShelves(n.playlist, n.table.ShelvesOf(e.Ticket), int(e.Size)) {
				n.lines[shelf].add(e)
			}
		}
	}
}

func (l *line) add(e *entry) {
	at := int32(len(l.entries))
	l.entries, l.above, l.below = append(l.entries, e), append(l.above, at+1), append(l.below, at-1)
}

func (n *neighbours) start(anchor *entry) {
	n.anchor = anchor
	for shelf := range n.lines {
		n.lines[shelf].started = false
	}
}

// Next implements search.Source.
func (n *neighbours) Next(shelf int, candidate *search.Candidate) bool {
	l := &n.lines[shelf]
	if !l.started {
		l.startAt(n.anchor)
	}
	l.up, l.down = l.freeFrom(l.up, l.above), l.freeFrom(l.down, l.below)
	next, stride := &l.up, int32(1)
	if l.distance(l.down, n.anchor) <= l.distance(l.up, n.anchor) {
		next, stride = &l.down, -1
	}
	distance := l.distance(*next, n.anchor)
	if !l.holds(*next) || distance > min(n.anchor.window, n.anchor.allowance) {
		return false
	}
	e := l.entries[*next]
	*next += stride
	*candidate = search.Candidate{Party: e.Party, Distance: distance, Rank: e.age, Window: e.window}
	return true
}

func (l *line) startAt(anchor *entry) {
	l.up = int32(sort.Search(len(l.entries), func(at int) bool { return l.entries[at].Ticket > anchor.Ticket }))
	l.down, l.started = l.up-1, true
	if l.holds(l.down) && l.entries[l.down] == anchor {
		l.down--
	}
}

func (l *line) holds(at int32) bool { return at >= 0 && int(at) < len(l.entries) }

func (l *line) distance(at int32, anchor *entry) float64 {
	if !l.holds(at) {
		return math.Inf(1)
	}
	return math.Abs(l.entries[at].Rating - anchor.Rating)
}

// freeFrom follows the links past the taken tickets, and shortens them for next time.
func (l *line) freeFrom(at int32, links []int32) int32 {
	free := at
	for l.holds(free) && l.entries[free].taken {
		free = links[free]
	}
	for at != free {
		at, links[at] = links[at], free
	}
	return free
}
