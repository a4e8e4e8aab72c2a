package sdk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var _ = register(language{name: "go", driver: func(t *testing.T) rig.Command {
	t.Helper()
	program := filepath.Join(t.TempDir(), "driver")
	runIn(t, checkout(t, "tests/sdk/driver"), need(t, "go"), "build", fmt.Sprint("-race=", rig.Race()), "-o", program)
	// The race detector otherwise sleeps for a second at every exit.
	return rig.Command{Program: program, Env: []string{"GORACE=atexit_sleep_ms=0"}}
}})

func TestGoReadme(t *testing.T) {
	const module = "github.com/lineup-mm/lineup"
	tool, blocks := need(t, "go"), codeBlocks(t, "api/client/README.md", "go")
	checkShort(t, blocks[0])
	// The checkout's own sums and modules stand in for the network.
	t.Setenv("GOPROXY", "off")
	sums, err := os.ReadFile(checkout(t, "go.sum"))
	must(t, err)
	build := func(code string) rig.Command {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(code), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600))
		runIn(t, dir, tool, "mod", "init", "game")
		runIn(t, dir, tool, "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+checkout(t, "."))
		runIn(t, dir, tool, "build", "-mod=mod", fmt.Sprint("-race=", rig.Race())) // as the tests were, so that little is compiled again
		return rig.Command{Program: filepath.Join(dir, "game")}
	}
	newStage(t).play(build(blocks[0]), build(blocks[1]))
}

// TestGoBeyondTheDriver has the calls and callbacks that no driver has a command for.
func TestGoBeyondTheDriver(t *testing.T) {
	site := startSite(t, scenario{id: "go", keys: "server: {reconnect: 10m}"}.playlist())
	s := &scene{Scene: &rig.Scene{TB: t, Client: site.Client(t).As(site.backendKey), Playlist: "go"}, site: site}
	connect := func(address, credential string) *client.Client {
		c, err := client.New(address, client.Options{Credential: credential})
		must(t, err)
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
	ctx, adaID, bobID := s.Patient(), s.ID("ada"), s.ID("bob")
	// A backend may act for a player too.
	ada, bob := connect(site.GRPC, site.token(t, adaID, time.Hour)).Player(adaID), connect(site.GRPC, site.backendKey).Player(bobID)
	party := func(party *lineupv1.Party, err error) *lineupv1.Party {
		t.Helper()
		must(t, err)
		return party
	}

	_, err := ada.Invite(ctx, bobID)
	rig.Equal(t, "an invitation to no party", client.Reason(err), client.UnknownParty)
	id := party(ada.CreateParty(ctx)).Id
	party(ada.Invite(ctx, bobID))
	must(t, bob.DeclineInvitation(ctx, id))
	rig.Equal(t, "his invitations", len(s.Status(bobID).Invitations), 0)
	party(ada.Invite(ctx, bobID))
	party(bob.JoinParty(ctx, id))
	rig.Equal(t, "the leader", party(ada.HandOver(ctx, bobID)).LeaderId, bobID)
	rig.Equal(t, "the members after a kick", len(party(bob.Kick(ctx, adaID)).Members), 1)

	// Details that change reach the party before it queues.
	bob.SetDetails(s.Player("bob"))
	searching, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err = bob.FindMatch(searching, client.Search{Playlists: []string{"go"}, OnProgress: func(ticket *lineupv1.Ticket) {
		rig.Equal(t, "the party's ticket", []any{ticket.PartyId, ticket.Players[0].Latency["eu"]}, []any{id, 20.0})
		cancel()
	}})
	rig.Equal(t, "a cancelled search", []any{client.Reason(err), errors.Is(err, context.Canceled)}, []any{"PLAYER_CANCELLED", true})

	ada.SetDetails(s.Player("ada"))
	s.Ticket("cat")
	found, err := ada.FindMatch(ctx, client.Search{Playlists: []string{"go"}, OnReadyCheck: func(check *client.ReadyCheck) {
		s.Accept(check.MatchID, s.ID("cat"))
		must(t, check.Accept(ctx))
	}})
	must(t, err)

	link := startProxy(t, site.Process)
	server := connect(link.grpc, "")
	_, err = server.TakeMatch(ctx, site.serverKey, client.MatchCallbacks{})
	rig.Equal(t, "a key in place of a match's credential", client.Reason(err), client.InvalidCredential)
	match, err := server.TakeMatch(ctx, s.Match(found.MatchId).Credential+"\n", client.MatchCallbacks{})
	must(t, err)

	// More happens during an outage than the match keeps events for.
	link.cut(refusing)
	for joining := rig.Joining(s.Match(found.MatchId), s.ID("cat")); s.Match(found.MatchId).LastEvent.Number < 230; {
		rig.Call(t, s.JoinMatch, joining)
		rig.Call(t, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: found.MatchId, PlayerId: s.ID("cat")})
	}
	must(t, ada.LeaveMatch(ctx, found.MatchId))
	rig.Equal(t, "her seat", s.Status(adaID).Assignment, nil)
	link.set(none)
	last := s.Match(found.MatchId).LastEvent.Number
	rig.Await(t, "the server to catch up", func() bool { return match.Current().LastEvent.Number == last })

	must(t, match.Abort(ctx, s.ID("cat")))
	rig.Await(t, "the match to be done", func() bool {
		select {
		case <-match.Done():
			return true
		default:
			return false
		}
	})
	must(t, match.Err())
	s.Penalised("cat")
}
