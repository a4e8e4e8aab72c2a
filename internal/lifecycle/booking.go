package lifecycle

import (
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// firstHostPage is how many servers Book looks at before it reads more, which keeps a long list cheap.
const firstHostPage = 16

// BookingRequest asks for a place on a static server.
type BookingRequest struct {
	Key, MatchID string
	// Servers are in order of preference.
	Servers []playlist.StaticServer
	// AnswerTimeout is zero when servers need not confirm.
	AnswerTimeout, SetAside time.Duration
	// Lapse is when the place is freed if nobody has released it.
	Lapse time.Time
}

// Host returns a static server, which is blank if it has never been used. Changes to it are committed with the step.
func (w *World) Host(address string) *record.Host {
	return load[record.Host](w, HostKey(address), write)
}

func (w *World) booking(key string) *record.Booking {
	return load[record.Booking](w, BookingKey(key), write)
}

// Book takes a place on the first server that has one, and returns how the booking stands: it may have no server,
// or one that has yet to confirm. The same key keeps its server, unless that has refused or let its time run out.
func (w *World) Book(request BookingRequest) *record.Booking {
	booking := w.booking(request.Key)
	if w.reached(booking.AnswerBy) {
		w.passOver(booking)
	}
	servers := request.Servers
	for page := firstHostPage; len(servers) > 0 && booking.Address == "" && !booking.Released; page *= 4 {
		looked := servers[:min(page, len(servers))]
		servers = servers[len(looked):]
		booking.Address = w.firstWithRoom(looked, booking.PassedOver)
		if booking.Address != "" {
			w.takePlace(booking, request)
		}
	}
	if booking.Address != "" {
		booking.ExpiresAt = max(booking.ExpiresAt, request.Lapse.UnixMicro())
	} else {
		booking.PassedOver = nil // The match may wait in line for long, so a server that refused it is asked again in time.
	}
	return booking
}

// firstWithRoom guards none of the servers, so that a change to one that it passes over fails nothing.
func (w *World) firstWithRoom(servers []playlist.StaticServer, passedOver []string) string {
	var first string
	for _, server := range servers {
		host := load[record.Host](w, HostKey(server.Address), peek)
		if first == "" && int(host.Booked) < server.Capacity && host.AsideUntil <= w.now && !slices.Contains(passedOver, server.Address) {
			first = server.Address
		}
	}
	return first
}

func (w *World) takePlace(booking *record.Booking, request BookingRequest) {
	host := w.Host(booking.Address)
	host.Booked++
	booking.MatchId = request.MatchID
	if request.AnswerTimeout != 0 {
		booking.AnswerBy, booking.SetAside = w.after(request.AnswerTimeout), request.SetAside.Microseconds()
		w.tellHost(host, &lineupv1.ServerEvent{Step: lineupv1.ServerEvent_OFFERED, MatchId: booking.MatchId, Deadline: Timestamp(booking.AnswerBy)})
	}
}

func (w *World) freePlace(booking *record.Booking) {
	if booking.Address != "" {
		host := w.Host(booking.Address)
		host.Booked--
		w.tellHost(host, &lineupv1.ServerEvent{Step: lineupv1.ServerEvent_RELEASED, MatchId: booking.MatchId})
	}
	booking.Address, booking.AnswerBy = "", 0
}

func (w *World) passOver(booking *record.Booking) {
	w.Host(booking.Address).AsideUntil = w.now + booking.SetAside
	booking.PassedOver = append(booking.PassedOver, booking.Address)
	w.freePlace(booking)
}

// Answer takes a static server's word on a match that it was offered. Giving the same answer twice is fine.
func (w *World) Answer(matchID, address string, confirmed bool) (*record.Match, error) {
	m := w.Match(matchID)
	if m.Id == "" {
		return nil, NoMatch(matchID)
	}
	booking := w.booking(m.Allocation.GetKey())
	switch offered := booking.Address == address; {
	case offered && confirmed && m.EndedAt == 0:
		booking.AnswerBy = 0
	case offered && !confirmed && booking.AnswerBy != 0:
		w.passOver(booking)
	case !confirmed && !offered && (slices.Contains(booking.PassedOver, address) || m.Place != nil && w.Host(address).AsideUntil > w.now):
	default:
		return nil, NotOffered.Errorf("match %q is not waiting for an answer from server %q", matchID, address)
	}
	return m, nil
}

// Unbook frees the place that a key took, if it took one, and keeps that key from taking another.
func (w *World) Unbook(key string) {
	booking := w.booking(key)
	w.freePlace(booking)
	booking.Released, booking.ExpiresAt = true, w.after(w.inputs.Retention)
}

func (w *World) reconcileBooking(key string) {
	if booking := w.booking(key); w.reached(booking.ExpiresAt) {
		w.freePlace(booking)
		booking.Reset()
	}
}
