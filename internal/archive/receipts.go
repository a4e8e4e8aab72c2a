package archive

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The receipts table belongs to the ratings. Its playlist is a shelf, which begins with a playlist's id, and its
// match_id is the key that the receipt had in the store.

// receiptsAtOnce keeps a statement well inside either database's limit on parameters.
const receiptsAtOnce = 500

// KeepReceipts stores receipts by key. A receipt only grows, so a shorter one comes from a process that fell behind, and is passed over.
func (a *Archive) KeepReceipts(ctx context.Context, shelf string, receipts map[string][]byte) error {
	return a.change(ctx, func(ctx context.Context, db session) error {
		for keys := range slices.Chunk(slices.Sorted(maps.Keys(receipts)), receiptsAtOnce) {
			rows, args := make([]string, len(keys)), []any{shelf}
			for i, key := range keys {
				args = append(args, key, receipts[key])
				rows[i] = fmt.Sprintf("($1, $%d, $%d)", len(args)-1, len(args))
			}
			err := db.exec(ctx, `INSERT INTO receipts (playlist, match_id, receipt) VALUES `+strings.Join(rows, ", ")+`
				ON CONFLICT (playlist, match_id) DO UPDATE SET receipt = excluded.receipt WHERE length(excluded.receipt) >= length(receipts.receipt)`, args...)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Receipts returns those that it has under some keys.
func (a *Archive) Receipts(ctx context.Context, shelf string, keys []string) (map[string][]byte, error) {
	found := map[string][]byte{}
	scan := func(rows *sql.Rows) error {
		var key text
		var receipt []byte
		err := rows.Scan(&key, &receipt)
		found[string(key)] = receipt
		return err
	}
	return found, a.use(ctx, func(db session) error {
		for keys := range slices.Chunk(keys, receiptsAtOnce) {
			list, args := oneOf(keys, shelf)
			if err := db.each(ctx, scan, `SELECT match_id, receipt FROM receipts WHERE playlist = $1 AND match_id IN `+list, args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReceiptKeys returns the key of every receipt on a shelf, in no order.
func (a *Archive) ReceiptKeys(ctx context.Context, shelf string) (keys []string, err error) {
	err = a.use(ctx, func(db session) error {
		return db.each(ctx, func(rows *sql.Rows) error {
			var key text
			err := rows.Scan(&key)
			keys = append(keys, string(key))
			return err
		}, `SELECT match_id FROM receipts WHERE playlist = $1`, shelf)
	})
	return keys, err
}
