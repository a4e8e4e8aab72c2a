package faults

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// keeper is a drill's archive. Where PostgreSQL is not installed it is a file, and has no server to kill.
type keeper struct {
	url    string
	server *archivetest.Postgres
}

func newKeeper(t *testing.T) keeper {
	t.Helper()
	if archivetest.Programs(t) == "" {
		return keeper{url: archivetest.File(t)}
	}
	server := archivetest.StartPostgres(t)
	return keeper{server.URL, server}
}

func (k keeper) faults() []fault {
	if k.server == nil {
		return nil
	}
	return []fault{{"the archive and its writers killed", k.killInMidWrite}}
}

// killInMidWrite strikes when a director has inserted its rows and not committed them. The archive then stays down until
// the directors have started without it, and the canaries have played.
func (k keeper) killInMidWrite(dr *drill, recovered func(time.Time)) {
	t, directors := dr.t, []*rig.Process{dr.d.Process("director"), dr.d.Process("director2")}
	db := archivetest.Connect(t, k.url)
	// A write's last statement updates this row.
	hold, err := db.BeginTx(t.Context(), nil)
	if err == nil {
		defer hold.Rollback() //nolint:errcheck // Its server has died by then.
		_, err = hold.ExecContext(t.Context(), `SELECT 1 FROM lineup_archive FOR UPDATE`)
	}
	if err != nil {
		t.Fatal(err)
	}
	rig.Await(t, "a director to be about to commit", func() bool {
		return len(archivetest.Rows(t, db, `SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND NOT granted`)) > 0
	})
	for _, director := range directors {
		director.Kill()
	}
	killed := time.Now()
	k.server.Kill()
	for _, director := range directors {
		director.Restart()
	}
	recovered(killed)
	for _, director := range directors {
		rig.Await(t, director.Name+" to report the backlog", func() bool {
			return director.Metric("lineup_archive_backlog") > 0 && director.Metric("lineup_archive_lag_seconds") >= 1
		})
	}
	k.server.Restart()
}

// judge holds the archive to what the clients and the feed saw: each thing once, and nothing else.
func (k keeper) judge(dr *drill) {
	t := dr.t
	t.Helper()
	// The metric could be a moment old, so this asks the store.
	s, err := redisstore.Open(t.Context(), redisstore.Options{URL: dr.d.Redis.URL, Deployment: dr.d.Name, Purpose: redisstore.Looking, Log: coretest.Quiet()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	rig.Await(t, "the backlog to be empty", func() bool {
		entries, _, err := archive.Backlog(t.Context(), s.Partition(lifecycle.Partition))
		return err == nil && entries == 0
	})
	db := archivetest.Connect(t, k.url)
	dr.note(func() {
		o := newObserver(dr.history)
		matches, seats := o.endedMatches()
		results, places, changes := o.ratedResults()
		expectRows(t, db, matches, `SELECT id, state, reason FROM matches`)
		expectRows(t, db, seats, `SELECT match_id, player_id, ticket_id FROM match_players`)
		expectRows(t, db, o.endedTickets(), `SELECT id, player_id, playlist, state, reason FROM tickets`)
		expectRows(t, db, results, `SELECT match_id, playlist, revision FROM results`)
		expectRows(t, db, places, `SELECT match_id, player_id, place FROM result_players`)
		expectRows(t, db, changes, `SELECT match_id, player_id, rating_before, rating_after FROM rating_changes`)
	})
}

func expectRows(t *testing.T, db *sql.DB, want []string, query string) {
	t.Helper()
	got := archivetest.Rows(t, db, query)
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("%s gives %d rows, and %d were seen (-seen +archived):\n%.3000s", query, len(got), len(want), diff)
	}
	t.Logf("%d rows: %s", len(got), query)
}

// endedMatches has those that fell through too. A match's players are those whose tickets were told of it.
func (o *observer) endedMatches() (matches, seats []string) {
	for id, events := range o.matchEvents {
		matches = append(matches, fmt.Sprintf("%s %v %v", id, last(events).State, last(events).Reason))
	}
	for _, s := range o.searches {
		offered := map[string]bool{}
		for _, event := range o.ticketEvents[s.id()] {
			if event.MatchId == "" || offered[event.MatchId] {
				continue
			}
			offered[event.MatchId] = true
			for _, player := range s.players() {
				seats = append(seats, fmt.Sprintf("%s %s %s", event.MatchId, player, s.id()))
			}
		}
	}
	return matches, seats
}

func (o *observer) endedTickets() (rows []string) {
	for _, s := range o.searches {
		end := last(o.ticketEvents[s.id()])
		for _, player := range s.players() {
			for _, playlist := range s.reads[0].Playlists {
				rows = append(rows, fmt.Sprintf("%s %s %s %v %v", s.id(), player, playlist, end.GetState(), end.GetReason()))
			}
		}
	}
	return rows
}

func (o *observer) ratedResults() (results, places, changes []string) {
	for _, g := range o.games {
		results = append(results, fmt.Sprintf("%s %s 0", g.match.Id, g.match.Playlist))
		for i, side := range g.match.Sides {
			for _, seat := range side.Players {
				places = append(places, fmt.Sprintf("%s %s %d", g.match.Id, seat.Id, i+1))
			}
		}
		for _, change := range g.replies[0].Players {
			changes = append(changes, fmt.Sprintf("%s %s %v %v", g.match.Id, change.PlayerId, change.Before.Rating, change.After.Rating))
		}
	}
	return results, places, changes
}
