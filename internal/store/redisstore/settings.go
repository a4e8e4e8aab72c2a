package redisstore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// settings are the fields of one server's INFO.
type settings map[string]string

const policyField = "maxmemory_policy"

// readSettings returns those of each master that answers. Hosted services allow INFO even where they disable CONFIG,
// so CONFIG is asked only for a policy that INFO does not give. What a server refuses to tell is left out.
func (s *Store) readSettings(ctx context.Context, sections ...string) (all []settings, err error) {
	var mu sync.Mutex
	read := func(ctx context.Context, master *redis.Client) error {
		info, err := master.Info(ctx, sections...).Result()
		if err != nil && !isRefusal(err) {
			return err
		}
		fields := settings{}
		for line := range strings.Lines(info) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
			fields[name] = value
		}
		if fields[policyField] == "" {
			fields[policyField] = master.ConfigGet(ctx, "maxmemory-policy").Val()["maxmemory-policy"]
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, fields)
		return nil
	}
	switch client := s.client.(type) {
	case *redis.ClusterClient:
		err = client.ForEachMaster(ctx, read)
	case *redis.Client:
		err = read(ctx, client)
	}
	return all, err
}

// evictingPolicy returns a master's policy that lets it evict Lineup's keys, if any has one.
func (s *Store) evictingPolicy(ctx context.Context) (string, error) {
	all, err := s.readSettings(ctx, "memory")
	for _, fields := range all {
		// The volatile policies evict only keys that expire, and Lineup has none.
		if policy := fields[policyField]; policy != "" && policy != "noeviction" && !strings.HasPrefix(policy, "volatile-") {
			return policy, nil
		}
	}
	return "", err
}

// Warnings says, in plain words, how Redis could come to forget or refuse data.
func (s *Store) Warnings(ctx context.Context) (warnings []string) {
	all, err := s.readSettings(ctx)
	if err != nil {
		warnings = append(warnings, fmt.Sprintf("Redis's settings could not be read (%v).", err))
	}
	for _, fields := range all {
		warnings = append(warnings, fields.warnings(s.waitReplicas)...)
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

func (fields settings) warnings(waitReplicas int) (warnings []string) {
	if fields[policyField] == "" {
		warnings = append(warnings,
			"Redis's settings could not be read with INFO or CONFIG. Make sure that maxmemory-policy is noeviction and appendonly is yes.")
	}
	if fields["aof_enabled"] == "0" {
		warnings = append(warnings,
			"Redis keeps no append-only file, so a restart forgets every rating since its last snapshot, if it has one. Set appendonly to yes.")
	}
	if replicas, err := strconv.Atoi(fields["connected_slaves"]); err == nil && replicas < waitReplicas {
		warnings = append(warnings, fmt.Sprintf(
			"Redis has %d replicas connected, and results must wait for %d. They will fail until it has enough.", replicas, waitReplicas))
	}
	// A Redis that makes room by evicting another program's keys is always near its limit.
	used, _ := strconv.ParseFloat(fields["used_memory"], 64)
	if limit, _ := strconv.ParseFloat(fields["maxmemory"], 64); limit > 0 && used > 0.95*limit && (fields[policyField] == "noeviction" || fields["evicted_keys"] == "0") {
		warnings = append(warnings, "Redis is nearly full: it uses over 95% of its maxmemory, and refuses writes at the limit. Raise maxmemory.")
	}
	return warnings
}
