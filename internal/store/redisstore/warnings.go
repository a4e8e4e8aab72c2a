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

// Warnings says, in plain words, how Redis's settings could make it evict or forget data.
// It reads INFO, which hosted services allow even where they disable CONFIG.
func (s *Store) Warnings(ctx context.Context) []string {
	var (
		mu       sync.Mutex
		warnings []string
	)
	inspect := func(ctx context.Context, master *redis.Client) error {
		info, err := master.Info(ctx).Result()
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, warningsFor(info, s.waitReplicas)...)
		return nil
	}
	var err error
	switch client := s.client.(type) {
	case *redis.ClusterClient:
		err = client.ForEachMaster(ctx, inspect)
	case *redis.Client:
		err = inspect(ctx, client)
	}
	if err != nil {
		warnings = append(warnings, fmt.Sprintf(
			"Redis's settings could not be read (%v). Make sure that maxmemory-policy is noeviction and appendonly is yes.", err))
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

func warningsFor(info string, waitReplicas int) []string {
	fields := map[string]string{}
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	var warnings []string
	// The volatile policies evict only keys that expire, and Lineup has none.
	if policy := fields["maxmemory_policy"]; strings.HasPrefix(policy, "allkeys-") {
		warnings = append(warnings, fmt.Sprintf(
			"Redis may evict ratings and tickets when it is full, because maxmemory-policy is %s. Set it to noeviction.", policy))
	}
	if fields["aof_enabled"] == "0" {
		warnings = append(warnings,
			"Redis keeps no append-only file, so a restart forgets every rating since its last snapshot, if it has one. Set appendonly to yes.")
	}
	if replicas, err := strconv.Atoi(fields["connected_slaves"]); err == nil && replicas < waitReplicas {
		warnings = append(warnings, fmt.Sprintf(
			"Redis has %d replicas connected, and results must wait for %d. They will fail until it has enough.", replicas, waitReplicas))
	}
	return warnings
}
