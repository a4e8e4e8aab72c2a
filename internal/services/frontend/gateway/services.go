package gateway

import (
	"context"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// services is a gRPC server and a connection to it in one, with no network between them.
type services struct {
	options Options
	calls   map[string]registered[grpc.MethodHandler]
	streams map[string]registered[grpc.StreamHandler]
}

type registered[H any] struct {
	service any
	handle  H
}

func newServices(options Options) *services {
	s := &services{options: options, calls: map[string]registered[grpc.MethodHandler]{}, streams: map[string]registered[grpc.StreamHandler]{}}
	options.Register(s)
	return s
}

func (s *services) RegisterService(description *grpc.ServiceDesc, service any) {
	prefix := "/" + description.ServiceName + "/"
	for _, method := range description.Methods {
		s.calls[prefix+method.MethodName] = registered[grpc.MethodHandler]{service, method.Handler}
	}
	for _, stream := range description.Streams {
		s.streams[prefix+stream.StreamName] = registered[grpc.StreamHandler]{service, stream.Handler}
	}
}

func (s *services) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	call := s.calls[method]
	// The credentials become incoming, so that they are not passed on to whatever the service calls.
	sent, _ := metadata.FromOutgoingContext(ctx)
	decode := func(received any) error { return transfer(received.(proto.Message), request.(proto.Message)) }
	if r, ok := ctx.Value(requestKey{}).(*http.Request); ok {
		if err := checkQuery(r, request.(proto.Message)); err != nil {
			return err
		}
	}
	answer, err := call.handle(call.service, metadata.NewIncomingContext(metadata.NewOutgoingContext(ctx, nil), sent), decode, s.options.GuardCall)
	if err == nil {
		proto.Merge(reply.(proto.Message), answer.(proto.Message))
	}
	return err
}

func (*services) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, status.Error(codes.Unimplemented, "this stream has no route for server-sent events")
}
