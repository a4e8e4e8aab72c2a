package redisstore

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/lineup-mm/lineup/internal/store/redistest"
)

func TestASentinelWhoseMachineIsLostIsPassedOver(t *testing.T) {
	t.Parallel()
	group := redistest.StartSentinel(t)
	first := group.Sentinels[0]
	const timeout = 300 * time.Millisecond
	var lost atomic.Bool
	client := newSentinelClient(&redis.FailoverOptions{
		MasterName: "lineup", SentinelAddrs: []string{first.Addr}, Protocol: resp2, ContextTimeoutEnabled: true,
		// The timeouts are equal by default too. The pool is the default one of a machine with 64 cores.
		DialTimeout: timeout, ReadTimeout: timeout, PoolSize: 640,
		Dialer: func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == first.Addr && lost.Load() {
				ctx, cancel := context.WithTimeout(ctx, timeout)
				defer cancel()
				<-ctx.Done()
				return nil, &net.OpError{Op: "dial", Err: ctx.Err()}
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	})
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	reach := func(when string) {
		for err := client.Ping(ctx).Err(); err != nil; err = client.Ping(ctx).Err() {
			if ctx.Err() != nil {
				t.Fatalf("the master was not reached %s: %v", when, err)
			}
		}
	}
	// The client learns of the other sentinels from the first.
	reach("at first")

	lost.Store(true)
	first.Kill()
	if err := group.Master.Client().ClientKillByFilter(ctx, "TYPE", "normal").Err(); err != nil {
		t.Fatal(err)
	}
	reach("after the loss")
}
