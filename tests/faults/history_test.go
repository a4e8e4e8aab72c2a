package faults

import (
	"sync"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// history is all that the clients saw and did, through the public API alone.
type history struct {
	// mu guards the rest while traffic runs.
	mu sync.Mutex
	// seats is how many players each side of a playlist's matches has. Every match has two sides.
	seats map[string]int
	// feed is the backend's view, which puts all events in one order.
	feed     []*lineupv1.FeedEvent
	searches []*search
	games    []*game
	// cooldowns are the players who were refused a ticket for one.
	cooldowns []string
	// outages are the times in which no player could have reached Lineup.
	outages []span
	// ratings are as read at the end.
	ratings map[standing]*lineupv1.Rating
}

// search is one ticket as its own players saw it.
type search struct {
	// reads begins with the ticket as it was made.
	reads  []*lineupv1.Ticket
	events []*lineupv1.TicketEvent
	// answers has what each player sent, whether or not it arrived.
	answers map[seat]answer
	// cancelledBy is the player who asked to cancel, if one did.
	cancelledBy string
}

type seat struct{ match, player string }

type answer int

const (
	silent answer = iota
	declined
	accepted
	// heard is an accept that Lineup acknowledged.
	heard
)

// game is one match as its server saw it.
type game struct {
	match *lineupv1.Match
	// replies are the acknowledgements of its one result, which may be sent many times.
	replies []*lineupv1.RateResultResponse
}

type standing struct{ playlist, player string }

type span struct{ from, until time.Time }

func (s span) overlaps(other span) bool {
	return s.from.Before(other.until) && other.from.Before(s.until)
}

func (h *history) note(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func (s *search) id() string { return s.reads[0].Id }

func (s *search) players() (ids []string) {
	for _, player := range s.reads[0].Players {
		ids = append(ids, player.Id)
	}
	return ids
}

func final(state lineupv1.Ticket_State) bool { return state >= lineupv1.Ticket_ASSIGNED }
