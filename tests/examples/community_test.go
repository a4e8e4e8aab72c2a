package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestCommunity(t *testing.T) {
	g := serve(t, "community")
	all := []string{"1v1", "2v2", "3v3"}
	queue := func(id string, rating float64, vetoes ...string) *rig.Ticket {
		rig.Call(t, g.SetRating, &lineupv1.SetRatingRequest{Playlist: "1v1", PlayerId: id, Rating: &rating})
		return g.QueueWith(request(all, &lineupv1.Player{Id: id, MapVetoes: vetoes}))
	}
	champion, ada := queue("champion", 1901), queue("ada", 1500, "harbour")
	rig.Equal(t, "the outlook of players 401 points apart", g.explain(champion, 1).Outlook, lineupv1.PlaylistExplanation_NEVER_MATCHES)

	bo := queue("bo", 1500)
	found := bo.Expect(lineupv1.TicketEvent_MATCH_FOUND, lineupv1.Reason_PROPOSED)
	rig.Equal(t, "the time to accept", found.ReadyCheck.Deadline.AsTime().Sub(found.At.AsTime()).Round(time.Second), 30*time.Second)
	rig.Call(t, g.DeclineMatch, &lineupv1.DeclineMatchRequest{Id: rig.Found(ada), PlayerId: "bo"})
	declined := bo.Expect(lineupv1.TicketEvent_DECLINED, lineupv1.Reason_PLAYER_DECLINED)
	ada.Expect(lineupv1.TicketEvent_REQUEUED, lineupv1.Reason_PLAYER_DECLINED)
	reason, metadata := g.refusal(request([]string{"3v3"}, &lineupv1.Player{Id: "bo"}))
	rig.Equal(t, "a decliner in another playlist", reason, "COOLDOWN")
	until, _ := time.Parse(time.RFC3339, metadata["until"])
	rig.Equal(t, "the cooldown", until.Sub(declined.At.AsTime()).Round(time.Second), 5*time.Minute)

	cy := queue("cy", 1500, "canyon")
	id := rig.Ready(ada, cy)
	var host string
	for host == "" {
		host = ada.Next().HostId
	}
	match := rig.Call(t, g.ReportHost, &lineupv1.ReportHostRequest{Id: id, PlayerId: host, Connection: "lobby-42"})
	rig.Equal(t, "the playlist, map and connection", []string{match.Playlist, match.Map, match.Connection}, []string{"1v1", "foundry", "lobby-42"})
	for _, p := range rig.Call(t, g.ListPlaylists, &lineupv1.ListPlaylistsRequest{}).Playlists {
		rig.Equal(t, "players left in "+p.Id, p.PlayersWaiting, 1)
	}
}

// Only a pool file can have one player wait for minutes and the other not at all.
func TestCommunityHoldsANewcomersWindow(t *testing.T) {
	pool := filepath.Join(t.TempDir(), "pool.jsonl")
	if err := os.WriteFile(pool, []byte(`{"id":"old","waited":600,"players":[{"id":"ada","rating":1800}]}
{"id":"new","players":[{"id":"bo","rating":1500}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	output, _ := rig.Run(t, rig.Command{Args: []string{"match", "--config", initExample(t, "community"), "--playlist", "1v1", "--explain", "old", pool}})
	// The newcomer's window grows from 150 to 300.
	if !strings.Contains(output, "it would match in 1m15s") {
		t.Error(output)
	}
}
