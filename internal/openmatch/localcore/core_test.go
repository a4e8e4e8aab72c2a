package localcore_test

// These are the cases that need a clock of their own, or would harm a shared core. The rest are in tests/conformance.

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plugins proposes the ticket that the profile is named after, and accepts everything. It hangs where it is told to.
type plugins struct {
	openmatch.UnimplementedMatchFunctionServer
	openmatch.UnimplementedEvaluatorServer
	functionHangs  bool
	evaluatorHangs chan struct{}
}

func (p plugins) Run(request *openmatch.RunRequest, stream grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	id := request.GetProfile().GetName()
	err := stream.Send(&openmatch.RunResponse{Proposal: &openmatch.Match{MatchId: id, Tickets: []*openmatch.Ticket{{Id: id}}}})
	if p.functionHangs {
		<-stream.Context().Done()
	}
	return err
}

func (p plugins) Evaluate(stream grpc.BidiStreamingServer[openmatch.EvaluateRequest, openmatch.EvaluateResponse]) error {
	return wire.Receive(stream, func(request *openmatch.EvaluateRequest) {
		if request.GetMatch().GetMatchId() == "hang" {
			close(p.evaluatorHangs)
			<-stream.Context().Done()
		}
		_ = stream.Send(&openmatch.EvaluateResponse{MatchId: request.GetMatch().GetMatchId()})
	})
}

type rig struct {
	*testing.T
	openmatch.FrontendServiceClient
	openmatch.BackendServiceClient
	openmatch.QueryServiceClient
	core     *localcore.Core
	function *openmatch.FunctionConfig
}

func newRig(t *testing.T, options localcore.Options, p plugins) *rig {
	t.Helper()
	address := coretest.Serve(t, func(s grpc.ServiceRegistrar) {
		openmatch.RegisterMatchFunctionServer(s, p)
		openmatch.RegisterEvaluatorServer(s, p)
	})
	options.Evaluator, options.RegistrationInterval = cmp.Or(options.Evaluator, address), time.Millisecond
	core := localcore.New(options)
	t.Cleanup(core.Close)
	conn := coretest.Dial(t, coretest.Serve(t, core.Register))
	return &rig{
		t, openmatch.NewFrontendServiceClient(conn), openmatch.NewBackendServiceClient(conn), openmatch.NewQueryServiceClient(conn),
		core, &openmatch.FunctionConfig{Host: "127.0.0.1", Port: int32(netip.MustParseAddrPort(address).Port())},
	}
}

func (r *rig) ticket() string {
	return must(r.CreateTicket(r.Context(), &openmatch.CreateTicketRequest{Ticket: &openmatch.Ticket{}})).GetId()
}

func (r *rig) fetch(ctx context.Context, ticketID string) (matches int, err error) {
	stream, err := r.FetchMatches(ctx, &openmatch.FetchMatchesRequest{Config: r.function, Profile: &openmatch.MatchProfile{Name: ticketID}})
	if err == nil {
		err = wire.Receive(stream, func(*openmatch.FetchMatchesResponse) { matches++ })
	}
	return matches, err
}

func (r *rig) wantPages(want ...int) {
	r.Helper()
	var got []int
	stream := must(r.QueryTickets(r.Context(), &openmatch.QueryTicketsRequest{Pool: &openmatch.Pool{}}))
	err := wire.Receive(stream, func(page *openmatch.QueryTicketsResponse) { got = append(got, len(page.GetTickets())) })
	if err != nil || !slices.Equal(got, want) {
		r.Errorf("got pages of %v tickets and error %v, want %v", got, err, want)
	}
}

func wantError(t *testing.T, err error, code codes.Code, text string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v and %q", err, code, text)
	}
}

func TestPageSizeIsAtLeastTen(t *testing.T) {
	r := newRig(t, localcore.Options{QueryPageSize: 1}, plugins{})
	for range 21 {
		r.ticket()
	}
	r.wantPages(10, 10, 1)
}

func TestDeletingTheIndexKeyHidesEveryWaitingTicket(t *testing.T) {
	r := newRig(t, localcore.Options{}, plugins{})
	hidden := r.ticket()
	r.ticket()
	must(r.DeleteTicket(t.Context(), &openmatch.DeleteTicketRequest{TicketId: "allTickets"}))
	r.wantPages()
	r.ticket()
	must(r.GetTicket(t.Context(), &openmatch.GetTicketRequest{TicketId: hidden}))
	must(r.DeleteTicket(t.Context(), &openmatch.DeleteTicketRequest{TicketId: hidden}))
	r.wantPages(1)
}

func TestReleaseAllFreesEverybodysTickets(t *testing.T) {
	r := newRig(t, localcore.Options{}, plugins{})
	must(r.fetch(t.Context(), r.ticket()))
	must(r.fetch(t.Context(), r.ticket()))
	r.wantPages()
	must(r.ReleaseAllTickets(t.Context(), &openmatch.ReleaseAllTicketsRequest{}))
	r.wantPages(2)
}

func TestAssignedTicketVanishesAfterItsLatestAssignment(t *testing.T) {
	clock := clockwork.NewFakeClock()
	r := newRig(t, localcore.Options{Clock: clock}, plugins{})
	assign := func(id string) {
		must(r.AssignTickets(t.Context(), &openmatch.AssignTicketsRequest{Assignments: []*openmatch.AssignmentGroup{
			{TicketIds: []string{id}, Assignment: &openmatch.Assignment{Connection: "server"}},
		}}))
	}
	id := r.ticket()
	r.ticket()
	assign(id)
	clock.Advance(9 * time.Minute)
	assign(id)
	clock.Advance(9 * time.Minute)
	assign(r.ticket()) // This sweeps what has expired.
	watch := must(r.WatchAssignments(t.Context(), &openmatch.WatchAssignmentsRequest{TicketId: id}))
	must(watch.Recv())
	if err := clock.BlockUntilContext(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	clock.Advance(time.Minute)
	_, err := watch.Recv()
	wantError(t, err, codes.NotFound, id)
	r.wantPages(1) // A waiting ticket never expires.
}

// Nothing shows when the core has read a proposal, so a cut-off that comes too soon for a busy machine is put later.
func TestOverrunningFunctionIsCutOffAndItsProposalsDelivered(t *testing.T) {
	for interval := 50 * time.Millisecond; interval < 20*time.Second; interval *= 4 {
		r := newRig(t, localcore.Options{ProposalCollectionInterval: interval}, plugins{functionHangs: true})
		matches, err := r.fetch(t.Context(), r.ticket())
		wantError(t, err, codes.Unknown, "proposal collection interval")
		if matches == 1 {
			r.wantPages()
			return
		}
	}
	t.Error("the proposal was never delivered")
}

func TestEvaluatorThatIsDownLeavesNothingPending(t *testing.T) {
	r := newRig(t, localcore.Options{Evaluator: coretest.FreeAddress(t)}, plugins{})
	_, err := r.fetch(t.Context(), r.ticket())
	wantError(t, err, codes.Unknown, "the evaluator failed")
	r.wantPages(1)
}

func TestRESTFunctionIsRefusedByName(t *testing.T) {
	r := newRig(t, localcore.Options{}, plugins{})
	r.function.Type = openmatch.FunctionConfig_REST
	_, err := r.fetch(t.Context(), "")
	wantError(t, err, codes.Unknown, "REST")
}

func TestHungEvaluatorHoldsTheCoreUntilItsCallersGiveUp(t *testing.T) {
	hung := make(chan struct{})
	r := newRig(t, localcore.Options{}, plugins{evaluatorHangs: hung})
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	go r.fetch(ctx, "hang") //nolint:errcheck // It is cancelled below.
	<-hung
	waiting := r.ticket()
	impatient, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := r.fetch(impatient, waiting)
	wantError(t, err, codes.DeadlineExceeded, "")
	giveUp()
	if matches, err := r.fetch(t.Context(), r.ticket()); matches != 1 || err != nil {
		t.Errorf("afterwards got %d matches and %v", matches, err)
	}
}

func TestCloseEndsFetchesAndWatches(t *testing.T) {
	hung := make(chan struct{})
	r := newRig(t, localcore.Options{}, plugins{evaluatorHangs: hung})
	watch := must(r.WatchAssignments(t.Context(), &openmatch.WatchAssignmentsRequest{TicketId: r.ticket()}))
	go func() {
		<-hung
		r.core.Close()
	}()
	_, err := r.fetch(t.Context(), "hang")
	wantError(t, err, codes.Unknown, "evaluator")
	_, err = watch.Recv()
	wantError(t, err, codes.Unavailable, "stopping")
	_, err = r.fetch(t.Context(), "later")
	wantError(t, err, codes.Unknown, "stopping")
}
