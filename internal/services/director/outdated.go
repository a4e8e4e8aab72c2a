package director

import (
	"context"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
	"github.com/lineup-mm/lineup/internal/store"
)

// outdatedRest is the time between looks under one config. They find the copies that were pending when it changed,
// and those of a director that saw it later.
const outdatedRest = 10 * time.Second

// outdatedCheck is when the leader last looked for outdated copies, and under which config.
type outdatedCheck struct {
	config *playlist.Config
	at     time.Time
}

// renewOutdated replaces the copies that were trimmed for a playlist as it no longer is. Only that playlist waits for it.
func (d *director) renewOutdated(ctx context.Context, last *outdatedCheck, config *playlist.Config, queues *queueWatch) error {
	if config == last.config && time.Since(last.at) < outdatedRest {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	playlists, err := queues.occupied(ctx, config.Playlists)
	if err != nil {
		return err
	}
	err = coalesce.Each(playlists, func(p *playlist.Playlist) error {
		outdated, err := d.OpenMatch.OutdatedCopyIDs(ctx, p)
		if len(outdated) > 0 {
			d.aside(p, func(ctx context.Context) { d.errlog.Failed("renew outdated copies", d.renewCopies(ctx, outdated)) })
		}
		return err
	})
	if err == nil {
		*last = outdatedCheck{config, time.Now()}
	}
	return err
}

func (d *director) renewCopies(ctx context.Context, copyIDs []string) error {
	entries, err := d.Runner.Entries(ctx, lifecycle.CopyIndex)
	if err != nil {
		return err
	}
	deleted := d.deleteCopies(ctx, copyIDs)
	slices.Sort(deleted)
	return coalesce.Each(entries, func(entry store.Entry) error {
		ticketID, copyID := lifecycle.ParseEntry(entry.Member)
		if _, found := slices.BinarySearch(deleted, copyID); !found {
			return nil
		}
		return d.repair(ctx, "outdated_copy", func(w *lifecycle.World) bool { return w.CopyLost(ticketID, copyID) })
	})
}
