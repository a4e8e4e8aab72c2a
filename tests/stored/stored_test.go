package stored

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// The files of a fixture.
const (
	configFile  = "lineup.yaml"
	boltFile    = "lineup.db.gz"
	redisFile   = "redis.txt"
	repliesFile = "replies.json"
)

// fixture is the name of a folder in testdata.
type fixture string

// fixtures returns those that hold the story.
func fixtures() (all []fixture) {
	for _, entry := range must(os.ReadDir("testdata")) {
		if strings.HasPrefix(entry.Name(), "format-") {
			all = append(all, fixture(entry.Name()))
		}
	}
	return all
}

func (f fixture) file(name string) []byte {
	return must(os.ReadFile(filepath.Join("testdata", string(f), name)))
}

func (f fixture) dump() dump { return parseDump(f.file(redisFile)) }

func (f fixture) inBolt(t *testing.T) store.Store {
	path := filepath.Join(t.TempDir(), "lineup.db")
	check(t, os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(f.file(boltFile)))))), 0o600))
	opened, err := boltstore.Open(path)
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	return opened
}

func (f fixture) inRedis(t *testing.T, options ...redistest.Option) store.Store {
	server := redistest.Start(t, options...)
	f.dump().restore(t, server.Client())
	return storetest.Connect(t, redisstore.Options{URL: server.URL})
}

func TestTheFixturesOfThisFormatLackNoKind(t *testing.T) {
	t.Parallel()
	stamp, met := []string{"SET", "lineup:{default}format", strconv.Itoa(store.Format)}, map[string]bool{}
	for _, f := range fixtures() {
		if slices.ContainsFunc(f.dump(), func(command []string) bool { return slices.Equal(command, stamp) }) {
			readWhole(t, f.inBolt(t), f.dump(), met)
		}
	}
	lacksNothing(t, "testdata", met)
}

func lacksNothing(t *testing.T, where string, met map[string]bool) {
	t.Helper()
	if lacking := slices.DeleteFunc(everyKind(), func(kind string) bool { return met[kind] }); len(lacking) > 0 {
		t.Errorf("for format %d, %s lacks %q; see docs/storage.md", store.Format, where, lacking)
	}
}

func TestEachFixtureReadsAsItDidAndCarriesOn(t *testing.T) {
	t.Parallel()
	for _, f := range fixtures() {
		for name, open := range map[string]func(*testing.T) store.Store{
			"bolt":      f.inBolt,
			"redis":     func(t *testing.T) store.Store { return f.inRedis(t) },
			"miniredis": func(t *testing.T) store.Store { return f.inRedis(t, redistest.Miniredis()) },
		} {
			t.Run(string(f)+"/"+name, func(t *testing.T) {
				if testing.Short() && name != "bolt" {
					t.Skip("loads each fixture into a Redis")
				}
				t.Parallel()
				data := open(t)
				same(t, "the contents, beside the file's", readWhole(t, data, f.dump(), map[string]bool{}), readWhole(t, f.inBolt(t), f.dump(), map[string]bool{}))
				var said replies
				check(t, json.Unmarshal(f.file(repliesFile), &said))
				s := newSite(t, data, f.file(configFile), said.Now)
				for _, c := range said.Calls {
					s.saysTheSame(c)
				}
				s.carryOn()
			})
		}
	}
}

// carryOn takes the story up after a restart, with an Open Match that has lost everything.
func (s *site) carryOn() {
	t := s.t
	eve, gus, squad := s.status("eve").Ticket, s.status("gus").Ticket, s.status("hal").Assignment.GetMatchId()
	uma, flo := s.status("uma").Ticket, s.status("flo").Ticket
	// Ada's search would compete with Eve's.
	rig.Call(t, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: s.status("ada").Ticket.GetId()})
	s.clock.Advance(lifecycle.LeaseTime)
	s.run()

	zoe, pat := s.queue("duel", player("zoe")), s.queue("squad", player("pat", "healer"))
	same(t, "Eve's match", s.await(eve.GetId(), lineupv1.Ticket_ACCEPTING).MatchId, s.await(zoe, lineupv1.Ticket_ACCEPTING).MatchId)
	same(t, "the match that Pat fills", s.await(pat, lineupv1.Ticket_ASSIGNED).MatchId, squad)
	same(t, "Pat's role", s.status("pat").Assignment.GetRoles()["pat"], "healer")

	// The rule set finds Uma's mode and level in her stored ticket, so only the last of these suits her.
	s.queue("arena", fighter("too-high", "siege", 13))
	s.queue("arena", fighter("elsewhere", "koth", 10))
	rival := s.queue("arena", fighter("rival", "siege", 8))
	same(t, "Uma's match", s.await(uma.GetId(), lineupv1.Ticket_ASSIGNED).MatchId, s.await(rival, lineupv1.Ticket_ASSIGNED).MatchId)
	same(t, "Uma's role", s.status("uma").Assignment.GetRoles()["uma"], "healer")

	// The director that died had this allocation in hand.
	rig.Call(t, s.ConfirmMatch, &lineupv1.ConfirmMatchRequest{Id: flo.GetMatchId(), Address: "127.0.0.1:7002"})
	same(t, "Flo's server", s.await(flo.GetId(), lineupv1.Ticket_ASSIGNED).Connection, "127.0.0.1:7002")

	s.accept(gus.GetMatchId(), "gus")
	same(t, "Gus's server", s.await(gus.GetId(), lineupv1.Ticket_ASSIGNED).Connection, "127.0.0.1:7777")
	same(t, "Gus's result is rated", rig.Call(t, s.RateResult, duelResult(gus.GetMatchId(), "gus", "fay")).Rated, true)

	history := &lineupv1.GetHistoryRequest{Playlist: "duel", PlayerId: "ada"}
	rating := &lineupv1.GetRatingRequest{Playlist: "duel", PlayerId: "ada"}
	before := rig.Call(t, s.GetRating, rating)
	rig.Call(t, s.RateResult, duelResult(rig.Call(t, s.GetHistory, history).Entries[1].MatchId, "ada", "bob"))
	rig.Call(t, s.RateResult, duelResult("a-new-match", "ada", "bob"))
	after := rig.Call(t, s.GetRating, rating)
	same(t, "Ada's games, after a repeated result and a new one", after.Games, before.Games+1)
	same(t, "Ada's rating has risen", after.Rating > before.Rating, true)
	same(t, "the length of Ada's history", len(rig.Call(t, s.GetHistory, history).Entries), 3)

	for who, want := range map[[2]string]string{{"dee", "duel"}: "COOLDOWN", {"zed", "closed"}: "PLAYLIST_PAUSED"} {
		_, err := s.CreateTicket(t.Context(), &lineupv1.CreateTicketRequest{Players: []*lineupv1.Player{player(who[0])}, Playlists: who[1:]})
		same(t, "why "+who[0]+" cannot queue", client.Reason(err), want)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Comparer(bytes.Equal)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
