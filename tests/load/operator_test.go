package load

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/cli/load"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// spans is an OpenTelemetry collector that keeps the names.
type spans struct {
	collector.UnimplementedTraceServiceServer
	names sync.Map
}

func (s *spans) Export(_ context.Context, request *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	for _, resource := range request.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				s.names.Store(span.Name, true)
			}
		}
	}
	return &collector.ExportTraceServiceResponse{}, nil
}

func TestLoadShowsInMetricsAndTraces(t *testing.T) {
	rig.Parallel(t)
	traces := &spans{}
	address := coretest.Serve(t, func(s grpc.ServiceRegistrar) { collector.RegisterTraceServiceServer(s, traces) })
	d := rig.Start(t, rig.Options{
		Config: `playlists: [{id: twos, teams: {count: 2, size: 2}}]`,
		Flags:  map[string]string{"otlp": "http://" + address, "trace-ratio": "1"},
	})
	serve := d.Process("frontend")
	args := []string{"load", "--target", serve.GRPC, "--rate", "40", "--duration", "500ms", "--patience", "40s", "--region", "eu", "--json", "--playlist"}
	if output, status := rig.Run(t, rig.Command{Args: append(args, "two")}); status == 0 || !strings.Contains(output, `"two"`) {
		t.Errorf("an unknown playlist gave status %d and %s", status, output)
	}
	output, status := rig.Run(t, rig.Command{Args: append(args, "twos")})
	var report load.Report
	if err := json.NewDecoder(strings.NewReader(output)).Decode(&report); err != nil || status != 0 || report.Made != 20 || report.Assigned != 20 || report.P99 <= 0 {
		t.Fatalf("got status %d and %s", status, output)
	}

	for metric, want := range map[string]float64{
		"lineup_wait_seconds_count": 20, "lineup_match_quality_count": 5, "lineup_tickets_ended_total": 20, "lineup_leading": 1, "lineup_open_streams": 0,
	} {
		rig.Await(t, metric, func() bool { return serve.Metric(metric) == want })
	}
	if ended := serve.Metric("lineup_calls_total", `call="EndMatch"`, `code="OK"`); ended != 5 || serve.Metric("lineup_pass_seconds_count") == 0 {
		t.Errorf("%v matches were ended, want 5; and passes must be timed", ended)
	}
	serve.Stop()
	for _, name := range []string{"lineup.v1.MatchmakingService/CreateTicket", "openmatch.BackendService/FetchMatches"} {
		if _, traced := traces.names.Load(name); !traced {
			t.Errorf("there is no span for %s", name)
		}
	}
}

func TestControlsReachWaitingPlayers(t *testing.T) {
	rig.Each(t, func(t rig.T) {
		d := t.Start(rig.Options{Config: `playlists: [{id: duel, teams: {count: 2, size: 1}}]`})
		c := d.Client(t)
		control := func(method, path, body string) {
			t.Helper()
			if status, reply := c.HTTP(method, path, body); status != http.StatusOK {
				t.Fatalf("%s %s: %d %s", method, path, status, reply)
			}
		}
		a := c.Queue("duel", "a")
		rig.Await(t, "the queue's depth", func() bool { return d.Process("director").Metric("lineup_players_waiting") == 1 })
		control(http.MethodPut, "/v1/playlists/duel/pause", `{"reason": "patching"}`)
		if event := a.Expect(lineupv1.TicketEvent_SEARCHING, lineupv1.Reason_PLAYLIST_PAUSED); event.Message != "patching" {
			t.Errorf("the player was told %q", event.Message)
		}
		control(http.MethodDelete, "/v1/playlists/duel/pause", "")
		a.Expect(lineupv1.TicketEvent_SEARCHING, lineupv1.Reason_REOPENED)

		control(http.MethodPut, "/v1/regions/eu/drain", `{"reason": "outage"}`)
		a.Expect(lineupv1.TicketEvent_SEARCHING, lineupv1.Reason_REGION_DRAINED)
		// Only the drained region would bring these two together.
		b := c.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"duel"}, Players: []*lineupv1.Player{{Id: "b", Latency: map[string]float64{"eu": 20, "us": 20}}}})
		b.Expect(lineupv1.TicketEvent_SEARCHING, lineupv1.Reason_REGION_DRAINED)
		control(http.MethodDelete, "/v1/regions/eu/drain", "")
		a.Expect(lineupv1.TicketEvent_SEARCHING, lineupv1.Reason_REOPENED)
		b.Expect(lineupv1.TicketEvent_SEARCHING, lineupv1.Reason_REOPENED)
		rig.Play(a, b)
		d.Process("frontend").AwaitLog("region drained")
	})
}
