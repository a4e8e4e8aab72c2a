package rpc

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/resolver"
)

// lookupPause is the least time from the answer to one lookup of a name to the next.
const lookupPause = time.Second

// promptDNS is gRPC's DNS resolver without its waits: 30 s between lookups, and up to two minutes while a name has no
// address. Either would prolong the restart of a headless Service. The first can be set only for a whole program and
// the second not at all, so each lookup is left to a new resolver, which makes its first at once.
type promptDNS struct{ resolver.Builder }

func (dns promptDNS) Build(target resolver.Target, conn resolver.ClientConn, options resolver.BuildOptions) (resolver.Resolver, error) {
	r := &promptResolver{ClientConn: conn, answered: make(chan struct{}, 1), wanted: make(chan struct{}, 1)}
	current, err := dns.Builder.Build(target, r, options)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	r.stop = stop
	r.running.Go(func() {
		defer func() { current.Close() }()
		for await(ctx, r.answered) && await(ctx, time.After(lookupPause)) && await(ctx, r.wanted) {
			current.Close()
			if next, err := dns.Builder.Build(target, r, options); err == nil {
				current = next
			} else {
				r.ReportError(err)
			}
		}
	})
	return r, nil
}

// promptResolver stands between a connection and its DNS resolvers.
type promptResolver struct {
	resolver.ClientConn
	answered, wanted chan struct{}
	stop             context.CancelFunc
	running          sync.WaitGroup
}

// ResolveNow is called by gRPC whenever a connection ends or cannot be made.
func (r *promptResolver) ResolveNow(resolver.ResolveNowOptions) { signal(r.wanted) }

func (r *promptResolver) Close() {
	r.stop()
	r.running.Wait()
}

// UpdateState never returns an error, which would have the DNS resolver try again by itself.
func (r *promptResolver) UpdateState(state resolver.State) error {
	if r.ClientConn.UpdateState(state) != nil {
		signal(r.wanted)
	}
	signal(r.answered)
	return nil
}

func (r *promptResolver) ReportError(err error) {
	r.ClientConn.ReportError(err)
	signal(r.wanted)
	signal(r.answered)
}

func signal(flag chan<- struct{}) {
	select {
	case flag <- struct{}{}:
	default:
	}
}

// await reports whether something came before ctx ended.
func await[T any](ctx context.Context, c <-chan T) bool {
	select {
	case <-c:
		return true
	case <-ctx.Done():
		return false
	}
}
