package agones_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
)

// fakeLag is how long the fake hides a server that it has chosen, as Agones's batches and caches do.
const fakeLag = 20 * time.Millisecond

type texts = map[string]string

type fakeServer struct {
	name                string
	labels, annotations texts
	allocated           bool
	hiddenUntil         time.Time
}

// fakeAgones is the allocator service, with its awkward parts: it has no idempotency, reads a misspelt state as READY,
// never removes metadata, sends some errors under status 500, and shows a certificate with no name.
type fakeAgones struct {
	*httptest.Server
	ca     *tlstest.CA
	client tlstest.Pair

	mutex    sync.Mutex
	pair     tls.Certificate
	servers  []*fakeServer
	address  string
	noneFree int
	// logged is the body of each request, as Agones's log would have it.
	logged []string
	// upsets take the place of the next replies. Each may do the request's work first.
	upsets []upset
}

type upset func(w http.ResponseWriter, work func())

// newFake has one ready server for each fleet name given.
func newFake(t *testing.T, fleets ...string) *fakeAgones {
	t.Helper()
	f := &fakeAgones{address: "203.0.113.7", noneFree: 8}
	for i, fleet := range fleets {
		f.servers = append(f.servers, &fakeServer{name: fmt.Sprint("gs-", i), labels: texts{"agones.dev/fleet": fleet}, annotations: texts{}})
	}
	f.regenerateCertificates(t)
	f.Server = httptest.NewUnstartedServer(f)
	f.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		return &tls.Config{Certificates: []tls.Certificate{f.pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: f.ca.Pool()}, nil
	}}
	f.StartTLS()
	t.Cleanup(f.Close)
	return f
}

// regenerateCertificates does what a Helm upgrade does.
func (f *fakeAgones) regenerateCertificates(t *testing.T) {
	t.Helper()
	f.with(func() {
		f.ca = tlstest.NewCA(t)
		f.pair, f.client = f.ca.Issue().Certificate, f.ca.Issue()
	})
}

func (f *fakeAgones) with(do func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	do()
}

func (f *fakeAgones) upsetNext(upsets ...upset) {
	f.with(func() { f.upsets = upsets })
}

func loseReply(_ http.ResponseWriter, work func()) {
	work()
	panic(http.ErrAbortHandler)
}

func replyWith(status int, body string) upset {
	return func(w http.ResponseWriter, _ func()) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func errorBody(code int, message string) string {
	return fmt.Sprintf(`{"code":%d,"message":%q,"details":[]}`, code, message)
}

func (f *fakeAgones) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || r.URL.Path != "/gameserverallocation" {
		replyWith(http.StatusNotFound, errorBody(5, "Not Found"))(w, nil)
		return
	}
	var next upset
	f.with(func() {
		f.logged = append(f.logged, string(body))
		if len(f.upsets) > 0 {
			next, f.upsets = f.upsets[0], f.upsets[1:]
		}
	})
	if next != nil {
		next(w, func() { f.allocate(body) })
		return
	}
	replyWith(f.allocate(body))(w, nil)
}

type fakeSelector struct {
	MatchLabels texts  `json:"matchLabels"`
	State       string `json:"gameServerState"`
}

type fakeMetadata struct {
	Labels      texts `json:"labels"`
	Annotations texts `json:"annotations"`
}

func (f *fakeAgones) allocate(body []byte) (status int, reply string) {
	var request struct {
		Namespace string         `json:"namespace"`
		Selectors []fakeSelector `json:"gameServerSelectors"`
		Metadata  fakeMetadata   `json:"metadata"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return http.StatusBadRequest, errorBody(3, err.Error())
	}
	if len(request.Selectors) == 0 {
		request.Selectors = []fakeSelector{{}}
	}
	if !validLabels(request.Metadata.Labels) || slices.ContainsFunc(request.Selectors, func(s fakeSelector) bool { return !validLabels(s.MatchLabels) }) {
		return http.StatusInternalServerError, errorBody(422, "GameServerAllocation is invalid")
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, selector := range request.Selectors {
		if at := slices.IndexFunc(f.servers, selector.selects); at >= 0 && request.Namespace == "default" {
			return f.take(f.servers[at], request.Metadata)
		}
	}
	return map[int]int{8: http.StatusTooManyRequests, 14: http.StatusServiceUnavailable}[f.noneFree], errorBody(f.noneFree, "no available GameServer")
}

var labelValue = regexp.MustCompile(`^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$`)

func validLabels(labels texts) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(labels)), func(value string) bool { return len(value) > 63 || !labelValue.MatchString(value) })
}

func (s fakeSelector) selects(server *fakeServer) bool {
	for key, want := range s.MatchLabels {
		if got, has := server.labels[key]; !has || got != want {
			return false
		}
	}
	return server.allocated == (s.State == "ALLOCATED") && !time.Now().Before(server.hiddenUntil)
}

func (f *fakeAgones) take(server *fakeServer, patch fakeMetadata) (status int, reply string) {
	annotations, size := maps.Clone(server.annotations), 0
	maps.Copy(annotations, patch.Annotations)
	for key, value := range annotations {
		size += len(key) + len(value)
	}
	if size > 256<<10 {
		return http.StatusInternalServerError, errorBody(2, "metadata.annotations: Too long")
	}
	maps.Copy(server.labels, patch.Labels)
	server.annotations, server.allocated, server.hiddenUntil = annotations, true, time.Now().Add(fakeLag)
	metadata, _ := json.Marshal(fakeMetadata{server.labels, server.annotations})
	return http.StatusOK, fmt.Sprintf(`{"gameServerName":%q,"address":%q,"metadata":%s,"source":"local",
		"ports":[{"name":"voice","port":7001},{"name":"game","port":7002}],"counters":{"rooms":{"count":"1","capacity":"9"}},
		"addresses":[{"type":"PodIP","address":"fd00::9"},{"type":"InternalIP","address":"10.0.0.7"},
			{"type":"ExternalIP","address":"203.0.113.7"},{"type":"ExternalIP","address":"2001:db8::7"}]}`, server.name, f.address, metadata)
}

// states has "ready", "allocated" or the cancel annotation for each server.
func (f *fakeAgones) states() (states []string) {
	f.with(func() {
		for _, server := range f.servers {
			switch cancel := server.annotations["lineup/cancel"]; {
			case !server.allocated:
				states = append(states, "ready")
			case cancel != "":
				states = append(states, cancel)
			default:
				states = append(states, "allocated")
			}
		}
	})
	return states
}

func (f *fakeAgones) requests() (logged []string) {
	f.with(func() { logged = slices.Clone(f.logged) })
	return logged
}
