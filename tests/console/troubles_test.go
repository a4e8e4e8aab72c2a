package console

import (
	"context"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const troubledConfig = `
playlists:
  - {id: duel, teams: {count: 2, size: 1}, skill: {start: 1000}, accept: {timeout: 0s}, allocator: {type: static, servers: [{address: "127.0.0.1:7777", capacity: 1}]}}
  - {id: slow, teams: {count: 2, size: 1}, function: %q}
  - {id: broken, teams: {count: 2, size: 1}, function: %q}
  - {id: over, teams: {count: 2, size: 1}, schedule: {zone: UTC, dates: [{until: "2020-01-01 00:00"}]}}
`

// slowFunction proposes nothing, and takes its time over that.
type slowFunction struct {
	openmatch.UnimplementedMatchFunctionServer
}

func (slowFunction) Run(_ *openmatch.RunRequest, stream openmatch.MatchFunction_RunServer) error {
	select {
	case <-time.After(500 * time.Millisecond):
	case <-stream.Context().Done():
	}
	return nil
}

// troublesOnRedis breaks one thing after another, in a deployment whose services are apart.
func troublesOnRedis(browser context.Context, t *testing.T) {
	serve := func(function openmatch.MatchFunctionServer) string {
		return coretest.Serve(t, func(s grpc.ServiceRegistrar) { openmatch.RegisterMatchFunctionServer(s, function) })
	}
	archiveURL := archivetest.File(t)
	d := rig.Start(t, rig.Options{
		Setup: rig.Services, Flags: map[string]string{"archive": archiveURL},
		Config: fmt.Sprintf(troubledConfig, serve(slowFunction{}), serve(openmatch.UnimplementedMatchFunctionServer{})),
	})
	c := d.Client(t)
	b := newTab(browser, t, c.URL)
	b.load()

	first := rig.Sent(c.Queue("duel", "ada"), c.Queue("duel", "bo")).Id
	rig.Call(t, c.RateResult, rig.Result("duel", first, []string{"bo"}, []string{"ada"}))
	for _, id := range []string{"cy", "di", "eve", "fay"} {
		c.Queue("duel", id)
	}
	c.Queue("slow", "gus")
	c.Queue("broken", "hal")
	b.sees(".tile .badge", "Short of servers", "Slow function", "Failing function", "Closed")
	b.inspect("queues-troubled")
	for playlist, text := range map[string]string{"slow": "function is slow", "broken": "function is failing", "over": "closed by its schedule"} {
		b.visit("/queues/" + playlist)
		b.sees(".notice", text)
	}
	b.visit("/queues/duel")
	b.sees(".notice", "eu: Players are waiting for game servers. 1 match is in line")
	b.inspect("queue-no-server")
	b.open("Cancel tickets", "1 match is in line for a server")
	b.confirm("no servers", "2 tickets were cancelled")

	ratings := d.Process("ratingsvc")
	ratings.Kill()
	b.search("ada")
	b.sees("main", "The rating service does not answer", "The present rating is unknown")
	b.sees("tr", "Had a 50% chance", "duelLost−", "Assigned")
	b.inspect("player-ratings-down")
	b.press(first[:8])
	b.open("Void the result", "taken back from 2 players")
	b.keys("swapped\r")
	b.sees("dialog [role=alert]", "safe to send again")
	ratings.Restart()
	rig.Await(t, "the frontend to reach the ratings", func() bool {
		_, err := c.GetRating(t.Context(), &lineupv1.GetRatingRequest{Playlist: "duel", PlayerId: "ada"})
		return err == nil
	})
	b.confirm("", "The result is voided")

	// An archive from a later Lineup is one that this cannot use, once it has had cause to look.
	tables := archivetest.Connect(t, archiveURL)
	_, err := tables.ExecContext(t.Context(), `UPDATE lineup_archive SET version = 99; ALTER TABLE tickets RENAME TO moved`)
	b.check(err)
	b.search("ada")
	b.sees(".card", "MatchesThe archive does not answer", "While the archive does not answer", "Taken backswapped")
	b.inspect("player-archive-down")
	b.visit("/queues/duel")
	b.sees(".notice", "The archive does not answer")

	d.Redis.Kill()
	b.sees("#trouble", "The store does not answer")
	b.inspect("queue-store-down")
}

func withNoArchive(t *testing.T, b *tab, c *rig.Client) {
	rig.Call(t, c.RateResult, rig.Result("cast", "game", []string{"ada"}, []string{"zed"}))
	b.search("zed")
	b.sees(".card", "With no archive", "Lost", "TicketsThis needs the archive")
	b.inspect("player-no-archive")
	b.press("History")
	b.sees("h1", "cast")
	b.sees(".card", "This needs the archive")
	b.press("Acts")
	b.sees(".card", "Newest firstThis needs the archive")
}
