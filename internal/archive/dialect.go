package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	driver "modernc.org/sqlite" // It needs no cgo.
	codes "modernc.org/sqlite/lib"
)

// maxConnections is a process's share of a server that allows a hundred by default.
const maxConnections = 8

// dialect is what the two databases do differently.
type dialect interface {
	// lock begins a transaction that writes.
	lock(ctx context.Context, db session) error
	// define adapts a migration.
	define(statements string) string
	instant(time.Time) any
	// insert adds the rows whose keys are new.
	insert(ctx context.Context, db session, into *table, rows []row) error
	// scrub follows an erasure.
	scrub(ctx context.Context, db session) error
}

// SQLiteURL returns the URL of an archive in a file.
func SQLiteURL(path string) string { return "sqlite:" + path }

func connect(address string) (db *sql.DB, d dialect, err error) {
	switch scheme, rest, _ := strings.Cut(address, ":"); scheme {
	case "postgres", "postgresql":
		db, err = connectPostgres(address)
		d = postgres{}
	case "sqlite":
		db, err = connectSQLite(strings.TrimPrefix(rest, "//"))
		d = sqlite{}
	default:
		err = errors.New("it must be postgres://USER:PASSWORD@HOST:5432/DATABASE, or sqlite:FILE")
	}
	if err == nil {
		db.SetMaxOpenConns(maxConnections)
		db.SetMaxIdleConns(maxConnections)
	}
	return db, d, err
}

type postgres struct{}

func connectPostgres(address string) (*sql.DB, error) {
	// Either library's error would quote the URL, and a password that is not encoded along with it.
	if parsed, err := url.Parse(address); err != nil || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return nil, errors.New("it is not a valid URL; percent-encode any special character in the password")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, fmt.Errorf("it is not a valid PostgreSQL URL: %w", errors.Unwrap(err))
	}
	return stdlib.OpenDB(*config), nil
}

// lock is one for each schema. The timeout takes it from a process that has frozen, or whose machine is lost.
func (postgres) lock(ctx context.Context, db session) error {
	return db.exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '15s', true),
		pg_advisory_xact_lock(hashtext('lineup'), hashtext(current_schema()))`)
}

// define has text sorted by its bytes, as SQLite does. That is also much the fastest for an index.
func (postgres) define(statements string) string {
	return strings.ReplaceAll(statements, " text", ` text COLLATE "C"`)
}

func (postgres) instant(t time.Time) any { return t }

// insert sends an array for each column, so that one prepared statement takes any number of rows.
func (postgres) insert(ctx context.Context, db session, into *table, rows []row) error {
	arrays, columns := make([]string, len(into.types)), make([]any, len(into.types))
	for c, kind := range into.types {
		values := make([]any, len(rows))
		for r, row := range rows {
			values[r] = db.bind(row[c])
		}
		arrays[c], columns[c] = fmt.Sprintf("$%d::%s[]", c+1, kind), values
	}
	return db.exec(ctx, into.insertion("SELECT * FROM unnest("+strings.Join(arrays, ", ")+")"), columns...)
}

// scrub is left to autovacuum.
func (postgres) scrub(context.Context, session) error { return nil }

type sqlite struct{}

func connectSQLite(path string) (*sql.DB, error) {
	// SQLite would let every user of the machine read it. Closing a file drops the process's locks on it, so this
	// opens none that exists.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	// A commit must be on disk, since the backlog is trimmed after it.
	// A cache of 16 MB holds the inner pages of the indexes of some millions of matches.
	const options = "?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=synchronous(full)" +
		"&_pragma=secure_delete(on)&_pragma=cache_size(-16000)"
	return sql.Open("sqlite", "file:"+url.PathEscape(filepath.Clean(path))+options)
}

// unlessBusy marks any other error as one not to retry. SQLite waits for its locks, but not for the one with which
// it switches a new file to its write-ahead log, and several processes may start at once.
func unlessBusy(err error) error {
	if refusal, ok := errors.AsType[*driver.Error](err); ok && refusal.Code()&0xff == codes.SQLITE_BUSY {
		return err
	}
	return backoff.Permanent(err)
}

// lock has been taken by BEGIN IMMEDIATE.
func (sqlite) lock(context.Context, session) error { return nil }

func (sqlite) define(statements string) string { return statements }

// sqliteTime sorts as text, and is what SQLite's date functions read.
const sqliteTime = "2006-01-02 15:04:05.000000"

func (sqlite) instant(t time.Time) any { return t.UTC().Format(sqliteTime) }

func (sqlite) insert(ctx context.Context, db session, into *table, rows []row) error {
	statement, err := db.PrepareContext(ctx, into.insertion("VALUES (?"+strings.Repeat(", ?", len(into.types)-1)+")"))
	if err != nil {
		return err
	}
	defer statement.Close()
	// With a context that can end, the driver starts a goroutine for each row. The transaction ends with this one all the same.
	ctx = context.WithoutCancel(ctx)
	for _, row := range rows {
		if _, err := statement.ExecContext(ctx, db.bindAll(row)...); err != nil {
			return err
		}
	}
	return nil
}

// scrub empties the write-ahead log, which has the pages as they were.
func (sqlite) scrub(ctx context.Context, db session) error {
	return db.exec(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
}
