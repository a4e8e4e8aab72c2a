package examples

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// initExample has `lineup init` write an example into an empty folder.
func initExample(t *testing.T, name string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "lineup.yaml")
	if output, status := rig.Run(t, rig.Command{Args: []string{"init", "--example", name, path}}); status != 0 {
		t.Fatal(output)
	}
	return path
}

// game is `lineup serve` on one example.
type game struct {
	*testing.T
	*rig.Client
	deployment *rig.Deployment
	config     string
}

func serve(t *testing.T, example string) game {
	t.Helper()
	rig.Parallel(t)
	config, err := os.ReadFile(initExample(t, example))
	if err != nil {
		t.Fatal(err)
	}
	d := rig.Start(t, rig.Options{Config: string(config)})
	return game{T: t, Client: d.Client(t), deployment: d, config: string(config)}
}

func request(playlists []string, players ...*lineupv1.Player) *lineupv1.CreateTicketRequest {
	return &lineupv1.CreateTicketRequest{Playlists: playlists, Players: players}
}

// refusal returns why a ticket was not made.
func (g game) refusal(ticket *lineupv1.CreateTicketRequest) (reason string, metadata map[string]string) {
	_, err := g.CreateTicket(g.Context(), ticket, grpc.WaitForReady(true))
	return client.Reason(err), client.Metadata(err)
}

// explain says why a ticket is waiting in its first playlist, once the pool has so many others.
func (g game) explain(ticket *rig.Ticket, others uint32) (e *lineupv1.PlaylistExplanation) {
	g.Helper()
	rig.Await(g, fmt.Sprint(others, " other tickets in the pool"), func() bool {
		e = ticket.Explain()[0]
		seen := e.Candidates
		for _, removal := range e.Removed {
			seen += removal.Tickets
		}
		return seen == others
	})
	return e
}

// matchesAfter is the whole wait that an explanation foresees, to the nearest five seconds.
func matchesAfter(e *lineupv1.PlaylistExplanation) time.Duration {
	return (e.Waited.AsDuration() + e.MatchIn.AsDuration()).Round(5 * time.Second)
}
