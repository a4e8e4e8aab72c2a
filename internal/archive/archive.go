// Package archive keeps what is over in SQL: matches, tickets, results, operators' acts and old receipts.
//
// Nothing is written here directly. The life cycle appends to a backlog in the store, and Drain moves that over, so the
// archive may be slow or down without a ticket waiting for it. docs/archive.md describes the tables.
package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Archive is one deployment's database. It is safe for concurrent use.
type Archive struct {
	db         *sql.DB
	dialect    dialect
	deployment string
	// migrated is cleared by any failure, since what answers next may be another database.
	migrated atomic.Bool
}

// ErrUnfit marks a database that no waiting will make usable.
var ErrUnfit = errors.New("the archive cannot be used")

// Open takes a postgres:// URL, or sqlite: and a file's path. It does not wait for a server: see Ping.
func Open(url, deployment string) (*Archive, error) {
	db, dialect, err := connect(url)
	if err != nil {
		return nil, err
	}
	return &Archive{db: db, dialect: dialect, deployment: deployment}, nil
}

// Close ends its connections.
func (a *Archive) Close() error { return a.db.Close() }

// Ping reports whether the archive can be used. Like every other call, it first brings the tables up to date.
func (a *Archive) Ping(ctx context.Context) error {
	return a.use(ctx, func(db session) error { return db.exec(ctx, `SELECT 1 FROM lineup_archive`) })
}

func (a *Archive) use(ctx context.Context, work func(session) error) (err error) {
	if !a.migrated.Load() {
		_, err = backoff.Retry(ctx, func() (struct{}, error) {
			return struct{}{}, unlessBusy(a.transact(ctx, a.migrate))
		}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(5*time.Second))
	}
	if err == nil {
		err = work(session{a.db, a.dialect})
	}
	if a.migrated.Store(err == nil); err != nil {
		return fmt.Errorf("archive: %w", err)
	}
	return nil
}

// change runs some work in one transaction, and one at a time among all processes.
func (a *Archive) change(ctx context.Context, work func(context.Context, session) error) error {
	return a.use(ctx, func(session) error { return a.transact(ctx, work) })
}

func (a *Archive) transact(ctx context.Context, work func(context.Context, session) error) error {
	tx, err := a.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it does nothing, and after a failure that error is the one to give.
	db := session{tx, a.dialect}
	if err := a.dialect.lock(ctx, db); err != nil {
		return err
	}
	if err := work(ctx, db); err != nil {
		return err
	}
	return tx.Commit()
}
