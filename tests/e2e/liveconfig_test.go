package e2e

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// edit is a playlist before and after one change of the config file.
type edit struct {
	// after is empty for a playlist that the change removes.
	id, before, after string
	// prepare sets the scene, and returns what to check after the change.
	prepare func(*scene) (check func())
}

var edits = []edit{
	{"window", duel + ", skill: {start: 1, limit: 1}", duel + ", skill: {start: 15, limit: 15}", widerWindowMatchesEverybody},
	{"accepted", duel + ", " + oneServer("kept", "10m"), twos + ", " + oneServer("kept", "10m"), acceptedMatchIsNotJudgedAgain},
	{"removed", duel, "", removedPlaylistEndsItsTickets},
	{secondOf("removed"), duel, duel, nil},
}

func TestConfigChangesWhileTicketsWait(t *testing.T) {
	before, after := []string{playlist("kept", duel)}, []string{playlist("added", duel+", timeout: 90s")}
	for _, e := range edits {
		before = append(before, playlist(e.id, e.before))
		if e.after != "" {
			after = append(after, playlist(e.id, e.after))
		}
	}
	rig.Each(t, func(t rig.T) {
		d := t.Start(rig.Options{Config: config(before...)})
		brokenEditKeepsTheOldConfig(newScene(t, d, "kept"))
		var checks []func()
		for _, e := range edits {
			if e.prepare != nil {
				checks = append(checks, e.prepare(newScene(t, d, e.id)))
			}
		}
		d.SetConfig(config(after...))
		for _, check := range checks {
			check()
		}
		rig.Play(newScene(t, d, "added").Solos("ada", "bob")...)
	})
}

func widerWindowMatchesEverybody(s *scene) func() {
	tickets := make([]*rig.Ticket, 100)
	s.atOnce(len(tickets), func(i int) error {
		// Each player is 10 points from one other, and far from the rest.
		player, rating := s.Player(fmt.Sprint(i)), float64(i/2*50+i%2*10)
		if _, err := s.SetRating(s.Context(), &lineupv1.SetRatingRequest{Playlist: s.Playlist, PlayerId: player.Id, Rating: &rating}); err != nil {
			return err
		}
		made, err := s.CreateTicket(s.Context(), s.Request(player))
		tickets[i] = s.Follow(made)
		return err
	})
	s.PassCycle()
	rig.Equal(s, "players waiting", s.waiting(s.Playlist), 100)
	return func() {
		for pair := range slices.Chunk(tickets, 2) {
			rig.Found(pair...)
		}
	}
}

func acceptedMatchIsNotJudgedAgain(s *scene) func() {
	running, stalled := s.stall()
	return func() {
		s.End(running.Id)
		rig.Equal(s, "the sides of a duel in what is now 2v2", s.sides(rig.Assigned(stalled...)), [][]string{{"ada"}, {"bob"}})
	}
}

func removedPlaylistEndsItsTickets(s *scene) func() {
	s.setRating("bob", 5000)
	only, both := s.Ticket("ada"), s.queueInBoth("bob")
	s.PassCycle()
	return func() {
		only.Expect(lineupv1.TicketEvent_FAILED, lineupv1.Reason_PLAYLIST_REMOVED)
		_, err := s.CreateTicket(s.Context(), s.Request(s.Player("ada")))
		s.Refused(err, codes.NotFound, "UNKNOWN_PLAYLIST")
		rig.Play(both, s.Queue(secondOf(s.Playlist), s.ID("ada")))
		s.Unharmed(both)
	}
}

func brokenEditKeepsTheOldConfig(s *scene) {
	d, ada := s.deployment, s.Ticket("ada")
	d.WriteConfig(config(playlist("added", twos+", timeout: 90")))
	readers := d.ConfigReaders()
	rig.Equal(s, "the frontend reads the config", slices.Contains(readers, d.Process("frontend")), true)
	for _, p := range readers {
		s.contains(p.AwaitLog("was refused"), `"level":"error"`, d.ConfigFile+":3: playlists[1].timeout", "needs a unit")
	}
	rig.Play(ada, s.Ticket("bob"))
}
