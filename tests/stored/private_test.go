package stored

import (
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// private has Pam kick Pip from a party with a code, and play a rated match with Pat, who drops twice.
func (s *story) private() {
	party := rig.Call(s.t, s.CreateParty, &lineupv1.CreatePartyRequest{Player: player("pam")}).Id
	code := rig.Call(s.t, s.CreateJoinCode, &lineupv1.CreateJoinCodeRequest{Id: party}).JoinCode
	for _, id := range []string{"pat", "pip"} {
		rig.Call(s.t, s.JoinPartyByCode, &lineupv1.JoinPartyByCodeRequest{Code: code, Player: player(id)})
	}
	rig.Call(s.t, s.KickFromParty, &lineupv1.KickFromPartyRequest{Id: party, MemberId: "pip"})
	match := rig.Call(s.t, s.CreateMatch, &lineupv1.CreateMatchRequest{Playlist: "coop", PartyId: party, Rated: true})
	s.parties, s.matches, s.tickets = append(s.parties, party), append(s.matches, match.Id), append(s.tickets, s.status("pam").Ticket.Id)
	s.start(match.Id, "pam", "pat")
	for range 2 {
		s.join(match.Id, "pat")
		rig.Call(s.t, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: match.Id, PlayerId: "pat"})
		s.clock.Advance(time.Second)
	}
	s.step(func(w *lifecycle.World) {
		if seat := lifecycle.SeatOf(w.Match(match.Id), "pam"); seat != nil {
			seat.Attendance.NoShow, seat.Attendance.TooLate = true, true
		}
	})
}
