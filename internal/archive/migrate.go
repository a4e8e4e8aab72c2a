package archive

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate runs the files that this database has not had, in order. Both databases change their tables in a transaction,
// so a kill leaves it as it was.
func (a *Archive) migrate(ctx context.Context, db session) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	version, deployment, err := readVersion(ctx, db, a.deployment)
	switch {
	case err != nil:
		return err
	case version > len(files):
		return fmt.Errorf("%w: its tables are at version %d, and this Lineup knows them up to %d; use a newer one", ErrUnfit, version, len(files))
	case deployment != a.deployment:
		return fmt.Errorf("%w: it belongs to deployment %q, not %q; give each its own database or schema", ErrUnfit, deployment, a.deployment)
	}
	for i, file := range files[version:] {
		statements, err := migrations.ReadFile(file)
		if err == nil {
			err = db.exec(ctx, db.dialect.define(string(statements)))
		}
		if err == nil {
			err = db.exec(ctx, `UPDATE lineup_archive SET version = $1`, version+i+1)
		}
		if err != nil {
			return fmt.Errorf("bring the tables to version %d: %w", version+i+1, err)
		}
	}
	return nil
}

// readVersion makes the archive's own row if there is none.
func readVersion(ctx context.Context, db session, own string) (version int, deployment string, err error) {
	err = db.exec(ctx, `CREATE TABLE IF NOT EXISTS lineup_archive (
		deployment text NOT NULL, version integer NOT NULL, entry bigint NOT NULL, checksum bigint NOT NULL)`)
	if err == nil {
		err = db.exec(ctx, `INSERT INTO lineup_archive SELECT $1, 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM lineup_archive)`, own)
	}
	if err == nil {
		err = db.each(ctx, func(rows *sql.Rows) error { return rows.Scan(&version, &deployment) }, `SELECT version, deployment FROM lineup_archive`)
	}
	return version, deployment, err
}
