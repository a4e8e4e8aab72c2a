package conformance

import (
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/api/openmatch"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

// grpcDefaultLimit is the most that the core receives, and a client too unless it asks for more.
const grpcDefaultLimit = 4 << 20

func TestFullPageIsAboveTheDefaultMessageLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("creates a full page of large tickets")
	}
	const pageSize = 10_000
	f := newFixture(t)
	var creations errgroup.Group
	creations.SetLimit(64)
	for range pageSize + 1 {
		creations.Go(func() error {
			_, err := f.tryCreate(&openmatch.Ticket{Extensions: note(strings.Repeat("x", 400))})
			return err
		})
	}
	check(t, creations.Wait())
	pages := func(options ...grpc.CallOption) (sizes []int, err error) {
		stream, err := core.QueryTickets(t.Context(), &openmatch.QueryTicketsRequest{Pool: f.pool()}, options...)
		check(t, err)
		err = wire.Receive(stream, func(page *openmatch.QueryTicketsResponse) { sizes = append(sizes, len(page.GetTickets())) })
		return sizes, err
	}
	sizes, err := pages()
	check(t, err)
	if len(sizes) != 2 || sizes[0] != pageSize || sizes[1] != 1 {
		t.Fatalf("Lineup's client got pages of %v, want %d and 1; is queryPageSize the chart's?", sizes, pageSize)
	}
	_, err = pages(grpc.MaxCallRecvMsgSize(grpcDefaultLimit))
	wantCode(t, "a client with gRPC's default limit", err, codes.ResourceExhausted)
}

func TestProposalAboveTheMessageLimitEndsTheFunctionsCall(t *testing.T) {
	fits, tooLarge := matchOf(), matchOf()
	fits.Extensions, tooLarge.Extensions = note(strings.Repeat("x", grpcDefaultLimit-1000)), note(strings.Repeat("x", grpcDefaultLimit))
	matches, err := fetch(t.Context(), proposing(fits, tooLarge, matchOf()))
	wantCode(t, "the call", err, codes.Unknown)
	wantSame(t, "delivered", matchIDs(matches...), fits.GetMatchId())
}

func TestCoreAnswersTheCallsThatStandInForAHealthCheck(t *testing.T) {
	check(t, omclient.New(omclient.Conns{Frontend: core.conn, Backend: core.conn, Query: core.conn}, "conformance").Ping(t.Context()))
}
