package e2e

import (
	"testing"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// No proposal has the ticket, so it is the director that must come for it.
func TestALoneTicketIsToldThatItsPlaylistClosed(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		until := func(year string) string {
			return config(playlist("cup", duel+", schedule: {zone: Europe/Berlin, dates: [{until: "+year+"-01-01 00:00}]}"))
		}
		d := t.Start(rig.Options{Config: until("2999")})
		s := newScene(t, d, "cup")
		ticket := s.Ticket("ada")
		d.SetConfig(until("2001"))
		ticket.Expect(lineupv1.TicketEvent_FAILED, lineupv1.Reason_PLAYLIST_CLOSED)
		s.Unharmed(ticket)
		_, err := s.CreateTicket(s.Context(), s.Request(s.Player("ada")))
		s.Refused(err, codes.FailedPrecondition, "PLAYLIST_CLOSED")
	})
}
