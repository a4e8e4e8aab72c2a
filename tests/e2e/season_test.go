package e2e

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const seasonConfig = `
playlists:
  - id: ladder
    teams: {count: 2, size: 1}
    accept: {timeout: 0s}
    skill: {start: none}
    quality: {start: 0}
    rating:
      placement_games: 2
      tiers: [{name: Bronze}, {name: Silver, from: 1300}, {name: Gold, from: 1900}]
`

const seasonBackendKey, seasonOperatorKey = "the-backends-own-key", "an-operators-own-key"

// season is a ranked playlist as a studio's backend, its game servers and its operators see it.
type season struct {
	rig.T
	backend, operator *rig.Client
}

// ask makes a call over HTTP that must succeed.
func ask[M proto.Message](s season, c *rig.Client, reply M, method, path, body string) M {
	s.Helper()
	status, text := c.HTTP(method, "/v1"+path, body)
	if err := protojson.Unmarshal([]byte(text), reply); status != http.StatusOK || err != nil {
		s.Fatalf("%s %s: %d %s, %v", method, path, status, text, err)
	}
	return reply
}

func resultBody(matchID, winner, loser string) string {
	return fmt.Sprintf(`{"playlist": "ladder", "match_id": %q, "sides": [{"place": 1, "players": [{"id": %q}]}, {"place": 2, "players": [{"id": %q}]}]}`, matchID, winner, loser)
}

func (s season) start(a, b string) *lineupv1.Match {
	s.Helper()
	return s.backend.Match(rig.Sent(s.backend.Queue("ladder", a), s.backend.Queue("ladder", b)).Id)
}

func (s season) file(m *lineupv1.Match, winner, loser string) *lineupv1.RateResultResponse {
	s.Helper()
	return ask(s, s.backend.As(m.Credential), &lineupv1.RateResultResponse{}, "POST", "/results", resultBody(m.Id, winner, loser))
}

func (s season) play(winner, loser string) *lineupv1.RateResultResponse {
	s.Helper()
	return s.file(s.start(winner, loser), winner, loser)
}

// points is a rating to a thousandth.
func (s season) points(player string) float64 {
	s.Helper()
	return math.Round(s.operator.Rating("ladder", player).Rating*1000) / 1000
}

func (s season) board(query string) (players []string) {
	s.Helper()
	for _, entry := range ask(s, s.operator, &lineupv1.Leaderboard{}, "GET", "/playlists/ladder/leaderboard"+query, "").Entries {
		players = append(players, entry.PlayerId)
	}
	return players
}

func (s season) matchesOf(player string) []*lineupv1.Match {
	s.Helper()
	return ask(s, s.operator, &lineupv1.ListPlayerMatchesResponse{}, "GET", "/players/"+player+"/matches", "").Matches
}

func changeOf(changes []*lineupv1.RatingChange, player string) *lineupv1.RatingChange {
	return changes[slices.IndexFunc(changes, func(c *lineupv1.RatingChange) bool { return c.PlayerId == player })]
}

func TestASeason(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		// With so short a retention, matches and receipts are soon in the archive alone.
		flags := map[string]string{"backend-key": seasonBackendKey, "operator-key": seasonOperatorKey, "retention": "1s"}
		if t.Setup == rig.Services {
			flags["archive"] = archivetest.StartPostgres(t).URL
		}
		client := t.Start(rig.Options{Config: seasonConfig, Flags: flags}).Client(t)
		s := season{t, client.As(seasonBackendKey), client.As(seasonOperatorKey)}

		s.placeAndPromote()
		s.banAndRefund()
		s.correct()
		s.reset()
		s.erase()

		var acts []string
		for _, act := range ask(s, s.operator, &lineupv1.ListActsResponse{}, "GET", "/acts", "").Acts {
			role, _, _ := strings.Cut(act.By, ":")
			acts = append(acts, fmt.Sprint(role, " ", act.Action, " ", act.PlayerId, ": ", act.Reason))
		}
		rig.Equal(t, "the operators' acts", acts, []string{
			"backend ERASE_PLAYER : asked to be forgotten", "operator LIFT_BAN mallory: appeal", "operator START_SEASON : spring",
			"operator VOID_RESULT : the wrong winner", "operator BAN_PLAYER mallory: aim bot",
		})
	})
}

func (s season) placeAndPromote() {
	s.play("adelaide", "bo")
	rig.Equal(s, "her tier after one game", s.operator.Rating("ladder", "adelaide").Tier, nil)
	rig.Equal(s, "the leaderboard then", s.board(""), nil)
	placed := changeOf(s.play("adelaide", "cy").Players, "adelaide")
	rig.Equal(s, "her first tier", fmt.Sprint(placed.After.Tier.GetName(), placed.Promoted), "Bronzefalse")
	promoted := changeOf(s.play("adelaide", "di").Players, "adelaide")
	rig.Equal(s, "her next", fmt.Sprint(promoted.After.Tier.GetName(), promoted.Promoted), "Silvertrue")
	rig.Equal(s, "the leaderboard", s.board(""), []string{"adelaide"})
}

func (s season) banAndRefund() {
	// This loss is from before the cheating, and stands.
	s.play("mallory", "ed")
	lost := s.points("ed")
	since := s.play("flo", "gus").RatedAt.AsTime().Format(time.RFC3339Nano)
	before := map[string]float64{"adelaide": s.points("adelaide"), "bo": s.points("bo"), "cy": s.points("cy"), "ed": lost}
	s.play("mallory", "adelaide")
	s.play("mallory", "bo")
	running := s.start("mallory", "cy")
	waiting := s.backend.Queue("ladder", "mallory")
	rig.Equal(s, "the leader", s.board("")[0], "mallory")

	ban := ask(s, s.operator, &lineupv1.BanPlayerResponse{}, "PUT", "/players/mallory/ban", `{"reason": "aim bot", "refund_since": "`+since+`"}`)
	rig.Equal(s, "the refunds", len(ban.Refunds), 2)
	waiting.Expect(lineupv1.TicketEvent_CANCELLED, lineupv1.Reason_PLAYER_BANNED)
	if _, text := s.backend.HTTP("POST", "/v1/tickets", `{"playlists": ["ladder"], "players": [{"id": "mallory"}]}`); !strings.Contains(text, "BANNED") {
		s.Errorf("queueing gave %s", text)
	}
	s.file(running, "mallory", "cy")
	for player, rating := range before {
		rig.Equal(s, "the rating of "+player, s.points(player), rating)
	}
	rig.Equal(s, "that he is on the leaderboard", slices.Contains(s.board(""), "mallory"), false)
}

func (s season) correct() {
	m := s.start("hal", "adelaide")
	before := s.points("adelaide")
	wrong := s.file(m, "hal", "adelaide")
	later := changeOf(s.play("adelaide", "ivy").Players, "adelaide")
	rig.Await(s, "the store to forget the match", func() bool {
		status, _ := s.backend.HTTP("POST", "/v1/matches/"+m.Id+"/end", "{}")
		return status == http.StatusNotFound
	})
	rig.Equal(s, "a late repeat", s.file(m, "hal", "adelaide"), wrong)

	void := func() *lineupv1.Correction {
		return ask(s, s.operator, &lineupv1.Correction{}, "POST", "/playlists/ladder/results/"+m.Id+"/void", `{"reason": "the wrong winner"}`)
	}
	void()
	rig.Equal(s, "his rating", s.points("hal"), 1500)
	rig.Equal(s, "hers, with the game since", math.Round(s.points("adelaide")), math.Round(before+later.After.Rating-later.Before.Rating))
	rig.Equal(s, "that a resend is voided", s.file(m, "hal", "adelaide").Voided, true)
	corrected := ask(s, s.backend, &lineupv1.RateResultResponse{}, "POST", "/results", resultBody(m.Id, "adelaide", "hal"))
	rig.Equal(s, "the corrected result's revision", corrected.Revision, 1)
	rig.Equal(s, "that he has lost now", s.points("hal") < 1500, true)

	var history []string
	for _, entry := range ask(s, s.operator, &lineupv1.History{}, "GET", "/playlists/ladder/ratings/hal/history", "").Entries {
		history = append(history, fmt.Sprint(entry.Revision, " ", entry.Voided, " ", entry.Reason))
	}
	rig.Equal(s, "his history", history, []string{"1 false ", "0 true the wrong winner", "0 true "})
	rig.Await(s, "both results to be archived", func() bool { return len(s.matchesOf("hal")[0].Results) == 2 })
	rig.Equal(s, "the first one's end", s.matchesOf("hal")[0].Results[0].Corrections[0].Reason, "the wrong winner")
}

func (s season) reset() {
	before, final := s.points("adelaide"), s.board("")
	ask(s, s.operator, &lineupv1.Season{}, "POST", "/playlists/ladder/seasons", `{"season": 2, "reason": "spring"}`)
	now := s.operator.Rating("ladder", "adelaide")
	rig.Equal(s, "her new season", fmt.Sprint(math.Round(now.Rating), now.Tier, now.PlacementGamesLeft), fmt.Sprint(math.Round(1500+(before-1500)/2), nil, 2))
	rig.Equal(s, "the new leaderboard and the old", [][]string{s.board(""), s.board("?season=1")}, [][]string{nil, final})
	ask(s, s.operator, &lineupv1.PlayerStatus{}, "DELETE", "/players/mallory/ban?reason=appeal", "")
	rig.Equal(s, "that he is back on the old one", slices.Contains(s.board("?season=1"), "mallory"), true)
}

func (s season) erase() {
	running := s.start("adelaide", "jo")
	ask(s, s.backend, &lineupv1.ErasePlayerResponse{}, "DELETE", "/players/adelaide/ratings?reason=asked+to+be+forgotten", "")
	s.file(running, "jo", "adelaide")
	rig.Await(s, "the last match to be archived", func() bool { return len(s.matchesOf("jo")) == 1 && len(s.matchesOf("jo")[0].Results) == 1 })
	rig.Equal(s, "her games", s.operator.Rating("ladder", "adelaide").TotalGames, 0)
	rig.Equal(s, "her matches", s.matchesOf("adelaide"), nil)

	shown := fmt.Sprint(s.board("?season=1"), s.matchesOf("jo"), s.matchesOf("hal"), s.matchesOf("mallory"))
	feed, err := s.operator.WatchFeed(s.Context(), &lineupv1.WatchFeedRequest{})
	var kinds []string
	for last := false; err == nil && !last; {
		var event *lineupv1.FeedEvent
		event, err = feed.Recv()
		shown, last = shown+fmt.Sprint(event), event.GetResult().GetMatchId() == running.Id
		if c := event.GetCorrection(); c != nil {
			kinds = append(kinds, c.Kind.String())
		}
		if slices.ContainsFunc(event.GetResult().GetPlayers(), (*lineupv1.RatingChange).GetPromoted) && len(kinds) == 0 {
			kinds = append(kinds, "promotion")
		}
	}
	rig.Equal(s, "the feed's news", kinds, []string{"promotion", "REFUND", "REFUND", "REFUND", "VOID"})
	if err != nil || strings.Contains(shown, "adelaide") {
		s.Errorf("she is still named, or %v: %s", err, shown)
	}
}
