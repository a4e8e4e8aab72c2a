package director

import (
	"context"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

// queueWatch tells one loop which playlists it can skip, and asks the store nothing about those.
//
// A queue that was counted empty stays so until a commit wakes its topic. The watch begins before the first count,
// and its signal is taken before each later one, so no arrival is missed.
type queueWatch struct {
	runner *runner.Runner
	config *playlist.Config
	queues map[string]*watchedQueue
}

type watchedQueue struct {
	wake  <-chan struct{}
	stop  func()
	empty bool
}

func (d *director) watchQueues() *queueWatch {
	return &queueWatch{runner: d.Runner, queues: map[string]*watchedQueue{}}
}

// everyWithQueues is every, for work that needs a watch of its own.
func (d *director) everyWithQueues(ctx context.Context, interval time.Duration, work func(context.Context, *queueWatch)) {
	queues := d.watchQueues()
	defer queues.close()
	every(ctx, interval, func(ctx context.Context) { work(ctx, queues) })
}

// stirred reports whether a playlist has had a player waiting, or has started a match, since the last call for it.
// It also counts those who wait now.
func (w *queueWatch) stirred(ctx context.Context, playlistID string) (stirred bool, waiting int, err error) {
	q := w.queues[playlistID]
	if q == nil {
		q = &watchedQueue{}
		q.wake, q.stop = w.runner.Partition().Watch(lifecycle.QueueTopic(playlistID))
		w.queues[playlistID] = q
	}
	select {
	case <-q.wake:
	default:
		if q.empty {
			return false, 0, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	waiting, err = w.runner.Size(ctx, lifecycle.WaitingIndex(playlistID))
	q.empty = err == nil && waiting == 0
	return true, waiting, err
}

// occupied returns the playlists that somebody waits in. At an error it stops, since the store is then likely to fail them all.
func (w *queueWatch) occupied(ctx context.Context, playlists []*playlist.Playlist) (found []*playlist.Playlist, err error) {
	for _, p := range playlists {
		_, waiting, err := w.stirred(ctx, p.ID)
		if err != nil {
			return nil, err
		}
		if waiting > 0 {
			found = append(found, p)
		}
	}
	return found, nil
}

// follow stops watching the playlists that a config lacks, and returns those that it has.
func (w *queueWatch) follow(config *playlist.Config) []*playlist.Playlist {
	if config != w.config {
		for id, q := range w.queues {
			if config.Playlist(id) == nil {
				q.stop()
				delete(w.queues, id)
			}
		}
		w.config = config
	}
	return config.Playlists
}

// close stops every watch.
func (w *queueWatch) close() { w.follow(&playlist.Config{}) }
