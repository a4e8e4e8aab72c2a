package frontend

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request to the rig exactly as it is written. Headers are names and values in turn.
func (r *rig) send(verb, path, body string, headers ...string) answer {
	r.Helper()
	request, err := http.NewRequestWithContext(r.Context(), verb, r.url+path, strings.NewReader(body))
	r.check(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.http.(overHTTP).client.Do(request)
	r.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.check(err)
	return answer{response.StatusCode, response.Header, string(text)}
}

const adasTicket = `{"playlists": ["duel"], "players": [{"id": "ada", "latency": {"eu": 30}}]}`

func TestMalformedHTTPIsRefused(t *testing.T) {
	t.Parallel()
	r, long := newRig(t, withoutAuth), strings.Repeat("x", 10_000)
	for _, bad := range []struct {
		verb, path, body string
		status           int
		reason, names    string
	}{
		{"POST", "/v1/tickets", `{"players": [{"id": "ada", "rating": 3000}]}`, 400, "MALFORMED_REQUEST", "rating"},
		{"POST", "/v1/tickets", `{"playlists": "duel"}`, 400, "MALFORMED_REQUEST", "playlists"},
		{"POST", "/v1/tickets", `{"request_id": 7}`, 400, "MALFORMED_REQUEST", "request"},
		{"POST", "/v1/tickets", `{"players": [null]}`, 400, "MALFORMED_REQUEST", "players[0]"},
		{"POST", "/v1/tickets", "{\"players\": [{\"id\": \"\xff\"}]}", 400, "MALFORMED_REQUEST", "UTF-8"},
		{"POST", "/v1/tickets", `{"` + long + `": 1}`, 400, "MALFORMED_REQUEST", "unknown field"},
		{"POST", "/v1/tickets", adasTicket + "{}", 400, "MALFORMED_REQUEST", "not JSON"},
		{"POST", "/v1/tickets", "playlists=duel", 400, "MALFORMED_REQUEST", "not JSON"},
		{"POST", "/v1/tickets", "", 400, "INVALID_FIELD", "playlists"},
		{"POST", "/v1/tickets?request_id=1", adasTicket, 400, "MALFORMED_REQUEST", "request_id"},
		{"POST", "/v1/tickets", adasTicket + strings.Repeat(" ", 1<<20+1-len(adasTicket)), 413, "BODY_TOO_LARGE", "1048576"},
		{"GET", "/v1/players/%FF", "", 400, "INVALID_FIELD", "player_id"},
		{"GET", "/v1/tickets/%FF/events", "", 400, "INVALID_FIELD", "id"},
		{"GET", "/v1/playlists/duel/ratings?player_ids=%FF", "", 400, "INVALID_FIELD", "player_ids"},
		{"GET", "/v1/playlists/duel/leaderboard?page_size=" + long, "", 400, "MALFORMED_REQUEST", "page_size"},
		{"DELETE", "/v1/tickets/t?player=ada", "", 400, "MALFORMED_REQUEST", "player"},
		{"GET", "/v1/events?after=-1", "", 400, "MALFORMED_REQUEST", "after"},
		{"GET", "/v1/events?aftr=1", "", 400, "MALFORMED_REQUEST", "aftr"},
		{"GET", "/v1/" + long, "", 404, "UNKNOWN_ROUTE", "/v1/x"},
		{"PUT", "/v1/tickets", adasTicket, 405, "WRONG_METHOD", "PUT"},
	} {
		r.changesNothing(bad.names, func() {
			got := r.send(bad.verb, bad.path, bad.body)
			refused := apierror.From(parseError([]byte(got.body)))
			if refused == nil || got.status != bad.status || refused.Reason != bad.reason || !strings.Contains(refused.Message, bad.names) || len(got.body) > 1500 {
				t.Errorf("%s %.40s %.40q: got %d %.300s", bad.verb, bad.path, bad.body, got.status, got.body)
			}
		})
	}
	largest := "\ufeff" + adasTicket
	got := r.send("POST", "/v1/tickets", largest+strings.Repeat(" ", 1<<20-len(largest)), "Content-Type", "application/x-www-form-urlencoded")
	for _, want := range []string{`"state":"SEARCHING"`, `"match_id":""`, `"estimated_wait":null`} {
		same(r, "the reply has "+want, strings.Contains(strings.ReplaceAll(got.body, " ", ""), want), true)
	}
	_, err := r.try(r.grpc, "", ticketFor("duel", strings.Repeat("x", 1<<20)))
	same(r, "too large over gRPC", status.Code(err), codes.ResourceExhausted)
}

func TestBrowsersReachOnlyWhatTheyMay(t *testing.T) {
	t.Parallel()
	const game, other = "https://play.example.com", "https://other.example.com"
	allowGame := func(f *Frontend) { f.options.CORSOrigins = []string{game} }
	plain, listed, keyed := newRig(t, withoutAuth), newRig(t, withoutAuth, allowGame), newRig(t, allowGame)
	insecure := newRig(t, withoutAuth, func(f *Frontend) { f.options.AnyHost = true })
	from := func(origin string) []string {
		return []string{"Origin", origin, "Sec-Fetch-Site", "cross-site", "Authorization", "Bearer " + viewerKey}
	}
	rebound := []string{"Host", "other.example.com", "Sec-Fetch-Site", "same-origin", "Authorization", "Bearer " + viewerKey}
	for name, test := range map[string]struct {
		*rig
		headers []string
		status  int
		allowed string
	}{
		"curl":                     {plain, nil, 200, ""},
		"the address bar":          {plain, []string{"Sec-Fetch-Site", "none", "Host", "localhost:8080"}, 200, ""},
		"another site":             {plain, from(game), 403, ""},
		"another port":             {plain, []string{"Sec-Fetch-Site", "same-site"}, 403, ""},
		"an old browser":           {plain, []string{"Origin", other}, 403, ""},
		"rebinding":                {plain, rebound, 403, ""},
		"a listed site":            {listed, from(game), 200, game},
		"an unlisted site":         {listed, from(other), 403, ""},
		"insecure, by name":        {insecure, rebound, 200, ""},
		"insecure, another site":   {insecure, from(other), 403, ""},
		"a key, by name":           {keyed, rebound, 200, ""},
		"a key, from a listed one": {keyed, from(game), 200, game},
		"a key, from another":      {keyed, from(other), 200, ""},
	} {
		got := test.send("GET", "/v1/regions", "", test.headers...)
		if allowed := got.header.Get("Access-Control-Allow-Origin"); got.status != test.status || allowed != test.allowed {
			t.Errorf("%s: got %d for %q, want %d for %q", name, got.status, allowed, test.status, test.allowed)
		}
	}
	plain.changesNothing("a cross-site POST", func() {
		plain.wantReason("a cross-site POST", parseError([]byte(plain.send("POST", "/v1/tickets", adasTicket, from(other)...).body)), "CROSS_SITE")
	})
	preflight := keyed.send("OPTIONS", "/v1/tickets/t", "", "Origin", game,
		"Access-Control-Request-Method", "DELETE", "Access-Control-Request-Headers", "authorization,last-event-id")
	same(keyed, "the preflight's origin", preflight.header.Get("Access-Control-Allow-Origin"), game)
	same(keyed, "the challenge", keyed.send("GET", "/v1/regions", "").header.Get("WWW-Authenticate"), "Bearer")
}
