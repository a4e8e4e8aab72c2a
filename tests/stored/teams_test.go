package stored

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/ratings/exportfile"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// teams is a store of format 1, and its export, with 21 games of 5v5 over two seasons. Its last saved reply is the
// one that the migration changes: it has p0, who played 11 games, p1, who played all, and one who retired after 10.
const teams fixture = "teams-1"

func TestTeamDeviationsOfFormat1AreWidenedOnceAndNothingElseChanges(t *testing.T) {
	t.Parallel()
	imported := func(t *testing.T) store.Store {
		data := storetest.Redis(t)
		for range 2 {
			must(exportfile.Import(t.Context(), ratingstore.Deployment{Store: data}, teamsSite(t, data).clock, bytes.NewReader(teams.file("export.jsonl"))))
		}
		return data
	}
	for name, open := range map[string]func(*testing.T) store.Store{
		"bolt": teams.inBolt, "redis": func(t *testing.T) store.Store { return teams.inRedis(t) }, "export": imported,
	} {
		for _, commits := range []int{1, 2, 3} {
			t.Run(fmt.Sprintf("%s, killed after %d commits", name, commits), func(t *testing.T) {
				t.Parallel()
				data := open(t)
				s := teamsSite(t, data)
				s.isMigrated()
				before := exportOf(t, data)

				// An import has done its own sweep.
				same(t, "the sweep died", s.sweep(&mortal{Store: data, commitsLeft: commits}) != nil, name != "export")
				s.isMigrated()
				later := teamsSite(t, data)
				later.clock.Advance(time.Minute)
				check(t, later.sweep(data))
				s.isMigrated()
				same(t, "the export, once the migration is saved", exportOf(t, data), before)
				for _, entry := range rig.Call(t, s.GetLeaderboard, &lineupv1.GetLeaderboardRequest{Playlist: "fives"}).Entries {
					rating := rig.Call(t, s.GetRating, &lineupv1.GetRatingRequest{Playlist: "fives", PlayerId: entry.PlayerId})
					same(t, entry.PlayerId+"'s entry is their new shown rating", math.Abs(entry.Shown-rating.Shown) < 0.5, true)
				}

				rig.Call(t, s.SetRating, &lineupv1.SetRatingRequest{Playlist: "fives", PlayerId: "p1", Deviation: new(60.0)})
				check(t, ratingstore.Open(data, "fives", s.config.Playlist("fives").Rating).Rebuild(t.Context(), s.clock))
				same(t, "a deviation that is set afterwards", rig.Call(t, s.GetRating, &lineupv1.GetRatingRequest{Playlist: "fives", PlayerId: "p1"}).Deviation, 60)
			})
		}
	}
}

func TestTheLeaderboardOfAPlaylistThatLeftTheConfigIsMigratedOnce(t *testing.T) {
	t.Parallel()
	data := teams.inBolt(t)
	s := teamsSite(t, data)
	s.config = &playlist.Config{}
	migrate := func() *lineupv1.Leaderboard {
		check(t, ratingstore.Deployment{Store: data, Config: s.config}.MigrateRetired(t.Context(), s.clock))
		return rig.Call(t, s.GetLeaderboard, &lineupv1.GetLeaderboardRequest{Playlist: "fives"})
	}
	board := migrate()
	same(t, "it has entries", len(board.Entries) > 0, true)
	for _, entry := range board.Entries {
		rating := rig.Call(t, s.GetRating, &lineupv1.GetRatingRequest{Playlist: "fives", PlayerId: entry.PlayerId})
		same(t, entry.PlayerId+"'s entry is their new shown rating", math.Abs(entry.Shown-rating.Shown) < 0.5, true)
	}
	s.clock.Advance(1000 * time.Hour)
	same(t, "its time, much later", migrate().AsOf.AsTime(), board.AsOf.AsTime())
}

func savedReplies() (said replies) {
	if err := json.Unmarshal(teams.file(repliesFile), &said); err != nil {
		panic(err)
	}
	return said
}

func teamsSite(t *testing.T, data store.Store) *site {
	return newSite(t, data, teams.file(configFile), savedReplies().Now)
}

func (s *site) sweep(data store.Store) error {
	return ratingstore.Open(data, "fives", s.config.Playlist("fives").Rating).Upkeep(s.t.Context(), s.clock)
}

func exportOf(t *testing.T, data store.Store) string {
	var out bytes.Buffer
	must(exportfile.Export(t.Context(), ratingstore.Deployment{Store: data}, "", &out, func() {}))
	return out.String()
}

func (s *site) isMigrated() {
	s.t.Helper()
	calls := savedReplies().Calls
	changed := calls[len(calls)-1]
	for _, c := range calls[:len(calls)-1] {
		s.saysTheSame(c)
	}
	var was, now lineupv1.GetRatingsResponse
	check(s.t, errors.Join(protojson.Unmarshal(changed.Reply, &was), protojson.Unmarshal(s.ask(changed), &now)))
	// These are v ← 1/(1/(v + σ²) + g(9v/25)²/100), from a newcomer's, 11, 21 and 10 times.
	for i, deviation := range []float64{306, 277, 309} {
		old, got := was.Ratings[i], now.Ratings[i]
		if old.Deviation > 160 || math.Abs(got.Deviation-deviation) > 1 || got.Rating != old.Rating || got.Games != old.Games {
			s.t.Errorf("{%v} became {%v}; want only its deviation changed, to %v", old, got, deviation)
		}
	}
}

// mortal is a store whose process is killed after so many commits.
type mortal struct {
	store.Store
	commitsLeft int
}

func (m *mortal) Partition(name string) store.Partition {
	return mortalPartition{m.Store.Partition(name), m}
}

type mortalPartition struct {
	store.Partition
	owner *mortal
}

func (p mortalPartition) Commit(ctx context.Context, txns ...store.Txn) ([]bool, error) {
	if p.owner.commitsLeft--; p.owner.commitsLeft < 0 {
		return nil, errors.New("killed")
	}
	return p.Partition.Commit(ctx, txns...)
}
