package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/platform/auth"
)

const (
	// greetingTimeout keeps a client that never says who it is from holding a connection.
	greetingTimeout = 10 * time.Second
	// maxGreeting has room for any token that would fit in a header.
	maxGreeting = 64 << 10
	// refusedClose plus an error's HTTP status is the code that closes a socket. The 4000s are left to applications.
	refusedClose = 4000
)

func wantsSocket(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

// socketStream is the server's side of a gRPC stream, written to a WebSocket with an event in each text message.
type socketStream struct {
	streamCall
	conn *websocket.Conn
}

// serveSocket accepts the socket before it judges the call, since a page cannot read why a handshake failed.
func (s *services) serveSocket(w http.ResponseWriter, call streamCall, serve func(grpc.ServerStream) error) {
	conn, err := websocket.Accept(w, call.request, &websocket.AcceptOptions{InsecureSkipVerify: true}) // checkSite has seen to the origin.
	if err != nil {
		return // Accept has answered.
	}
	conn.SetReadLimit(maxGreeting)
	ctx, hungUp := context.WithCancel(call.request.Context())
	defer hungUp()
	socket, greeting := &socketStream{call, conn}, make(chan []byte, 1)
	go func() {
		defer hungUp()
		socket.listen(greeting)
	}()

	authorization := call.request.Header.Get("Authorization")
	if authorization == "" && !s.options.Anonymous {
		authorization, err = awaitToken(ctx, greeting)
	}
	if err == nil {
		socket.ctx = withAuthorization(ctx, authorization)
		err = serve(socket)
	}
	socket.finish(err)
}

// listen returns when the client has gone. It may send one message, whether or not its token is needed.
func (s *socketStream) listen(greeting chan<- []byte) {
	_, first, err := s.conn.Read(context.Background())
	if err != nil {
		return
	}
	greeting <- first
	if _, _, err := s.conn.Reader(context.Background()); err == nil {
		s.finish(malformed.Errorf("a WebSocket takes one message, with the token; make other calls over HTTP"))
	}
}

// awaitToken takes the credential from the first message, as a browser can set no header and a URL ends up in logs.
func awaitToken(ctx context.Context, greeting <-chan []byte) (authorization string, err error) {
	const form = `{"token": "..."}`
	select {
	case text := <-greeting:
		var first struct{ Token string }
		if json.Unmarshal(text, &first) != nil || first.Token == "" {
			return "", auth.MissingCredential.Errorf("with no Authorization header, the first message must be %s", form)
		}
		return "Bearer " + first.Token, nil
	case <-time.After(greetingTimeout):
		return "", auth.MissingCredential.Errorf("with no Authorization header, send %s within %v", form, greetingTimeout)
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (*socketStream) SendHeader(metadata.MD) error { return nil }

// SendMsg sends a keep-alive as an empty object, because a page is not told of pings.
func (s *socketStream) SendMsg(message any) error {
	event := message.(proto.Message)
	if isKeepAlive(event.ProtoReflect()) {
		return s.write([]byte("{}"))
	}
	data, err := toJSON.Marshal(event)
	if err != nil {
		return err
	}
	return s.write(data)
}

func (s *socketStream) write(text []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, text)
}

// finish closes the socket. If that fails, there is nobody left to tell.
func (s *socketStream) finish(err error) {
	if err == nil {
		_ = s.conn.Close(websocket.StatusNormalClosure, "")
		return
	}
	described := describe(err)
	data, _ := toJSON.Marshal(described) // An Error always has a JSON form.
	_ = s.write(fmt.Appendf(nil, `{"error":%s}`, data))
	_ = s.conn.Close(websocket.StatusCode(refusedClose+statusOf(described)), described.Reason)
}
