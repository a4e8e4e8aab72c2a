package archive_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

func TestWhatTheConsoleReads(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		for name, test := range map[string]func(*site){
			"a history": sumsUpAHistory, "a sample": samplesAHistory, "a career": followsACareer, "losses": previewsLosses, "ids": findsIDs,
		} {
			t.Run(name, func(t *testing.T) { test(newSite(t, newURL(t))) })
		}
	})
}

func (s *site) same(what string, got []string, want ...string) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func with(past *record.Past, change func(*record.Match)) *record.Past {
	change(past.GetMatch())
	return past
}

func inWords(groups ...*lineupv1.QueueHistory_Group) (lines []string) {
	for _, g := range groups {
		lines = append(lines, fmt.Sprintf("%s: %v, %v to %v, %.2f, %.2f", g.Name, g.Matches, g.MedianWait.AsDuration(), g.P95Wait.AsDuration(), g.GetMeanQuality(), g.GetDeclined()))
	}
	return lines
}

func sumsUpAHistory(s *site) {
	const hour = 3600
	drawn := won("drawn", 0, 26*hour, "ada", "bo")
	drawn.GetResult().Sides[1].Place = 1
	s.write(
		duel("old", 100, "ada", "bo"), won("elsewhere", 0, hour, "ada", "bo"),
		with(duel("private", hour, "ada", "bo"), func(m *record.Match) { m.Private = &record.Private{} }),
		with(duel("other", hour, "ada", "bo"), func(m *record.Match) { m.Playlist = "pairs" }),
		duel("refiled", hour+100, "ada", "bo"), won("refiled", 0, hour+100, "bo", "ada"),
		corrected(lineupv1.Correction_VOID, "refiled", 0, hour+101), won("refiled", 1, hour+102, "ada", "bo"),
		duel("voided", hour+200, "ada", "bo"), won("voided", 0, hour+200, "bo", "ada"), corrected(lineupv1.Correction_VOID, "voided", 0, hour+201),
		with(duel("declined", hour+300, "ada", "bo"), func(m *record.Match) {
			m.StartedAt, m.Seats[1].AtFault, m.Events[2].Reason = 0, true, lineupv1.Reason_PLAYER_DECLINED
		}),
		with(duel("drawn", 26*hour+100, "ada", "bo"), func(m *record.Match) {
			m.Region, m.InitialQuality = "us", 0.9
			m.Seats[0].Waited, m.Seats[0].Tier = 60_000_000, ""
			m.Seats[1].Waited, m.Seats[1].Tier, m.Seats[1].AtFault = 9_000_000, "Silver", true // A leaver declined nothing.
		}), drawn)
	h, err := s.History(s.Context(), "duel", epoch.Add(time.Hour/2), 100)
	s.check(err)
	s.same("overall", append(inWords(h.Overall), fmt.Sprint(h.MatchesFound, h.MatchesRead)), ": 3, 2.5s to 1m0s, 0.80, 0.12", "4 4")
	s.same("days", inWords(h.Days...), "2030-01-01: 2, 2.5s to 2.5s, 0.75, 0.17", "2030-01-02: 1, 9s to 1m0s, 0.90, 0.00")
	s.same("hours", inWords(h.Hours...), "01: 2, 2.5s to 2.5s, 0.75, 0.17", "02: 1, 9s to 1m0s, 0.90, 0.00")
	s.same("regions", inWords(h.Regions...), "eu: 2, 2.5s to 2.5s, 0.75, 0.17", "us: 1, 9s to 1m0s, 0.90, 0.00")
	s.same("tiers", inWords(h.Tiers...), "Silver: 1, 9s to 9s, 0.90, 0.00", "Gold: 2, 2.5s to 2.5s, 0.75, 0.17", ": 1, 1m0s to 1m0s, 0.90, 0.00")
	var bands []string
	for _, band := range h.Calibration {
		bands = append(bands, fmt.Sprintf("%.2f %.2f %d", band.Predicted, band.Won, band.Sides))
	}
	s.same("a win and a draw for the stronger", bands, "0.36 0.25 2", "0.64 0.75 2")
}

func samplesAHistory(s *site) {
	var entries []*record.Past
	for i := range 1000 {
		hash := sha256.Sum256(fmt.Append(nil, i))
		entries = append(entries, duel(lifecycle.ID([16]byte(hash[:])), 100+i/750*86400, "ada", "bo"))
	}
	s.write(entries...)
	h, err := s.History(s.Context(), "duel", epoch, 300)
	s.check(err)
	if h.MatchesFound != 1000 || h.MatchesRead < 250 || h.MatchesRead > 350 || h.Overall.Matches != 1000 || math.Abs(h.Days[0].Matches-750) > 75 {
		s.Errorf("want about 300 read, and 750 of 1000 on the first day; got {%v}", h)
	}
}

func followsACareer(s *site) {
	void := corrected(lineupv1.Correction_VOID, "m1", 0, 300, change("bo", 10))
	void.GetCorrection().Reason = "swapped"
	absent := won("m3", 0, 400, "ada", "cy")
	absent.GetResult().Outcome.Players = append(absent.GetResult().Outcome.Players, change("bo", -5))
	cooldown := func(second int) *record.Past {
		c := &record.Past_Cooldown{PlayerId: "bo", Until: at(second + 30), Reason: lineupv1.Reason_PLAYER_SILENT, MatchId: fmt.Sprint("m", second)}
		return &record.Past{At: at(second), Kind: &record.Past_Cooldown_{Cooldown: c}}
	}
	s.write(duel("m1", 100, "ada", "bo"), won("m1", 0, 100, "ada", "bo"), won("m2", 0, 200, "bo", "cy"), void, won("m1", 1, 300, "bo", "ada"), absent, cooldown(1), cooldown(2))
	var got []string
	for token := ""; ; {
		found, next, err := s.RatingChanges(s.Context(), "bo", []string{"duel", "pairs"}, s.page(1, token))
		s.check(err)
		e := found[0].Entry
		got = append(got, fmt.Sprintf("%s/%d %.4s%s %v %d of %d %v %.2f voided=%t leaver=%t %s", e.MatchId, e.Revision, e.Correction, e.Reason,
			e.After.Rating, e.Place, e.Sides, e.Score, found[0].GetWinChance(), e.Voided, e.Leaver, e.Before.Tier.GetName()))
		if token = next; token == "" {
			break
		}
	}
	s.same("changes", got,
		"m3/0 KIND 1495 0 of 1 0 0.00 voided=false leaver=true Gold",
		"m1/1 KIND 1510 1 of 2 1 0.36 voided=false leaver=false Gold",
		"m1/0 VOIDswapped 1510 2 of 2 0 0.36 voided=true leaver=false Gold",
		"m2/0 KIND 1510 1 of 2 1 0.00 voided=false leaver=false Gold",
		"m1/0 KIND 1490 2 of 2 0 0.36 voided=true leaver=false Gold")

	first, next, err := s.Cooldowns(s.Context(), "bo", s.page(1, ""))
	s.check(err)
	second, end, err := s.Cooldowns(s.Context(), "bo", s.page(1, next))
	s.check(err)
	s.same("cooldowns", []string{first[0].MatchId, second[0].MatchId, second[0].Reason.String(), second[0].Until.AsTime().Sub(epoch).String(), end}, "m2", "m1", "PLAYER_SILENT", "31s", "")
}

func previewsLosses(s *site) {
	s.write(won("early", 0, 10, "cheat", "ada"), won("m1", 0, 100, "cheat", "ada"), won("m2", 0, 101, "cheat", "ada"), won("m3", 0, 102, "cheat", "bo"),
		won("lost", 0, 103, "cy", "cheat"), won("voided", 0, 104, "cheat", "cy"), corrected(lineupv1.Correction_VOID, "voided", 0, 105),
		won("refunded", 0, 106, "cheat", "cy"), corrected(lineupv1.Correction_REFUND, "refunded", 0, 107, change("cy", 10)))
	preview, err := s.LossesTo(s.Context(), "cheat", epoch.Add(time.Minute))
	s.check(err)
	got := []string{fmt.Sprint(preview.Matches, preview.Players, preview.Points)}
	for _, loss := range preview.Losses {
		got = append(got, loss.MatchId+" "+loss.PlayerId)
	}
	s.same("losses", got, "3 2 30", "m3 bo", "m2 ada", "m1 ada")
}

func findsIDs(s *site) {
	s.write(ticket("game-100", 5, "ada", "bo"), ticket("game-2", 5, "di"), won("game-1%", 0, 9, "ada", "cy"), won("game-1é", 0, 9, "ada", "cy"), won("Game-1", 0, 9, "ada", "cy"))
	tickets, matches, err := s.Shortened(s.Context(), "game-1", 10)
	s.check(err)
	s.same("by their beginning", append(tickets, matches...), "game-100", "game-1%", "game-1é")
	past, players, err := s.Ticket(s.Context(), "game-100")
	s.check(err)
	s.same("a ticket", append(players, fmt.Sprint(past.State, past.AtFault, past.Playlists)), "ada", "bo", "DECLINED true [duel pairs]")
	for id, want := range map[string]string{"ada": "true [duel]", "di": "true []", "eve": "false []"} {
		known, ratedIn, err := s.Player(s.Context(), id)
		s.check(err)
		s.same(id, []string{fmt.Sprint(known, ratedIn)}, want)
	}
}

// BenchmarkHistory sums up a span that holds all of 10,000 duels, and then all of a million, reading as many of each.
func BenchmarkHistory(b *testing.B) {
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			newURL := archivetest.File
			if name == "postgres" {
				newURL = archivetest.StartPostgres(b).NewSchema
			}
			sites, took := []*site{found(b, newURL(b), 10_000), found(b, newURL(b), 1_000_000)}, make([]time.Duration, 2)
			for b.Loop() {
				for i, s := range sites {
					began := time.Now()
					h, err := s.History(b.Context(), "duel", epoch, 10_000)
					if took[i] += time.Since(began); err != nil || h.MatchesRead < 9000 || h.MatchesRead > 11_000 || len(h.Calibration) != 2 {
						b.Fatalf("read %d, %v", h.GetMatchesRead(), err)
					}
				}
			}
			b.ReportMetric(took[1].Seconds()/float64(b.N), "s/million")
			b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "×small")
		})
	}
}

// found has the database copy one duel and its result. The ids spread as Lineup's do, in an order that is not that of time.
func found(b *testing.B, url string, matches int) *site {
	b.Helper()
	s := newSite(b, url)
	s.write(duel("first", 0, "a", "b"), won("first", 0, 0, "a", "b"))
	numbers := fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT i + 1 FROM n WHERE i < %d) `, matches-1)
	id := `'aaaaaaaaaaaaaaaaaaaaa'`
	for shift := 0; shift < 25; shift += 5 {
		id = fmt.Sprintf(`substr('234567abcdefghijklmnopqrstuvwxyz', CAST((i * %d / %d >> %d) %% 32 + 1 AS integer), 1) || `, 1<<25, matches, shift) + id
	}
	ended, last := `strftime('%Y-%m-%d %H:%M:%S.000000', 1893456000 + i * 2654435761 % 2419200, 'unixepoch')`, "PRAGMA wal_checkpoint(TRUNCATE)"
	if strings.HasPrefix(url, "postgres") {
		ended, last = `to_timestamp(1893456000 + i * 2654435761 % 2419200)`, "VACUUM ANALYZE"
	}
	copied := func(table, key, same, others, values string) string {
		return fmt.Sprintf(`%sINSERT INTO %s (%s, %s%s) SELECT %s, %s%s FROM n CROSS JOIN (SELECT * FROM %s WHERE %s = 'first') one`, numbers, table, key, same, others, id, same, values, table, key)
	}
	for _, statement := range []string{
		copied("matches", "id", "playlist, state, reason, region, quality, bots, started_at, record", ", created_at, ended_at", ", "+ended+", "+ended),
		copied("match_players", "match_id", "playlist, player_id, ended_at, side, backfilled, at_fault, waited_seconds, rating, tier, win_chance", "", ""),
		copied("results", "match_id", "playlist, revision, filed_at, season, record", "", ""),
		copied("result_players", "match_id", "playlist, revision, player_id, side, place, leaver", "", ""),
		last,
	} {
		if !strings.HasPrefix(url, "postgres") {
			statement = "PRAGMA cache_size = -1000000; " + statement
		}
		_, err := s.db.ExecContext(b.Context(), statement)
		s.check(err)
	}
	return s
}
