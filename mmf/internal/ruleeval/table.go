// Package ruleeval is the one engine that holds matches against a playlist's rule set and roles: new matches, joins and
// explanations all ask it. It reads each ticket once into a table of plain numbers, and then judges any line-up of
// those tickets without touching a map or a string.
package ruleeval

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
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
	columns  []int       // those that it fills
	seats    roles.Seats // of one side
	// latencyExpands says that Reaches lets in tickets that a match with a newer one would not.
	latencyExpands bool
	solver         roles.Solver

	tickets []*mmf.Ticket
	rows    []row
	// cells has each player's value in each column. A string is its number in words, a list or map its index in lists,
	// and NaN is no value.
	cells  []float64
	wishes []roles.Wish
	lists  []span
	items  []float64 // of every list
	words  map[string]float64

	lineup
	scratch
}

type row struct {
	first, players int32 // its players' place among all
	waited         time.Duration
	shelves        roles.Shelves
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
	t := &Table{Set: set, playlist: p, now: now, words: map[string]float64{}, seats: roles.SeatsOf(p, 1)}
	for i := range set.Rules {
		r := &set.Rules[i]
		t.latencyExpands = t.latencyExpands || changes(r.MaxLatency)
		for scope := range t.rules {
			if r.Enforced && Scope(scope).covers(r) {
				t.rules[scope] = append(t.rules[scope], r)
			}
		}
	}
	for column := range set.Columns {
		t.columns = append(t.columns, column)
	}
	t.onItsOwn = slices.DeleteFunc(slices.Clone(t.rules[Whole|SoFar]), func(r *ruleset.Rule) bool {
		return r.Spread != nil || t.expands(r) || t.readsLatency(r)
	})
	return t
}

// NewPartitioned is New for a caller who puts together only tickets with one rules.MatchKey. It leaves the rules
// behind that key, and the attributes that only they read, to the caller.
func NewPartitioned(p *playlist.Playlist, now time.Time) *Table {
	t := New(p, now)
	if t == nil {
		return nil
	}
	isKey := func(r *ruleset.Rule) bool {
		return r.Enforced && r.Spread != nil && r.Spread.Factor == 0 && slices.Contains(t.Set.Plan.Keys, r.Spread.Column)
	}
	for scope := range t.rules {
		t.rules[scope] = slices.DeleteFunc(t.rules[scope], isKey)
	}
	t.columns = slices.DeleteFunc(t.columns, func(column int) bool {
		for i := range t.Set.Rules {
			if r := &t.Set.Rules[i]; r.Reads(column) && (!isKey(r) || slices.ContainsFunc(t.Set.Rules, func(r ruleset.Rule) bool { return r.Statement != nil })) {
				return false
			}
		}
		return slices.Contains(t.Set.Plan.Keys, column) && column != t.Set.Plan.Balance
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

// Keep leaves only the tickets with the given indexes, in that order, so that neighbours in it are close in memory.
func (t *Table) Keep(tickets int, index func(nth int) int32) {
	width, wishing := int32(len(t.Set.Columns)), int32(min(len(t.playlist.Roles), 1))
	kept, rows := make([]*mmf.Ticket, tickets), make([]row, tickets)
	for nth := range rows {
		at := index(nth)
		kept[nth], rows[nth] = t.tickets[at], t.rows[at]
	}
	cells, wishes, players := make([]float64, 0, len(t.cells)), make([]roles.Wish, 0, len(t.wishes)), int32(0)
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
func (t *Table) ShelvesOf(ticket int32) roles.Shelves { return t.rows[ticket].shelves }

// WishesOf returns the wishes of a ticket's players. The playlist must have roles.
func (t *Table) WishesOf(ticket int32) []roles.Wish {
	r := &t.rows[ticket]
	return t.wishes[r.first : r.first+r.players]
}

// Mean is a ticket's mean in a column of numbers. It is NaN if it has no value.
func (t *Table) Mean(ticket int32, column int) float64 {
	r, numbers := &t.rows[ticket], newTally()
	if r.players == 1 || t.Set.Columns[column].Aggregation != ruleset.Each {
		return t.cells[int(r.first)*len(t.Set.Columns)+column]
	}
	for player := r.first; player < r.first+r.players; player++ {
		numbers.add(t.cells[int(player)*len(t.Set.Columns)+column])
	}
	return numbers.by(ruleset.Mean)
}
