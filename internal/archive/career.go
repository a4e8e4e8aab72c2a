package archive

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

// maxLosses is how many of the losses to a player are listed.
const maxLosses = 100

// RatingChanges returns a page of what happened to a player's rating in some playlists, newest first.
// It reads whole milliseconds, since the changes of one can be put in order only together.
func (a *Archive) RatingChanges(ctx context.Context, playerID string, playlists []string, page Page) (found []*lineupv1.ListRatingChangesResponse_Change, next string, err error) {
	const (
		same   = `o.match_id = c.match_id AND o.playlist = c.playlist AND o.revision = c.revision`
		rivals = `SELECT count(DISTINCT o.side) FROM result_players o WHERE ` + same + ` AND o.side <> own.side`
		theirs = `match_players p JOIN rating_changes c ON c.match_id = p.match_id AND c.playlist = p.playlist AND c.player_id = p.player_id`
	)
	var changes []placedChange
	err = a.use(ctx, func(db session) error {
		newest, oldest := page.after.At.toMillisecond(), instant(1)
		list, args := oneOf(playlists, playerID, newest, page.size)
		err := db.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&oldest) },
			`SELECT c.at FROM `+theirs+` WHERE p.player_id = $1 AND c.at < $2 AND p.playlist IN `+list+` ORDER BY c.at DESC LIMIT 1 OFFSET $3`, args...)
		if err != nil {
			return err
		}
		list, args = oneOf(playlists, playerID, max(oldest.toMillisecond(), 1), newest+millisecond)
		// A player may have several changes from one match, and `which` tells them apart.
		return db.each(ctx, func(rows *sql.Rows) error {
			change, at, err := scanChange(rows)
			changes = append(changes, placedChange{change, at})
			return err
		}, `SELECT c.at, c.match_id, c.playlist || ' ' || c.revision || c.kind AS which, c.playlist, c.revision, c.kind, c.season, p.win_chance,
				c.rating_before, c.deviation_before, c.shown_before, c.tier_before, c.rating_after, c.deviation_after, c.shown_after, c.tier_after,
				coalesce(own.place, 0), coalesce(own.participation, 0), coalesce(own.leaver, true),
				(`+rivals+`), (`+rivals+` AND o.place > own.place), (`+rivals+` AND o.place = own.place),
				EXISTS (SELECT 1 FROM corrections o WHERE `+same+` AND o.kind = 'VOID'),
				(SELECT max(o.reason) FROM corrections o WHERE `+same+` AND o.kind = c.kind)
			FROM `+theirs+`
			LEFT JOIN result_players own ON own.match_id = c.match_id AND own.playlist = c.playlist AND own.revision = c.revision AND own.player_id = c.player_id
			WHERE p.player_id = $1 AND c.at >= $2 AND c.at < $3 AND p.playlist IN `+list+`
			ORDER BY c.at DESC, c.match_id DESC, which DESC`, args...)
	})
	if err != nil {
		return nil, "", err
	}
	var places []place
	passed := false
	for _, c := range inOrder(changes) {
		if passed || c.place.At < page.after.At.toMillisecond() {
			found, places = append(found, c.change), append(places, c.place)
		}
		passed = passed || c.place == page.after
	}
	found, next = cut(page, found, places)
	return found, next, nil
}

// scanChange takes a player whom the result does not list for a leaver, since nobody else is rated without being listed.
func scanChange(rows *sql.Rows) (*lineupv1.ListRatingChangesResponse_Change, place, error) {
	before, after := &lineupv1.RatingValues{}, &lineupv1.RatingValues{}
	e := &lineupv1.HistoryEntry{Before: before, After: after}
	change := &lineupv1.ListRatingChangesResponse_Change{Entry: e}
	var at place
	var playlist, kind, tierBefore, tierAfter, reason text
	var rivals, beaten, tied int32
	err := rows.Scan(&at.At, &at.ID, &at.Playlist, &playlist, &e.Revision, &kind, &e.Season, &change.WinChance,
		&before.Rating, &before.Deviation, &before.Shown, &tierBefore, &after.Rating, &after.Deviation, &after.Shown, &tierAfter,
		&e.Place, &e.Participation, &e.Leaver, &rivals, &beaten, &tied, &e.Voided, &reason)
	e.MatchId, e.Playlist, e.PlayedAt, e.Reason = string(at.ID), string(playlist), lifecycle.Timestamp(int64(at.At)), string(reason)
	e.Correction, e.Sides = lineupv1.Correction_Kind(lineupv1.Correction_Kind_value[string(kind)]), rivals+1
	if rivals > 0 && !e.Leaver {
		e.Score = (float64(beaten) + float64(tied)/2) / float64(rivals)
	}
	before.Tier, after.Tier = tierNamed(tierBefore), tierNamed(tierAfter)
	return change, at, err
}

func tierNamed(name text) *lineupv1.Tier {
	if name == "" {
		return nil
	}
	return &lineupv1.Tier{Name: string(name)}
}

// Cooldowns returns a page of a player's cooldowns, newest first.
func (a *Archive) Cooldowns(ctx context.Context, playerID string, page Page) (found []*lineupv1.ListCooldownsResponse_Cooldown, next string, err error) {
	const during = `o.player_id = c.player_id AND o.at > c.at AND o.at < c.until`
	var places []place
	err = a.use(ctx, func(db session) error {
		return db.each(ctx, func(rows *sql.Rows) error {
			var at, until, lifted, replaced instant
			var reason, match text
			err := rows.Scan(&at, &until, &reason, &match, &lifted, &replaced)
			// Whichever came second was done to a later cooldown.
			if replaced != 0 && (lifted == 0 || replaced < lifted) {
				lifted = 0
			} else {
				replaced = 0
			}
			places, found = append(places, place{At: at}), append(found, &lineupv1.ListCooldownsResponse_Cooldown{
				At: lifecycle.Timestamp(int64(at)), Until: lifecycle.Timestamp(int64(until)),
				Reason: lineupv1.Reason(lineupv1.Reason_value[string(reason)]), MatchId: string(match),
				LiftedAt: lifecycle.Timestamp(int64(lifted)), ReplacedAt: lifecycle.Timestamp(int64(replaced)),
			})
			return err
		}, `SELECT at, until, reason, match_id,
				(SELECT min(o.at) FROM acts o WHERE `+during+` AND o.action = 'LIFT_COOLDOWN'), (SELECT min(o.at) FROM cooldowns o WHERE `+during+`)
			FROM cooldowns c WHERE player_id = $1 AND at < $2 ORDER BY at DESC LIMIT $3`, playerID, page.after.At, page.size+1)
	})
	found, next = cut(page, found, places)
	return found, next, err
}

// LossesTo returns what others have lost to a player from a time on, and not had back. It follows the rule of a refund:
// the player took part on another side, and was placed no worse. A leaver whom a result does not list goes by their seat.
func (a *Archive) LossesTo(ctx context.Context, playerID string, since time.Time) (*lineupv1.RefundPreview, error) {
	preview, matches, victims := &lineupv1.RefundPreview{}, map[Key]bool{}, map[text]bool{}
	const ofResult = `.match_id = r.match_id AND %[1]s.playlist = r.playlist AND %[1]s.revision = r.revision`
	of := func(table string) string { return table + fmt.Sprintf(ofResult, table) }
	err := a.use(ctx, func(db session) error {
		return db.each(ctx, func(rows *sql.Rows) error {
			var playlist, match, victim text
			var points float64
			err := rows.Scan(&playlist, &match, &victim, &points)
			matches[Key{string(match), string(playlist)}], victims[victim], preview.Points = true, true, preview.Points+points
			if len(preview.Losses) < maxLosses {
				preview.Losses = append(preview.Losses, &lineupv1.RefundPreview_Loss{Playlist: string(playlist), MatchId: string(match), PlayerId: string(victim), Points: points})
			}
			return err
		}, `SELECT r.playlist, r.match_id, c.player_id, c.rating_before - c.rating_after
			FROM match_players p
			JOIN results r ON r.match_id = p.match_id AND r.playlist = p.playlist
			JOIN result_players own ON `+of("own")+` AND own.player_id = p.player_id
			JOIN rating_changes c ON `+of("c")+` AND c.kind = 'RESULT'
			JOIN match_players seat ON seat.match_id = r.match_id AND seat.playlist = r.playlist AND seat.player_id = c.player_id
			LEFT JOIN result_players other ON `+of("other")+` AND other.player_id = c.player_id
			WHERE p.player_id = $1 AND r.filed_at >= $2 AND r.voided_at IS NULL AND own.participation > 0 AND c.rating_after < c.rating_before
				AND coalesce(other.side <> own.side AND other.place >= own.place, seat.side <> p.side, true) AND c.player_id NOT LIKE 'erased:%'
				AND NOT EXISTS (SELECT 1 FROM rating_changes back WHERE `+of("back")+` AND back.kind = 'REFUND' AND back.player_id = c.player_id)
			ORDER BY r.filed_at DESC, r.match_id, c.player_id`, playerID, instant(max(since.UnixMicro(), 1)))
	})
	preview.Matches, preview.Players = uint32(len(matches)), uint32(len(victims))
	return preview, err
}
