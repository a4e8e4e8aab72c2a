package archive

import (
	"context"
	"database/sql"
	"unicode/utf8"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

func scanTexts(found *[]string) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var value text
		err := rows.Scan(&value)
		*found = append(*found, string(value))
		return err
	}
}

// Shortened returns the first ids that begin with some text, up to most of each kind.
func (a *Archive) Shortened(ctx context.Context, prefix string, most int) (ticketIDs, matchIDs []string, err error) {
	const begins = `id >= $1 AND id < $2 ORDER BY id LIMIT $3`
	args := []any{prefix, prefix + string(utf8.MaxRune), most}
	err = a.use(ctx, func(db session) error {
		if err := db.each(ctx, scanTexts(&ticketIDs), `SELECT DISTINCT id FROM tickets WHERE choice = 1 AND `+begins, args...); err != nil {
			return err
		}
		return db.each(ctx, scanTexts(&matchIDs), `SELECT DISTINCT id FROM matches WHERE `+begins, args...)
	})
	return ticketIDs, matchIDs, err
}

// Ticket returns a ticket and its players, or nil. It is at fault if any of them was.
func (a *Archive) Ticket(ctx context.Context, id string) (t *lineupv1.PastTicket, playerIDs []string, err error) {
	err = a.use(ctx, func(db session) error {
		return db.each(ctx, func(rows *sql.Rows) error {
			var player text
			own, err := scanTicket(rows, &player)
			own.AtFault = own.AtFault || t.GetAtFault()
			t, playerIDs = own, append(playerIDs, string(player))
			return err
		}, `SELECT player_id, party_size, at_fault, record FROM tickets WHERE id = $1 AND choice = 1 ORDER BY player_id`, id)
	})
	return t, playerIDs, err
}

// Player reports whether the archive has anything of a player, and returns the playlists in which their rating moved.
func (a *Archive) Player(ctx context.Context, id string) (known bool, ratedIn []string, err error) {
	err = a.use(ctx, func(db session) error {
		err := db.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&known) }, `SELECT
			EXISTS (SELECT 1 FROM tickets WHERE player_id = $1) OR EXISTS (SELECT 1 FROM match_players WHERE player_id = $1) OR
			EXISTS (SELECT 1 FROM cooldowns WHERE player_id = $1) OR EXISTS (SELECT 1 FROM acts WHERE player_id = $1)`, id)
		if err != nil || !known {
			return err
		}
		return db.each(ctx, scanTexts(&ratedIn), `SELECT DISTINCT p.playlist FROM match_players p WHERE p.player_id = $1
			AND EXISTS (SELECT 1 FROM rating_changes c WHERE c.match_id = p.match_id AND c.playlist = p.playlist) ORDER BY 1`, id)
	})
	return known, ratedIn, err
}
