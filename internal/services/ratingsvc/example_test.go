package ratingsvc_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
)

func Example() {
	folder := must(os.MkdirTemp("", "ratings"))
	defer os.RemoveAll(folder)
	file := must(boltstore.Open(filepath.Join(folder, "lineup.db")))
	defer file.Close()
	config := &playlist.Config{Playlists: []*playlist.Playlist{playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1})}}
	service := ratingsvc.New(ratingsvc.Options{Store: file, Config: func() *playlist.Config { return config }})

	answer := must(service.RateResult(context.Background(), &lineupv1.RateResultRequest{
		Playlist: "duel",
		MatchId:  "final",
		Sides: []*lineupv1.ResultSide{
			{Place: 1, Players: []*lineupv1.ResultPlayer{{Id: "ada"}}},
			{Place: 2, Players: []*lineupv1.ResultPlayer{{Id: "bo"}}},
		},
	}))
	for _, p := range answer.GetPlayers() {
		fmt.Printf("%s: %.0f to %.0f\n", p.GetPlayerId(), p.GetBefore().GetRating(), p.GetAfter().GetRating())
	}
	// Output:
	// ada: 1500 to 1662
	// bo: 1500 to 1338
}
