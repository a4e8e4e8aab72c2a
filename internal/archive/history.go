package archive

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// foundMatch is what a history needs of a match.
type foundMatch struct {
	at      instant
	region  text
	quality *float64
	started bool
	// refused is set if it fell through in its ready check, by a player's doing.
	refused bool
	seats   []foundSeat
}

type foundSeat struct {
	side, tier          text
	rating              float64
	waited, chance      *float64
	atFault, backfilled bool
	// place is from the result that counts, and 0 if there is none.
	place int
}

// History sums up the matches that Lineup found in a playlist, and that ended from a time on. Of more than most
// it reads a sample of about so many. Only the index matches_found is read whole.
func (a *Archive) History(ctx context.Context, playlist string, since time.Time, most int) (*lineupv1.QueueHistory, error) {
	const found = `FROM matches WHERE playlist = $1 AND ended_at >= $2 AND created_at IS NOT NULL AND private = false`
	from, total := instant(max(since.UnixMicro(), 1)), 0
	var matches []*foundMatch
	err := a.use(ctx, func(db session) error {
		if err := db.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&total) }, `SELECT count(*) `+found, playlist, from); err != nil {
			return err
		}
		// A fair sample never nears the limit. It tells PostgreSQL that looking each match up beats reading the tables.
		return db.each(ctx, scanFound(&matches), `WITH sample AS MATERIALIZED (SELECT id `+found+` AND substr(id, 1, 5) < $3 LIMIT `+strconv.Itoa(2*most)+`)
			SELECT m.id, m.created_at, m.region, m.quality, m.started_at IS NOT NULL, m.reason IN ('PLAYER_DECLINED', 'PLAYER_SILENT', 'PLAYER_CANCELLED'),
				p.side, p.tier, coalesce(p.rating, 0), p.waited_seconds, p.win_chance, p.at_fault, p.backfilled,
				coalesce((SELECT own.place FROM results r JOIN result_players own USING (match_id, playlist, revision)
					WHERE r.match_id = m.id AND r.playlist = m.playlist AND r.voided_at IS NULL AND own.player_id = p.player_id
					ORDER BY r.revision DESC LIMIT 1), 0)
			FROM sample CROSS JOIN matches m CROSS JOIN match_players p
			WHERE m.id = sample.id AND m.playlist = $1 AND p.match_id = m.id AND p.playlist = m.playlist`,
			playlist, from, idBelowWhich(float64(most)/float64(max(total, 1))))
	})
	if err != nil {
		return nil, err
	}
	return sumUp(matches, max(total, len(matches))), nil
}

// idBelowWhich returns the five characters that a share of Lineup's ids sort before. Those are hashes, so they make a fair sample.
func idBelowWhich(share float64) string {
	const sorted = "234567abcdefghijklmnopqrstuvwxyz"
	if share >= 1 {
		return "~"
	}
	var id [5]byte
	for i := range id {
		share *= float64(len(sorted))
		id[i] = sorted[int(share)]
		share -= float64(int(share))
	}
	return string(id[:])
}

func scanFound(matches *[]*foundMatch) func(*sql.Rows) error {
	byID := map[text]*foundMatch{}
	return func(rows *sql.Rows) error {
		var id text
		var m foundMatch
		var s foundSeat
		err := rows.Scan(&id, &m.at, &m.region, &m.quality, &m.started, &m.refused, &s.side, &s.tier, &s.rating, &s.waited, &s.chance, &s.atFault, &s.backfilled, &s.place)
		if byID[id] == nil {
			byID[id], *matches = &m, append(*matches, &m)
		}
		byID[id].seats = append(byID[id].seats, s)
		return err
	}
}
