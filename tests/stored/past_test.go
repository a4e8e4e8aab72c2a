package stored

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// past leaves a backlog for an archive that is down: a match of placed players, of whom one was erased meanwhile, and its void.
func (s *story) past() {
	s.step(func(w *lifecycle.World) { w.SetArchived(true) })
	var players []*lineupv1.Player
	for _, id := range []string{"pax", "pim", "pol", "pru"} {
		rig.Call(s.t, s.SetRating, &lineupv1.SetRatingRequest{Playlist: "ladder", PlayerId: id, Games: new(int32(1))})
		players = append(players, player(id))
	}
	match := s.play("ladder", players...)
	rig.Call(s.t, s.ErasePlayer, &lineupv1.ErasePlayerRequest{PlayerId: "pru"})
	rig.Call(s.t, s.RateResult, &lineupv1.RateResultRequest{MatchId: match, Sides: []*lineupv1.ResultSide{{Name: "team_1", Place: 1}, {Name: "team_2", Place: 2}}})
	rig.Call(s.t, s.VoidResult, &lineupv1.VoidResultRequest{Playlist: "ladder", MatchId: match, Reason: "a test match"})
	rig.Call(s.t, s.SetCooldown, &lineupv1.SetCooldownRequest{PlayerId: "pax", Reason: "abuse", Duration: durationpb.New(time.Hour)})
	s.step(func(w *lifecycle.World) {
		w.SetBan("pim", &lineupv1.Ban{Reason: "aim bot", Until: timestamppb.New(s.clock.Now().Add(time.Hour))}, timestamppb.New(storyBegins))
	})
	rig.Call(s.t, s.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: s.gather("scarce", lineupv1.Ticket_ACCEPTING, player("quitter"), player("stayer")), PlayerId: "quitter"})
	rig.Call(s.t, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: s.tickets[len(s.tickets)-1]})
}

func TestAStoredBacklogReachesTheArchive(t *testing.T) {
	t.Parallel()
	for _, f := range fixtures()[1:] { // Format 1 has none.
		url := archivetest.File(t)
		check(t, archivetest.Open(t, url).Drain(t.Context(), f.inBolt(t).Partition(lifecycle.Partition)))
		same(t, string(f)+"'s voided match", archivetest.Rows(t, archivetest.Connect(t, url),
			`SELECT substr(player_id, 1, 7), tier FROM match_players JOIN results USING (match_id) WHERE voided_at IS NOT NULL ORDER BY 1`),
			[]string{"erased: Low", "pax Low", "pim Low", "pol Low"})
	}
}
