// Package constraint holds everything that can stand between tickets and a match, one kind to a file.
//
// A playlist, with or without a rule set, compiles to a Set of them. The pool, the search and the explanation ask only
// the Set, so they know no kind by name. rules.Check judges the result without it.
package constraint

import (
	"cmp"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
)

// Constraint is one kind of limit, for one pass. Embed indifferent, and write the methods that have something to say.
//
// A method on a partial match may refuse only what no further player could mend. A search that finds nothing takes
// that as proof that there is nothing, and an explanation then says "never".
type Constraint interface {
	// Enter places a waiting ticket in the pool, or refuses one that can be in no match now.
	Enter(e *Entry, t *mmf.Ticket) bool
	// Renumber says that the Set's Tickets are now those that entered, in the pool's order. The ith had the Index from[i].
	// A constraint that keeps something of each ticket moves it likewise, so that neighbours are close in memory.
	Renumber(from []int32)
	// Reopen says where in the pool an open match looks. Its tickets have just been appended to the Set's.
	Reopen(e *Entry, open *mmf.OpenMatch)
	// Prepare comes after those, and returns which of the next methods are worth calling.
	Prepare() Scope

	// Begin narrows the terms of a match that has no joiners yet, or refuses it any.
	Begin(m *teams.Match) bool
	// Suits reports whether a party could be in the match, whoever else joins.
	Suits(m *teams.Match, party teams.Party) bool
	// Admits reports whether the last party can share a partial match with the others. It may tie it to some of them.
	Admits(m *teams.Match) bool
	// Holds reports whether the parties make a legal whole, whatever their sides.
	Holds(m *teams.Match) bool
	// Book sets aside what the last party takes of its side's needs, and reports whether that includes the need for
	// which it was drawn, if any.
	Book(m *teams.Match, drawnFor Need) bool
	// Judge has the questions on who is on which side. Whatever Fits refuses, Miss or Cost must refuse too.
	teams.Judge

	// Blame adds what it can say of why it keeps a ticket from a match.
	Blame(q *Inquiry)
}

// Scope is a set of the methods of a Constraint that a search calls.
type Scope uint16

// The methods. Refuses stands for Miss, and Prices for Cost.
const (
	Begins Scope = 1 << iota
	Suits
	Admits
	Holds
	Books
	Fits
	Refuses
	Prices
)

// Entry is where a ticket stands in the pool, or where an open match looks in it.
type Entry struct {
	// Index is the ticket's place in the pass.
	Index  int
	Waited time.Duration
	// Key splits the pool: only those with the same one meet.
	Key string
	// Regions, nearest first, and Cells also split it, but a ticket is in a lane for each pair of them.
	Regions []mmf.Ping
	Cells   []float64
	// Along orders a lane, and Window is how far along it the ticket looks. An open match's is NaN if anybody will do.
	Along, Window float64
	// Shelves has a bit for each shelf of a Need that the ticket is on.
	Shelves uint32
	Stage   int
}

// Need is a kind of player that a match must have some of. A search draws those first, from shelves of their own, so
// that a scarce kind is found, or found lacking, without reading past everybody else.
type Need interface {
	// Shelves lists where such players are, the most fitting first.
	Shelves() []int
	// Lacks sets how many more each side of a partial match wants. A need with no fixed count, such as a mean, asks
	// for greed players, and the search doubles that after each failure.
	Lacks(m *teams.Match, greed int, bySide []int)
	// Demand is how many the joiners of any legal match must bring, if they are so many players.
	Demand(m *teams.Match, players int) int
	// Supply is the most that one ticket brings.
	Supply(ticket int32) int
}

// Rule names a kind of constraint to players and operators.
type Rule string

// kind is how one kind of constraint is known to the engine.
type kind struct {
	rule Rule
	// order is its place among the others. An explanation blames the first that costs a ticket its match, so the plain
	// facts come before the finer points.
	order int
	// compile returns nil if the playlist has no such constraint.
	compile func(s *Set) Constraint
	// cause tells a player that it is in their way. It names nobody else.
	cause func(f *Facts) string
}

// kinds is in order, and fixed once the program has started.
var kinds []kind

// register returns a value only so that a file can call it in a declaration.
func register(k kind) Rule { //nolint:unparam // a declaration needs a value
	kinds = append(kinds, k)
	slices.SortFunc(kinds, func(a, b kind) int { return cmp.Compare(a.order, b.order) })
	return k.rule
}

// indifferent is a Constraint that allows everything.
type indifferent struct{}

func (indifferent) Enter(*Entry, *mmf.Ticket) bool                { return true }
func (indifferent) Renumber([]int32)                              {}
func (indifferent) Reopen(*Entry, *mmf.OpenMatch)                 {}
func (indifferent) Prepare() Scope                                { return 0 }
func (indifferent) Begin(*teams.Match) bool                       { return true }
func (indifferent) Suits(*teams.Match, teams.Party) bool          { return true }
func (indifferent) Admits(*teams.Match) bool                      { return true }
func (indifferent) Holds(*teams.Match) bool                       { return true }
func (indifferent) Book(*teams.Match, Need) bool                  { return true }
func (indifferent) Fits(*teams.Match, int) bool                   { return true }
func (indifferent) Miss(*teams.Match) float64                     { return 0 }
func (indifferent) Cost(*teams.Match, int, teams.Cost) teams.Cost { return 0 }
func (indifferent) Blame(*Inquiry)                                {}
