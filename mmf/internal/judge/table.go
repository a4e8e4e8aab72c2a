// Package judge is the one engine that holds matches against a playlist's rule set and roles: new matches, joins and
// explanations all ask it. It reads each ticket once into a table of plain numbers, and then judges any line-up of
// those tickets without touching a map or a string.
package judge

import (
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/cast"
)

// Table holds what the rules read of some tickets, which it knows by their index, and one line-up of them.
// It is nil for a playlist with neither a rule set nor roles. It is not safe for concurrent use.
type Table struct {
	// Set is empty, and not nil, for a playlist that has only roles.
	Set *ruleset.Set
	// Work grows by one for roughly every 50 ns of judging.
	Work int

	playlist *playlist.Playlist
	now      time.Time
	rules    [allScopes + 1][]*ruleset.Rule // the enforced ones, by scope
	// onItsOwn are those that one ticket can break alone, whatever its side and region and the wait of others.
	onItsOwn []*ruleset.Rule
	seats    cast.Seats // of one side
	solver   cast.Solver

	tickets []*mmf.Ticket
	rows    []row
	// cells has each player's value in each column. A string is its number in words, a list its index in lists,
	// and NaN is no value.
	cells  []float64
	wishes []cast.Wish
	lists  []span
	items  []float64 // of every list
	words  map[string]float64

	lineup
	scratch
}

type row struct {
	first, players int32 // its players' place among all
	waited         time.Duration
	shelves        cast.Shelves
	// held marks a ticket that has its seat in an open match already. Its wait is the match's, and a value that it lacks is left out.
	held bool
}

type span struct{ first, end int32 }

// New returns an empty table for the playlist, or nil if it needs none.
func New(p *playlist.Playlist, now time.Time) *Table {
	set := ruleset.In(p.RuleSet)
	if set == nil && len(p.Roles) == 0 {
		return nil
	}
	if set == nil {
		set = &ruleset.Set{}
		set.Settle()
	}
	t := &Table{Set: set, playlist: p, now: now, words: map[string]float64{}, seats: cast.SeatsOf(p, 1)}
	for i := range set.Rules {
		r := &set.Rules[i]
		for scope := range t.rules {
			if r.Enforced && Scope(scope).covers(r) {
				t.rules[scope] = append(t.rules[scope], r)
			}
		}
	}
	t.onItsOwn = slices.DeleteFunc(slices.Clone(t.rules[Whole|SoFar]), func(r *ruleset.Rule) bool {
		return r.Spread != nil || t.expands(r) || t.readsLatency(r)
	})
	return t
}

// Of returns a table of the tickets, in their order, or nil if the playlist needs none.
func Of(p *playlist.Playlist, tickets []*mmf.Ticket, now time.Time) *Table {
	t := New(p, now)
	for i := 0; t != nil && i < len(tickets); i++ {
		t.Add(tickets[i])
	}
	return t
}

// Grow makes room for so many more tickets.
func (t *Table) Grow(tickets int) {
	players := tickets + tickets/2
	t.tickets, t.rows = slices.Grow(t.tickets, tickets), slices.Grow(t.rows, tickets)
	t.cells, t.wishes = slices.Grow(t.cells, players*len(t.Set.Columns)), slices.Grow(t.wishes, players*min(len(t.playlist.Roles), 1))
}

// Reset forgets every ticket.
func (t *Table) Reset() {
	t.tickets, t.rows, t.cells, t.wishes, t.lists, t.items = t.tickets[:0], t.rows[:0], t.cells[:0], t.wishes[:0], t.lists[:0], t.items[:0]
	clear(t.words)
}

// Add appends a waiting ticket. It is not fit if a player lacks an attribute, and must then be put in no line-up.
func (t *Table) Add(ticket *mmf.Ticket) (index int32, fit bool) {
	return t.add(ticket, row{waited: t.now.Sub(ticket.QueuedAt)})
}

// Enter is Add for a search. The ticket is not fit either if it could be in no match now, whoever else were in it.
// It ends the line-up in hand.
func (t *Table) Enter(ticket *mmf.Ticket) (fit bool) {
	index, fit := t.Add(ticket)
	if roles := len(t.playlist.Roles); fit && roles > 0 && len(ticket.Players) == 1 {
		fit = t.rows[index].shelves != 0
	} else if fit && roles > 0 {
		fit = t.solver.Solve(t.WishesOf(index), t.seats, roles) < cast.Impossible
	}
	if !fit || len(t.onItsOwn) == 0 {
		return fit
	}
	t.Begin("", 1)
	t.Put(0, index)
	return !slices.ContainsFunc(t.onItsOwn, func(r *ruleset.Rule) bool { return t.judge(r, true).miss > 0 })
}

func (t *Table) add(ticket *mmf.Ticket, r row) (index int32, fit bool) {
	if r.players, r.waited = int32(len(ticket.Players)), max(r.waited, 0); len(t.rows) > 0 {
		r.first = t.rows[len(t.rows)-1].first + t.rows[len(t.rows)-1].players
	}
	for i := 0; len(t.playlist.Roles) > 0 && i < len(ticket.Players); i++ {
		t.wishes = append(t.wishes, cast.WishOf(t.playlist, &ticket.Players[i], r.waited))
		r.shelves |= t.wishes[len(t.wishes)-1].Shelves(len(t.playlist.Roles))
	}
	width, first := len(t.Set.Columns), len(t.cells)
	t.cells, fit = slices.Grow(t.cells, width*len(ticket.Players))[:first+width*len(ticket.Players)], true
	for column := range width {
		fit = t.fillColumn(t.cells[first+column:], column, ticket) && fit
	}
	t.tickets, t.rows = append(t.tickets, ticket), append(t.rows, r)
	return int32(len(t.rows) - 1), fit && (len(t.Set.Unread) == 0 || t.hasUnread(ticket))
}

func (t *Table) hasUnread(ticket *mmf.Ticket) bool {
	for _, at := range t.Set.Unread {
		for i := range ticket.Players {
			if _, ok := Value(t.playlist, &t.Set.Attributes[at], &ticket.Players[i]); !ok {
				return false
			}
		}
	}
	return true
}

// fillColumn writes the first cell, and one in each further player's place.
func (t *Table) fillColumn(cells []float64, column int, ticket *mmf.Ticket) (fit bool) {
	c, width, numbers, firstList := t.Set.Columns[column], len(t.Set.Columns), newTally(), len(t.lists)
	fit = true
	for i := range ticket.Players {
		value, ok := mmf.Attribute{Kind: mmf.StringAttribute, String: ticket.Players[i].ID}, true
		if c.Attribute != ruleset.PlayerIDs {
			value, ok = Value(t.playlist, &t.Set.Attributes[c.Attribute], &ticket.Players[i])
		}
		switch cell := &cells[i*width]; {
		case !ok:
			*cell, fit = math.NaN(), false
		case value.Kind == mmf.StringAttribute:
			*cell = t.word(value.String)
		case value.Kind == mmf.StringListAttribute:
			*cell = t.addList(value.Strings)
		default:
			*cell = value.Number
			numbers.add(value.Number)
		}
	}
	if len(ticket.Players) == 1 || c.Aggregation == ruleset.Each {
		return fit
	}
	party := numbers.by(c.Aggregation)
	if len(t.lists) > firstList {
		party = t.mergeLists(firstList, c.Aggregation)
	}
	for i := range ticket.Players {
		cells[i*width] = party
	}
	return fit
}

func (t *Table) word(text string) float64 {
	number, known := t.words[text]
	if !known {
		number = float64(len(t.words))
		t.words[text] = number
	}
	return number
}

// addList stores the strings as a set.
func (t *Table) addList(texts []string) float64 {
	first := len(t.items)
	for _, text := range texts {
		t.items = append(t.items, t.word(text))
	}
	t.items = t.items[:first+len(distinct(t.items[first:]))]
	t.lists = append(t.lists, span{int32(first), int32(len(t.items))})
	return float64(len(t.lists) - 1)
}

func distinct(items []float64) []float64 {
	slices.Sort(items)
	return slices.Compact(items)
}

// mergeLists replaces the lists from the given one on with their union or intersection.
func (t *Table) mergeLists(from int, aggregation ruleset.Aggregation) float64 {
	first, needed := t.lists[from].first, 1
	if aggregation == ruleset.Intersection {
		needed = len(t.lists) - from
	}
	t.items = t.items[:int(first)+len(repeated(t.items[first:], needed))]
	t.lists = append(t.lists[:from], span{first, int32(len(t.items))})
	return float64(from)
}

// repeated returns, in the items' own memory, each value that occurs at least so many times.
func repeated(items []float64, times int) []float64 {
	slices.Sort(items)
	kept, run, last := items[:0], 0, math.NaN()
	for _, item := range items {
		if run++; item != last {
			run, last = 1, item
		}
		if run == times {
			kept = append(kept, item)
		}
	}
	return kept
}

// Keep leaves only the tickets with the given indexes, in that order, so that neighbours in it are close in memory.
func (t *Table) Keep(tickets int, index func(nth int) int32) {
	width, wishing := int32(len(t.Set.Columns)), int32(min(len(t.playlist.Roles), 1))
	kept, rows := make([]*mmf.Ticket, tickets), make([]row, tickets)
	for nth := range rows {
		at := index(nth)
		kept[nth], rows[nth] = t.tickets[at], t.rows[at]
	}
	cells, wishes, players := make([]float64, 0, len(t.cells)), make([]cast.Wish, 0, len(t.wishes)), int32(0)
	for nth := range rows {
		r := &rows[nth]
		cells = append(cells, t.cells[r.first*width:(r.first+r.players)*width]...)
		wishes = append(wishes, t.wishes[r.first*wishing:(r.first+r.players)*wishing]...)
		r.first, players = players, players+r.players
	}
	t.tickets, t.rows, t.cells, t.wishes = kept, rows, cells, wishes
}

// Touch brings a ticket's values into the processor's cache. What it returns means nothing.
func (t *Table) Touch(ticket int32) int32 {
	first := int(t.rows[ticket].first)
	if len(t.wishes) > 0 {
		return int32(t.wishes[first][0])
	}
	if len(t.cells) > 0 && t.cells[first*len(t.Set.Columns)] > 0 {
		return 1
	}
	return 0
}

// Len is the number of tickets.
func (t *Table) Len() int32 { return int32(len(t.rows)) }

// WaitOf is how long a ticket has waited.
func (t *Table) WaitOf(ticket int32) time.Duration { return t.rows[ticket].waited }

// ShelvesOf is where a search by role finds a ticket.
func (t *Table) ShelvesOf(ticket int32) cast.Shelves { return t.rows[ticket].shelves }

// WishesOf returns the wishes of a ticket's players. The playlist must have roles.
func (t *Table) WishesOf(ticket int32) []cast.Wish {
	r := &t.rows[ticket]
	return t.wishes[r.first : r.first+r.players]
}

// Mean is a ticket's mean in a column of numbers. It is NaN if it has no value.
func (t *Table) Mean(ticket int32, column int) float64 {
	r, numbers := &t.rows[ticket], newTally()
	for player := r.first; player < r.first+r.players; player++ {
		numbers.add(t.cells[int(player)*len(t.Set.Columns)+column])
	}
	return numbers.by(ruleset.Mean)
}
