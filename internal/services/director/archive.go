package director

import (
	"context"
	"errors"
	"time"

	"github.com/lineup-mm/lineup/internal/archive"
)

const (
	// archiveInterval gathers enough for a transaction to be worth its cost.
	archiveInterval = 500 * time.Millisecond
	pruneInterval   = time.Minute
)

// drainBacklog is every director's work: nobody can lead while the store is full, and the backlog may be what fills it.
func (d *director) drainBacklog(ctx context.Context) {
	if d.Archive != nil {
		d.errlog.Failed("write to the archive", d.Archive.Drain(ctx, d.Runner.Partition()))
	}
}

// reportBacklog runs by itself, so that it goes on while a write hangs.
func (d *director) reportBacklog(ctx context.Context) {
	entries, since, err := archive.Backlog(ctx, d.Runner.Partition())
	if d.errlog.Failed("measure the archive's backlog", err) {
		return
	}
	var age time.Duration
	if entries > 0 {
		age = max(d.Runner.Now().Sub(since), 0)
	}
	d.Metrics.ArchiveBacklog.WithLabelValues().Set(float64(entries))
	d.Metrics.ArchiveLag.WithLabelValues().Set(age.Seconds())
	if d.Archive == nil && age > time.Minute {
		d.errlog.Failed("write to the archive", errors.New("the deployment has one, and this director was not given --archive; --archive none does without"))
	}
}

func (d *director) pruneArchive(ctx context.Context) {
	for more := d.Archive != nil && d.ArchiveRetention > 0; more && d.leading.Load(); {
		var err error
		more, err = d.Archive.Prune(ctx, d.Runner.Now().Add(-d.ArchiveRetention))
		more = !d.errlog.Failed("prune the archive", err) && more
	}
}
