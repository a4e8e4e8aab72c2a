package wire

import (
	"context"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
)

// OfflineDeployment is that of passes with no core. Their tickets' ids come from a file and may mean something else
// in the next pass, so a Reader keeps none of them.
const OfflineDeployment = "offline"

const (
	// smallestKept is the size in bytes below which one query for a whole pool is cheaper than two for its changes.
	smallestKept = 64 << 10
	// keptUnread is how long a playlist's tickets outlive its last read.
	keptUnread = 30 * time.Second
)

// lookBacks are how far before the newest known ticket the unknown ones are sought, in turn. The first allows for
// creations that overtook one another, and the others for clocks that differ and for tickets that were long pending.
var lookBacks = []time.Duration{50 * time.Millisecond, 2 * time.Second, 90 * time.Second}

// Reader reads pools, and fetches only the tickets that it has not seen lately. It is safe for concurrent use.
type Reader struct {
	query grpc.ClientConnInterface
	clock clockwork.Clock

	mu   sync.Mutex
	kept map[viewpoint]keptCache
}

// viewpoint is all that decoding a ticket depends on. Pools only choose among tickets, so they share a cache.
type viewpoint struct {
	deployment, playlist string
	maxParty             int
}

type keptCache struct {
	*cache
	expiry clockwork.Timer
}

// NewReader returns a reader of a Query service.
func NewReader(query grpc.ClientConnInterface) *Reader {
	return &Reader{query: query, clock: clockwork.NewRealClock(), kept: map[viewpoint]keptCache{}}
}

func (r *Reader) readTickets(ctx context.Context, pools []*openmatch.Pool, p *playlist.Playlist, deployment string) (*Pool, error) {
	key := viewpoint{deployment, p.ID, p.Party.MaxSize}
	r.mu.Lock()
	c := r.kept[key].cache
	r.mu.Unlock()
	fetch := r.fetchChanges
	if c == nil {
		c, fetch = newCache(p, deployment), r.fetchAll
	}
	defer r.keep(key, c)
	var found []*cached
	for _, pool := range pools {
		more, err := fetch(ctx, c, pool)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return c.pool(found, r.clock.Now()), nil
}

// keep holds on to a cache for the next read, if that is worth it.
func (r *Reader) keep(key viewpoint, c *cache) {
	worthIt := c.size() >= smallestKept && key.deployment != OfflineDeployment
	r.mu.Lock()
	defer r.mu.Unlock()
	if old, ok := r.kept[key]; ok {
		old.expiry.Stop()
		delete(r.kept, key)
	}
	if worthIt {
		r.kept[key] = keptCache{c, r.clock.AfterFunc(keptUnread, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.kept, key)
		})}
	}
}

func (r *Reader) fetchAll(ctx context.Context, c *cache, pool *openmatch.Pool) (found []*cached, err error) {
	err = queryTickets(ctx, r.query, pool, func(page [][]byte) { found = c.decode(found, page, r.clock.Now()) })
	return found, err
}

// fetchChanges lists a pool's ids, and fetches the tickets that the cache lacks.
//
// Open Match cannot be asked for tickets by id, so they are sought by creation time, in stretches that go further and
// further back. Times only guide the search: it ends when every id is found or the stretches have covered all time,
// and then those that are still missing have left the pool since it was listed.
func (r *Reader) fetchChanges(ctx context.Context, c *cache, pool *openmatch.Pool) (found []*cached, err error) {
	missing := map[string]bool{}
	err = QueryIDs(ctx, r.query, pool, func(ids [][]byte) { found = c.lookUp(found, ids, missing) })
	if status.Code(err) == codes.Unimplemented || err == nil && len(missing) > len(found) {
		return r.fetchAll(ctx, c, pool)
	}
	if err != nil || len(missing) == 0 {
		return found, err
	}
	for _, stretch := range stretches(pool, newestOf(found)) {
		more, err := r.fetchAll(ctx, c, stretch)
		if err != nil {
			return nil, err
		}
		for _, t := range more {
			if missing[t.openMatchID] {
				delete(missing, t.openMatchID)
				found = append(found, t)
			}
		}
		if len(missing) == 0 {
			break
		}
	}
	return found, nil
}

func newestOf(tickets []*cached) (newest time.Time) {
	for _, t := range tickets {
		if t.createdAt.After(newest) {
			newest = t.createdAt
		}
	}
	return newest
}

// stretches cuts a pool by creation time into parts that share no ticket and leave none out, the latest first.
func stretches(pool *openmatch.Pool, newest time.Time) (parts []*openmatch.Pool) {
	rest := proto.CloneOf(pool)
	for _, lookBack := range lookBacks {
		cut := newest.Add(-lookBack)
		if cut.Unix() <= 0 || rest.CreatedAfter != nil && !cut.After(rest.CreatedAfter.AsTime()) {
			break
		}
		part := proto.CloneOf(rest)
		// Both bounds leave out their own instant, so a ticket made just at the cut goes with the rest.
		part.CreatedAfter, rest.CreatedBefore = timestamppb.New(cut), timestamppb.New(cut.Add(time.Nanosecond))
		parts = append(parts, part)
	}
	return append(parts, rest)
}
