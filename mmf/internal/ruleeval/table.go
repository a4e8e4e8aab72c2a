// Package ruleeval holds matches against a playlist's rule set. It reads each ticket once into a table of plain numbers,
// and then judges any line-up of those tickets without touching a map or a string.
package ruleeval

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
)

// Table holds what the rules read of some tickets, which it knows by their index, and one line-up of them.
// It is not safe for concurrent use.
type Table struct {
	Set *ruleset.Set
	// Work grows by one for roughly every 50 ns of judging.
	Work int

	playlist *playlist.Playlist
	now      time.Time
	rules    [allScopes + 1][]*ruleset.Rule // the enforced ones, by scope
	columns  []int                          // those that it fills

	tickets []*mmf.Ticket
	rows    []row
	// cells has each player's value in each column. A string is its number in words, a list or map its index in lists,
	// and NaN is no value.
	cells []float64
	lists []span
	items []float64 // of every list
	words map[string]float64

	lineup
	scratch
}

type row struct {
	first, players int32 // its players' place among all
	waited         time.Duration
	// held marks a ticket that has its seat in an open match already. Its wait is the match's, and a value that it lacks is left out.
	held bool
}

type span struct{ first, end int32 }

// New returns an empty table for a playlist that has a rule set.
func New(p *playlist.Playlist, now time.Time) *Table {
	set := ruleset.In(p.RuleSet)
	t := &Table{Set: set, playlist: p, now: now, words: map[string]float64{}, lineup: newLineup(set)}
	for i := range set.Rules {
		r := &set.Rules[i]
		for scope := range t.rules {
			if r.Enforced && Scope(scope).covers(r) {
				t.rules[scope] = append(t.rules[scope], r)
			}
		}
	}
	for column := range set.Columns {
		t.columns = append(t.columns, column)
	}
	return t
}

// NewPartitioned is New for a caller who puts together only tickets with one rules.MatchKey. It leaves the rules
// behind that key, and the attributes that only they read, to the caller.
func NewPartitioned(p *playlist.Playlist, now time.Time) *Table {
	t := New(p, now)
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

// Of returns a table of one ticket, whose index is 0.
func Of(p *playlist.Playlist, ticket *mmf.Ticket) *Table {
	t := New(p, ticket.QueuedAt)
	t.Add(ticket)
	return t
}

// Grow makes room for so many more tickets.
func (t *Table) Grow(tickets int) {
	players := tickets + tickets/2
	t.tickets = slices.Grow(t.tickets, tickets)
	t.rows = slices.Grow(t.rows, tickets)
	t.cells = slices.Grow(t.cells, players*len(t.Set.Columns))
}

// Keep leaves only the tickets with the given indexes, in that order.
func (t *Table) Keep(indexes []int32) {
	tickets, rows := make([]*mmf.Ticket, len(indexes)), make([]row, len(indexes))
	for nth, at := range indexes {
		tickets[nth], rows[nth] = t.tickets[at], t.rows[at]
	}
	cells, width, players := make([]float64, 0, len(t.cells)), int32(len(t.Set.Columns)), int32(0)
	for nth := range rows {
		r := &rows[nth]
		cells = append(cells, t.cells[r.first*width:(r.first+r.players)*width]...)
		r.first = players
		players += r.players
	}
	t.tickets, t.rows, t.cells = tickets, rows, cells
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
