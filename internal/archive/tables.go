package archive

import (
	"context"
	"fmt"
	"strings"
)

// table is the columns that Lineup inserts, in the order of a row's values.
type table struct {
	name, columns string
	types         []string
}

// row has strings, numbers, booleans, bytes, text, instants and nils.
type row []any

func newTable(name, definition string) *table {
	t, names := &table{name: name}, []string{}
	for column := range strings.SplitSeq(definition, ",") {
		name, kind, _ := strings.Cut(strings.TrimSpace(column), " ")
		names, t.types = append(names, name), append(t.types, kind)
	}
	t.columns = strings.Join(names, ", ")
	return t
}

func (t *table) insertion(source string) string {
	return "INSERT INTO " + t.name + " (" + t.columns + ") " + source + " ON CONFLICT DO NOTHING"
}

var (
	matches = newTable("matches", `id text, playlist text, state text, reason text, region text, map text, match_on text,
		quality float8, bots int4, private bool, created_at timestamptz, started_at timestamptz, ended_at timestamptz, record bytea`)
	matchPlayers = newTable("match_players", `match_id text, playlist text, player_id text, ended_at timestamptz, side text,
		role text, ticket_id text, party_id text, state text, backfilled bool, at_fault bool,
		waited_seconds float8, rating float8, deviation float8, tier text, win_chance float8`)
	presence = newTable("presence", `match_id text, playlist text, number int8, player_id text, at timestamptz, step text, reason text`)
	results  = newTable("results", `match_id text, playlist text, revision int8, filed_at timestamptz, season int4, mode text,
		unrated_reason text, record bytea`)
	resultPlayers = newTable("result_players", `match_id text, playlist text, revision int8, player_id text, side int4, place int4,
		participation float8, leaver bool, score float8`)
	corrections   = newTable("corrections", `match_id text, playlist text, revision int8, kind text, at timestamptz, reason text, record bytea`)
	ratingChanges = newTable("rating_changes", `match_id text, playlist text, revision int8, kind text, player_id text, at timestamptz,
		season int4, rating_before float8, rating_after float8, deviation_before float8, deviation_after float8,
		shown_before float8, shown_after float8, tier_before text, tier_after text`)
	tickets = newTable("tickets", `id text, player_id text, choice int4, playlist text, party_id text, party_size int4, region text,
		rating float8, tier text, queued_at timestamptz, ended_at timestamptz, state text, reason text, match_id text, at_fault bool, record bytea`)
	cooldowns = newTable("cooldowns", `player_id text, at timestamptz, until timestamptz, reason text, match_id text`)
	acts      = newTable("acts", `at timestamptz, id text, operator text, action text, reason text, playlist text, region text,
		player_id text, match_id text, details text`)
)

// Each row of these belongs to a row of matches, and whoever it names has a row of match_players. Erasing and pruning go by that.
var ofMatches = []*table{matchPlayers, presence, results, resultPlayers, corrections, ratingChanges}

// batch is rows that are still to be inserted.
type batch map[*table][]row

func (b batch) add(into *table, values ...any) { b[into] = append(b[into], values) }

// flush inserts the rows, and leaves the batch empty.
func (b batch) flush(ctx context.Context, db session) error {
	for into, rows := range b {
		if err := db.dialect.insert(ctx, db, into, rows); err != nil {
			return fmt.Errorf("write %s: %w", into.name, err)
		}
	}
	defer clear(b)
	if len(b[corrections]) == 0 && len(b[results]) == 0 {
		return nil
	}
	return markVoided(ctx, db, b)
}

// markVoided saves every query on results a join. A void comes before its result if the result's first try died.
func markVoided(ctx context.Context, db session, b batch) error {
	const own = `FROM corrections c WHERE c.match_id = results.match_id AND c.playlist = results.playlist AND c.revision = results.revision AND c.kind = 'VOID'`
	var ids []string
	for _, row := range append(b[corrections], b[results]...) {
		ids = append(ids, row[0].(string))
	}
	list, args := oneOf(ids)
	return db.exec(ctx, `UPDATE results SET voided_at = (SELECT min(c.at) `+own+`) WHERE match_id IN `+list+` AND EXISTS (SELECT 1 `+own+`)`, args...)
}
