package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var publicServices = []string{"lineup.v1.MatchmakingService", "lineup.v1.PartyService", "lineup.v1.RatingService", "lineup.v1.FeedService"}

func TestProbesAndReflection(t *testing.T) {
	offered := map[string][]string{
		"serve": publicServices, "frontend": publicServices,
		"ratingsvc": {"lineup.v1.RatingService"}, "mmf": {"openmatch.MatchFunction"}, "evaluator": {"openmatch.Evaluator"},
		"core": {"openmatch.FrontendService", "openmatch.BackendService", "openmatch.QueryService"},
	}
	rig.EachLight(t, func(t rig.T) {
		d := t.Start(rig.Options{Redis: []redistest.Option{redistest.AppendOnly()}})
		s := newScene(t, d, "duel")
		for _, path := range []string{"/healthz", "/readyz"} {
			status, _ := s.HTTP(http.MethodGet, path, "")
			rig.Equal(s, path+" beside the API", status, http.StatusOK)
			for _, p := range d.Processes {
				rig.Equal(s, path+" of "+p.Name, p.Probe(path), http.StatusOK)
			}
		}
		for _, p := range d.Processes {
			if services := offered[p.Name]; services != nil {
				s.healthyAndOffers(p, services)
			}
		}
		if t.Setup == rig.Services {
			s.notReadyWithoutRedis()
		}
	})
}

func (s *scene) healthyAndOffers(p *rig.Process, services []string) {
	s.Helper()
	conn := rig.Dial(s, p.GRPC)
	health := rig.Call(s, grpc_health_v1.NewHealthClient(conn).Check, &grpc_health_v1.HealthCheckRequest{})
	rig.Equal(s, "the health of "+p.Name, health.Status, grpc_health_v1.HealthCheckResponse_SERVING)

	reflection, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(s.Context())
	s.Must(err)
	ask := func(request *grpc_reflection_v1.ServerReflectionRequest) *grpc_reflection_v1.ServerReflectionResponse {
		s.Must(reflection.Send(request))
		reply, err := reflection.Recv()
		s.Must(err)
		return reply
	}
	listed := ask(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}})
	s.contains(listed.String(), services...)
	for _, service := range services {
		described := ask(&grpc_reflection_v1.ServerReflectionRequest{
			MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: service},
		})
		rig.Equal(s, "the error in describing "+service, described.GetErrorResponse(), nil)
	}
}

func (s *scene) notReadyWithoutRedis() {
	s.Helper()
	await := func(status int) {
		for _, name := range []string{"frontend", "director", "ratingsvc"} {
			p := s.deployment.Process(name)
			rig.Await(s, "/readyz of "+name+" to be "+http.StatusText(status), func() bool { return p.Probe("/readyz") == status })
			rig.Equal(s, "/healthz of "+name, p.Probe("/healthz"), http.StatusOK)
		}
	}
	s.deployment.Redis.Kill()
	await(http.StatusServiceUnavailable)
	s.deployment.Redis.Restart()
	await(http.StatusOK)
}

func TestSIGTERMStopsCleanlyWithStreamsOpen(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		d := t.Start(rig.Options{Config: config(playlist("duel", duel))})
		s := newScene(t, d, "duel")
		s.PassCycle()
		ada := s.Ticket("ada")
		overGRPC, err := s.WatchTicket(s.Context(), &lineupv1.WatchTicketRequest{Id: ada.Made.Id})
		s.Must(err)
		_, err = overGRPC.Recv()
		s.Must(err)
		request, err := http.NewRequestWithContext(s.Patient(), http.MethodGet, s.URL+"/v1/events", nil)
		s.Must(err)
		overHTTP, err := http.DefaultClient.Do(request)
		s.Must(err)
		defer overHTTP.Body.Close()

		// The core goes first, so that each of the others has to stop without what it relies on.
		for _, p := range slices.Backward(d.Processes) {
			p.Stop()
		}
		_, err = overGRPC.Recv()
		s.Refused(err, codes.Unavailable, "UNAVAILABLE")
		events, err := io.ReadAll(overHTTP.Body)
		s.Must(err)
		s.contains(string(events), ada.Made.Id, "event: error", "UNAVAILABLE")

		for _, p := range slices.Backward(d.Processes) {
			p.Restart()
		}
		rig.Play(ada, s.Ticket("bob"))
	})
}

func writeFile(t *testing.T, dir, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFlagsAsVariables(t *testing.T) {
	t.Parallel()
	data, api, overridden, fromFlag := t.TempDir(), rig.Address(t), rig.Address(t), rig.Address(t)
	p := rig.Spawn(t, "serve", rig.Command{Args: []string{"serve", "--grpc", fromFlag}, Env: []string{
		"LINEUP_CONFIG=" + writeFile(t, t.TempDir(), "lineup.yaml", config(playlist("from-variable", duel))),
		"LINEUP_DATA=" + data, "LINEUP_HTTP=" + api, "LINEUP_GRPC=" + overridden, "LINEUP_CORE_LISTEN=" + rig.Address(t),
	}})
	p.HTTP, p.GRPC = api, fromFlag
	s := &scene{Scene: &rig.Scene{TB: t, Client: p.Client(t), Playlist: "from-variable"}}

	s.Ticket("ada")
	_, playlists := s.HTTP(http.MethodGet, "/v1/playlists", "")
	s.contains(playlists, "from-variable")
	rig.Equal(s, "mentions of the address that a flag overrode", p.Logged(overridden), 0)
	files, err := os.ReadDir(data)
	s.Must(err)
	rig.Equal(s, "LINEUP_DATA has files", len(files) > 0, true)

	output, status := rig.Run(t, rig.Command{Args: loopbackOnly(t, "serve"), Env: []string{"LINEUP_CYCLE=soon"}})
	rig.Equal(s, "the exit status on a bad variable", status, 1)
	s.contains(output, "LINEUP_CYCLE", `"soon"`)
}

// loopbackOnly returns a command line that would touch no default address, should it start after all.
func loopbackOnly(t *testing.T, command string) []string {
	t.Helper()
	args := []string{command}
	for flag := range strings.FieldsSeq(map[string]string{
		"serve": "http grpc core-listen", "frontend": "http grpc open-match ratings", "director": "http open-match mmf",
		"ratingsvc": "http grpc", "mmf": "http grpc open-match",
	}[command]) {
		args = append(args, "--"+flag, rig.Address(t))
	}
	return args
}

func TestBadConfigIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	file := writeFile(t, t.TempDir(), "lineup.yaml", `playlists:
  - id: duel
    teams: {count: 2, size: 1}
    skill: {polcy: mutual}
  - id: duel
    teams: {count: 2, size: 0}
`)
	for _, command := range []string{"serve", "frontend", "director", "ratingsvc", "mmf"} {
		t.Run(command, func(t *testing.T) {
			s := &scene{Scene: &rig.Scene{TB: t}}
			output, status := rig.Run(t, rig.Command{Args: append(loopbackOnly(t, command), "--config", file)})
			rig.Equal(s, "the exit status", status, 1)
			s.contains(output,
				file+":4: playlists[0].skill.polcy", "start, per_second, limit or policy",
				file+":5: playlists[1].id", file+":6: playlists[1].teams.size")
		})
	}
}
