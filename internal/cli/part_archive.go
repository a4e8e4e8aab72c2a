package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

const (
	archiveFile = "archive.db"
	// noArchive says that the whole deployment has none. Leaving the flag out says only that this process was not told.
	noArchive = "none"
)

func (f *storeFlags) registerArchive(flags *pflag.FlagSet) {
	usage := "the `URL` of the archive of finished matches: postgres://, sqlite:FILE, or none; LINEUP_ARCHIVE keeps a password out of the process list"
	if !f.redisOnly {
		usage += " (default " + archiveFile + " in the --data folder, unless --redis is given)"
	}
	flags.StringVar(&f.archive, "archive", "", usage)
}

// archiveURL is empty if there is none. With Redis there is no default, since each replica would have a file of its own.
func (f *storeFlags) archiveURL() string {
	switch {
	case f.archive == noArchive:
		return ""
	case f.archive == "" && f.redis == "" && !f.redisOnly:
		return archive.SQLiteURL(filepath.Join(f.data, archiveFile))
	}
	return f.archive
}

// openArchive returns nil if there is none. The store must have been opened, which makes the folder.
func (f *storeFlags) openArchive() (*archive.Archive, error) {
	if f.archiveURL() == "" {
		return nil, nil
	}
	opened, err := archive.Open(f.archiveURL(), f.deployment)
	if err != nil {
		return nil, fmt.Errorf("--archive: %w", err)
	}
	return opened, nil
}

// openArchive does not need a server to be up, since matching must not wait for it.
func (p *process) openArchive(ctx context.Context, flags *storeFlags) (*archive.Archive, error) {
	opened, err := flags.openArchive()
	if opened == nil {
		return nil, err
	}
	p.onStop(func() { _ = opened.Close() }) // Every write has been committed, or will be made again.
	isFile := strings.HasPrefix(flags.archiveURL(), archive.SQLiteURL(""))
	if !isFile {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, readyTimeout)
		defer cancel()
	}
	switch err := opened.Ping(ctx); {
	case err != nil && isFile:
		return nil, fmt.Errorf("%s: %w", flags.archiveURL(), err)
	case errors.Is(err, archive.ErrUnfit):
		return nil, err
	case err != nil:
		p.log.WithError(err).Warn("cannot reach the archive; what ends will wait for it in the store")
	}
	return opened, nil
}

// joinArchive also tells the store whether to keep a backlog. It must come before anything that could end a ticket.
func (p *process) joinArchive(ctx context.Context, flags *storeFlags, l *runner.Runner) (*archive.Archive, error) {
	opened, err := p.openArchive(ctx, flags)
	if err != nil || opened == nil && flags.archive != noArchive {
		return nil, err
	}
	mark := func(ctx context.Context) {
		// A store in trouble is reported elsewhere.
		if l.Apply(ctx, func(w *lifecycle.World) { w.SetArchived(opened != nil) }) == nil && opened == nil {
			_ = archive.DropBacklog(ctx, l.Partition())
		}
	}
	// It is said again and again, for a store that loses its data, and so that the last process left after an update has its way.
	mark(ctx)
	p.spawn(func(ctx context.Context) error {
		for ticks := time.Tick(troubleInterval); ; mark(ctx) {
			select {
			case <-ctx.Done():
				return nil
			case <-ticks:
			}
		}
	})
	return opened, nil
}
