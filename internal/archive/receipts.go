package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The receipts table belongs to the ratings. Its playlist is a shelf, which begins with a playlist's id, and its
// match_id is the key that the receipt had in the store.

// receiptsAtOnce keeps a statement well inside either database's limit on parameters.
const receiptsAtOnce = 500

// KeepReceipts stores receipts by key, as the move after a bookmark that the store has committed, which is empty at
// first. They are found only with the bookmark that it returns, and those that follow from it.
func (a *Archive) KeepReceipts(ctx context.Context, shelf string, mark []byte, receipts map[string][]byte) ([]byte, error) {
	from, err := parseBookmark(mark)
	if err != nil {
		return nil, err
	}
	var to bookmark
	err = a.change(ctx, func(ctx context.Context, db session) error {
		if err := claimNumber(ctx, db, shelf, from.last()); err != nil {
			return err
		}
		found, holds, err := findMove(ctx, db, shelf, from.last())
		if err != nil {
			return err
		} else if !found && len(from) > 0 {
			// This move would make a wrong archive pass for the right one.
			return errors.New("it lacks the receipts that moved last")
		}
		to = from.then(receipts, found && !holds)
		if err := addMove(ctx, db, shelf, to.last()); err != nil {
			return err
		}
		return addReceipts(ctx, db, shelf, to.last(), receipts)
	})
	return to.bytes(), err
}

func addReceipts(ctx context.Context, db session, shelf string, m move, receipts map[string][]byte) error {
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(receipts)), receiptsAtOnce) {
		rows, args := make([]string, len(keys)), []any{shelf, m.ID}
		for i, key := range keys {
			args = append(args, key, receipts[key])
			rows[i] = fmt.Sprintf("($1, $2, $%d, $%d)", len(args)-1, len(args))
		}
		err := db.exec(ctx, `INSERT INTO receipts (playlist, move_id, match_id, receipt) VALUES `+strings.Join(rows, ", ")+` ON CONFLICT DO NOTHING`, args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// Receipts returns those that it has under some keys, as they were at a bookmark.
func (a *Archive) Receipts(ctx context.Context, shelf string, mark []byte, keys []string) (map[string][]byte, error) {
	b, err := parseBookmark(mark)
	if err != nil {
		return nil, err
	}
	found := map[string][]byte{}
	return found, a.use(ctx, func(db session) error {
		for keys := range slices.Chunk(keys, receiptsAtOnce) {
			list, args := oneOf(keys, shelf)
			// The latest comes last. A receipt only grows, which orders the moves that share a number.
			rest := `AND r.match_id IN ` + list + ` ORDER BY m.number, length(r.receipt)`
			if err := b.eachReceipt(ctx, db, func(key string, receipt []byte) { found[key] = receipt }, "r.receipt", rest, args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReceiptKeys returns the key of every receipt on a shelf at a bookmark, in no order. A key may come twice.
func (a *Archive) ReceiptKeys(ctx context.Context, shelf string, mark []byte) (keys []string, err error) {
	b, err := parseBookmark(mark)
	if err != nil {
		return nil, err
	}
	err = a.use(ctx, func(db session) error {
		return b.eachReceipt(ctx, db, func(key string, _ []byte) { keys = append(keys, key) }, "NULL", "", shelf)
	})
	return keys, err
}

// eachReceipt visits the key and one more column of the rows that the bookmark includes. The first argument is the shelf.
func (b bookmark) eachReceipt(ctx context.Context, db session, visit func(key string, value []byte), column, rest string, args ...any) error {
	// CROSS JOIN has SQLite start from the receipts, and not from every move on the shelf.
	return db.each(ctx, func(rows *sql.Rows) error {
		var key text
		var value []byte
		var m move
		var displaced bool
		err := rows.Scan(&key, &value, &m.ID, &m.Line, &m.Number, &displaced)
		if err == nil && b.includes(m, displaced) {
			visit(string(key), value)
		}
		return err
	}, `SELECT r.match_id, `+column+`, m.id, m.line, m.number,
			NOT m.holds AND EXISTS (SELECT 1 FROM receipt_moves o WHERE o.playlist = m.playlist AND o.line = m.line AND o.number = m.number AND o.holds)
		FROM receipts r CROSS JOIN receipt_moves m WHERE r.playlist = $1 AND m.playlist = r.playlist AND m.id = r.move_id `+rest, args...)
}
