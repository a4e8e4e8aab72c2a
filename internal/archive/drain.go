package archive

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Each entry of the backlog takes effect once, and in order. A writer holds the archive's lock while it reads some entries,
// and commits their rows together with the number of the last. Only then does it trim them. If it dies in between, the next
// finds that entry still in the backlog, and trims up to it first.
//
// A store that has lost its data numbers its entries again, so the archive knows its last one by a checksum too.

const (
	// pageSize keeps a transaction to a fraction of a second.
	pageSize = 1000
	// erasedAtOnce does the same for erasures, which take a dozen statements for each match. One that went beyond the
	// timeout would hold up the backlog for ever.
	erasedAtOnce = 200
	// pageTimeout ends a transaction on a server that has stopped answering.
	pageTimeout = 30 * time.Second
)

// Drain moves over all that the backlog has now. Any number of processes may call it at once.
func (a *Archive) Drain(ctx context.Context, from store.Partition) error {
	head, err := from.ReadLog(ctx, lifecycle.BacklogLog, 0, 1)
	for more := len(head.Entries) > 0; err == nil && more; {
		more, err = a.drainPage(ctx, from, head.Last)
	}
	return err
}

// drainPage reports whether entries up to a number are left.
func (a *Archive) drainPage(ctx context.Context, from store.Partition, through uint64) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	var done uint64
	var erased bool
	err = a.change(ctx, func(ctx context.Context, db session) error {
		if done, err = untrimmed(ctx, db, from); err != nil {
			return err
		}
		page, err := from.ReadLog(ctx, lifecycle.BacklogLog, done, pageSize)
		if err != nil || len(page.Entries) == 0 {
			return err
		}
		var taken int
		if taken, erased, err = apply(ctx, db, page.Entries); err != nil || taken == 0 {
			more = true
			return err
		}
		last := page.Entries[taken-1]
		done, more = last.Number, last.Number < through
		return db.exec(ctx, `UPDATE lineup_archive SET entry = $1, checksum = $2`, int64(done), checksum(last))
	})
	if err != nil || done == 0 {
		return more, err
	}
	if err := from.TrimLog(ctx, lifecycle.BacklogLog, done); err != nil || !erased {
		return more, err
	}
	return more, a.use(ctx, func(db session) error { return a.dialect.scrub(ctx, db) })
}

func checksum(entry store.LogEntry) int64 { return int64(crc32.ChecksumIEEE(entry.Value)) }

// untrimmed returns the number of the last entry that the archive took, if the backlog still has it, and otherwise zero.
func untrimmed(ctx context.Context, db session, from store.Partition) (uint64, error) {
	var number uint64
	var sum int64
	err := db.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&number, &sum) }, `SELECT entry, checksum FROM lineup_archive`)
	if err != nil || number == 0 {
		return 0, err
	}
	page, err := from.ReadLog(ctx, lifecycle.BacklogLog, number-1, 1)
	if err != nil || len(page.Entries) == 0 || page.Entries[0].Number != number || checksum(page.Entries[0]) != sum {
		return 0, err
	}
	return number, nil
}

// apply returns how many entries it took. It stops short at an erasure that it has no room to finish, which the next
// transaction carries on.
func apply(ctx context.Context, db session, entries []store.LogEntry) (taken int, erased bool, err error) {
	rows, room := batch{}, erasedAtOnce
	for i, entry := range entries {
		past := &record.Past{}
		if err := proto.Unmarshal(entry.Value, past); err != nil {
			return 0, false, fmt.Errorf("entry %d of the backlog is damaged: %w", entry.Number, err)
		}
		rows.addPast(past)
		id := past.GetErasedPlayerId()
		if id == "" {
			continue
		}
		if err := rows.flush(ctx, db); err != nil {
			return 0, false, err
		}
		played, err := erase(ctx, db, id, room)
		if err != nil || played == room {
			return i, erased, err
		}
		room, erased = room-played-1, true
	}
	return len(entries), erased, rows.flush(ctx, db)
}

// Backlog returns how many entries are waiting for the archive, and since when.
func Backlog(ctx context.Context, from store.Partition) (entries uint64, since time.Time, err error) {
	page, err := from.ReadLog(ctx, lifecycle.BacklogLog, 0, 1)
	if err != nil || len(page.Entries) == 0 {
		return 0, time.Time{}, err
	}
	oldest := &record.Past{}
	err = proto.Unmarshal(page.Entries[0].Value, oldest)
	return page.Last + 1 - page.Entries[0].Number, time.UnixMicro(oldest.At), err
}

// DropBacklog is for a deployment that gives up its archive.
func DropBacklog(ctx context.Context, from store.Partition) error {
	page, err := from.ReadLog(ctx, lifecycle.BacklogLog, 0, 1)
	if err != nil || len(page.Entries) == 0 {
		return err
	}
	return from.TrimLog(ctx, lifecycle.BacklogLog, page.Last)
}
