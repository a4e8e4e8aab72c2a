package lifecycle

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// A ticket carries its players' ratings, and those can change while it waits. A change only marks the ticket.
// A frontend then reads the ratings afresh, so it does not matter in which order changes arrive, or how often.

// Rating is a player's skill and record, as the rating service gave them.
type Rating struct {
	Value, Deviation float64
	Games, Streak    int32
	Placed           bool
	// Tier is the name of their tier, and TierNumber counts from 1. Both are zero if they have none.
	Tier       string
	TierNumber int32
}

// onto is the one way from a rating to a standing, which it returns. The standing keeps its opponents.
func (r Rating) onto(s *record.Standing) *record.Standing {
	s.Rating, s.Deviation, s.Games, s.Streak, s.Placed = r.Value, r.Deviation, r.Games, r.Streak, r.Placed
	s.Tier, s.TierNumber = r.Tier, r.TierNumber
	return s
}

// settlingTime is longer than a frontend takes from reading a player's rating to committing their ticket.
const settlingTime = 15 * time.Second

// RatingsChanged notes that some players have new ratings, and returns their live tickets.
func (w *World) RatingsChanged(playerIDs ...string) (ticketIDs []string) {
	for _, player := range w.players(playerIDs) {
		player.RatingSettlesAt = w.after(settlingTime)
		if player.TicketId != "" && !slices.Contains(ticketIDs, player.TicketId) {
			w.OutdateRatings(player.TicketId)
			ticketIDs = append(ticketIDs, player.TicketId)
		}
	}
	return ticketIDs
}

// OutdateRatings asks for a live ticket's ratings to be read again.
func (w *World) OutdateRatings(ticketID string) {
	if t := w.Ticket(ticketID); Live(t) {
		t.RatingsChanged++
	}
}

// NeedsRatings reports whether a ticket is waiting for TakeRatings.
func NeedsRatings(t *record.Ticket) bool { return Live(t) && t.RatingsRead < t.RatingsChanged }

// TakeRatings gives a ticket the ratings, by playlist, that were read after it had counted so many changes.
// It keeps its queue time.
func (w *World) TakeRatings(ticketID string, changes uint32, ratings map[string][]Rating) {
	t := w.Ticket(ticketID)
	if !Live(t) || t.RatingsRead >= changes {
		return
	}
	t.RatingsRead = changes
	moved := false
	for _, queue := range t.Queues {
		for i, rating := range ratings[queue.Playlist] {
			before := proto.CloneOf(queue.Standings[i])
			moved = differs(before, rating.onto(queue.Standings[i])) || moved
		}
	}
	if moved && t.State == lineupv1.Ticket_SEARCHING {
		w.renewCopy(t)
	}
}

// differs reports whether a standing has changed by enough for a new copy. It may change before.
func differs(before, after *record.Standing) bool {
	// Absence widens a deviation all the time.
	const noticeable = 0.01
	if math.Abs(before.Deviation-after.Deviation) <= noticeable {
		before.Deviation = after.Deviation
	}
	return !proto.Equal(before, after)
}
