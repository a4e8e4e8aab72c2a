package demo

import (
	"database/sql"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	logtest "github.com/sirupsen/logrus/hooks/test"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// playedPast reads a past from the files, and not through the batches that wrote it.
type playedPast struct {
	*testing.T
	Past
	Deployment
	db      *sql.DB
	ratings *ratingsvc.Service
}

func playPast(t *testing.T, seed uint64, now time.Time) *playedPast {
	if testing.Short() {
		t.Skip("simulates three weeks")
	}
	p, file := &playedPast{T: t}, filepath.Join(t.TempDir(), "archive.db")
	config, err := playlist.Parse("watch.yaml", []byte(WatchConfig))
	p.check(err)
	log, logged := logtest.NewNullLogger()
	p.Deployment = Deployment{Store: storetest.Bolt(t), Archive: archivetest.Open(t, archive.SQLiteURL(file)), Config: config, Retention: 10 * time.Minute, Log: log}
	p.Past, err = PlayThePast(t.Context(), Options{Out: io.Discard, Seed: seed}, p.Deployment, now)
	p.check(err)
	for _, entry := range logged.AllEntries() {
		if entry.Level < log.Level {
			t.Errorf("logged %q: %v", entry.Message, entry.Data)
		}
	}
	p.db, err = sql.Open("sqlite", file)
	p.check(err)
	t.Cleanup(func() { p.check(p.db.Close()) })
	p.ratings = ratingsvc.New(ratingsvc.Options{Store: p.Store, Config: func() *playlist.Config { return config }, Clock: clockwork.NewFakeClockAt(now)})
	return p
}

func (p *playedPast) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *playedPast) number(query string, args ...any) (n float64) {
	p.Helper()
	p.check(p.db.QueryRowContext(p.Context(), query, args...).Scan(&n))
	return n
}

var someEvening = time.Date(2030, 3, 14, 20, 7, 0, 0, time.UTC)

func TestThePast(t *testing.T) {
	p := playPast(t, 1, someEvening)
	p.fillsEveryPage()
	p.agreesWithItself()
	p.followsSkill()

	if waiting, _, err := archive.Backlog(t.Context(), p.Store.Partition(lifecycle.Partition)); waiting > 0 || err != nil {
		t.Errorf("%d entries are not in the archive: %v", waiting, err)
	}
	for _, prefix := range []string{lifecycle.TicketKey(""), lifecycle.MatchKey("")} {
		p.check(p.Store.Partition(lifecycle.Partition).Keys(t.Context(), prefix, func(keys []string) error {
			t.Errorf("the store still has %v", keys)
			return nil
		}))
	}
	const sum = `SELECT sum(rating_after) FROM (SELECT rating_after FROM rating_changes ORDER BY 1)`
	if again := playPast(t, 1, someEvening); again.Past != p.Past || again.number(sum) != p.number(sum) {
		t.Errorf("one seed gave both %+v and %+v", p.Past, again.Past)
	}
}

func (p *playedPast) fillsEveryPage() {
	ofVictim := strings.NewReplacer("VICTIM", "'"+p.Victim+"'", "CHEATER", "'"+p.Cheater+"'", "CORRECTED", "'"+p.Corrected+"'")
	for query, least := range map[string]float64{
		`count(DISTINCT date(ended_at)) FROM matches`:                                                                        22,
		`count(DISTINCT playlist || strftime('%H', ended_at)) FROM matches`:                                                  60,
		`count(DISTINCT playlist || region) FROM matches`:                                                                    9,
		`sum(strftime('%H', ended_at) = '19') / sum(strftime('%H', ended_at) = '07') FROM matches`:                           3,
		`count(DISTINCT tier) FROM match_players`:                                                                            5,
		`count(DISTINCT state) FROM tickets`:                                                                                 4,
		`count(DISTINCT reason) FROM cooldowns`:                                                                              4,
		`count(*) FROM result_players WHERE leaver`:                                                                          10,
		`count(DISTINCT action) FROM acts WHERE reason != ''`:                                                                9,
		`count(*) FROM acts WHERE action = 'BAN_PLAYER' AND player_id = CHEATER`:                                             1,
		`count(DISTINCT kind) FROM rating_changes WHERE player_id = VICTIM`:                                                  3,
		`count(*) FROM results WHERE match_id = CORRECTED`:                                                                   2,
		`count(*) FROM results JOIN result_players USING (match_id) WHERE player_id = VICTIM AND unrated_reason IS NOT NULL`: 1,
	} {
		if got := p.number("SELECT " + ofVictim.Replace(query)); got < least {
			p.Errorf("%s is %v, want at least %v", query, got, least)
		}
	}
	if started := p.number(`SELECT count(*) FROM matches WHERE started_at IS NOT NULL`); int(started) != p.Matches {
		p.Errorf("the archive has %v matches that started, and the demo claims %d", started, p.Matches)
	}
}

// agreesWithItself holds each player's rating, history and place on the leaderboard against the archive.
func (p *playedPast) agreesWithItself() {
	ctx := p.Context()
	for _, id := range []string{playlistID, "duel"} {
		p.wholeBoard(id, 1)
		onBoard := p.wholeBoard(id, 2)
		for player := range newCrowd(1).skill {
			rating, err := p.ratings.GetRating(ctx, &lineupv1.GetRatingRequest{Playlist: id, PlayerId: player})
			p.check(err)
			entry := onBoard[player]
			if belongs := rating.PlacementGamesLeft == 0 && player != p.Cheater; belongs != (entry != nil) || belongs && entry.Rating != rating.Rating {
				p.Errorf("%s has %v in %s, and on its leaderboard %v", player, rating, id, entry)
			}
			const changes = ` FROM match_players p JOIN rating_changes c USING (match_id, playlist, player_id) WHERE p.player_id = ? AND playlist = ?`
			if games := p.number(`SELECT total(kind = 'RESULT') - total(kind = 'VOID')`+changes, player, id); int32(games) != rating.TotalGames {
				p.Errorf("%s has %v in %s, and %v games in the archive", player, rating, id, games)
			}
			history, err := p.ratings.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: id, PlayerId: player})
			p.check(err)
			for i, entry := range history.Entries {
				if p.number(`SELECT count(*)`+changes+` AND match_id = ? AND abs(rating_after - ?) < 0.01`, player, id, entry.MatchId, entry.After.Rating) == 0 {
					p.Errorf("%s has %v in their history, and the archive does not", player, entry)
				}
				if i == 0 && entry.Season == 2 && math.Abs(entry.After.Rating-rating.Rating) > 0.01 {
					p.Errorf("%s has %v in %s, and a history that ends with %v", player, rating, id, entry)
				}
			}
		}
	}
}

// wholeBoard also checks that there is more than one page.
func (p *playedPast) wholeBoard(id string, season int32) map[string]*lineupv1.LeaderboardEntry {
	onBoard := map[string]*lineupv1.LeaderboardEntry{}
	for request, more := (&lineupv1.GetLeaderboardRequest{Playlist: id, Season: season}), true; more; more = request.PageToken != "" {
		board, err := p.ratings.GetLeaderboard(p.Context(), request)
		p.check(err)
		for _, entry := range board.Entries {
			onBoard[entry.PlayerId] = entry
		}
		request.PageToken = board.NextPageToken
	}
	if len(onBoard) <= 100 {
		p.Errorf("season %d of %s has %d on its leaderboard, which is one page", season, id, len(onBoard))
	}
	return onBoard
}

func (p *playedPast) followsSkill() {
	const favourites = ` FROM match_players p JOIN results USING (match_id, playlist) JOIN result_players r USING (match_id, playlist, revision, player_id)
		WHERE voided_at IS NULL AND win_chance > 0.55`
	predicted, won := p.number(`SELECT avg(win_chance)`+favourites), p.number(`SELECT avg(place = 1)`+favourites)
	if won < 0.55 || math.Abs(won-predicted) > 0.1 {
		p.Errorf("favourites were given %.2f, and won %.2f", predicted, won)
	}
	board, err := p.ratings.GetLeaderboard(p.Context(), &lineupv1.GetLeaderboardRequest{Playlist: "duel", PageSize: 100})
	p.check(err)
	var standings []standing
	skill := newCrowd(1).skill
	for _, entry := range board.Entries {
		standings = append(standings, standing{entry, skill[entry.PlayerId]})
	}
	if right := agreement(standings); right < 0.6 {
		p.Errorf("the leaderboard has %.2f of pairs in the order of their skill", right)
	}
}
