package evaluator

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

func TestServiceReadsEveryKindOfProposal(t *testing.T) {
	pack := func(key string, message proto.Message) map[string]*anypb.Any {
		packed, err := anypb.New(message)
		if err != nil {
			t.Fatal(err)
		}
		return map[string]*anypb.Any{key: packed}
	}
	scored := func(score float64) map[string]*anypb.Any {
		return pack(wire.EvaluationKey, &openmatch.DefaultEvaluationCriteria{Score: score})
	}
	queuedAt := func(letter rune) time.Time { return time.Unix(1_800_000_000+int64(letter), 123_456_789) }
	bare := func(letters string, extensions map[string]*anypb.Any) *openmatch.Match {
		match := &openmatch.Match{MatchId: letters, Extensions: extensions}
		for _, letter := range letters {
			match.Tickets = append(match.Tickets, &openmatch.Ticket{Id: string(letter)})
		}
		return match
	}
	wholeCopies := func(letters string) *openmatch.Match {
		match := bare(letters, nil)
		for i, letter := range letters {
			match.Tickets[i].Extensions = pack(wire.TicketKey, &lineupv1.TicketExtension{Id: string(letter), QueuedAt: timestamppb.New(queuedAt(letter))})
		}
		return match
	}
	lineups := func(letters string, quality float64) *openmatch.Match {
		extension := &lineupv1.ProposalExtension{Quality: quality}
		for _, letter := range letters {
			extension.Summaries = append(extension.Summaries, &lineupv1.ProposalExtension_Summary{TicketId: string(letter), QueuedAt: timestamppb.New(queuedAt(letter))})
		}
		match := bare(letters, scored(wire.Score(queuedAt(rune(letters[0])))))
		match.Extensions[wire.ProposalKey] = pack(wire.ProposalKey, extension)[wire.ProposalKey]
		return match
	}
	withBackfill := func(match *openmatch.Match) *openmatch.Match {
		match.Backfill = &openmatch.Backfill{Id: "running"}
		return match
	}
	withPlayer := func(match *openmatch.Match) *openmatch.Match {
		match.Tickets[0].SearchFields = &openmatch.SearchFields{StringArgs: map[string]string{"players": "ada"}}
		return match
	}

	client := openmatch.NewEvaluatorClient(coretest.Dial(t, coretest.Serve(t, func(s grpc.ServiceRegistrar) { Register(s, coretest.Quiet()) })))
	for name, c := range map[string]struct {
		matches []*openmatch.Match
		want    []string
	}{
		"an empty cycle":          {},
		"by score":                {[]*openmatch.Match{bare("ab", scored(1)), bare("bc", scored(2)), bare("ac", nil)}, []string{"bc"}},
		"a score of another type": {[]*openmatch.Match{bare("ab", pack(wire.EvaluationKey, &emptypb.Empty{})), bare("bc", scored(-1))}, []string{"bc"}},
		"unscored copies by wait": {[]*openmatch.Match{wholeCopies("bc"), wholeCopies("ca"), lineups("bce", 1)}, []string{"ca"}},
		"ours may be traded":      {[]*openmatch.Match{wholeCopies("bz"), lineups("ay", 0.5), lineups("az", 0.6)}, []string{"ay", "bz"}},
		"ours by quality":         {[]*openmatch.Match{lineups("ay", 0.5), lineups("az", 0.6)}, []string{"az"}},
		"a shared backfill":       {[]*openmatch.Match{withBackfill(bare("a", scored(3))), withBackfill(bare("b", scored(2))), bare("c", nil)}, []string{"c", "a"}},
		"a named player":          {[]*openmatch.Match{withPlayer(bare("a", scored(1))), withPlayer(bare("b", scored(2)))}, []string{"b"}},
	} {
		t.Run(name, func(t *testing.T) {
			stream, err := client.Evaluate(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range c.matches {
				if err := stream.Send(&openmatch.EvaluateRequest{Match: match}); err != nil {
					t.Fatal(err)
				}
			}
			if err := stream.CloseSend(); err != nil {
				t.Fatal(err)
			}
			var got []string
			err = wire.Receive(stream, func(response *openmatch.EvaluateResponse) { got = append(got, response.GetMatchId()) })
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("accepted %q with error %v, want %q", got, err, c.want)
			}
		})
	}
}
