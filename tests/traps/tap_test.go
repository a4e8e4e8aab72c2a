package traps

import (
	"context"
	"path"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// tap notes the calls that the core answers, and loses the replies that it is told to.
type tap struct {
	mu    sync.Mutex
	calls []call
	// opened counts calls by method as they begin, so it has those that never end.
	opened map[string]int
	losing map[string]bool
	hooks  map[string]func()
}

type call struct {
	method  string
	request proto.Message
	replies []proto.Message
	err     error
	// allowed is how long the caller would wait. It is zero without a deadline.
	allowed      time.Duration
	began, ended time.Time
}

func newTap() *tap {
	return &tap{opened: map[string]int{}, losing: map[string]bool{}, hooks: map[string]func(){}}
}

func (t *tap) serverOptions() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(t.unary), grpc.ChainStreamInterceptor(t.stream)}
}

func (t *tap) begin(ctx context.Context, fullMethod string) *call {
	c := &call{method: path.Base(fullMethod), began: time.Now()}
	if deadline, ok := ctx.Deadline(); ok {
		c.allowed = deadline.Sub(c.began)
	}
	t.mu.Lock()
	t.opened[c.method]++
	hook := t.hooks[c.method]
	t.mu.Unlock()
	if hook != nil {
		hook()
	}
	return c
}

func (t *tap) end(c *call) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.ended = time.Now()
	t.calls = append(t.calls, *c)
	if t.losing[c.method] {
		return status.Error(codes.Internal, "the reply was lost")
	}
	return c.err
}

func (t *tap) unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	c := t.begin(ctx, info.FullMethod)
	c.request = proto.Clone(request.(proto.Message))
	reply, err := handle(ctx, request)
	if c.err = err; err == nil {
		c.replies = append(c.replies, proto.Clone(reply.(proto.Message)))
	}
	return reply, t.end(c)
}

func (t *tap) stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	c := t.begin(stream.Context(), info.FullMethod)
	c.err = handle(server, tappedStream{stream, c})
	return t.end(c)
}

type tappedStream struct {
	grpc.ServerStream
	call *call
}

func (s tappedStream) RecvMsg(message any) error {
	s.call.request = message.(proto.Message)
	return s.ServerStream.RecvMsg(message)
}

func (s tappedStream) SendMsg(message any) error {
	s.call.replies = append(s.call.replies, message.(proto.Message))
	return s.ServerStream.SendMsg(message)
}

// loseReplies has the core carry out every later call of a method, and answer with an error.
func (t *tap) loseReplies(method string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.losing[method] = true
}

// before runs a hook ahead of every later call of a method.
func (t *tap) before(method string, hook func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hooks[method] = hook
}

// callsOf returns the finished calls of some methods.
func (t *tap) callsOf(methods ...string) []call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.calls), func(c call) bool { return !slices.Contains(methods, c.method) })
}

func (t *tap) begun(method string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.opened[method]
}
