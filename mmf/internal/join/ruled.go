package join

import (
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/conflict"
	"github.com/lineup-mm/lineup/mmf/internal/roles"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
	"github.com/lineup-mm/lineup/mmf/internal/teams"
	"github.com/lineup-mm/lineup/mmf/internal/vacancy"
)

// byRules is the Joiner of a playlist with a rule set or roles. There, whether a ticket fits depends on its side and on
// everybody else, so it cannot settle sizes first: it tries candidates and sides together, and asks the judge.
type byRules struct {
	playlist *playlist.Playlist
	now      time.Time
	table    *ruleeval.Table
	// reserve is the effort that the pass's matches have left to share, and left what the match in hand has.
	reserve, left int

	// The match in hand.
	open  *mmf.OpenMatch
	room  vacancy.Room
	sides []ruledSide
	// tickets are the table's: the match's own, and then the candidates. sideOf goes with them.
	tickets []*mmf.Ticket
	sideOf  []int
	// barred has the players who are in the match or have left it.
	barred    map[string]bool
	conflicts *conflict.Graph
	// candidates are those that could join on their own, oldest first. drawn has the rank of every one that was seen.
	candidates []recruit
	drawn      map[int32]bool

	trial
	best   []recruit
	solver roles.Solver
	wishes []roles.Wish
}

type ruledSide struct {
	judged  int // its number in the judge's line-up
	seats   roles.Seats
	present int
	joining int
	// balance sums its players' values of what the sides should be even in.
	balance float64
}

type recruit struct {
	Candidate
	index      int32 // in the table
	size, side int
	balance    float64
}

func (j *byRules) Open(open *mmf.OpenMatch) (largestParty int) {
	j.open, j.sides, j.tickets, j.sideOf, j.candidates, j.best = open, j.sides[:0], j.tickets[:0], j.sideOf[:0], j.candidates[:0], j.best[:0]
	j.room.Measure(open)
	j.table.Reset()
	clear(j.barred)
	clear(j.drawn)
	for _, id := range open.Departed {
		j.barred[id] = true
	}
	judged := j.table.BeginOpen(open)
	for at := range judged {
		side := ruledSide{judged: judged[at], seats: roles.Vacancies(j.playlist, &open.Sides[at])}
		for _, t := range open.Sides[at].Tickets {
			if value := j.balanceOf(t, int32(len(j.tickets))); !math.IsNaN(value) { // a held ticket may lack the attribute
				side.balance += value * float64(len(t.Players))
			}
			side.present += len(t.Players)
			j.tickets, j.sideOf = append(j.tickets, t), append(j.sideOf, at)
			for i := range t.Players {
				j.barred[t.Players[i].ID] = true
			}
		}
		j.sides = append(j.sides, side)
	}
	// Where the newest ticket sets the limits, no joiner can make them looser than the match's own wait does.
	if set := j.table.Set; judged == nil || !set.Algorithm.ByOldest && !j.table.Holds(ruleeval.Whole|ruleeval.Sided|ruleeval.SoFar) {
		j.room = vacancy.Room{}
	}
	return min(j.room.Widest, j.playlist.Party.MaxSize)
}

func (j *byRules) balanceOf(t *mmf.Ticket, index int32) float64 {
	if column := j.table.Set.Plan.Balance; column != ruleset.None {
		return j.table.Mean(index, column)
	}
	return teams.PartyOf(j.playlist, t, 0).Rating
}

// Fill looks among the oldest few candidates, and among more while seats stay empty.
func (j *byRules) Fill(source Source, largestParty int) bool {
	shared := min(j.reserve, matchEffort)
	j.left = ownEffort + 64*j.room.Most + shared
	defer func() { j.reserve -= max(min(shared-j.left, shared), 0) }()
	for more, joined := j.room.Most+understudies/4, 0; joined < j.room.Most && j.left > 0; more *= 4 {
		if !j.draw(source, largestParty, more) {
			break
		}
		j.conflicts = conflict.Among(j.playlist, j.tickets, j.now)
		joined = j.largest(joined)
	}
	return len(j.best) > 0
}

// draw takes up to so many more players from each shelf that the match has a use for. It reports whether there were any.
func (j *byRules) draw(source Source, largestParty, players int) bool {
	before := len(j.candidates)
	from := func(next func(int) (Candidate, bool), shelf int) {
		// Half the effort is kept for choosing among those that were found.
		for wanted, floor := players, j.left/2; wanted > 0 && j.left > floor; j.left -= 4 {
			c, ok := next(shelf)
			if !ok {
				return
			}
			if size := len(c.Ticket.Players); !j.drawn[c.Rank] && size <= largestParty && j.consider(c) && j.fitsSomewhere() {
				wanted -= size
			}
			j.drawn[c.Rank] = true
		}
	}
	for size := 1; size <= largestParty && len(j.playlist.Roles) == 0; size++ {
		from(source.Next, size)
	}
	for role := range j.playlist.Roles {
		if slices.ContainsFunc(j.sides, func(side ruledSide) bool { return side.seats[role] > 0 }) {
			for _, shelf := range roles.ShelvesFor(role) {
				from(source.NextOn, shelf)
			}
		}
	}
	slices.SortFunc(j.candidates, func(a, b recruit) int { return int(a.Rank - b.Rank) })
	return len(j.candidates) > before
}

// consider makes a candidate of the ticket, unless it lacks an attribute or has been in the match.
func (j *byRules) consider(c Candidate) bool {
	if slices.ContainsFunc(c.Ticket.Players, func(player mmf.Player) bool { return j.barred[player.ID] }) {
		return false
	}
	index, fit := j.table.Add(c.Ticket)
	if j.tickets, j.sideOf = append(j.tickets, c.Ticket), append(j.sideOf, unseated); fit {
		j.candidates = append(j.candidates, recruit{Candidate: c, index: index, size: len(c.Ticket.Players), balance: j.balanceOf(c.Ticket, index)})
	}
	return fit
}

// fitsSomewhere drops the last candidate unless some side could take it on its own.
func (j *byRules) fitsSomewhere() bool {
	last := len(j.candidates) - 1
	j.conflicts, j.autofill = nil, true
	for side := range j.sides {
		if r := j.candidates[last]; r.size <= j.open.Sides[side].Wanted && j.put(r, side) {
			j.undo()
			return true
		}
	}
	j.candidates = j.candidates[:last]
	return false
}

func (j *byRules) Seat(tickets []*mmf.Ticket) bool {
	players := 0
	for rank, t := range tickets {
		if players += len(t.Players); !j.consider(Candidate{t, int32(rank)}) {
			return false
		}
	}
	j.conflicts, j.left = conflict.Among(j.playlist, j.tickets, j.now), seatEffort
	return j.largest(players-1) == players
}

func (j *byRules) Propose() mmf.Proposal {
	proposal := mmf.Proposal{Anchor: j.best[0].Ticket, Region: j.open.Region, Joins: j.open}
	sums := make([]teams.Team, len(j.sides))
	for at := range j.open.Sides {
		side := mmf.Side{Name: j.open.Sides[at].Name}
		for _, r := range j.best {
			if r.side == at {
				side.Tickets = append(side.Tickets, r.Ticket)
			}
		}
		for _, t := range slices.Concat(j.open.Sides[at].Tickets, side.Tickets) {
			sums[at].Add(teams.PartyOf(j.playlist, t, 0))
		}
		if len(side.Tickets) > 0 {
			proposal.Sides = append(proposal.Sides, side)
		}
	}
	proposal.Quality = teams.Quality(sums)
	return proposal
}

func (j *byRules) Ranks(yield func(int32) bool) {
	for _, r := range j.best {
		if !yield(r.Rank) {
			return
		}
	}
}
