package archive

import (
	"context"
	"database/sql"
	"time"
)

// pruneAtOnce keeps the lock from the writers for only a moment.
const pruneAtOnce = 500

// Prune deletes some of the matches, tickets and cooldowns from before a time, oldest first, and reports whether more
// are left. Receipts and operators' acts are kept for ever.
func (a *Archive) Prune(ctx context.Context, before time.Time) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	err = a.change(ctx, func(ctx context.Context, db session) error {
		for _, aged := range []struct {
			*table
			column     string
			dependants []*table
		}{{matches, "ended_at", ofMatches}, {tickets, "ended_at", nil}, {cooldowns, "at", nil}} {
			through, old := instant(before.UnixMicro()-1), ` FROM `+aged.name+` WHERE `+aged.column+` <= $1`
			err := db.each(ctx, func(rows *sql.Rows) error {
				more = true
				return rows.Scan(&through)
			}, `SELECT `+aged.column+old+` ORDER BY 1 LIMIT 1 OFFSET $2`, through, pruneAtOnce)
			for i := 0; err == nil && i < len(aged.dependants); i++ {
				err = db.exec(ctx, `DELETE FROM `+aged.dependants[i].name+` WHERE (match_id, playlist) IN (SELECT id, playlist`+old+`)`, through)
			}
			if err == nil {
				err = db.exec(ctx, `DELETE`+old, through)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return more, err
}
