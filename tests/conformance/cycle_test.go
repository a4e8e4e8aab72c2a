package conformance

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

func TestFetchNeedsAConfigAndAProfile(t *testing.T) {
	for name, request := range map[string]*openmatch.FetchMatchesRequest{
		"no config":  {Profile: &openmatch.MatchProfile{}},
		"no profile": {Config: core.function},
	} {
		stream, err := core.FetchMatches(t.Context(), request)
		check(t, err)
		wantCode(t, name, wire.Receive(stream, func(*openmatch.FetchMatchesResponse) {}), codes.InvalidArgument)
	}
}

func TestCallsMadeTogetherShareOneEvaluationAndGetTheirOwnMatches(t *testing.T) {
	a, b := matchOf(), matchOf()
	cycles := make(chan []string, 2)
	setJudge(t, func(ids []string) ([]string, error) {
		cycles <- ids
		return ids, nil
	})
	results := fetchTogether(t.Context(), proposing(a), proposing(b))
	check(t, errors.Join(results[0].err, results[1].err))
	wantSame(t, "the first cycle's proposals", <-cycles, matchIDs(a, b)...)
	wantSame(t, "the first call", matchIDs(results[0].matches...), a.GetMatchId())
	wantSame(t, "the second call", matchIDs(results[1].matches...), b.GetMatchId())
}

func TestDirectorGetsWhatTheFunctionSentUnchecked(t *testing.T) {
	f := newFixture(t)
	deleted, assigned, pending := f.ticket(), f.ticket(), f.ticket()
	f.delete(deleted)
	f.mustAssign("server", assigned)
	deliver(t, matchOf(pending))
	sent := matchOf(deleted, assigned, pending, pending, f.tag)
	sent.Extensions, sent.MatchFunction = note("sides"), "mine"
	if got := deliver(t, sent)[0]; !proto.Equal(got, sent) {
		t.Errorf("got %v, want %v", got, sent)
	}
	f.release(deleted, assigned, f.tag)
}

func TestOverlappingMatchesAreBothDelivered(t *testing.T) {
	f := newFixture(t)
	shared := f.ticket()
	deliver(t, matchOf(shared, f.ticket()), matchOf(shared, f.ticket()))
	f.wantVisible()
}

func TestRejectedTicketsStayAvailable(t *testing.T) {
	f := newFixture(t)
	rejected := f.ticket()
	winner := matchOf(f.ticket())
	setJudge(t, func([]string) ([]string, error) { return matchIDs(winner), nil })
	matches, err := fetch(t.Context(), proposing(matchOf(rejected), winner))
	check(t, err)
	wantSame(t, "delivered", matchIDs(matches...), winner.GetMatchId())
	f.wantVisible(rejected)
}

func TestFailingFunctionDeliversItsEarlierProposalsAndFailsOnlyItsOwnCall(t *testing.T) {
	f := newFixture(t)
	early, other := matchOf(f.ticket()), matchOf(f.ticket())
	results := fetchTogether(t.Context(), proposing(other), func(_ context.Context, propose func(*openmatch.Match)) error {
		propose(early)
		return errors.New("out of cheese")
	})
	check(t, results[0].err)
	wantCode(t, "the failed call", results[1].err, codes.Unknown)
	if results[1].err != nil && !strings.Contains(results[1].err.Error(), "out of cheese") {
		t.Errorf("the error %q does not give the cause", results[1].err)
	}
	wantSame(t, "delivered before the error", matchIDs(results[1].matches...), early.GetMatchId())
	f.wantVisible()
}

func TestMatchIDRepeatedByOneFunctionFailsItsCall(t *testing.T) {
	twice := matchOf()
	results := fetchTogether(t.Context(), proposing(twice, twice), proposing(matchOf()))
	wantCode(t, "the call that repeated an id", results[0].err, codes.Unknown)
	wantCode(t, "the other call", results[1].err, codes.OK)
}

func TestMatchIDSharedByTwoFunctionsFailsEveryCall(t *testing.T) {
	shared := matchOf()
	for _, result := range fetchTogether(t.Context(), proposing(shared), proposing(shared), proposing(matchOf())) {
		wantCode(t, "a call in the cycle", result.err, codes.Unknown)
	}
	deliver(t, shared) // In a later cycle the id is free again.
}

func TestFaultyEvaluatorFailsTheCycleAndTheNextOneRecovers(t *testing.T) {
	for name, faulty := range map[string]judge{
		"an error":      func([]string) ([]string, error) { return nil, errors.New("down") },
		"an unknown id": func([]string) ([]string, error) { return []string{"invented"}, nil },
		"an id twice":   func(ids []string) ([]string, error) { return append(ids, ids...), nil },
	} {
		t.Run(name, func(t *testing.T) {
			setJudge(t, faulty)
			_, err := fetch(t.Context(), proposing(matchOf()))
			wantCode(t, "the call", err, codes.Unknown)
		})
		deliver(t, matchOf())
	}
}

func TestOnlyCallerHangingUpLeavesNothingPending(t *testing.T) {
	f := newFixture(t)
	id := f.ticket()
	// The next call may reach a real core before the news of the hang-up does, and keep the cycle alive. So try again.
	eventually(t, "an abandoned cycle leaves the ticket visible", func() bool {
		f.release(id)
		ctx, hangUp := context.WithCancel(t.Context())
		cutOff := make(chan struct{})
		_, err := fetch(ctx, func(ctx context.Context, propose func(*openmatch.Match)) error {
			defer close(cutOff)
			propose(matchOf(id))
			hangUp()
			<-ctx.Done()
			return nil
		})
		wantCode(t, "the call", err, codes.Canceled)
		<-cutOff
		_, _ = fetch(t.Context(), proposing()) // This one may share the fate of the abandoned cycle.
		deliver(t)
		return len(f.visible()) == 1
	})
}

func TestCallerHangingUpInASharedCycleStrandsItsTickets(t *testing.T) {
	f := newFixture(t)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	gone := make(chan error)
	setJudge(t, func(ids []string) ([]string, error) {
		hangUp()
		wantCode(t, "the call that hung up", <-gone, codes.Canceled)
		return ids, nil
	})
	both := inOneCycle(proposing(matchOf(f.ticket())), proposing())
	go func() {
		_, err := fetch(ctx, both[0])
		gone <- err
	}()
	matches, err := fetch(t.Context(), both[1])
	check(t, err)
	wantSame(t, "delivered to the other caller", matchIDs(matches...))
	eventually(t, "the ticket is pending", func() bool { return len(f.visible()) == 0 })
}

func TestHangingUpOnAStuckFunctionFreesTheCycle(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	healthy, otherHasRun := matchOf(), make(chan struct{})
	both := inOneCycle(func(ctx context.Context, _ func(*openmatch.Match)) error {
		<-otherHasRun
		hangUp()
		<-ctx.Done()
		return nil
	}, func(_ context.Context, propose func(*openmatch.Match)) error {
		propose(healthy)
		close(otherHasRun)
		return nil
	})
	var calls sync.WaitGroup
	defer calls.Wait()
	calls.Go(func() {
		_, err := fetch(ctx, both[0])
		wantCode(t, "the call that hung up", err, codes.Canceled)
	})
	// The core itself would wait for the proposal collection interval, which is longer than this.
	patience, cancel := context.WithTimeout(t.Context(), longestWait/2)
	defer cancel()
	matches, err := fetch(patience, both[1])
	check(t, err)
	wantSame(t, "delivered", matchIDs(matches...), healthy.GetMatchId())
}
