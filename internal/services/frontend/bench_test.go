package frontend

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

const (
	heldStreams    = 10_000
	bytesAStream   = 64_000
	clientsAddress = "LINEUP_TEST_STREAM_CLIENTS"
	clientsWatch   = "LINEUP_TEST_STREAM_OF"
	// benchCallers is how many calls are in flight while streams are opened.
	benchCallers = 64
)

func TestMain(m *testing.M) {
	if address := os.Getenv(clientsAddress); address != "" {
		if err := holdStreams(address, os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// holdStreams is the child process, which keeps the clients' memory out of the figure. For each line of a token
// and a ticket it opens a connection and a stream, and it prints a line for each event.
func holdStreams(address string, in io.Reader, out io.Writer) error {
	var opening errgroup.Group
	opening.SetLimit(benchCallers)
	for lines := bufio.NewScanner(in); lines.Scan(); {
		token, ticket, _ := strings.Cut(lines.Text(), " ")
		var request proto.Message = &lineupv1.WatchTicketRequest{Id: ticket}
		if os.Getenv(clientsWatch) == "player" {
			request = &lineupv1.WatchPlayerRequest{PlayerId: ticket}
		}
		opening.Go(func() error {
			var via transport = overHTTP{address, http.DefaultClient}
			if strings.HasPrefix(address, "ws://") {
				via = overSocket{overHTTP{url: address}}
			} else if !strings.HasPrefix(address, "http://") {
				conn, err := rpc.Dial(address, nil)
				if err != nil {
					return err
				}
				via = overGRPC{conn}
			}
			next, err := via.start(context.Background(), token, request)
			if err != nil {
				fmt.Fprintln(out, err)
				return err
			}
			go func() {
				for range 2 {
					_, err := next()
					fmt.Fprintln(out, err)
				}
			}()
			return nil
		})
	}
	return opening.Wait()
}

// BenchmarkOpenStreams holds a stream for each of 10,000 players, each with their own token, ticket and connection.
func BenchmarkOpenStreams(b *testing.B) {
	redistest.RequireReal(b)
	for _, kind := range []string{"sse", "grpc", "websocket"} {
		var ofTicket float64
		b.Run(kind+"/ticket", func(b *testing.B) {
			for range b.N {
				ofTicket = measureStreams(b, kind, "ticket")
			}
		})
		b.Run(kind+"/player", func(b *testing.B) {
			for range b.N {
				if ofPlayer := measureStreams(b, kind, "player"); ofTicket > 0 {
					b.ReportMetric(ofPlayer/ofTicket, "x-ticket")
				}
			}
		})
	}
}

func measureStreams(b *testing.B, kind, watched string) (bytes float64) {
	b.Helper()
	server := redistest.Start(b)
	r, redis := rigOn(b, storetest.Connect(b, redisstore.Options{URL: server.URL})), server.Client()
	connections := func() int {
		clients, err := redis.ClientList(b.Context()).Result()
		r.check(err)
		return strings.Count(clients, "\n") - 1 // One is this benchmark's.
	}
	tickets := make([]string, heldStreams)
	for from := 0; from < heldStreams; from += 100 {
		r.step(func(w *lifecycle.World) {
			for n := from; n < from+100; n++ {
				tickets[n] = fmt.Sprint("ticket", n)
				entry := lifecycle.Entry{Playlist: r.config.Load().Playlist("duel"), Ratings: []lifecycle.Rating{{Value: 1500, Deviation: 350}}}
				_, _ = w.Queue(lifecycle.Search{TicketID: tickets[n], Players: []*lineupv1.Player{player(tickets[n])}, Entries: []lifecycle.Entry{entry}})
			}
		})
	}

	addresses := map[string]string{"sse": r.url, "grpc": r.grpcAddress, "websocket": strings.Replace(r.url, "http", "ws", 1)}
	clients := exec.CommandContext(b.Context(), os.Args[0])
	clients.Env = append(os.Environ(), clientsAddress+"="+addresses[kind], clientsWatch+"="+watched)
	clients.Stderr = os.Stderr
	in, err := clients.StdinPipe()
	r.check(err)
	out, err := clients.StdoutPipe()
	r.check(err)
	r.check(clients.Start())
	defer clients.Wait() //nolint:errcheck // Its faults come as lines.
	defer in.Close()
	lines := bufio.NewScanner(out)
	awaitEvents := func(count int) {
		for range count {
			if !lines.Scan() || lines.Text() != "<nil>" {
				b.Fatalf("a client got %q", lines.Text())
			}
		}
	}
	open := func(tickets []string) {
		go func() {
			for _, ticket := range tickets {
				fmt.Fprintln(in, r.token(ticket), ticket)
			}
		}()
		awaitEvents(len(tickets))
	}

	idleHeap, idleStacks := memoryInUse()
	open(tickets[:heldStreams/10])
	few := connections()
	open(tickets[heldStreams/10:])
	heap, stacks := memoryInUse()
	heap, stacks = (heap-idleHeap)/heldStreams, (stacks-idleStacks)/heldStreams
	// Every stream must still be alive, and hear of its ticket's end.
	for from := 0; from < heldStreams; from += 100 {
		r.step(func(w *lifecycle.World) {
			for _, ticket := range tickets[from : from+100] {
				_, _ = w.Cancel(ticket, "")
			}
		})
	}
	awaitEvents(heldStreams)
	many := connections()

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(heap+stacks, "B/stream")
	b.ReportMetric(heap, "heap-B/stream")
	b.ReportMetric(stacks, "stack-B/stream")
	b.ReportMetric(float64(many), "redis-conns")
	if heap+stacks > bytesAStream {
		b.Errorf("a stream takes %.0f bytes of heap and %.0f of stack; the most is %d in all", heap, stacks, bytesAStream)
	}
	// The runner and the estimates use one pooled connection each, and need not have overlapped at first.
	if many > few+1 {
		b.Errorf("Redis connections grew from %d to %d with ten times the streams", few, many)
	}
	return heap + stacks
}

func memoryInUse() (heap, stacks float64) {
	runtime.GC()
	runtime.GC() // The first only sets pooled buffers aside.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse), float64(stats.StackInuse)
}
