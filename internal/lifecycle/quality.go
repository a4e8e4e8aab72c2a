package lifecycle

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// updateQuality measures a running match by the players who have been sent to it and still hold their seats.
func (w *World) updateQuality(m *record.Match) {
	p := w.playlistOf(m)
	if p == nil {
		// A match can outlive its playlist. Only the party's lean and bonus are needed, so the defaults will do.
		p = playlist.New(m.Playlist)
	}
	present := slices.DeleteFunc(slices.Clone(m.Seats), func(seat *record.Seat) bool { return !Occupied(seat) })
	m.Quality = seating.Quality(p, viewSeats(m, present))
}
