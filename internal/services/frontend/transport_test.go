package frontend

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// transport makes any call, which it knows by the type of its request. A stream is open when start returns.
type transport interface {
	start(ctx context.Context, credential string, request proto.Message) (next replies, err error)
}

// replies returns a call's reply or a stream's next event, and then io.EOF.
type replies func() (proto.Message, error)

// methods has every call of lineup.v1, by the name of its request.
var methods = sync.OnceValue(func() map[protoreflect.FullName]protoreflect.MethodDescriptor {
	all := map[protoreflect.FullName]protoreflect.MethodDescriptor{}
	protoregistry.GlobalFiles.RangeFilesByPackage("lineup.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			for calls, m := file.Services().Get(s).Methods(), 0; m < calls.Len(); m++ {
				if all[calls.Get(m).Input().FullName()] != nil {
					panic("two calls share the request " + calls.Get(m).Input().FullName())
				}
				all[calls.Get(m).Input().FullName()] = calls.Get(m)
			}
		}
		return true
	})
	return all
})

func methodOf(request proto.Message) protoreflect.MethodDescriptor {
	return methods()[proto.MessageName(request)]
}

func newReply(method protoreflect.MethodDescriptor) proto.Message {
	kind, _ := protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())
	return kind.New().Interface()
}

type overGRPC struct{ conn *grpc.ClientConn }

func (g overGRPC) start(ctx context.Context, credential string, request proto.Message) (replies, error) {
	if credential != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+credential)
	}
	method := methodOf(request)
	stream, err := g.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()))
	if err != nil {
		return nil, err
	}
	_ = stream.SendMsg(request) // RecvMsg has the cause of a failure.
	if header, _ := stream.Header(); header == nil {
		if err := stream.RecvMsg(newReply(method)); !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return func() (proto.Message, error) {
		reply := newReply(method)
		return reply, stream.RecvMsg(reply)
	}, nil
}

type route struct{ verb, path string }

var routes = sync.OnceValue(func() map[string]route {
	text, err := os.ReadFile("../../../api/lineup/v1/routes.yaml")
	if err != nil {
		panic(err)
	}
	all := map[string]route{}
	for _, rule := range regexp.MustCompile(`selector: (\S+), (\w+): "(.+?)"`).FindAllStringSubmatch(string(text), -1) {
		all[rule[1]] = route{strings.ToUpper(rule[2]), rule[3]}
	}
	return all
})

type overHTTP struct {
	url    string
	client *http.Client
}

// request puts each field where the call's route wants it.
func (h overHTTP) request(ctx context.Context, credential string, message proto.Message) (*http.Request, error) {
	to, rest, query := routes()[string(methodOf(message).FullName())], proto.Clone(message).ProtoReflect(), url.Values{}
	for field, value := range message.ProtoReflect().Range {
		switch slot := "{" + field.TextName() + "}"; {
		case strings.Contains(to.path, slot):
			to.path = strings.Replace(to.path, slot, url.PathEscape(value.String()), 1)
			rest.Clear(field)
		case field.IsList() && field.Kind() == protoreflect.StringKind:
			for i := range value.List().Len() {
				query.Add(field.TextName(), value.List().Get(i).String())
			}
		case field.Kind() == protoreflect.MessageKind && field.Message().FullName() == "google.protobuf.Timestamp":
			query.Set(field.TextName(), strings.Trim(protojson.Format(value.Message().Interface()), `"`))
		default:
			query.Set(field.TextName(), value.String())
		}
	}
	var body []byte
	if to.verb == http.MethodPost || to.verb == http.MethodPut {
		var err error
		if body, err = (protojson.MarshalOptions{UseProtoNames: true}).Marshal(rest.Interface()); err != nil {
			return nil, err
		}
	} else if len(query) > 0 {
		to.path += "?" + query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, to.verb, h.url+to.path, bytes.NewReader(body))
	if err == nil && credential != "" {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	return request, err
}

func (h overHTTP) start(ctx context.Context, credential string, message proto.Message) (replies, error) {
	request, err := h.request(ctx, credential, message)
	if err != nil {
		return nil, err
	}
	response, err := h.client.Do(request)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { response.Body.Close() })
	if response.Header.Get("Content-Type") == "text/event-stream" {
		return readEvents(bufio.NewReader(response.Body), methodOf(message)), nil
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		err := parseError(body)
		if refused := apierror.From(err); refused != nil && response.StatusCode != runtime.HTTPStatusFromCode(refused.Code) {
			return nil, fmt.Errorf("HTTP status %d for %s", response.StatusCode, body)
		}
		return nil, err
	}
	return func() (proto.Message, error) {
		reply := newReply(methodOf(message))
		return reply, protojson.Unmarshal(body, reply)
	}, nil
}

func readEvents(lines *bufio.Reader, method protoreflect.MethodDescriptor) replies {
	return func() (proto.Message, error) {
		for fields := map[string]string{}; ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return nil, err
			}
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
			switch fields[name] = value; {
			case line != "\n" || fields["data"] == "":
			case fields["event"] == "error":
				return nil, parseError([]byte(fields["data"]))
			default:
				event := newReply(method)
				err := protojson.Unmarshal([]byte(fields["data"]), event)
				if err == nil && fields["id"] != idOf(event) {
					err = fmt.Errorf("event %s has the id %q", idOf(event), fields["id"])
				}
				return event, err
			}
		}
	}
}

func idOf(event proto.Message) string {
	if event, ok := event.(*lineupv1.PlayerEvent); ok {
		return event.Cursor
	}
	return fmt.Sprint(numberOf(event))
}

func numberOf(event proto.Message) uint64 {
	return event.ProtoReflect().Get(event.ProtoReflect().Descriptor().Fields().ByName("number")).Uint()
}

func parseError(body []byte) error {
	var described lineupv1.Error
	if err := protojson.Unmarshal(body, &described); err != nil {
		return fmt.Errorf("%q is no error body: %w", body, err)
	}
	return &apierror.Error{Kind: apierror.Kind{Code: codes.Code(described.Code), Reason: described.Reason}, Message: described.Message, Metadata: described.Metadata}
}

// try returns a call's reply, or a stream's first event.
func (r *rig) try(via transport, credential string, request proto.Message) (proto.Message, error) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	next, err := via.start(ctx, credential, request)
	if err != nil {
		return nil, err
	}
	return next()
}

func call[Reply proto.Message](r *rig, via transport, credential string, request proto.Message) Reply {
	r.Helper()
	reply, err := r.try(via, credential, request)
	if err != nil {
		r.Fatalf("%s: %v", methodOf(request).Name(), err)
	}
	return reply.(Reply)
}

// do makes a call that must succeed, to set a scene.
func (r *rig) do(credential string, request proto.Message) {
	r.Helper()
	call[proto.Message](r, r.grpc, credential, request)
}

func (r *rig) refused(via transport, credential string, request proto.Message, reason string) apierror.Error {
	r.Helper()
	_, err := r.try(via, credential, request)
	return r.wantReason(string(methodOf(request).Name()), err, reason)
}

func (r *rig) wantReason(what string, err error, reason string) apierror.Error {
	r.Helper()
	refused := apierror.From(err)
	if refused == nil {
		refused = &apierror.Error{}
	}
	if refused.Reason != reason {
		r.Errorf("%s: got %s (%.300v), want %s", what, refused.Reason, err, reason)
	}
	return *refused
}

// watcher is an open stream.
type watcher[Event proto.Message] struct {
	r          *rig
	credential string
	read       replies
	hangUp     func()
}

func watch[Event proto.Message](r *rig, via transport, credential string, request proto.Message) watcher[Event] {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	r.Cleanup(cancel)
	read, err := via.start(ctx, credential, request)
	r.check(err)
	return watcher[Event]{r, credential, read, cancel}
}

func (w watcher[Event]) next() Event {
	w.r.Helper()
	event, err := w.read()
	w.r.check(err)
	return event.(Event)
}

// rest reads to the end of the stream, and returns the error with which it ended, if any.
func (w watcher[Event]) rest() (events []Event, err error) {
	for {
		event, err := w.read()
		if errors.Is(err, io.EOF) {
			return events, nil
		}
		if err != nil {
			return events, err
		}
		events = append(events, event.(Event))
	}
}

func (w watcher[Event]) all() []Event {
	w.r.Helper()
	events, err := w.rest()
	w.r.check(err)
	return events
}
