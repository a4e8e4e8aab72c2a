package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

type (
	// function is what the match function does for one call.
	function func(ctx context.Context, propose func(*openmatch.Match)) error
	// judge is what the evaluator does with the match ids of one cycle.
	judge func(matchIDs []string) (accepted []string, err error)
)

// scripts is the match function and the evaluator. With no judge it accepts everything.
var scripts scripted

type scripted struct {
	openmatch.UnimplementedMatchFunctionServer
	openmatch.UnimplementedEvaluatorServer
	functions sync.Map // by profile name
	judge     atomic.Pointer[judge]
}

func (s *scripted) Run(request *openmatch.RunRequest, stream grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	script, ok := s.functions.LoadAndDelete(request.GetProfile().GetName())
	if !ok {
		return errors.New("no script for this profile")
	}
	return script.(function)(stream.Context(), func(match *openmatch.Match) {
		_ = stream.Send(&openmatch.RunResponse{Proposal: match}) // Cases judge by what the core does.
	})
}

func (s *scripted) Evaluate(stream grpc.BidiStreamingServer[openmatch.EvaluateRequest, openmatch.EvaluateResponse]) error {
	var ids []string
	err := wire.Receive(stream, func(request *openmatch.EvaluateRequest) { ids = append(ids, request.GetMatch().GetMatchId()) })
	if judge := s.judge.Load(); err == nil && judge != nil {
		ids, err = (*judge)(ids)
	}
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := stream.Send(&openmatch.EvaluateResponse{MatchId: id}); err != nil {
			return err
		}
	}
	return nil
}

func setJudge(t *testing.T, j judge) {
	t.Helper()
	scripts.judge.Store(&j)
	t.Cleanup(func() { scripts.judge.Store(nil) })
}

func proposing(matches ...*openmatch.Match) function {
	return func(_ context.Context, propose func(*openmatch.Match)) error {
		for _, match := range matches {
			propose(match)
		}
		return nil
	}
}

// matchOf is a proposal of id-only tickets.
func matchOf(ticketIDs ...string) *openmatch.Match {
	match := &openmatch.Match{MatchId: rand.Text()}
	for _, id := range ticketIDs {
		match.Tickets = append(match.Tickets, &openmatch.Ticket{Id: id})
	}
	return match
}

func fetch(ctx context.Context, script function) (matches []*openmatch.Match, err error) {
	name := rand.Text()
	scripts.functions.Store(name, script)
	stream, err := core.FetchMatches(ctx, &openmatch.FetchMatchesRequest{Config: core.function, Profile: &openmatch.MatchProfile{Name: name}})
	if err == nil {
		err = wire.Receive(stream, func(response *openmatch.FetchMatchesResponse) { matches = append(matches, response.GetMatch()) })
	}
	return matches, err
}

type fetched struct {
	matches []*openmatch.Match
	err     error
}

// fetchTogether starts the calls at once, so that they share a cycle.
func fetchTogether(ctx context.Context, functions ...function) []fetched {
	results := make([]fetched, len(functions))
	var calls sync.WaitGroup
	for i, script := range inOneCycle(functions...) {
		calls.Go(func() { results[i].matches, results[i].err = fetch(ctx, script) })
	}
	calls.Wait()
	return results
}

// deliver runs a cycle that must deliver the proposals.
func deliver(t *testing.T, proposals ...*openmatch.Match) []*openmatch.Match {
	t.Helper()
	matches, err := fetch(t.Context(), proposing(proposals...))
	check(t, err)
	wantSame(t, "delivered matches", matchIDs(matches...), matchIDs(proposals...)...)
	if t.Failed() {
		t.FailNow()
	}
	return matches
}

func matchIDs(matches ...*openmatch.Match) (ids []string) {
	for _, match := range matches {
		ids = append(ids, match.GetMatchId())
	}
	return ids
}
