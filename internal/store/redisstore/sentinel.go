package redisstore

import (
	"cmp"
	"context"
	"net"

	"github.com/redis/go-redis/v9"
)

// newSentinelClient returns a client of the master that moves on from a sentinel whose machine is lost.
func newSentinelClient(options *redis.FailoverOptions) *redis.Client {
	// Each further attempt would be a further timeout before another sentinel is asked. Commands retry in any case.
	options.DialerRetries = cmp.Or(options.DialerRetries, 1)
	client := redis.NewFailoverClient(options)
	client.AddHook(finishDials{})
	return client
}

// finishDials lets a dial run on when its time is up. A dial begins by asking a sentinel for the master, and go-redis
// gives a sentinel up only if that call fails before the dial's deadline, which it does not when packets are dropped.
type finishDials struct{}

func (finishDials) DialHook(dial redis.DialHook) redis.DialHook {
	type outcome struct {
		conn net.Conn
		err  error
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		done := make(chan outcome)
		go func() {
			// go-redis's own timeouts bound each step of it.
			conn, err := dial(context.WithoutCancel(ctx), network, address)
			select {
			case done <- outcome{conn, err}:
			case <-ctx.Done():
				if err == nil {
					_ = conn.Close()
				}
			}
		}()
		select {
		case dialed := <-done:
			return dialed.conn, dialed.err
		case <-ctx.Done():
			return nil, &net.OpError{Op: "dial", Net: network, Err: ctx.Err()}
		}
	}
}

func (finishDials) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (finishDials) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
