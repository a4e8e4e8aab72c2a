package gateway

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
)

// writeTimeout hangs up on a client that has stopped reading. It can resume.
const writeTimeout = 30 * time.Second

// streamHandler serves a streaming call as server-sent events.
func (s *services) streamHandler(method string) runtime.HandlerFunc {
	stream, info := s.streams[method], &grpc.StreamServerInfo{FullMethod: method, IsServerStream: true}
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		events := &eventStream{
			ctx:    metadata.NewIncomingContext(r.Context(), metadata.Pairs("authorization", r.Header.Get("Authorization"))),
			writer: w, request: r, path: path, keepAlive: s.options.KeepAlive,
		}
		events.finish(s.options.GuardStream(stream.service, events, info, stream.handle))
	}
}

// eventStream is the server's side of a gRPC stream, written to an HTTP response.
type eventStream struct {
	ctx       context.Context
	request   *http.Request
	path      map[string]string
	keepAlive time.Duration

	// mu keeps the keep-alives apart from the events, and from the end of the response.
	mu     sync.Mutex
	writer http.ResponseWriter
	// quiet is nil until the response has begun.
	quiet    *time.Timer
	finished bool
}

func (e *eventStream) Context() context.Context  { return e.ctx }
func (*eventStream) SetHeader(metadata.MD) error { return nil }
func (*eventStream) SetTrailer(metadata.MD)      {}

func (e *eventStream) SendHeader(metadata.MD) error { return e.write(": open\n\n") }

// RecvMsg builds the request from the path and the query.
func (e *eventStream) RecvMsg(into any) error {
	query := e.request.URL.Query()
	// A browser reconnects to the same URL, so the header is the newer of the two.
	if last := e.request.Header.Get("Last-Event-ID"); last != "" {
		query.Set("after", last)
	}
	for name, value := range e.path {
		query.Set(name, value)
	}
	received := into.(proto.Message)
	if err := checkQuery(e.request, received); err != nil {
		return err
	}
	parsed := received.ProtoReflect().New().Interface()
	if err := runtime.PopulateQueryParameters(parsed, query, utilities.NewDoubleArray(nil)); err != nil {
		return malformed.Errorf("%v", err)
	}
	return transfer(received, parsed)
}

// SendMsg gives each event its number as its id, which is what a browser resumes from.
func (e *eventStream) SendMsg(message any) error {
	event := message.(proto.Message).ProtoReflect()
	data, err := toJSON.Marshal(event.Interface())
	if err != nil {
		return err
	}
	number := event.Get(event.Descriptor().Fields().ByName("number")).Uint()
	return e.write(fmt.Sprintf("id: %d\ndata: %s\n\n", number, data))
}

func (e *eventStream) write(text string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.finished {
		return nil
	}
	if e.quiet == nil {
		e.writer.Header().Set("Content-Type", "text/event-stream")
		e.writer.Header().Set("X-Accel-Buffering", "no")
		// A failed keep-alive needs no handling, since a broken connection also ends the request's context.
		e.quiet = time.AfterFunc(e.keepAlive, func() { _ = e.write(": keep-alive\n\n") })
	}
	e.quiet.Reset(e.keepAlive)
	control := http.NewResponseController(e.writer)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // A writer with no deadlines has no connection to hold.
	defer control.SetWriteDeadline(time.Time{})                //nolint:errcheck // as above
	if _, err := e.writer.Write([]byte(text)); err != nil {
		return err
	}
	return control.Flush()
}

func (e *eventStream) finish(err error) {
	e.mu.Lock()
	begun := e.quiet != nil
	e.mu.Unlock()
	switch {
	case err != nil && !begun:
		writeError(e.writer, err)
	case err != nil:
		data, _ := toJSON.Marshal(describe(err)) // An Error always has a JSON form.
		_ = e.write(fmt.Sprintf("event: error\ndata: %s\n\n", data))
	case !begun && e.request.Header.Get("Last-Event-ID") != "":
		// This is the one answer that stops a browser from reconnecting to a stream that is over.
		e.writer.WriteHeader(http.StatusNoContent)
	default:
		_ = e.write(": end\n\n")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.finished = true
	if e.quiet != nil {
		e.quiet.Stop()
	}
}
