package archive

import (
	"context"
	"database/sql"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// erase deletes what is a player's alone. In a match they get an alias, so that it stays whole for the others.
// It stops after a number of matches, and returns how many it did.
func erase(ctx context.Context, db session, playerID string, most int) (int, error) {
	for _, statement := range []string{
		`DELETE FROM tickets WHERE player_id = $1`,
		`DELETE FROM cooldowns WHERE player_id = $1`,
		`UPDATE acts SET player_id = NULL, reason = NULL WHERE player_id = $1`,
	} {
		if err := db.exec(ctx, statement, playerID); err != nil {
			return 0, err
		}
	}
	var played []Key
	err := db.each(ctx, scanKeys(&played), `SELECT match_id, playlist FROM match_players WHERE player_id = $1 LIMIT $2`, playerID, most)
	for i := 0; err == nil && i < len(played); i++ {
		err = eraseFrom(ctx, db, played[i], playerID)
	}
	return len(played), err
}

// recordsOfMatches are the tables whose records name players: each with its column for the match, and a new record.
var recordsOfMatches = []struct {
	table, match string
	blank        func() proto.Message
}{
	{"matches", "id", func() proto.Message { return &record.Match{} }},
	{"results", "match_id", func() proto.Message { return &lineupv1.MatchResult{} }},
	{"corrections", "match_id", func() proto.Message { return &lineupv1.Correction{} }},
}

func eraseFrom(ctx context.Context, db session, match Key, playerID string) error {
	alias := lifecycle.Alias(match.ID, playerID)
	for _, t := range []*table{matchPlayers, presence, resultPlayers, ratingChanges} {
		// The alias is there already if they came back, were put in the match again, and are erased a second time.
		const own = ` WHERE match_id = $1 AND playlist = $2 AND player_id = $3`
		err := db.exec(ctx, `DELETE FROM `+t.name+own, match.ID, match.Playlist, alias)
		if err == nil {
			err = db.exec(ctx, `UPDATE `+t.name+` SET player_id = $4`+own, match.ID, match.Playlist, playerID, alias)
		}
		if err != nil {
			return err
		}
	}
	for _, in := range recordsOfMatches {
		own := ` WHERE ` + in.match + ` = $1 AND playlist = $2`
		var stored [][]byte
		err := db.each(ctx, func(rows *sql.Rows) error {
			stored = append(stored, nil)
			return rows.Scan(&stored[len(stored)-1])
		}, `SELECT record FROM `+in.table+own, match.ID, match.Playlist)
		for i := 0; err == nil && i < len(stored); i++ {
			message := in.blank()
			if err = proto.Unmarshal(stored[i], message); err == nil {
				lifecycle.Anonymise(message, match.ID, playerID)
				err = db.exec(ctx, `UPDATE `+in.table+` SET record = $4`+own+` AND record = $3`, match.ID, match.Playlist, stored[i], encode(message))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
