package stored

import (
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// schedules leaves a ticket that has left a closed playlist.
func (s *story) schedules() {
	request := &lineupv1.CreateTicketRequest{Playlists: []string{"over", "duel"}, Players: []*lineupv1.Player{player("latecomer")}}
	id := rig.Call(s.t, s.CreateTicket, request).Id
	rig.Call(s.t, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: id})
	s.tickets = append(s.tickets, id)
}
