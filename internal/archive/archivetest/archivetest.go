// Package archivetest gives tests an archive: a file, or a PostgreSQL of their own on loopback.
package archivetest

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/internal/archive"
)

// File returns the URL of a new SQLite archive.
func File(tb testing.TB) string {
	tb.Helper()
	return archive.SQLiteURL(filepath.Join(tb.TempDir(), "archive.db"))
}

// Open opens an archive of the default deployment, for as long as the test lasts.
func Open(tb testing.TB, url string) *archive.Archive {
	tb.Helper()
	a, err := archive.Open(url, "default")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = a.Close() }) // Its server may be gone.
	return a
}

// Each runs a test on both databases. Its subtests can each call newURL for an empty archive.
func Each(t *testing.T, test func(t *testing.T, newURL func(testing.TB) string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, File) })
	t.Run("postgres", func(t *testing.T) { test(t, StartPostgres(t).NewSchema) })
}

// Connect reaches an archive's tables as an analyst would.
func Connect(tb testing.TB, url string) *sql.DB {
	tb.Helper()
	driver := "pgx"
	if path, isFile := strings.CutPrefix(url, "sqlite:"); isFile {
		driver, url = "sqlite", "file:"+path+"?_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, url)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() }) // Its server may be gone.
	return db
}

// Rows returns a query's answer, each row as its values with a space between them. NULL is "-".
func Rows(tb testing.TB, db *sql.DB, query string, args ...any) (lines []string) {
	tb.Helper()
	rows, err := db.QueryContext(tb.Context(), query, args...)
	if err != nil {
		tb.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	columns, _ := rows.Columns() // It fails only once the rows are closed.
	for rows.Next() {
		values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			tb.Fatal(err)
		}
		words := make([]string, len(values))
		for i, value := range values {
			if words[i] = value.String; !value.Valid {
				words[i] = "-"
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	if err := rows.Err(); err != nil {
		tb.Fatal(err)
	}
	return lines
}
