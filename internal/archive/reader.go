package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Reader looks at an archive and changes nothing. Unlike an Archive, it makes no file and no table, and takes no lock.
type Reader struct {
	// Version is that of the tables.
	Version    int
	Deployment string

	db      *sql.DB
	dialect dialect
}

// ErrNoTables marks a database that no Lineup has used as its archive.
var ErrNoTables = errors.New("the database has none of Lineup's tables")

// OpenReader takes the same URL as Open. It fails unless the tables are those that this Lineup makes.
func OpenReader(ctx context.Context, address string) (r *Reader, err error) {
	r = &Reader{}
	ownTable := `SELECT 1 WHERE to_regclass('lineup_archive') IS NOT NULL`
	if path, isFile := FilePath(address); isFile {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("there is no archive at %s: %w", path, errors.Unwrap(err))
		}
		r.dialect, ownTable = sqlite{}, `SELECT 1 FROM sqlite_master WHERE name = 'lineup_archive'`
		r.db, err = sql.Open("sqlite", "file:"+url.PathEscape(filepath.Clean(path))+"?mode=ro&_pragma=busy_timeout(10000)")
	} else {
		r.db, r.dialect, err = connect(address)
	}
	if err != nil {
		return nil, err
	}
	if err := r.identify(ctx, ownTable); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// FilePath returns the file that a URL names, if it is SQLite's.
func FilePath(address string) (path string, isFile bool) {
	path, isFile = strings.CutPrefix(address, SQLiteURL(""))
	return strings.TrimPrefix(path, "//"), isFile
}

func (r *Reader) identify(ctx context.Context, ownTable string) error {
	err := r.db.QueryRowContext(ctx, ownTable).Scan(new(int))
	if err == nil {
		err = r.db.QueryRowContext(ctx, `SELECT version, deployment FROM lineup_archive`).Scan(&r.Version, &r.Deployment)
	}
	files, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return ErrNoTables
	case err == nil && r.Version != len(files):
		return fmt.Errorf("%w: its tables are at version %d, and this Lineup's are at %d", ErrUnfit, r.Version, len(files))
	}
	return err
}

// Close ends its connections.
func (r *Reader) Close() error { return r.db.Close() }
