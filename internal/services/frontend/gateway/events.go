package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// writeTimeout hangs up on a client that has stopped reading. It can resume.
const writeTimeout = 30 * time.Second

// streamHandler serves a streaming call as server-sent events, or over a WebSocket if the request asks for one.
func (s *services) streamHandler(method string) runtime.HandlerFunc {
	stream, info := s.streams[method], &grpc.StreamServerInfo{FullMethod: method, IsServerStream: true}
	serve := func(to grpc.ServerStream) error {
		return s.options.GuardStream(stream.service, to, info, stream.handle)
	}
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		call := streamCall{request: r, path: path}
		if wantsSocket(r) {
			s.serveSocket(w, call, serve)
			return
		}
		call.ctx = withAuthorization(r.Context(), r.Header.Get("Authorization"))
		events := &eventStream{streamCall: call, writer: w}
		events.finish(serve(events))
	}
}

func withAuthorization(ctx context.Context, authorization string) context.Context {
	return metadata.NewIncomingContext(ctx, metadata.Pairs("authorization", authorization))
}

// streamCall is the half of a gRPC stream that comes from an HTTP request.
type streamCall struct {
	ctx     context.Context
	request *http.Request
	path    map[string]string
}

func (e *streamCall) Context() context.Context  { return e.ctx }
func (*streamCall) SetHeader(metadata.MD) error { return nil }
func (*streamCall) SetTrailer(metadata.MD)      {}

// RecvMsg builds the request from the path and the query.
func (e *streamCall) RecvMsg(into any) error {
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

// eventStream is the server's side of a gRPC stream, written to an HTTP response.
type eventStream struct {
	streamCall
	writer http.ResponseWriter
	begun  bool
}

func (e *eventStream) SendHeader(metadata.MD) error { return e.write(": open\n\n") }

// SendMsg gives each event its number or its cursor as its id, which is what a browser resumes from.
func (e *eventStream) SendMsg(message any) error {
	event := message.(proto.Message).ProtoReflect()
	if isKeepAlive(event) {
		return e.write(": keep-alive\n\n")
	}
	data, err := toJSON.Marshal(event.Interface())
	if err != nil {
		return err
	}
	fields := event.Descriptor().Fields()
	id := event.Get(cmp.Or(fields.ByName("number"), fields.ByName("cursor")))
	return e.write(fmt.Sprintf("id: %v\ndata: %s\n\n", id, data))
}

// isKeepAlive reports whether an event has nothing, or nothing but a number.
func isKeepAlive(event protoreflect.Message) bool {
	bare := true
	event.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		bare = field.Name() == "number"
		return bare
	})
	return bare
}

func (e *eventStream) write(text string) error {
	if !e.begun {
		e.begun = true
		e.writer.Header().Set("Content-Type", "text/event-stream")
		e.writer.Header().Set("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(e.writer)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // A writer with no deadlines has no connection to hold.
	defer control.SetWriteDeadline(time.Time{})                //nolint:errcheck // as above
	if _, err := e.writer.Write([]byte(text)); err != nil {
		return err
	}
	return control.Flush()
}

func (e *eventStream) finish(err error) {
	switch {
	case err != nil && !e.begun:
		writeError(e.writer, err)
	case err != nil:
		data, _ := toJSON.Marshal(describe(err)) // An Error always has a JSON form.
		_ = e.write(fmt.Sprintf("event: error\ndata: %s\n\n", data))
	case !e.begun && e.request.Header.Get("Last-Event-ID") != "":
		// This is the one answer that stops a browser from reconnecting to a stream that is over.
		e.writer.WriteHeader(http.StatusNoContent)
	default:
		_ = e.write(": end\n\n")
	}
}
