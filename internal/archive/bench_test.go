package archive_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// BenchmarkPlayerPage reads the first page of random players, in turn from 10,000 matches and from a million.
// Every player has 100 duels with a result each, spread through the whole archive.
func BenchmarkPlayerPage(b *testing.B) {
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			newURL := archivetest.File
			if name == "postgres" {
				newURL = archivetest.StartPostgres(b).NewSchema
			}
			sizes := []int{10_000, 1_000_000}
			sites := []*site{filled(b, newURL(b), sizes[0]), filled(b, newURL(b), sizes[1])}
			// With -count, this alone is repeated, each time for other players.
			random := rand.New(rand.NewPCG(1, 2))
			b.Run("read", func(b *testing.B) { comparePages(b, sites, sizes, random) })
		})
	}
}

func comparePages(b *testing.B, sites []*site, sizes []int, random *rand.Rand) {
	b.Helper()
	took := make([][]time.Duration, len(sites))
	for b.Loop() {
		for i, s := range sites {
			player, began := fmt.Sprint("player", random.IntN(sizes[i]/50)), time.Now()
			found, _, err := s.Matches(b.Context(), player, s.page(0, ""))
			if took[i] = append(took[i], time.Since(began)); err != nil || len(found) != 20 {
				b.Fatalf("%s has %d matches, %v", player, len(found), err)
			}
		}
	}
	median := func(times []time.Duration) float64 {
		return float64(slices.Sorted(slices.Values(times))[len(times)/2].Microseconds())
	}
	b.ReportMetric(median(took[0]), "µs/small")
	b.ReportMetric(median(took[1]), "µs/million")
	b.ReportMetric(median(took[1])/median(took[0]), "×small")
}

// filled has the database copy one match under other ids, which is several times quicker than writing each.
func filled(b *testing.B, url string, matches int) *site {
	b.Helper()
	s := newSite(b, url)
	s.write([]*record.Past{duel("first", 0, "a", "b"), won("first", 0, 0, "a", "b")}...)
	numbers := fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT i + 1 FROM n WHERE i < %d) `, matches)
	id, ended := `'match-' || (i * 2654435761 % 4294967296) || '-0123456789'`, `strftime('%Y-%m-%d %H:%M:%S.000000', 1893456000 + i, 'unixepoch')`
	if strings.HasPrefix(url, "postgres") {
		ended = `to_timestamp(1893456000 + i)`
	}
	player := fmt.Sprintf(`'player' || ((2 * i + CASE side WHEN 'red' THEN 0 ELSE 1 END) %% %d)`, matches/50)
	for _, statement := range []string{
		numbers + `INSERT INTO matches (id, playlist, state, reason, bots, ended_at, record)
			SELECT ` + id + `, playlist, state, reason, bots, ` + ended + `, record FROM n, matches WHERE id = 'first'`,
		numbers + `INSERT INTO match_players (match_id, playlist, player_id, ended_at, backfilled, at_fault)
			SELECT ` + id + `, playlist, ` + player + `, ` + ended + `, backfilled, at_fault FROM n, match_players WHERE match_id = 'first'`,
		numbers + `INSERT INTO results (match_id, playlist, revision, filed_at, season, record)
			SELECT ` + id + `, playlist, revision, ` + ended + `, season, record FROM n, results WHERE match_id = 'first'`,
	} {
		if !strings.HasPrefix(url, "postgres") {
			statement = "PRAGMA cache_size = -2000000; " + statement
		}
		_, err := s.db.ExecContext(b.Context(), statement)
		s.check(err)
	}
	if strings.HasPrefix(url, "postgres") {
		// Autovacuum would have done so as the tables grew.
		_, err := s.db.ExecContext(b.Context(), "ANALYZE")
		s.check(err)
	}
	return s
}
