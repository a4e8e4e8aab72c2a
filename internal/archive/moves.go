package archive

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// Receipts arrive in moves, and a move counts only for a store that went on to commit it. Its mover may have died or
// been overtaken, or the store may have been restored from before it, and later from after it. So no row is ever
// replaced or deleted, and the store keeps a bookmark that says which moves are its own.
//
// Moves are numbered along a line, and several may try for one number. A move that follows another proves that one was
// committed, and the first to be followed holds its number for good. Only a restored store can commit a second, and
// what follows that one is a new line. So the bookmark is the store's last move on each line, and grows only by restores.

type move struct {
	ID int64
	// Line is the id of the move that it branches from, or 0.
	Line   int64
	Number int64
}

type bookmark []move

func parseBookmark(encoded []byte) (bookmark, error) {
	b := make(bookmark, len(encoded)/binary.Size(move{}))
	if n, err := binary.Decode(encoded, binary.BigEndian, []move(b)); err != nil || n != len(encoded) {
		return nil, fmt.Errorf("the store's bookmark in the archive is damaged: %x", encoded)
	}
	return b, nil
}

func (b bookmark) bytes() []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, []move(b)) // It fails only for types of no fixed size.
	return encoded
}

func (b bookmark) last() move {
	if len(b) == 0 {
		return move{}
	}
	return b[len(b)-1]
}

// includes reports whether a move is the store's. It is displaced if another holds its number. Below a bookmark,
// only the end of an older backup has a number that nothing holds, and there every move that tried for it counts.
func (b bookmark) includes(m move, displaced bool) bool {
	return slices.ContainsFunc(b, func(end move) bool { return m == end || m.Line == end.Line && m.Number < end.Number && !displaced })
}

// then returns the bookmark after one more move. Its id is a hash, so a move that is tried again adds no rows.
func (b bookmark) then(receipts map[string][]byte, branch bool) bookmark {
	last, next := b.last(), slices.Clone(b)
	m := move{Line: last.Line, Number: last.Number + 1}
	if branch {
		m.Line = last.ID
	} else if len(next) > 0 {
		next = next[:len(next)-1]
	}
	content := bookmark{last, m}.bytes()
	for _, key := range slices.Sorted(maps.Keys(receipts)) {
		content = fmt.Appendf(content, "%d:%s%d:%s", len(key), key, len(receipts[key]), receipts[key])
	}
	sum := sha256.Sum256(content)
	m.ID = int64(binary.BigEndian.Uint64(sum[:]) | 1)
	return append(next, m)
}

// findMove reports whether the archive has a move, and whether that holds its number.
func findMove(ctx context.Context, db session, shelf string, m move) (found, holds bool, err error) {
	err = db.each(ctx, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&holds)
	}, `SELECT holds FROM receipt_moves WHERE playlist = $1 AND id = $2`, shelf, m.ID)
	return found, holds, err
}

// claimNumber gives a move its number, unless another holds it.
func claimNumber(ctx context.Context, db session, shelf string, m move) error {
	return db.exec(ctx, `UPDATE receipt_moves SET holds = true WHERE playlist = $1 AND id = $2
		AND NOT EXISTS (SELECT 1 FROM receipt_moves o WHERE o.playlist = $1 AND o.line = $3 AND o.number = $4 AND o.holds)`, shelf, m.ID, m.Line, m.Number)
}

func addMove(ctx context.Context, db session, shelf string, m move) error {
	return db.exec(ctx, `INSERT INTO receipt_moves (playlist, id, line, number, holds) VALUES ($1, $2, $3, $4, false) ON CONFLICT DO NOTHING`,
		shelf, m.ID, m.Line, m.Number)
}

// Reaches reports whether the archive has every move up to a bookmark.
func (a *Archive) Reaches(ctx context.Context, shelf string, mark []byte) (found bool, err error) {
	b, err := parseBookmark(mark)
	if err != nil {
		return false, err
	}
	err = a.use(ctx, func(db session) (err error) {
		found, _, err = findMove(ctx, db, shelf, b.last())
		return err
	})
	return found, err
}

// SkipTo takes a bookmark that the archive does not reach, and returns one that it does, with what it has of the same receipts.
func (a *Archive) SkipTo(ctx context.Context, shelf string, mark []byte) ([]byte, error) {
	b, err := parseBookmark(mark)
	if err != nil {
		return nil, err
	}
	b = b.then(nil, true)
	return b.bytes(), a.change(ctx, func(ctx context.Context, db session) error { return addMove(ctx, db, shelf, b.last()) })
}
