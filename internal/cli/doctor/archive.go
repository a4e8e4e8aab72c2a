package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

// lagPatience is far longer than a director takes to write, or to take over from a writer that has frozen.
const lagPatience = time.Minute

func (e *examination) checkArchive(ctx context.Context) Finding {
	if e.Archive == "" {
		return ok("none is named")
	}
	reader, err := within(ctx, func() (*archive.Reader, error) { return archive.OpenReader(ctx, e.Archive) })
	switch {
	case errors.Is(err, archive.ErrNoTables):
		return fault(err.Error(), "give the director's URL as --archive. A service makes the tables if its role may, so read the director's log.")
	case errors.Is(err, archive.ErrUnfit):
		return fault(err.Error(), "run the services and the doctor from one Lineup, which is no older than the tables.")
	case err != nil:
		return fault(err.Error(), "start the database, and give the director's URL as --archive. Matching goes on meanwhile.")
	}
	defer reader.Close()
	if reader.Deployment != e.Deployment {
		return fault(fmt.Sprintf("it belongs to deployment %q, not %q", reader.Deployment, e.Deployment),
			"give the director's --deployment, and each deployment a database or schema of its own.")
	}
	return ok("it answers, with the tables of deployment %q at version %d", reader.Deployment, reader.Version)
}

// backlog is what the store says of the archive.
type backlog struct {
	kept    bool
	entries uint64
	age     time.Duration
}

func (e *examination) readBacklog(ctx context.Context) (b backlog, err error) {
	l := runner.Open(e.store, e.store.Clock(), 0)
	defer l.Close()
	if b.kept, err = runner.Get(ctx, l, func(w *lifecycle.World) (bool, error) { return w.Archived(), nil }); err != nil {
		return b, err
	}
	var since time.Time
	if b.entries, since, err = archive.Backlog(ctx, l.Partition()); b.entries > 0 {
		b.age = max(l.Now().Sub(since), 0).Round(100 * time.Millisecond)
	}
	return b, err
}

func (e *examination) checkBacklog(ctx context.Context) Finding {
	if e.store == nil {
		return skipped("Redis")
	}
	b, err := within(ctx, func() (backlog, error) { return e.readBacklog(ctx) })
	waiting := fmt.Sprintf("%d entries wait for the archive, the oldest for %v", b.entries, b.age)
	switch {
	case err != nil:
		return fault(err.Error(), "see what keeps Redis from answering.")
	case b.kept && e.Archive == "":
		return fault("the store expects an archive, and the flags name none; "+waiting,
			"give its URL as --archive, here and to the frontend, director and rating service. To do without one, restart them with --archive none, which drops what waits.")
	case !b.kept && e.Archive != "":
		return fault("the store keeps nothing for the archive, so what ends is not recorded",
			"give the same --archive to the frontend, director and rating service.")
	case !b.kept:
		return ok("the deployment keeps no archive")
	case b.age > lagPatience:
		return fault(waiting, "mend the archive, and read the director's log. Nothing is lost while the store has room.")
	case b.entries > 0:
		return ok("%s", waiting)
	}
	return ok("nothing waits for the archive")
}
