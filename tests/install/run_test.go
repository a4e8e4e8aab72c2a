package install

import (
	"context"
	"crypto/tls"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	grpcmetadata "google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/director/allocator/webhook"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/platform/tlsfiles/tlstest"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

const (
	backendKey = "a-backend-key-for-tests"
	frontend   = "lineup-frontend.lineup.svc:9090"
	// playlists has one for the built-in function and one for a studio's own.
	playlists = `playlists:
  - {id: duel, teams: {count: 2, size: 1}}
  - {id: ladder, teams: {count: 2, size: 1}, function: "lineup-fn-ladder.lineup.svc:50502"}
`
)

type api struct {
	lineupv1.MatchmakingServiceClient
	t *testing.T
}

func dial(t *testing.T, address string, tlsConfig *tls.Config) api {
	t.Helper()
	conn, err := rpc.Dial(address, tlsConfig, grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return api{lineupv1.NewMatchmakingServiceClient(conn), t}
}

func (a api) as(key string) context.Context {
	ctx, cancel := context.WithTimeout(a.t.Context(), rig.Patience)
	a.t.Cleanup(cancel)
	if key == "" {
		return ctx
	}
	return grpcmetadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key)
}

func (a api) answerTo(key string) codes.Code {
	_, err := a.ListPlaylists(a.as(key), &lineupv1.ListPlaylistsRequest{})
	return status.Code(err)
}

// duel takes two new players through a match's ready check, and returns where they are sent.
func (a api) duel(playlist string) (connection string) {
	a.t.Helper()
	ctx, players := a.as(backendKey), []string{playlist + "-ada", playlist + "-bob"}
	var ticket *lineupv1.Ticket
	var err error
	for _, player := range players {
		ticket, err = a.CreateTicket(ctx, &lineupv1.CreateTicketRequest{Playlists: []string{playlist}, Players: rig.Players(player)})
		check(a.t, err)
	}
	await := func(state lineupv1.Ticket_State) {
		rig.Await(a.t, "a ticket of "+playlist+" to be "+state.String(), func() bool {
			ticket, err = a.GetTicket(ctx, &lineupv1.GetTicketRequest{Id: ticket.Id})
			check(a.t, err)
			return ticket.State == state
		})
	}
	await(lineupv1.Ticket_ACCEPTING)
	for _, player := range players {
		_, err = a.AcceptMatch(ctx, &lineupv1.AcceptMatchRequest{Id: ticket.MatchId, PlayerId: player})
		check(a.t, err)
	}
	await(lineupv1.Ticket_ASSIGNED)
	return ticket.Connection
}

type oneServer struct{ none.Allocator }

func (oneServer) Allocate(context.Context, allocator.Request) (allocator.Server, error) {
	return allocator.Server{ID: "only", Connection: "192.0.2.1:7777"}, nil
}

func configFile(t *testing.T, text string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "lineup.yaml"), text)
}

func TestTheRenderedChartMakesMatches(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	t.Parallel()
	redistest.RequireReal(t)
	secret := "whsec_" + strings.Repeat("test", 8)
	handler, err := webhook.Handler(oneServer{}, secret)
	check(t, err)
	fleet := httptest.NewServer(handler)
	t.Cleanup(fleet.Close)
	release := func(playlists string, flags ...string) manifest {
		return render(t, append(values(configFile(t, playlists+"allocator: {type: webhook, url: '"+fleet.URL+"', secret_file: fleet/secret}\n"),
			"functions.ladder.image=ladder:test,allocatorFiles[0].path=fleet/secret,allocatorFiles[0].secret=fleet,allocatorFiles[0].key=signing"), flags...)...)
	}
	l := newLoopback(t, release(playlists), map[string]labels{"keys": {"backend-keys": backendKey}, "fleet": {"signing": secret}})
	l.start()
	client := dial(t, lookUp(t, l.hosts, frontend), nil)

	same(t, "the answer to no key", codes.Unauthenticated, client.answerTo(""))
	same(t, "the server", "192.0.2.1:7777", client.duel("duel"))
	same(t, "the server through a studio's function", "192.0.2.1:7777", client.duel("ladder"))

	store := redis.NewClient(&redis.Options{Addr: l.port("redis", "redis"), Password: l.secrets["lineup-redis"]["password"]})
	defer store.Close()
	for name, want := range (labels{
		"appendonly": "yes", "maxmemory-policy": "noeviction", "maxmemory": "1073741824", "requirepass": store.Options().Password,
	}) {
		same(t, "Redis's "+name, want, store.ConfigGet(t.Context(), name).Val()[name])
	}

	// What `kubectl exec` runs has the pod's variables, and needs no flags.
	inPod := l.command(l.objects.workloads().named(t, "lineup-ratingsvc").container())
	inPod.Args = []string{"ratings", "export"}
	if output, exit := rig.Run(t, inPod); exit != 0 {
		t.Errorf("cannot export ratings from the pod:\n%s", output)
	}

	expectTickets(t, l.command(l.objects.workloads().named(t, "lineup-director").container()).Env, "ladder")

	ruleSet := configFile(t, `{"ruleLanguageVersion": "1.0", "teams": [{"name": "side", "minPlayers": 1, "maxPlayers": 1, "quantity": 2}]}`)
	l.objects = release(playlists+"  - {id: added, ruleset: duel.json}\n", `--set-file=ruleSets.duel\.json=`+ruleSet)
	l.secrets["keys"]["backend-keys"] += "\nthe-next-backend-key"
	l.mount()
	for _, name := range []string{"frontend", "director", "ratingsvc"} {
		l.processes[name].AwaitLog("Reloaded the config file")
	}
	client.duel("added")
	rig.Await(t, "the new key to be taken", func() bool { return client.answerTo("the-next-backend-key") == codes.OK })
}

func TestTheRenderedChartMakesMatchesOverTLSOnAnOutsideRedisAndArchive(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a deployment")
	}
	t.Parallel()
	objects := render(t, values(configFile(t, playlists),
		"functions.ladder.image=ladder:test,redis.urlSecret=store,tls.publicSecret=public,tls.internalSecret=internal,tls.requireClient=true",
		"auth.entries.serverKeys=servers,auth.entries.viewerKeys=viewers,auth.entries.operatorKeys=operators,auth.entries.jwtSecrets=tokens",
		"archive.urlSecret=history")...)
	publicCA, internalCA := tlstest.NewCA(t), tlstest.NewCA(t)
	public, internal := publicCA.Issue("127.0.0.1"), internalCA.Issue("127.0.0.1")
	redisCA := tlstest.NewCA(t)
	redis, redisClient := redistest.Start(t, redistest.TLS(t, redisCA, "127.0.0.1")), redisCA.Issue()
	const serverKey, viewerKey, operatorKey = "a-server-key-for-tests", "a-viewer-key-for-tests", "an-operator-key-for-tests"
	tokenSecret := strings.Repeat("0123456789abcdef", 2)
	l := newLoopback(t, objects, map[string]labels{
		"keys":    {"backend-keys": backendKey, "servers": serverKey, "viewers": viewerKey, "operators": operatorKey, "tokens": tokenSecret},
		"history": {"url": archivetest.File(t)},
		"store": {
			"url":    redis.URL + "?tls_ca=/etc/lineup/redis/ca.crt&tls_cert=/etc/lineup/redis/tls.crt&tls_key=/etc/lineup/redis/tls.key",
			"ca.crt": read(t, redisCA.File), "tls.crt": read(t, redisClient.CertFile), "tls.key": read(t, redisClient.KeyFile),
		},
		"public":   {"tls.crt": read(t, public.CertFile), "tls.key": read(t, public.KeyFile)},
		"internal": {"tls.crt": read(t, internal.CertFile), "tls.key": read(t, internal.KeyFile), "ca.crt": read(t, internalCA.File)},
	})
	l.start("--internal-tls-cert="+internal.CertFile, "--internal-tls-key="+internal.KeyFile, "--internal-tls-ca="+internalCA.File)
	client := dial(t, lookUp(t, l.hosts, frontend), &tls.Config{RootCAs: publicCA.Pool()})

	client.duel("duel")
	client.duel("ladder")
	expectTickets(t, l.command(l.objects.workloads().named(t, "lineup-director").container()).Env, "ladder")
	token, _ := rig.Run(t, rig.Command{Args: []string{"token", "ada", "--jwt-secret", tokenSecret}})
	for _, credential := range []string{serverKey, viewerKey, operatorKey, strings.Fields(token)[0]} {
		same(t, "the answer to "+credential, codes.OK, client.answerTo(credential))
	}
}
