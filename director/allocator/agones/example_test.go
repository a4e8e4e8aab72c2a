package agones_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/agones"
)

func ExampleNew() {
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"gameServerName": "duel-x7k2p", "address": "2001:db8::7", "ports": [{"name": "game", "port": 7654}]}`)
	}))
	config, err := playlist.Parse("lineup.yaml", []byte(`
playlists: [{id: duel, teams: {count: 2, size: 1}}]
allocator:
  type: agones
  endpoint: `+standIn.URL+`
  selectors: [{agones.dev/fleet: $(playlist)}]
  port: game`))
	if err != nil {
		log.Fatal(err)
	}
	defer standIn.Close()

	if fleet, err := agones.New(&config.Allocator, nil); err == nil {
		server, err := fleet.Allocate(context.Background(), allocator.Request{Key: "k1", Attempt: 1, MatchID: "m1", Playlist: "duel"})
		fmt.Println(server.Connection, err)
	}
	// Output: [2001:db8::7]:7654 <nil>
}
