package frontend

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// overSocket opens streams as a page does, with the token in the first message.
type overSocket struct{ overHTTP }

func (r *rig) socket() transport { return overSocket{r.http.(overHTTP)} }

func (s overSocket) start(ctx context.Context, credential string, message proto.Message) (replies, error) {
	request, err := s.request(ctx, "", message)
	if err != nil {
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, request.URL.String(), nil) //nolint:bodyclose // Dial does.
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.CloseNow() })
	if credential != "" {
		err = conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"token": %q}`, credential))
	}
	return func() (proto.Message, error) {
		_, text, err := conn.Read(ctx)
		if websocket.CloseStatus(err) == websocket.StatusNormalClosure {
			return nil, io.EOF
		} else if err != nil {
			return nil, err
		}
		if refusal := refusalIn(text); refusal != nil {
			return nil, refusal
		}
		event := newReply(methodOf(message))
		return event, protojson.Unmarshal(text, event)
	}, err
}

func refusalIn(text []byte) error {
	var last struct{ Error json.RawMessage }
	if err := json.Unmarshal(text, &last); err != nil || last.Error == nil {
		return err
	}
	return parseError(last.Error)
}

// dial returns no socket if the handshake is refused. Headers are names and values in turn.
func (r *rig) dial(path string, headers ...string) (conn *websocket.Conn, status int) {
	r.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{}}
	for i := 0; i < len(headers); i += 2 {
		options.HTTPHeader.Set(headers[i], headers[i+1])
	}
	options.Host = options.HTTPHeader.Get("Host")
	conn, response, err := websocket.Dial(r.Context(), r.url+path, options) //nolint:bodyclose // Dial does.
	if response == nil {
		r.Fatal(err)
		return nil, 0
	}
	if conn != nil {
		r.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, response.StatusCode
}

func (r *rig) receive(conn *websocket.Conn) (string, error) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	_, text, err := conn.Read(ctx)
	return string(text), err
}

const adasEvents = "/v1/players/ada/events"

func TestASocketSaysWhyItIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	greeting := func(token string) string { return fmt.Sprintf(`{"token": %q}`, token) }
	ada := greeting(r.token("ada"))
	for name, test := range map[string]struct {
		query  string
		sends  []string
		reason string
		code   websocket.StatusCode
	}{
		"a bare token":       {"", []string{r.token("ada")}, "MISSING_CREDENTIAL", 4401},
		"no token":           {"", []string{"{}"}, "MISSING_CREDENTIAL", 4401},
		"a wrong token":      {"", []string{greeting("nonsense")}, "INVALID_CREDENTIAL", 4401},
		"another's token":    {"", []string{greeting(r.token("bo"))}, "FORBIDDEN", 4403},
		"a token in the URL": {"?token=" + r.token("ada"), []string{ada}, "MALFORMED_REQUEST", 4400},
		"a wrong cursor":     {"?after=7", []string{ada}, "INVALID_FIELD", 4400},
		"a second message":   {"", []string{ada, ada}, "MALFORMED_REQUEST", 4400},
	} {
		conn, _ := r.dial(adasEvents + test.query)
		for _, text := range test.sends {
			r.check(conn.Write(t.Context(), websocket.MessageText, []byte(text)))
		}
		var refusal error
		for {
			text, err := r.receive(conn)
			if err != nil {
				same(r, "the close code for "+name, websocket.CloseStatus(err), test.code)
				break
			}
			if refusal == nil {
				refusal = refusalIn([]byte(text))
			}
		}
		r.wantReason(name, refusal, test.reason)
	}
}

func TestPagesOpenSocketsOnlyFromAllowedSites(t *testing.T) {
	t.Parallel()
	const game, other = "https://play.example.com", "https://other.example.com"
	allowGame := func(f *Frontend) { f.options.CORSOrigins = []string{game} }
	plain, keyed := newRig(t, withoutAuth, allowGame), newRig(t, allowGame)
	for name, test := range map[string]struct {
		*rig
		headers []string
		opens   bool
	}{
		"no page":                    {plain, nil, true},
		"its own page":               {plain, []string{"Origin", plain.url}, true},
		"a listed site":              {plain, []string{"Origin", game}, true},
		"another site":               {plain, []string{"Origin", other}, false},
		"a file":                     {plain, []string{"Origin", "null"}, false},
		"rebinding":                  {plain, []string{"Origin", "http://other.example.com", "Host", "other.example.com"}, false},
		"keys, and a listed site":    {keyed, []string{"Origin", game}, true},
		"keys, and another site":     {keyed, []string{"Origin", other}, false},
		"an engine that sets Origin": {keyed, []string{"Origin", other, "Authorization", "Bearer " + viewerKey}, true},
	} {
		_, status := test.dial(adasEvents, test.headers...)
		same(plain, name, status, map[bool]int{true: http.StatusSwitchingProtocols, false: http.StatusForbidden}[test.opens])
	}
}

func TestASocketThatNeedsNoGreetingBeginsAtOnceAndIsKeptAlive(t *testing.T) {
	t.Parallel()
	brisk := func(f *Frontend) { f.keepAlive = 5 * time.Millisecond }
	keyed := newRig(t, brisk)
	for r, headers := range map[*rig][]string{keyed: {"Authorization", "Bearer " + keyed.token("ada")}, newRig(t, withoutAuth, brisk): nil} {
		conn, _ := r.dial(adasEvents, headers...)
		text, err := r.receive(conn)
		r.check(err)
		same(r, "the first message has the status", strings.Contains(strings.ReplaceAll(text, " ", ""), `"player_id":"ada"`), true)
		r.check(conn.Write(t.Context(), websocket.MessageText, []byte(`{"token": "needless"}`)))
		for range 3 {
			text, err = r.receive(conn)
			r.check(err)
			same(r, "a keep-alive", text, "{}")
		}
	}
}

func TestASocketClosesWithItsStream(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ticket := r.queue("duel", "ada")
	r.do(backendKey, &lineupv1.CancelTicketRequest{Id: ticket})
	same(r, "the events", len(watch[proto.Message](r, r.socket(), r.token("ada"), &lineupv1.WatchTicketRequest{Id: ticket}).all()), 2)
}
