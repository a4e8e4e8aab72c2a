package client

import (
	"context"
	"errors"
	"sync"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// link carries the generated clients' calls. It can move on to a new connection, since gRPC takes half a minute to
// give up on one that has gone silent, and would send every retry down it.
type link struct {
	address string
	signer  signer

	mu      sync.Mutex
	current *grpc.ClientConn
	// users counts the calls on each open connection, and one more for the current one. It is nil once the link is closed.
	users map[*grpc.ClientConn]int
}

func newLink(address string, options Options) (*link, error) {
	conn, err := rpc.Dial(address, options.TLS)
	if err != nil {
		return nil, err
	}
	return &link{
		address: address, signer: signer{options: options, fetching: make(chan struct{}, 1)},
		current: conn, users: map[*grpc.ClientConn]int{conn: 1},
	}, nil
}

func (l *link) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	ctx, conn, ended, err := l.begin(ctx)
	if err != nil {
		return err
	}
	err = conn.Invoke(ctx, method, request, reply, options...)
	ended(err)
	return err
}

func (l *link) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, conn, ended, err := l.begin(ctx)
	if err != nil {
		return nil, err
	}
	return conn.NewStream(ctx, desc, method, append([]grpc.CallOption{grpc.OnFinish(ended)}, options...)...)
}

func (l *link) begin(ctx context.Context) (_ context.Context, _ *grpc.ClientConn, ended func(error), _ error) {
	ctx, tellSigner, err := l.signer.sign(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	conn := l.current
	if l.users != nil {
		l.users[conn]++
	}
	return ctx, conn, func(err error) {
		tellSigner(err)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.release(conn)
	}, nil
}

func (l *link) release(conn *grpc.ClientConn) {
	if l.users == nil {
		return
	}
	if l.users[conn]--; l.users[conn] == 0 {
		delete(l.users, conn)
		go conn.Close() // This may be one of gRPC's goroutines, for which Close waits.
	}
}

func (l *link) inUse() *grpc.ClientConn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

// replace sends later calls over a new connection. Those on the suspect one go on, since it may only be slow.
func (l *link) replace(suspect *grpc.ClientConn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.users == nil || l.current != suspect {
		return
	}
	// Only a bad address fails, and this one has been dialled before.
	if conn, err := rpc.Dial(l.address, l.signer.options.TLS); err == nil {
		l.current, l.users[conn] = conn, 1
		l.release(suspect)
	}
}

func (l *link) close() (err error) {
	l.mu.Lock()
	open := l.users
	l.users = nil
	l.mu.Unlock()
	for conn := range open {
		err = errors.Join(err, conn.Close())
	}
	return err
}
