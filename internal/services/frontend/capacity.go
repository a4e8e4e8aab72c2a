package frontend

import (
	"context"
	"math"
	"sync"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	// maxOverdue is how many records may be waiting for a director. It is far more than a short restart leaves at a quiet time.
	maxOverdue = 2000
	// trickle is how many tickets a second one frontend takes even while the directors are behind.
	trickle = 200
	// maxQueueing is how many new tickets one frontend works on at once. A playlist with under a tenth of them may add more.
	maxQueueing = 1000
	// bulkPerPlace sets how many bytes the bulky tickets may have between them, for each place in the pool.
	bulkPerPlace = 512
)

var overloaded = apierror.Kind{Code: codes.ResourceExhausted, Reason: "OVERLOADED"}

// capacity turns new tickets away while there is more than Lineup can do, so that those it has taken are served.
// It refuses them where the load is, so that a quiet playlist goes on beside a swamped one.
type capacity struct {
	// maxWaiting is how many tickets may be in the pool. Zero allows any number.
	maxWaiting int

	mu   sync.Mutex
	load load
	// queueing counts the tickets that are being made, by playlist and in all.
	queueing    map[string]int
	allQueueing int
	// taken counts the tickets of one second, for each playlist that has asked in it. askers is how many did in the last.
	second int64
	taken  map[string]int
	askers int
}

// load is how the whole deployment stood at the last review.
type load struct {
	behind, tooBulky bool
	// full has the playlists that hold more than their share of a full pool.
	full map[string]bool
}

// admit takes a place for one new ticket, in playlists that exist. Unless it refuses, call leave when that has been dealt with.
func (c *capacity) admit(playlists []*playlist.Playlist, now time.Time) (leave func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.taken == nil || c.second != now.Unix() {
		c.second, c.askers, c.taken = now.Unix(), len(c.taken), map[string]int{}
	}
	for _, p := range playlists {
		c.taken[p.ID] += 0 // It has asked, even if it is refused.
		switch {
		case c.load.full[p.ID]:
			return nil, refusal("the queue of playlist " + p.ID + " is full")
		case c.load.behind && c.taken[p.ID]*max(c.askers, len(c.taken)) >= trickle:
			return nil, refusal("the matchmaker is behind with its work")
		case c.allQueueing >= maxQueueing && c.queueing[p.ID] >= maxQueueing/10:
			return nil, refusal("too many tickets are being made at once")
		}
	}
	count := func(by int) {
		c.allQueueing += by
		for _, p := range playlists {
			c.queueing[p.ID] += by
		}
	}
	count(1)
	for _, p := range playlists {
		c.taken[p.ID]++
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		count(-1)
	}, nil
}

// admitBulk refuses a bulky ticket while there are too many of those.
func (c *capacity) admitBulk(search lifecycle.Search) error {
	if c.lastLoad().tooBulky && lifecycle.Bulk(search.Players, search.Payload) > lifecycle.Bulky {
		return refusal("the queue is full for tickets of over 1 KiB")
	}
	return nil
}

func refusal(cause string) error {
	return overloaded.Errorf("%s; try again shortly", cause).With("retry_after", "2")
}

func (c *capacity) lastLoad() load {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.load
}

// review looks at the whole deployment. Until the pool is full it costs three counts, however much is waiting.
func (c *capacity) review(ctx context.Context, l *runner.Runner, config *playlist.Config) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	overdue, err := l.Overdue(ctx)
	if err != nil {
		return err
	}
	found := load{behind: overdue > maxOverdue}
	if c.maxWaiting > 0 {
		if found.full, err = c.fullPlaylists(ctx, l, config, overdue); err != nil {
			return err
		}
		bytes, err := bulkyBytes(ctx, l)
		if err != nil {
			return err
		}
		found.tooBulky = bytes >= c.maxWaiting*bulkPerPlace
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load = found
	return nil
}

// fullPlaylists counts overdue records as tickets, since a ticket has no copy until a director has seen to it.
// The shares of all playlists add up to a quarter of the pool, which is the most by which they can overfill it.
func (c *capacity) fullPlaylists(ctx context.Context, l *runner.Runner, config *playlist.Config, overdue int) (map[string]bool, error) {
	copies, err := l.Size(ctx, lifecycle.CopyIndex)
	if err != nil || copies+overdue < c.maxWaiting {
		return nil, err
	}
	full := map[string]bool{}
	for _, p := range config.Playlists {
		players, err := l.Size(ctx, lifecycle.WaitingIndex(p.ID))
		if err != nil {
			return nil, err
		}
		full[p.ID] = players > c.maxWaiting/(4*len(config.Playlists))
	}
	return full, nil
}

// bulkyBytes reads no entry. It counts each ticket at the power of two above its size.
func bulkyBytes(ctx context.Context, l *runner.Runner) (bytes int, err error) {
	for size := lifecycle.Bulky; ; size *= 2 {
		larger, err := l.Partition().Count(ctx, lifecycle.BulkyIndex, float64(size+1), math.Inf(1))
		if err != nil || larger == 0 {
			return bytes, err
		}
		bytes += larger * max(size, 2*lifecycle.Bulky)
	}
}
