package redisstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Three things show that Redis has lost data. The deployment's identity is gone, or is younger than a process knew it.
// A partition's mark, which holds the identity's birth, is gone: every commit checks it, so none lands in an emptied
// Redis between two looks. Or a Cluster, whose shards are lost one at a time, lists a partition that has no mark.

// KEYS: the key. ARGV: what it must hold, or * for anything, and its new value.
// It deletes first, because a full Redis refuses a script only at its first write.
var replaceScript = redis.NewScript(`
if ARGV[1] ~= '*' and (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then
  return 0
end
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], ARGV[2])
return 1`)

// The keys of the deployment as a whole. They share a hash tag.
const (
	formatKey     = "format"
	identityKey   = "identity"
	partitionsKey = "partitions"
)

func (s *Store) key(name string) string { return "lineup:{" + s.deployment + "}" + name }

func (s *Store) sight(ctx context.Context) (sighting, error) {
	// In this order, an emptying between the two cannot pass for a store that has a format and no identity.
	pipe := s.client.Pipeline()
	stored, formats := pipe.Get(ctx, s.key(identityKey)), pipe.Exists(ctx, s.key(formatKey))
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return sighting{}, err
	}
	found, ok := parseIdentity(stored.Val())
	if !ok {
		return sighting{}, fmt.Errorf("it is not a Lineup store: the key %s holds no identity", s.key(identityKey))
	}
	now, err := s.readClock(ctx)
	return sighting{found, formats.Val() > 0, now}, errors.Join(formats.Err(), err)
}

// identify returns the store's identity, once Redis holds what this process can tell of it.
func (s *Store) identify(ctx context.Context, known identity) (identity, error) {
	for {
		seen, err := s.sight(ctx)
		if err != nil {
			return identity{}, err
		}
		right := seen.judge(known)
		if s.purpose == Looking && right.origin != lost {
			return seen.identity, nil
		}
		if s.purpose == Looking || right == seen.identity {
			return right, nil
		}
		if replaced, err := s.replaceIdentity(ctx, seen.identity, right); err != nil || replaced {
			return right, err
		}
	}
}

func (s *Store) replaceIdentity(ctx context.Context, old, with identity) (replaced bool, err error) {
	return replaceScript.Run(ctx, s.client, []string{s.key(identityKey)}, old.String(), with.String()).Bool()
}

// listedMarks returns the keys of the marks that a Cluster should have, and whether it has them all.
func (s *Store) listedMarks(ctx context.Context) (keys []string, whole bool, err error) {
	if !s.isCluster() {
		return nil, true, nil
	}
	if keys, err = s.client.SMembers(ctx, s.key(partitionsKey)).Result(); err != nil {
		return nil, false, err
	}
	pipe := s.client.Pipeline()
	for _, key := range keys {
		pipe.Get(ctx, key)
	}
	if _, err = pipe.Exec(ctx); errors.Is(err, redis.Nil) {
		return keys, false, nil
	}
	return keys, true, err
}

// mark lets commits into a partition that is new, unless it only looks new because the data is lost.
func (p *partition) mark(ctx context.Context) error {
	s, key := p.store, p.key(markKind, "")
	if err := s.look(ctx); err != nil {
		return err
	}
	found := s.condition.Load()
	if found.loss != nil {
		return found.loss
	}
	if err := replaceScript.Run(ctx, s.client, []string{key}, "*", found.born).Err(); err != nil || !s.isCluster() {
		return err
	}
	return s.client.SAdd(ctx, s.key(partitionsKey), key).Err()
}

// Corroborate finds a loss that no running process saw. If the store is taken to be new and nothing has been written
// to the partition, it asks the witness whether anything was. If so, the store is lost.
func (s *Store) Corroborate(ctx context.Context, partition string, witness func() bool) error {
	found := s.condition.Load().identity
	untouched := func() (bool, error) {
		marks, err := s.client.Exists(ctx, s.partition(partition).key(markKind, "")).Result()
		return err == nil && marks == 0, failure(err)
	}
	if doubtful, err := untouched(); !doubtful || found.origin != assumedNew || !witness() {
		return err
	}
	// What the witness saw may be the work of a replica that started a moment ago.
	if doubtful, err := untouched(); !doubtful {
		return err
	}
	if _, err := s.replaceIdentity(ctx, found, identity{found.born, lost}); err != nil {
		return failure(err)
	}
	return failure(s.look(ctx))
}

// Accept makes whatever Redis now holds the deployment's data, for every process, and reports whether they had
// stopped for a loss. It deletes none of it. The store must have been opened for Restoring.
func (s *Store) Accept(ctx context.Context) (wasLost bool, err error) {
	for replaced := false; !replaced; {
		if err := s.look(ctx); err != nil {
			return false, failure(err)
		}
		found := s.condition.Load()
		if found.loss != nil {
			return false, found.loss
		}
		wasLost = wasLost || found.origin == lost || found.shardLost
		// The list of partitions starts again, since a mark from an earlier birth is made and listed anew.
		if err := s.client.Del(ctx, s.key(partitionsKey)).Err(); err != nil {
			return false, failure(err)
		}
		if replaced, err = s.replaceIdentity(ctx, found.identity, identity{found.born + 1, accepted}); err != nil {
			return false, failure(err)
		}
	}
	return wasLost, nil
}
