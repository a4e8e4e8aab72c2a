package remotefn

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/internal/sim/poolgen"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/server"
	"github.com/lineup-mm/lineup/mmf/widening"
)

func start(t *testing.T, log logrus.FieldLogger, function, query string) (mmf.Function, func()) {
	t.Helper()
	fn, stop, err := Start(t.Context(), log, function, query)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return fn, stop
}

func TestServedFunctionMatchesAsItDoesInProcessOverManyPassesAndRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many passes")
	}
	query := coretest.FreeAddress(t)
	function := coretest.Serve(t, func(s grpc.ServiceRegistrar) {
		server.Register(s, server.Options{Functions: map[string]mmf.Function{"": widening.New()}, Query: coretest.Dial(t, query)})
	})
	rng, matches := rand.New(rand.NewPCG(3, 4)), 0
	for range 2 {
		fn, stop := start(t, coretest.Quiet(), function, query)
		for range 40 {
			pass := poolgen.RandomPass(rng, poolgen.RandomPlaylist(rng), rng.IntN(40))
			pass.Open = poolgen.RandomOpen(rng, pass, rng.IntN(4))
			want, _ := widening.New().Match(t.Context(), pass)
			got, err := fn.Match(t.Context(), pass)
			if err != nil || len(got) != len(want) {
				t.Fatalf("got %d matches and %v, want %d", len(got), err, len(want))
			}
			for i := range want {
				got[i].Anchor = want[i].Anchor // The wire does not carry it.
				if diff := cmp.Diff(want[i], got[i], cmpopts.EquateEmpty()); diff != "" {
					t.Fatal(diff)
				}
			}
			matches += len(want)
		}
		stop()
	}
	if matches == 0 {
		t.Error("no pass made a match")
	}
}

// scripted sends the same matches in every pass.
type scripted struct {
	openmatch.UnimplementedMatchFunctionServer
	matches []*openmatch.Match
	hangs   bool
}

func (s scripted) Run(_ *openmatch.RunRequest, stream grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	for _, match := range s.matches {
		if err := stream.Send(&openmatch.RunResponse{Proposal: match}); err != nil {
			return err
		}
	}
	if s.hangs {
		<-stream.Context().Done()
		return stream.Context().Err()
	}
	return nil
}

func (s scripted) serve(t *testing.T) string {
	t.Helper()
	return coretest.Serve(t, func(r grpc.ServiceRegistrar) { openmatch.RegisterMatchFunctionServer(r, s) })
}

// duels is a pass of the tickets a to h, of which a has waited longest.
func duels() mmf.Pass {
	pass := mmf.Pass{Playlist: playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1}), Now: poolgen.Now}
	for i, id := range strings.Split("abcdefgh", "") {
		pass.Tickets = append(pass.Tickets, &mmf.Ticket{
			ID: id, QueuedAt: pass.Now.Add(time.Duration(i-10) * time.Second),
			Players: []mmf.Player{{ID: id, Rating: 1500, Latency: []mmf.Ping{{Region: "eu", Millis: 20}}}},
		})
	}
	return pass
}

func matchOf(letters string) *openmatch.Match {
	match := &openmatch.Match{MatchId: letters, Extensions: map[string]*anypb.Any{}}
	for _, letter := range letters {
		match.Tickets = append(match.Tickets, &openmatch.Ticket{Id: string(letter)})
	}
	return match
}

func TestProposalsAreSeatedCheckedAndRanked(t *testing.T) {
	with := func(match *openmatch.Match, key string, message proto.Message) *openmatch.Match {
		match.Extensions[key], _ = anypb.New(message)
		return match
	}
	seated := func(letters, region, first, second string) *openmatch.Match {
		return with(matchOf(letters), wire.ProposalKey, &lineupv1.ProposalExtension{Region: region, Sides: []*lineupv1.ProposalExtension_Side{
			{Name: "team_1", TicketIds: strings.Split(first, "")}, {Name: "team_2", TicketIds: strings.Split(second, "")},
		}})
	}
	illegal := []*openmatch.Match{
		matchOf(""), matchOf("az"), matchOf("aa"), matchOf("abc"),
		seated("gh", "mars", "g", "h"), seated("gh", "eu", "g", "a"), seated("fgh", "eu", "g", "h"),
	}
	function := scripted{matches: append(illegal,
		matchOf("bc"), matchOf("ca"),
		matchOf("de"), with(matchOf("ef"), wire.EvaluationKey, &openmatch.DefaultEvaluationCriteria{Score: 1}),
		seated("gh", "eu", "h", "g"),
	)}.serve(t)
	log, logged := logtest.NewNullLogger()
	log.SetLevel(logrus.DebugLevel)
	fn, _ := start(t, log, function, "127.0.0.1:0")

	proposals, err := fn.Match(t.Context(), duels())
	var got []string
	for _, p := range proposals {
		got = append(got, p.Anchor.ID+" "+p.Region+" "+p.Sides[0].Tickets[0].ID+p.Sides[1].Tickets[0].ID)
	}
	if diff := cmp.Diff([]string{"a eu ac", "e eu ef", "g eu hg"}, got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
	if refused := len(logged.AllEntries()); refused != len(illegal) {
		t.Errorf("logged %d refusals, want %d", refused, len(illegal))
	}
}

func TestPassThatMeetsItsDeadlineReturnsWhatItHas(t *testing.T) {
	fn, _ := start(t, coretest.Quiet(), scripted{matches: []*openmatch.Match{matchOf("ab")}, hangs: true}.serve(t), "127.0.0.1:0")
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if proposals, err := fn.Match(ctx, duels()); len(proposals) != 1 || err != nil {
		t.Errorf("got %d proposals and %v", len(proposals), err)
	}
}

func TestAbsentFunctionAndBusyAddressAreExplained(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	function, query := coretest.FreeAddress(t), coretest.FreeAddress(t)
	fn, _ := start(t, coretest.Quiet(), function, query)
	if _, err := fn.Match(t.Context(), duels()); err == nil || !strings.Contains(err.Error(), function) || !strings.Contains(err.Error(), query) {
		t.Errorf("got %v, want an error with both addresses", err)
	}
	if _, _, err := Start(t.Context(), coretest.Quiet(), function, query); err == nil || !strings.Contains(err.Error(), query) {
		t.Errorf("got %v, want an error with the address in use", err)
	}
}
