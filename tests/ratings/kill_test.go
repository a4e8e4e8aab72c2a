package ratings

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store/redisstore"
	"github.com/lineup-mm/lineup/internal/store/redistest"
)

// These turn the test binary into a rating service, on the Redis and the archive that they name.
const childVariable, archiveVariable = "LINEUP_TEST_RATINGS_CHILD", "LINEUP_TEST_RATINGS_ARCHIVE"

func TestMain(m *testing.M) {
	url := os.Getenv(childVariable)
	if url == "" {
		os.Exit(m.Run())
	}
	go func() {
		// Standard input closes when the parent dies, so no service outlives its test.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	ctx := context.Background()
	s := must(redisstore.Open(ctx, redisstore.Options{URL: url, Log: coretest.Quiet()}))
	server := rpc.NewServer(coretest.Quiet(), nil)
	all := ratingstore.Deployment{Store: s, Archive: must(archive.Open(os.Getenv(archiveVariable), "default"))}
	go func() {
		// Receipts move as soon as they are written, so that kills land in moves too.
		for range time.Tick(time.Millisecond) {
			_ = all.Tidy(ctx, s.Clock(), 0)
		}
	}()
	lineupv1.RegisterRatingServiceServer(server, ratingsvc.New(ratingsvc.Options{
		Store: s, Archive: all.Archive, Config: func() *playlist.Config { return config }, Log: coretest.Quiet(),
	}))
	fmt.Fprintln(os.Stderr, server.Run(ctx, must(net.FileListener(os.NewFile(3, "listener")))))
	os.Exit(1)
}

// startService serves on a socket that the test holds, so that the address outlives each process.
func startService(t *testing.T, redisURL, archiveURL string, socket *os.File) (kill func()) {
	t.Helper()
	child := exec.CommandContext(t.Context(), must(os.Executable()))
	child.Env = append(os.Environ(), childVariable+"="+redisURL, archiveVariable+"="+archiveURL)
	child.ExtraFiles, child.Stderr = []*os.File{socket}, os.Stderr
	must(child.StdinPipe())
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_ = child.Process.Kill()
		_ = child.Wait()
	})
	t.Cleanup(kill)
	return kill
}

func TestKillsInAStreamOfResultsRateEachOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("starts and kills server processes")
	}
	redistest.RequireReal(t)
	const matches, players, senders, killEvery = 400, 200, 8, 50
	server := redistest.Start(t, redistest.AppendOnly())
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer listener.Close()
	socket := must(listener.File())
	defer socket.Close()
	archiveURL := archivetest.File(t)
	kill := startService(t, server.URL, archiveURL, socket)
	quickly := grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: 10 * time.Millisecond, MaxDelay: 10 * time.Millisecond}, MinConnectTimeout: time.Minute}
	conn := must(rpc.Dial(listener.Addr().String(), nil, grpc.WithConnectParams(quickly)))
	defer conn.Close()
	client := lineupv1.NewRatingServiceClient(conn)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	var next, retries atomic.Int64
	insist := func(req *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
		for ; ; retries.Add(1) {
			if answer, err := client.RateResult(ctx, req, grpc.WaitForReady(true)); status.Code(err) != codes.Unavailable {
				return answer, err
			}
		}
	}
	answers := make([]*lineupv1.RateResultResponse, matches)
	// The buffer is small, so that the stream cannot run ahead of the kills.
	acknowledged := make(chan error, senders)
	for range senders {
		go func() {
			for n := int(next.Add(1)) - 1; n < matches; n = int(next.Add(1)) - 1 {
				var err error
				answers[n], err = insist(fiveASide(n, players))
				select {
				case acknowledged <- err:
				case <-t.Context().Done():
					return
				}
			}
		}()
	}
	for n := 1; n <= matches; n++ {
		if err := <-acknowledged; err != nil {
			t.Fatal(err)
		}
		switch {
		case n%(2*killEvery) == 0:
			server.Restart()
		case n%killEvery == 0:
			kill()
			kill = startService(t, server.URL, archiveURL, socket)
		}
	}
	if retries.Load() == 0 {
		t.Error("no kill interrupted a result")
	}
	if moved := archivetest.Rows(t, archivetest.Connect(t, archiveURL), "SELECT match_id FROM receipts"); len(moved) == 0 {
		t.Error("no receipt moved")
	}

	games := map[string]int32{}
	for n, first := range answers {
		repeat := fiveASide(n, players)
		repeat.Facts = &lineupv1.MatchFacts{RepeatOnly: true}
		again, err := insist(repeat)
		if err != nil || !proto.Equal(again, first) {
			t.Fatalf("match %d was acknowledged as %v, and is now %v, %v", n, first, again, err)
		}
		for _, p := range first.GetPlayers() {
			games[p.GetPlayerId()]++
		}
	}
	for id, want := range games {
		checkUnbrokenChain(ctx, t, client, id, want)
	}
}

// checkUnbrokenChain checks that each game started from the rating that the one before it left.
func checkUnbrokenChain(ctx context.Context, t *testing.T, client lineupv1.RatingServiceClient, id string, games int32) {
	t.Helper()
	now := must(client.GetRating(ctx, &lineupv1.GetRatingRequest{Playlist: "ranked", PlayerId: id}))
	if now.GetGames() != games {
		t.Errorf("%s has %d games, and was in %d results", id, now.GetGames(), games)
	}
	rating := now.GetRating()
	for _, game := range must(client.GetHistory(ctx, &lineupv1.GetHistoryRequest{Playlist: "ranked", PlayerId: id})).GetEntries() {
		if game.GetAfter().GetRating() != rating {
			t.Errorf("%s left match %s at %v, and went on from %v", id, game.GetMatchId(), game.GetAfter().GetRating(), rating)
		}
		rating = game.GetBefore().GetRating()
	}
}
