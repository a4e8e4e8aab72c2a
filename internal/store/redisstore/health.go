package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/lineup-mm/lineup/internal/store"
)

const (
	lookInterval = time.Second
	lookTimeout  = 3 * time.Second
	// refusalMemory is how long Redis counts as full after it refused a commit.
	// At its limit it takes one write and refuses the next, so a single trial says little.
	refusalMemory = 3 * time.Second
)

// condition is what the last look at Redis found.
type condition struct {
	identity
	// marks are the keys of a Cluster's partitions' marks, and shardLost says that one of them is gone.
	marks     []string
	shardLost bool
	// loss fails every call, since even a read would mislead. eviction fails commits.
	loss, eviction error
}

// refusal is a commit that Redis had no room for.
type refusal struct {
	err error
	at  time.Time
}

// keepLooking follows Redis's condition and its clock until the context ends.
func (s *Store) keepLooking(ctx context.Context) {
	for ticks := time.Tick(lookInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			bounded, cancel := context.WithTimeout(ctx, lookTimeout)
			_ = s.look(bounded) // The last condition stands, and calls fail by themselves if Redis is out of reach.
			cancel()
		}
	}
}

// look brings the condition and the clock up to date.
func (s *Store) look(ctx context.Context) (err error) {
	select {
	case s.looking <- struct{}{}:
		defer func() { <-s.looking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	before := s.condition.Load()
	now := *before
	if policy, err := s.evictingPolicy(ctx); policy != "" {
		now.eviction = fmt.Errorf("%w (it is %s)", store.ErrEvicts, policy)
	} else if err == nil {
		now.eviction = nil
	}
	if opening := before.born == 0; opening && now.eviction != nil && s.purpose != Looking {
		return now.eviction
	}
	// The format comes first, so that a store that is refused is left untouched. A backup may bring another at any time.
	format, err := s.readFormat(ctx)
	if err != nil {
		return err
	}
	if now.identity, err = s.identify(ctx, before.identity); err != nil {
		return err
	}
	if current := strconv.Itoa(store.Format); format != current && s.purpose != Looking {
		if err := replaceScript.Run(ctx, s.client, []string{s.key(formatKey)}, format, current).Err(); err != nil {
			return err
		}
	}
	var whole bool
	if now.marks, whole, err = s.listedMarks(ctx); err != nil {
		return err
	}
	now.shardLost, now.loss = !whole, nil
	// A restore works on a store that is lost, but not through a further loss.
	excused := s.purpose == Restoring && before.loss == nil && (before.born == 0 || before.born == now.born)
	if (now.origin == lost || now.shardLost) && !excused {
		now.loss = store.ErrLost
	}
	s.condition.Store(&now)
	if (now.loss == nil) != (before.loss == nil) {
		s.hub.WakeAll()
	}
	return nil
}

// readClock asks the same server as every other process does, since a Cluster's nodes each have their own.
func (s *Store) readClock(ctx context.Context) (time.Time, error) {
	master, err := s.master(ctx, s.key(identityKey))
	if err != nil {
		return time.Time{}, err
	}
	asked := s.clock.Clock.Now()
	answer, err := master.Time(ctx).Result()
	if err == nil {
		s.clock.correct(asked, answer)
	}
	return answer, err
}

// Ping implements store.Store. It tries a write that changes nothing, on each shard that has a partition.
func (s *Store) Ping(ctx context.Context) error {
	found := s.condition.Load()
	pipe := s.client.Pipeline()
	for _, key := range append([]string{s.key(identityKey)}, found.marks...) {
		pipe.SetXX(ctx, key+":absent", "", 0)
	}
	_, err := pipe.Exec(ctx)
	var lately error
	if last := s.refusal.Load(); last != nil && time.Since(last.at) < refusalMemory {
		lately = last.err
	}
	return cmp.Or(found.loss, found.eviction, failure(err), lately)
}

// lackOfRoom returns the trouble behind Redis's refusal of a write, or nil.
// Inside a script, older versions put their own words before the code.
func lackOfRoom(err error) *store.Trouble {
	switch {
	case !isRefusal(err):
	case strings.Contains(err.Error(), "OOM "):
		return store.ErrMemoryFull
	case strings.Contains(err.Error(), "MISCONF "):
		return store.ErrNotSaving
	}
	return nil
}

func (s *Store) isCluster() bool {
	_, cluster := s.client.(*redis.ClusterClient)
	return cluster
}

func nameTrouble(err error) error {
	if trouble := lackOfRoom(err); trouble != nil {
		return fmt.Errorf("%w (%w)", trouble, err)
	}
	return err
}
