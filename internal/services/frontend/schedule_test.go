package frontend

import (
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/windows"
)

func TestAPlaylistOpensAndClosesOnItsSchedule(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		// The clock begins at 19:00 on a Monday in New York.
		r.configure(`
playlists:
  - {id: nights, teams: {count: 2, size: 1}, schedule: {zone: America/New_York, weekly: [{days: [mon], from: "20:00", until: "01:00"}]}}
  - {id: past, teams: {count: 2, size: 1}, schedule: {zone: UTC, dates: [{until: "2029-06-01 00:00"}]}}
  - {id: duel, teams: {count: 2, size: 1}}
regions: [{id: eu}]`)
		listed := func(id string) []any {
			p := r.listed(r.token("ada"), id)
			shown := []any{p.Closed}
			if p.OpensAt != nil {
				shown = append(shown, "opens "+p.OpensAt.AsTime().Format(time.DateTime))
			}
			if p.ClosesAt != nil {
				shown = append(shown, "closes "+p.ClosesAt.AsTime().Format(time.DateTime))
			}
			return shown
		}
		asking := func(id string, playlists ...string) *lineupv1.CreateTicketRequest {
			return &lineupv1.CreateTicketRequest{Playlists: playlists, Players: []*lineupv1.Player{player(id)}, RequestId: "once"}
		}
		same(r, "before it opens", listed("nights"), []any{true, "opens 2030-01-01 01:00:00", "closes 2030-01-01 06:00:00"})
		same(r, "one that is over", listed("past"), []any{true})
		same(r, "one with no schedule", listed("duel"), []any{false})
		refusal := r.refused(via, r.token("ada"), asking("ada", "past", "nights"), "PLAYLIST_CLOSED")
		same(r, "the refusal", refusal.Metadata, map[string]string{"playlist": "nights", "opens_at": "2030-01-01T01:00:00Z"})
		same(r, "one that is over", r.refused(via, r.token("ada"), asking("ada", "past"), "PLAYLIST_CLOSED").Metadata, map[string]string{"playlist": "past"})
		private := &lineupv1.CreateMatchRequest{Playlist: "nights", PartyId: r.party("cy", "di")}
		same(r, "a private match's", r.refused(via, r.token("cy"), private, "PLAYLIST_CLOSED").Metadata, refusal.Metadata)

		r.pass(time.Hour)
		r.do(r.token("cy"), private)
		same(r, "while it is open", listed("nights"), []any{false, "closes 2030-01-01 06:00:00"})
		only := call[*lineupv1.Ticket](r, via, backendKey, asking("ada", "nights")).Id
		both := call[*lineupv1.Ticket](r, via, backendKey, asking("bo", "nights", "duel")).Id

		r.pass(5 * time.Hour)
		same(r, "after it closes", listed("nights"), []any{true, "opens 2030-01-08 01:00:00", "closes 2030-01-08 06:00:00"})
		same(r, "a match is made", r.propose("nights", only, both).Match != nil, false)
		ended := call[*lineupv1.Ticket](r, via, r.token("ada"), &lineupv1.GetTicketRequest{Id: only}).LastEvent
		same(r, "the ending", []string{ended.State.String(), ended.Reason.String(), ended.Subject}, []string{"FAILED", "PLAYLIST_CLOSED", "nights"})
		retried := call[*lineupv1.Ticket](r, via, backendKey, asking("bo", "nights", "duel"))
		same(r, "a retry finds its ticket", []any{retried.Id, retried.Playlists}, []any{both, []string{"duel"}})
		r.queue("duel", "ada")
		r.do(backendKey, &lineupv1.CancelTicketRequest{Id: both})
		same(r, "where it waited", r.archived(`SELECT playlist FROM tickets WHERE player_id = 'bo' ORDER BY choice`), []string{"duel", "nights"})

		config := r.config.Load()
		var obstacles windows.Obstacles
		r.step(func(w *lifecycle.World) { obstacles = w.Obstacles(config.Playlists[0], &config.Allocator, 0) })
		same(r, "what the traffic's model is told", obstacles.Everywhere, windows.Closed)
	})
}
