package frontend_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/sirupsen/logrus"
	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/services/frontend"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Listing the playlists needs only a store. Tickets need the rating service too, and explanations Open Match.
func Example() {
	folder := must(os.MkdirTemp("", "frontend"))
	defer os.RemoveAll(folder)
	file := must(boltstore.Open(filepath.Join(folder, "lineup.db")))
	defer file.Close()
	records := runner.Open(file, clockwork.NewRealClock(), time.Hour)
	defer records.Close()
	config := must(playlist.Parse("lineup.yaml", []byte("playlists: [{id: duel, teams: {count: 2, size: 1}}]")))

	service := frontend.New(frontend.Options{
		Runner: records, Config: func() *playlist.Config { return config }, Metrics: metrics.New(), Log: logrus.New(),
	})
	reply := httptest.NewRecorder()
	must(service.Handler()).ServeHTTP(reply, httptest.NewRequestWithContext(context.Background(), http.MethodGet, "http://localhost/v1/playlists", nil))

	var listed lineupv1.ListPlaylistsResponse
	must(0, protojson.Unmarshal(reply.Body.Bytes(), &listed))
	for _, p := range listed.GetPlaylists() {
		fmt.Printf("%s: %d teams, %d waiting\n", p.GetId(), len(p.GetTeams()), p.GetPlayersWaiting())
	}
	// Output: duel: 2 teams, 0 waiting
}
