package lifecycle

import (
	"errors"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// The ways in which Book fails.
var (
	ErrAllBooked       = errors.New("every server is at its capacity")
	ErrBookingReleased = errors.New("the allocation has been given back")
)

// firstHostPage is how many servers Book looks at before it reads more, which keeps a long list cheap.
const firstHostPage = 16

func (w *World) booking(key string) *record.Booking {
	return load[record.Booking](w, bookingPrefix+key, true)
}

// Book takes a place on the first of some static servers that has one, and returns its address.
// The same key gets the same server. A booking that nobody releases lapses at the given time.
func (w *World) Book(key, matchID string, servers []playlist.StaticServer, lapse time.Time) (string, error) {
	booking := w.booking(key)
	for page := firstHostPage; len(servers) > 0 && booking.ExpiresAt == 0; page *= 4 {
		looked := servers[:min(page, len(servers))]
		servers = servers[len(looked):]
		if address := w.firstWithRoom(looked); address != "" {
			host := load[record.Host](w, hostPrefix+address, true)
			host.BookingKeys = append(host.BookingKeys, key)
			booking.Address, booking.MatchId, booking.ExpiresAt = address, matchID, lapse.UnixMicro()
		}
	}
	switch {
	case booking.Address != "":
		return booking.Address, nil
	case booking.ExpiresAt != 0:
		return "", ErrBookingReleased
	}
	return "", ErrAllBooked
}

// firstWithRoom guards none of the servers, so that a change to one that it passes over fails nothing.
func (w *World) firstWithRoom(servers []playlist.StaticServer) string {
	var first string
	for _, server := range servers {
		host := load[record.Host](w, hostPrefix+server.Address, false)
		if first == "" && len(host.BookingKeys) < server.Capacity {
			first = server.Address
		}
	}
	return first
}

// Unbook frees the place that a key took, if it took one, and keeps that key from taking another.
func (w *World) Unbook(key string) {
	booking := w.booking(key)
	if booking.Address != "" {
		host := load[record.Host](w, hostPrefix+booking.Address, true)
		host.BookingKeys = without(host.BookingKeys, key)
	}
	booking.Reset()
	booking.ExpiresAt = w.after(w.inputs.Retention)
}

func (w *World) tendBooking(key string) {
	if booking := w.booking(key); w.reached(booking.ExpiresAt) {
		w.Unbook(key)
		booking.Reset()
	}
}
