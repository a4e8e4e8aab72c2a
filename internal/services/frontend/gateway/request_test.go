package gateway

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// refusals returns a way to send requests to a gateway whose streams read their request, and whose other calls are never reached.
func refusals(t *testing.T) func(verb, path, body string, header ...string) *lineupv1.Error {
	handler, err := New(Options{
		LargestBody: 1 << 20,
		Register: func(r grpc.ServiceRegistrar) {
			for _, service := range []*grpc.ServiceDesc{
				&lineupv1.MatchmakingService_ServiceDesc, &lineupv1.PartyService_ServiceDesc, &lineupv1.GameServerService_ServiceDesc, &lineupv1.FeedService_ServiceDesc,
			} {
				r.RegisterService(service, nil)
			}
		},
		GuardStream: func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			return handle(service, stream)
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return func(verb, path, body string, header ...string) *lineupv1.Error {
		t.Helper()
		request, answer, refused := httptest.NewRequestWithContext(context.Background(), verb, path, strings.NewReader(body)), httptest.NewRecorder(), &lineupv1.Error{}
		if len(header) > 0 {
			request.Header.Set(header[0], header[1])
		}
		handler.ServeHTTP(answer, request)
		if err := protojson.Unmarshal(answer.Body.Bytes(), refused); err != nil || answer.Code != http.StatusBadRequest || refused.Reason != malformed.Reason {
			t.Errorf("%s %s %.80s: got %d %s", verb, path, body, answer.Code, answer.Body)
		}
		return refused
	}
}

func TestAValueThatCannotBeReadIsNamedWithWhatItMustBe(t *testing.T) {
	const whole, board = "must be a whole number, at most 2147483647 in size", "/v1/playlists/duel/leaderboard"
	send := refusals(t)
	for _, c := range []struct{ verb, path, body, field, fault string }{
		{"GET", board + "?season=abc", "", "season", whole},
		{"GET", board + "?season=", "", "season", whole},
		{"GET", board + "?pageSize=99999999999", "", "page_size", whole},
		{"GET", board + "?season=1&season=2", "", "season", "must be given only once"},
		{"GET", board + "?pageSize=1&page_size=2", "", "page_size", "must be given only once"},
		{"GET", "/v1/events?after=-1", "", "after", "must be a whole number from 0 to 18446744073709551615"},
		{"POST", "/v1/tickets", `{"playlists": "duel"}`, "playlists", "must be a list"},
		{"POST", "/v1/tickets", `{"playlists": ["a" , "b", 3, "c", 4]}`, "playlists[2]", "must be a string of UTF-8"},
		{"POST", "/v1/tickets", `{"playlists": [` + strings.Repeat(`"",`, 10_000) + `1]}`, "playlists[10000]", "must be a string of UTF-8"},
		{"POST", "/v1/tickets", `{"requestId": 7}`, "request_id", "must be a string of UTF-8"},
		{"POST", "/v1/tickets", `{"requestId": "a", "request_id": "b"}`, "request_id", "must be given only once"},
		{"POST", "/v1/tickets", `{"players": [{}, null]}`, "players[1]", "must be a JSON object"},
		{"POST", "/v1/tickets", `{"players": [{"id": "\ud800"}]}`, "players[0].id", "must be a string of UTF-8"},
		{"POST", "/v1/tickets", `{"players": [{"rating": 1}]}`, "players[0].rating", "unknown field"},
		{"POST", "/v1/tickets", `{"players": [{"latency": [30]}]}`, "players[0].latency", "must be a JSON object"},
		{"POST", "/v1/tickets", `{"players": [{"latency": {"eu": 30, "us": "far", "sa": 1}}]}`, "players[0].latency.us", "must be a number"},
		{"POST", "/v1/tickets", `{"players": [{"latency": {"eu": 30, "eu": 40}}]}`, "players[0].latency", "must have keys of UTF-8, and each only once"},
		{"POST", "/v1/tickets", "{\"players\": [{\"latency\": {\"\xff\": 30}}]}", "players[0].latency", "must have keys of UTF-8, and each only once"},
		{"PUT", "/v1/players/ada/cooldown", `{"duration": "5m"}`, "duration", `must be a duration in seconds, such as "90s"`},
		{"PUT", "/v1/players/ada/ban", `{"until": "tomorrow"}`, "until", `must be a time with its zone, such as "2026-03-01T18:00:00Z"`},
	} {
		if got := send(c.verb, c.path, c.body); got.Message != c.field+": "+c.fault || got.Metadata["field"] != c.field {
			t.Errorf("%s %s %.80s: got %v, want %s: %s", c.verb, c.path, c.body, got, c.field, c.fault)
		}
	}
	if got := send("POST", "/v1/tickets", "[]"); got.Message != "the body must be a JSON object" {
		t.Errorf("a list for a body gives %v", got)
	}
	if got := send("GET", board+"?season=%zz", ""); !strings.Contains(got.Message, "it must be name=value pairs") {
		t.Errorf("a stray percent sign gives %v", got)
	}
	if got := send("GET", "/v1/tickets/t/events", "", "Last-Event-ID", "abc"); got.Metadata["field"] != "after" || !strings.Contains(got.Message, "Last-Event-ID") {
		t.Errorf("a word for an event's id gives %v", got)
	}
}

func TestEveryFieldOfEveryRouteIsNamedWhenItsTypeIsWrong(t *testing.T) {
	routes, err := os.ReadFile("../../../../api/lineup/v1/routes.yaml")
	if err != nil {
		t.Fatal(err)
	}
	send, tried := refusals(t), 0
	for _, route := range regexp.MustCompile(`selector: (\S+), (\w+): "(.*?)"`).FindAllStringSubmatch(string(routes), -1) {
		method, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(route[1]))
		if err != nil {
			t.Fatal(err)
		}
		verb, fields := strings.ToUpper(route[2]), method.(protoreflect.MethodDescriptor).Input().Fields()
		for i := range fields.Len() {
			field, path, body := fields.Get(i), regexp.MustCompile(`\{.*?\}`).ReplaceAllString(route[3], "x"), ""
			name, isText := field.TextName(), field.Kind() == protoreflect.StringKind
			switch {
			case strings.Contains(route[3], "{"+name+"}") && !isText:
				// The path has an x in its place.
			case (verb == "POST" || verb == "PUT") && isText:
				body = `{"` + name + `": 1}`
			case verb == "POST" || verb == "PUT":
				body = `{"` + name + `": "a b!"}`
			case isText:
				continue
			default:
				path += "?" + name + "=abc"
			}
			tried++
			if got := send(verb, path, body); got.Metadata["field"] != name || !strings.HasPrefix(got.Message, name+": must be ") {
				t.Errorf("%s %s %s: got %v", verb, path, body, got)
			}
		}
	}
	if tried < 80 {
		t.Errorf("only %d fields were tried", tried)
	}
}
