package archive_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// TestContract holds both databases to the same behaviour.
func TestContract(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		for name, test := range map[string]func(*site){
			"a match is kept whole, without its secrets": keepsAMatch,
			"results and corrections":                    keepsResults,
			"pages neither skip nor repeat":              pages,
			"any text stays that text":                   keepsText,
			"a writer may die at any point":              survivesDeaths,
			"writers may race":                           survivesRaces,
			"a store that begins again loses nothing":    followsANewStore,
			"a long career is erased in parts":           erasesInParts,
			"erasure":                                    erases,
			"retention":                                  prunes,
			"it refuses what is not its own":             refusesOthers,
			"the manual's tables and queries":            followsTheManual,
		} {
			t.Run(name, func(t *testing.T) { test(newSite(t, newURL(t))) })
		}
	})
}

func keepsAMatch(s *site) {
	s.write(duel("m1", 100, "ada", "bo"), ticket("t1", 5, "ada", "bo"))
	s.has(`SELECT id, playlist, state, reason, region, map, quality, bots FROM matches WHERE ended_at > '2030-01-01 00:01:39' AND started_at < '2030-01-01 00:00:51'`,
		"m1 duel ENDED RESULT_REPORTED eu harbour 0.75 1")
	s.has(`SELECT player_id, side, role, state, waited_seconds, rating, tier, round(win_chance * 100) FROM match_players ORDER BY 1`,
		"ada red tank JOINED 2.5 1600 Gold 64", "bo blue tank LEFT 2.5 1500 Gold 36")
	s.has(`SELECT player_id, step FROM presence ORDER BY number`, "ada PLAYER_JOINED", "bo PLAYERS_LEFT")
	s.has(`SELECT player_id, playlist, party_size, region, state, reason FROM tickets WHERE at_fault ORDER BY choice`,
		"ada duel 2 eu DECLINED PLAYER_SILENT", "ada pairs 2 eu DECLINED PLAYER_SILENT")
	if all := s.everything(); strings.Contains(all, "secret") || !strings.Contains(all, "ticket-red") {
		s.Errorf("the tables have %q", all)
	}
	if m := s.match("m1"); len(m.GetSeats()) != 2 || len(m.Events) != 3 {
		s.Errorf("the match reads as %v", m)
	}
	if m := s.match("m2"); m != nil {
		s.Errorf("another reads as %v", m)
	}
}

func keepsResults(s *site) {
	void := corrected(lineupv1.Correction_VOID, "m1", 0, 110, change("ada", -10), change("bo", 10))
	s.write(duel("m1", 100, "ada", "bo"), won("m1", 0, 100, "ada", "bo"), void, void, won("m1", 1, 120, "bo", "ada"))
	s.write(corrected(lineupv1.Correction_REFUND, "m1", 1, 130, change("ada", 10)), won("m1", 1, 125, "bo", "ada"))
	// The first try at this one died before it reached the backlog, and Lineup did not make its match.
	s.write(corrected(lineupv1.Correction_VOID, "m2", 0, 140, change("ada", -10)))
	s.write(won("m2", 0, 150, "ada", "cy"))
	s.has(`SELECT match_id, revision FROM results WHERE voided_at IS NULL`, "m1 1")
	s.has(`SELECT player_id, place, participation, score FROM result_players WHERE revision = 1 ORDER BY side`, "bo 1 1 7", "ada 2 0.5 -")
	s.has(`SELECT kind, rating_after - rating_before, tier_before FROM rating_changes WHERE player_id = 'ada' AND match_id = 'm1' ORDER BY at`,
		"RESULT 10 Gold", "VOID -10 Gold", "RESULT -10 Gold", "REFUND 10 Gold")
	s.has(`SELECT id, region FROM matches ORDER BY id`, "m1 eu", "m2 -")
	m := s.match("m1")
	if got := fmt.Sprint(len(m.Results), m.Results[0].Corrections[0].Kind, m.Results[1].Corrections[0].Kind); got != "2 VOID REFUND" {
		s.Errorf("its results are %s", got)
	}
	for since, want := range map[int]string{120: "[{m1 duel}]", 121: "[]"} {
		if got, err := s.RatedSince(s.Context(), "ada", time.UnixMicro(at(since))); fmt.Sprint(got) != want || err != nil {
			s.Errorf("since %d: %v, %v", since, got, err)
		}
	}
}

func pages(s *site) {
	var want []string
	for i := 24; i >= 0; i-- {
		// Five end at each instant.
		id := fmt.Sprintf("m%02d", i)
		s.append(duel(id, 100+i/5, "ada", "bo"), duel("x"+id, 100+i/5, "cy", "bo"), ticket(id, 100+i/5, "ada"), ban(id, 100+i/5, "ada", "r"))
		want = append(want, id)
	}
	s.write()
	for _, size := range []int32{1, 3, 5, 25, 100} {
		var tickets, acts []string
		for token, first := "", true; first || token != ""; first = false {
			found, next, err := s.Tickets(s.Context(), "ada", s.page(size, token))
			s.check(err)
			for _, t := range found {
				tickets = append(tickets, t.Id)
			}
			// The two listings have the same places, so one token serves both.
			done, _, err := s.Acts(s.Context(), "", s.page(size, token))
			s.check(err)
			for _, act := range done {
				acts = append(acts, act.Id)
			}
			token = next
		}
		if diff := cmp.Diff([][]string{want, want, want}, [][]string{s.matchesOf("ada", size), tickets, acts}); diff != "" {
			s.Errorf("by %d (-want +got):\n%s", size, diff)
		}
	}
}

func keepsText(s *site) {
	ids := []string{"a\x00b", "a\uffff0b", "a\uffffb", "a", "A", "a ", "007", "7", "7.0", "1e3", "'); DROP TABLE matches; --", `{"a\b",NULL}`, "NULL", "%", "é😀", "$1"}
	for i, id := range ids {
		s.append(duel(id, 100+i, id, "bo"), won(id, 0, 100+i, id, "bo"), ticket(id, 100+i, id), ban(id, 100+i, id, id))
	}
	s.write()
	for _, id := range ids {
		acts, _, err := s.Acts(s.Context(), id, s.page(0, ""))
		s.check(err)
		rated, err := s.RatedSince(s.Context(), id, epoch)
		s.check(err)
		if len(acts) != 1 || !proto.Equal(acts[0], ban(id, int(acts[0].At.AsTime().Sub(epoch).Seconds()), id, id).GetAct()) ||
			!cmp.Equal(s.matchesOf(id, 0), []string{id}) || !cmp.Equal(rated, []archive.Key{{ID: id, Playlist: "duel"}}) {
			s.Errorf("%q has the acts %v, the matches %q and the results %q", id, acts, s.matchesOf(id, 0), rated)
		}
	}
	if got := s.matchesOf("bo", 1); len(got) != len(ids) {
		s.Errorf("their opponent has %q", got)
	}
}

// faulty is a store that fails a writer's nth call.
type faulty struct {
	store.Partition
	calls *int
}

var errDied = errors.New("the writer died")

func (f faulty) dies() bool {
	*f.calls--
	return *f.calls == 0
}

func (f faulty) ReadLog(ctx context.Context, log string, after uint64, limit int) (store.LogPage, error) {
	if f.dies() {
		return store.LogPage{}, errDied
	}
	return f.Partition.ReadLog(ctx, log, after, limit)
}

func (f faulty) TrimLog(ctx context.Context, log string, through uint64) error {
	if f.dies() {
		return errDied
	}
	return f.Partition.TrimLog(ctx, log, through)
}

func survivesDeaths(s *site) {
	var died int
	for n := 1; n <= 5; n++ {
		// Taking these twice would leave a mark: the erasure would reach the match that came after it.
		player := fmt.Sprint("player", n)
		s.append(duel(fmt.Sprint("before", n), n, player, "bo"), erasure(player), duel(fmt.Sprint("after", n), n, player, "bo"))
		if calls := n; errors.Is(s.Drain(s.Context(), faulty{s.backlog, &calls}), errDied) {
			died++
		}
		s.write()
		if got := s.matchesOf(player, 0); !cmp.Equal(got, []string{fmt.Sprint("after", n)}) {
			s.Errorf("after a death at call %d, the player has %q", n, got)
		}
	}
	s.has(`SELECT count(*) FROM matches`, "10")
	s.has(`SELECT count(*) FROM match_players`, "20")
	if waiting, _, err := archive.Backlog(s.Context(), s.backlog); waiting != 0 || err != nil || died != 4 {
		s.Errorf("%d deaths left %d entries, %v", died, waiting, err)
	}
}

func survivesRaces(s *site) {
	var entries []*record.Past
	for i := range 1200 {
		entries = append(entries, cooldown(i, "ada"))
	}
	s.append(append(entries, erasure("ada"), cooldown(5000, "ada"))...)
	if waiting, since, err := archive.Backlog(s.Context(), s.backlog); waiting != 1202 || !since.Equal(epoch) || err != nil {
		s.Errorf("the backlog has %d since %v, %v", waiting, since, err)
	}
	// These also race to make the tables.
	var writers sync.WaitGroup
	for range 3 {
		other := archivetest.Open(s, s.url)
		writers.Go(func() {
			if err := other.Drain(s.Context(), s.backlog); err != nil {
				s.Error(err)
			}
		})
	}
	writers.Wait()
	s.has(`SELECT count(*) FROM cooldowns`, "1")
}

func followsANewStore(s *site) {
	s.write(duel("m1", 1, "ada", "bo"), duel("m2", 2, "ada", "bo"))
	s.backlog = storetest.Bolt(s).Partition(lifecycle.Partition)
	s.write(duel("m3", 3, "ada", "bo"), duel("m4", 4, "ada", "bo"), duel("m2", 2, "ada", "bo"))
	s.has(`SELECT id FROM matches ORDER BY id`, "m1", "m2", "m3", "m4")
}

func erases(s *site) {
	const gone = "forget-me"
	s.write(duel("m1", 100, gone, "bo"), won("m1", 0, 100, gone, "bo"), corrected(lineupv1.Correction_VOID, "m1", 0, 110, change(gone, -10), change("bo", 10)))
	s.write(won("elsewhere", 0, 120, "bo", gone), ticket("t1", 5, gone, "bo"), cooldown(5, gone), ban("a1", 6, gone, "cheating"), erasure(gone))
	if all := s.everything(); strings.Contains(all, gone) {
		s.Errorf("the tables still have them: %q", all)
	}
	s.has(`SELECT count(*), count(DISTINCT player_id) FROM match_players`, "4 3")
	s.has(`SELECT count(*) FROM rating_changes JOIN match_players USING (match_id, playlist, player_id)`, "6")
	s.has(`SELECT DISTINCT player_id FROM tickets`, "bo")
	s.has(`SELECT action, player_id, reason FROM acts`, "BAN_PLAYER - -")
	if m := s.match("m1"); !m.Seats[0].Erased || m.Seats[1].Erased || m.Seats[0].PlayerId != m.Results[0].Sides[0].Players[0].Id {
		s.Errorf("the match reads as %v", m)
	}
}

// onePage is a backlog that fails once a page of it has been read.
type onePage struct {
	store.Partition
	read bool
}

func (p *onePage) ReadLog(ctx context.Context, log string, after uint64, limit int) (store.LogPage, error) {
	if p.read {
		return store.LogPage{}, errors.New("out of time")
	}
	p.read = limit > 1
	return p.Partition.ReadLog(ctx, log, after, limit)
}

// erasesInParts matters because a transaction has a time limit, and one that outgrew it would hold up the backlog for ever.
func erasesInParts(s *site) {
	var entries []*record.Past
	for i := range 250 {
		entries = append(entries, duel(fmt.Sprint("m", i), i, "ada", "bo"))
	}
	s.write(entries...)
	s.append(erasure("ada"), duel("since", 300, "ada", "cy"), erasure("bo"))
	if s.Drain(s.Context(), &onePage{Partition: s.backlog}) == nil {
		s.Error("one transaction did it all")
	}
	s.has(`SELECT count(*) FROM match_players WHERE player_id = 'ada'`, "50")
	s.write(cooldown(301, "cy"))
	s.has(`SELECT match_id, player_id FROM match_players WHERE player_id NOT LIKE 'erased:%' ORDER BY 2`, "since ada", "since cy")
	s.has(`SELECT player_id FROM cooldowns`, "cy")
}

func prunes(s *site) {
	var entries []*record.Past
	for i := range 620 {
		id := fmt.Sprint("m", i)
		entries = append(entries, duel(id, i, "ada", "bo"), ticket(id, i, "ada"), cooldown(i, "ada"))
	}
	s.write(append(entries, won("m0", 0, 900, "ada", "bo"), corrected(lineupv1.Correction_VOID, "m0", 0, 901, change("ada", 1)), ban("a1", 0, "ada", "r"))...)
	for more, calls := true, 0; more; calls++ {
		var err error
		more, err = s.Prune(s.Context(), time.UnixMicro(at(619)))
		if s.check(err); calls > 3 {
			s.Fatal("it does not end")
		}
	}
	for table, rows := range map[string]string{
		"matches": "1", "match_players": "2", "presence": "2", "tickets": "2", "cooldowns": "1", "acts": "1",
		"results": "0", "result_players": "0", "corrections": "0", "rating_changes": "0",
	} {
		s.has("SELECT count(*) FROM "+table, rows)
	}
}

func refusesOthers(s *site) {
	s.check(s.Ping(s.Context()))
	other, err := archive.Open(s.url, "staging")
	s.check(err)
	defer other.Close()
	if err := other.Ping(s.Context()); !errors.Is(err, archive.ErrUnfit) || !strings.Contains(err.Error(), `deployment "default"`) {
		s.Errorf("another deployment got %v", err)
	}
	_, err = s.db.ExecContext(s.Context(), `UPDATE lineup_archive SET version = version + 1`)
	s.check(err)
	if err := archivetest.Open(s, s.url).Ping(s.Context()); !errors.Is(err, archive.ErrUnfit) || !strings.Contains(err.Error(), "newer") {
		s.Errorf("an older Lineup got %v", err)
	}
}

func followsTheManual(s *site) {
	manual, err := os.ReadFile("../../docs/archive.md")
	s.check(err)
	s.write(duel("m1", 100, "ada", "bo"), won("m1", 0, 100, "ada", "bo"), ticket("t1", 5, "ada"))
	queries := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	for _, query := range queries {
		if len(archivetest.Rows(s, s.db, query[1])) == 0 {
			s.Errorf("this finds nothing: %s", query[1])
		}
	}
	definitions, err := os.ReadFile("migrations/001_tables.sql")
	s.check(err)
	tables := regexp.MustCompile(`CREATE TABLE (\w+)`).FindAllStringSubmatch(string(definitions), -1)
	if len(queries) < 3 || len(tables) < 10 {
		s.Fatalf("found %d queries and %d tables", len(queries), len(tables))
	}
	for _, table := range tables {
		described := regexp.MustCompile("(?m)^\\| `" + table[1] + "` .*$").FindString(string(manual))
		rows, err := s.db.QueryContext(s.Context(), "SELECT * FROM "+table[1])
		s.check(err)
		columns, err := rows.Columns()
		s.check(errors.Join(err, rows.Close()))
		for _, column := range columns {
			if column != "record" && !strings.Contains(described, "`"+column+"`") {
				s.Errorf("the manual lacks %s.%s", table[1], column)
			}
		}
	}
}
