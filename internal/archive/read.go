package archive

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// Key names a match. One that Lineup did not make has whatever id its result gave, and another playlist may have that too.
type Key struct {
	ID, Playlist string
}

func scanKeys(keys *[]Key) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var id, playlist text
		err := rows.Scan(&id, &playlist)
		*keys = append(*keys, Key{string(id), string(playlist)})
		return err
	}
}

// WithID returns the matches that have an id, with their results: Lineup's own first, and then the newest.
// A match that is known only from a result has no CreatedAt.
func (a *Archive) WithID(ctx context.Context, id string) (found []*record.Match, err error) {
	err = a.use(ctx, func(db session) error {
		err := db.each(ctx, scanMatches(&found), `SELECT record FROM matches WHERE id = $1 ORDER BY created_at IS NULL, ended_at DESC, playlist`, id)
		if len(found) == 0 || err != nil {
			return err
		}
		return addResults(ctx, db, found)
	})
	return found, err
}

func scanMatches(found *[]*record.Match) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		m := &record.Match{}
		*found = append(*found, m)
		return rows.Scan(encoded{m})
	}
}

func addResults(ctx context.Context, db session, to []*record.Match) error {
	byKey, ids := map[Key]*record.Match{}, make([]string, len(to))
	for i, m := range to {
		byKey[Key{m.Id, m.Playlist}], ids[i] = m, m.Id
	}
	list, args := oneOf(ids)
	err := db.each(ctx, func(rows *sql.Rows) error {
		filed := &lineupv1.MatchResult{}
		err := rows.Scan(encoded{filed})
		if m := byKey[Key{filed.Outcome.GetMatchId(), filed.Outcome.GetPlaylist()}]; m != nil {
			m.Results = append(m.Results, filed)
		}
		return err
	}, `SELECT record FROM results WHERE match_id IN `+list+` ORDER BY revision`, args...)
	if err != nil {
		return err
	}
	err = db.each(ctx, func(rows *sql.Rows) error {
		c := &lineupv1.Correction{}
		err := rows.Scan(encoded{c})
		if m := byKey[Key{c.MatchId, c.Playlist}]; m != nil {
			addCorrection(m, c)
		}
		return err
	}, `SELECT record FROM corrections WHERE match_id IN `+list+` ORDER BY at`, args...)
	for _, m := range to {
		if m.CreatedAt == 0 {
			seatReported(m)
		}
	}
	return err
}

func addCorrection(m *record.Match, c *lineupv1.Correction) {
	filed := lifecycle.ResultOf(m, c.Revision)
	if filed == nil && m.CreatedAt == 0 {
		filed = addLostResult(m, c.Revision)
	}
	if filed != nil {
		filed.Corrections = append(filed.Corrections, c)
	}
}

// Matches returns a page of a player's matches with their results, the last to end first.
func (a *Archive) Matches(ctx context.Context, playerID string, page Page) (found []*record.Match, next string, err error) {
	var places []place
	err = a.use(ctx, func(db session) error {
		err := db.each(ctx, func(rows *sql.Rows) error {
			m, at := &record.Match{}, place{}
			err := rows.Scan(&at.At, &at.ID, &at.Playlist, encoded{m})
			found, places = append(found, m), append(places, at)
			return err
		}, `SELECT p.ended_at, p.match_id, p.playlist, m.record
			FROM match_players p JOIN matches m ON m.id = p.match_id AND m.playlist = p.playlist
			WHERE p.player_id = $1 AND (p.ended_at, p.match_id, p.playlist) < ($2, $3, $4)
			ORDER BY p.ended_at DESC, p.match_id DESC, p.playlist DESC LIMIT $5`,
			playerID, page.after.At, string(page.after.ID), string(page.after.Playlist), page.size+1)
		if found, next = cut(page, found, places); err != nil || len(found) == 0 {
			return err
		}
		return addResults(ctx, db, found)
	})
	return found, next, err
}

// Tickets returns a page of a player's tickets, the last to end first.
func (a *Archive) Tickets(ctx context.Context, playerID string, page Page) (found []*lineupv1.PastTicket, next string, err error) {
	var places []place
	err = a.use(ctx, func(db session) error {
		return db.each(ctx, func(rows *sql.Rows) error {
			var at place
			past, err := scanTicket(rows, &at.At, &at.ID)
			found, places = append(found, past), append(places, at)
			return err
		}, `SELECT ended_at, id, party_size, at_fault, record FROM tickets WHERE player_id = $1 AND (ended_at, id) < ($2, $3) AND choice = 1
			ORDER BY ended_at DESC, id DESC LIMIT $4`, playerID, page.after.At, string(page.after.ID), page.size+1)
	})
	found, next = cut(page, found, places)
	return found, next, err
}

// scanTicket reads a row that ends in party_size, at_fault and record.
func scanTicket(rows *sql.Rows, before ...any) (*lineupv1.PastTicket, error) {
	t, past := &record.Ticket{}, &lineupv1.PastTicket{}
	err := rows.Scan(append(before, &past.PartySize, &past.AtFault, encoded{t})...)
	last := lifecycle.Newest(t.Events)
	past.Id, past.State, past.QueuedAt, past.EndedAt = t.Id, t.State, lifecycle.Timestamp(t.QueuedAt), last.GetAt()
	past.Reason, past.Message, past.MatchId = last.GetReason(), last.GetMessage(), last.GetMatchId()
	for _, queue := range t.Queues {
		past.Playlists = append(past.Playlists, queue.Playlist)
	}
	return past, err
}

// Acts returns a page of operators' acts, newest first. With a player's id it has only those that concern them.
func (a *Archive) Acts(ctx context.Context, playerID string, page Page) (found []*lineupv1.Act, next string, err error) {
	filter, args := "", []any{page.after.At, string(page.after.ID), page.size + 1}
	if playerID != "" {
		filter, args = ` AND player_id = $4`, append(args, playerID)
	}
	var places []place
	err = a.use(ctx, func(db session) error {
		return db.each(ctx, func(rows *sql.Rows) error {
			var at place
			var by, action, reason, playlist, region, player, match, details text
			if err := rows.Scan(&at.At, &at.ID, &by, &action, &reason, &playlist, &region, &player, &match, &details); err != nil {
				return err
			}
			act := &lineupv1.Act{
				Id: string(at.ID), At: lifecycle.Timestamp(int64(at.At)), By: string(by), Action: lineupv1.Act_Action(lineupv1.Act_Action_value[string(action)]),
				Reason: string(reason), Playlist: string(playlist), Region: string(region), PlayerId: string(player), MatchId: string(match),
			}
			found, places = append(found, act), append(places, at)
			return json.Unmarshal([]byte(details), &act.Details)
		}, `SELECT `+acts.columns+` FROM acts WHERE (at, id) < ($1, $2)`+filter+` ORDER BY at DESC, id DESC LIMIT $3`, args...)
	})
	found, next = cut(page, found, places)
	return found, next, err
}

// RatedSince returns a player's matches that have a rated result from a time on, oldest first.
func (a *Archive) RatedSince(ctx context.Context, playerID string, since time.Time) (keys []Key, err error) {
	err = a.use(ctx, func(db session) error {
		return db.each(ctx, scanKeys(&keys), `SELECT p.match_id, p.playlist
			FROM match_players p JOIN results r ON r.match_id = p.match_id AND r.playlist = p.playlist
			WHERE p.player_id = $1 AND r.filed_at >= $2 AND r.unrated_reason IS NULL AND r.voided_at IS NULL
			ORDER BY r.filed_at`, playerID, instant(max(since.UnixMicro(), 1)))
	})
	return slices.Compact(keys), err
}
