// Package join chooses the tickets that go to one open match, and their sides.
package join

import (
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/internal/vacancy"
)

// Candidate is a ticket that suits the match's region, attributes and skill.
type Candidate struct {
	Ticket *mmf.Ticket
	// Rank is its place in the queue. No two are the same.
	Rank int32
}

// Source hands out the candidates of each party size, the lowest rank first.
type Source interface {
	Next(size int) (Candidate, bool)
	// NextOn is Next for one of cast's shelves, in a playlist with roles. A ticket may come up on several.
	NextOn(shelf int) (Candidate, bool)
	// Rewind starts again from the first of each size.
	Rewind()
}

// Joiner fills one open match after another. It is not safe for concurrent use.
type Joiner interface {
	// Open starts on a match. It returns the largest party that the match could take, which is 0 if it takes nobody.
	Open(open *mmf.OpenMatch) (largestParty int)
	// Fill chooses the largest legal join among the source's candidates of up to the given size, and of those the one
	// with the oldest tickets. It reports whether there is one.
	Fill(source Source, largestParty int) bool
	// Seat finds sides for exactly these tickets, which are oldest first, and reports whether there are any.
	Seat(tickets []*mmf.Ticket) bool
	// Propose returns the join that Fill or Seat has found, with its sides as even as it can make them.
	Propose() mmf.Proposal
	// Ranks yields the rank of each joiner.
	Ranks(yield func(int32) bool)
}

// New returns a Joiner for one pass.
func New(p *playlist.Playlist, now time.Time) Joiner {
	if table := ruleeval.New(p, now); table != nil {
		return &byRules{playlist: p, now: now, table: table, reserve: passEffort, barred: map[string]bool{}, drawn: map[int32]bool{}}
	}
	return &bySize{playlist: p, now: now, choosing: choosing{reserve: passEffort}}
}

// NewCareless returns a Joiner whose Seat looks at nothing but party sizes.
func NewCareless(p *playlist.Playlist, now time.Time) Joiner {
	return &bySize{playlist: p, now: now, careless: true}
}

// bySize settles the head count first, from party sizes alone. Then it takes each ticket, oldest first, that leaves that
// count within reach, and last it makes the sides even. Only a conflict between players makes it go back on a choice.
type bySize struct {
	careless bool
	playlist *playlist.Playlist
	now      time.Time

	// The match in hand.
	open    *mmf.OpenMatch
	room    vacancy.Room
	company company
	// parties are the candidates that have been drawn, and chosen indexes those that join, oldest first.
	parties []party
	chosen  []int

	choosing choosing
	packing  packing
	evening  evening
	warmed   int
}

type party struct {
	Candidate
	size int
	// side is where it sits, and unseated unless it is chosen.
	side int
	// barred, unless nil, marks the sides that the players there keep it from.
	barred []bool
	links  []link
}

const unseated = -1

func (p *party) entangled() bool { return p.barred != nil || len(p.links) > 0 }

func (j *bySize) Open(open *mmf.OpenMatch) (largestParty int) {
	j.open = open
	j.room.Measure(open)
	j.forget()
	return min(j.room.Widest, j.playlist.Party.MaxSize)
}

func (j *bySize) forget() { j.parties, j.chosen, j.company.known = j.parties[:0], j.chosen[:0], false }

func (j *bySize) Seat(tickets []*mmf.Ticket) bool {
	j.forget()
	players, largest := 0, 0
	for i, t := range tickets {
		j.parties = append(j.parties, party{Candidate: Candidate{Ticket: t}, size: len(t.Players)})
		j.chosen, players, largest = append(j.chosen, i), players+len(t.Players), max(largest, len(t.Players))
	}
	j.packing.supply = zeroed(j.packing.supply, largest+1)
	return j.pack(players, seatEffort) && (j.careless || j.meetChosen(players, seatEffort))
}

func (j *bySize) Propose() mmf.Proposal {
	sums := j.even()
	tickets, sides := make([]*mmf.Ticket, 0, len(j.chosen)), make([]mmf.Side, 0, min(len(j.chosen), len(sums)))
	for side, joining := range j.evening.joining {
		if joining == 0 {
			continue
		}
		first := len(tickets)
		for _, i := range j.chosen {
			if j.parties[i].side == side {
				tickets = append(tickets, j.parties[i].Ticket)
			}
		}
		sides = append(sides, mmf.Side{Name: j.open.Sides[side].Name, Tickets: tickets[first:len(tickets):len(tickets)]})
	}
	return mmf.Proposal{Anchor: j.parties[j.chosen[0]].Ticket, Region: j.open.Region, Sides: sides, Quality: teams.Quality(sums), Joins: j.open}
}

func (j *bySize) Ranks(yield func(int32) bool) {
	for _, i := range j.chosen {
		if !yield(j.parties[i].Rank) {
			return
		}
	}
}

// zeroed returns n zero values, in the memory of s if they fit.
func zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}
