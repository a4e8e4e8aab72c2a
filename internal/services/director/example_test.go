package director_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/matchmetrics"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/services/director"
	"github.com/lineup-mm/lineup/internal/store/boltstore"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// announcer passes on the first match that needs a server.
type announcer chan allocator.Request

func (a announcer) Allocate(_ context.Context, request allocator.Request) (allocator.Server, error) {
	select {
	case a <- request:
	default:
	}
	return allocator.Server{}, nil
}

func (announcer) Release(context.Context, allocator.Release) error { return nil }

func (announcer) Close() error {
	fmt.Println("the allocator is closed")
	return nil
}

// A director finds two tickets in the store, has Open Match pair them, and asks its allocator for a server.
func ExampleRun() {
	folder := must(os.MkdirTemp("", "director"))
	defer os.RemoveAll(folder)
	file := must(boltstore.Open(filepath.Join(folder, "lineup.db")))
	defer file.Close()
	records := runner.Open(file, clockwork.NewRealClock(), time.Hour)
	defer records.Close()
	config := must(playlist.Parse("lineup.yaml", []byte("playlists: [{id: duel, teams: {count: 2, size: 1}, accept: {timeout: 0s}}]")))

	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	for _, id := range []string{"ada", "bo"} {
		search := lifecycle.Search{
			TicketID: id, Players: []*lineupv1.Player{{Id: id}},
			Entries: []lifecycle.Entry{{Playlist: config.Playlists[0], Ratings: []lifecycle.Rating{{Value: 1500, Deviation: 350}}}},
		}
		must(runner.Get(ctx, records, func(w *lifecycle.World) (*record.Ticket, error) { return w.Queue(search) }))
	}

	address, core, closeCore := serveOpenMatch(ctx)
	defer closeCore()
	asked := make(announcer, 1)
	go func() {
		defer stop()
		request := <-asked
		fmt.Printf("a %s with %d sides needs a server\n", request.Playlist, len(request.Sides))
	}()
	director.Run(ctx, director.Options{
		Runner: records, Config: func() *playlist.Config { return config },
		OpenMatch: omclient.New(omclient.Conns{Frontend: core, Backend: core, Query: core}, "example"), Function: address,
		NewAllocator: func(*playlist.Allocator) (allocator.Allocator, error) { return asked, nil },
		Budget:       5 * time.Second, BackfillObjectRefresh: 10 * time.Second, FeedRetention: time.Hour, Metrics: matchmetrics.New(metrics.New()), Log: coretest.Quiet(),
	})
	// Output:
	// a duel with 2 sides needs a server
	// the allocator is closed
}

// serveOpenMatch serves a core, a match function and the evaluator at one address.
func serveOpenMatch(ctx context.Context) (address string, conn *grpc.ClientConn, stop func()) {
	log, listener := coretest.Quiet(), must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	address = listener.Addr().String()
	conn = must(rpc.Dial(address, nil))
	core, services := localcore.New(localcore.Options{Evaluator: address, RegistrationInterval: time.Millisecond, Log: log}), rpc.NewServer(log, nil)
	core.Register(services)
	evaluator.Register(services, log)
	server.Register(services, server.Options{Functions: map[string]mmf.Function{"": fifo.New()}, Query: conn, Log: log})
	go services.Serve(listener) //nolint:errcheck // A failure shows in the output.
	return address, conn, func() {
		conn.Close()
		core.Close()
		services.Stop()
	}
}
