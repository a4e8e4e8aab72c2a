package sdk

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// codeBlocks returns the blocks of a Markdown file in the repository that are fenced as a language, such as "go".
func codeBlocks(t *testing.T, path, fence string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(checkout(t, path))
	must(t, err)
	for _, block := range regexp.MustCompile("(?ms)^```"+regexp.QuoteMeta(fence)+"\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, block[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s code", path, fence)
	}
	return blocks
}

// checkShort holds a README's player to the length that is promised.
func checkShort(t *testing.T, code string) {
	t.Helper()
	if lines := strings.Count(code, "\n"); lines >= 30 {
		t.Errorf("the player has %d lines, and must have under 30", lines)
	}
}

// stage is where the code of a README plays. Its playlist "duel" has a ready check, the sides team_1 and team_2, and one static server.
type stage struct {
	t    *testing.T
	site *site
	// url and grpc are the frontend's. address is the game server's, and serverKey its own key.
	url, grpc, address, serverKey string
}

func newStage(t *testing.T) *stage {
	t.Helper()
	site, address := startSite(t, scenario{id: "duel"}.playlist()), addressOf("duel")
	return &stage{t, site, "http://" + site.HTTP, site.GRPC, address, site.keyOf(t, address)}
}

// play runs the player as fox and as owl, and then the server, until both players have a rated result.
//
// Every program gets LINEUP_URL and LINEUP_GRPC. A player also gets LINEUP_PLAYER and LINEUP_TOKEN, and must print
// the address that it is sent to. The server starts once the match runs. It gets LINEUP_MATCH_CREDENTIAL, or for a
// static server LINEUP_ADDRESS and LINEUP_SERVER_KEY. Its input, which it may ignore, stands for the players who
// connect: a line of "PLAYER JOIN_TOKEN" for each. No program has to exit.
func (s *stage) play(player, server rig.Command) {
	t := s.t
	t.Helper()
	start := func(name string, command rig.Command, env ...string) *program {
		return startProgram(t, name, command, append(env, "LINEUP_URL="+s.url, "LINEUP_GRPC="+s.grpc)...)
	}
	players := map[string]*program{}
	for _, id := range []string{"fox", "owl"} {
		players[id] = start(id, player, "LINEUP_PLAYER="+id, "LINEUP_TOKEN="+s.site.token(t, id, time.Hour))
	}
	for id, p := range players {
		p.await(t, id+" to print the server's address", func() bool { return strings.Contains(p.stdout.String(), s.address) })
	}

	backend := s.site.Client(t).As(s.site.backendKey)
	match := backend.Match(backend.Status("fox").Assignment.GetMatchId())
	game := start("the server", server, "LINEUP_MATCH_CREDENTIAL="+match.Credential, "LINEUP_ADDRESS="+s.address, "LINEUP_SERVER_KEY="+s.serverKey)
	for id := range players {
		_, _ = fmt.Fprintln(game.stdin, id, rig.Joining(match, id).GetJoinToken()) // It may have exited already.
	}
	_ = game.stdin.Close()
	game.await(t, "a result", func() bool { return backend.Match(match.Id).State == lineupv1.Match_ENDED })
	for id := range players {
		rig.Equal(t, "the games of "+id, backend.Rating("duel", id).Games, 1)
	}
}
