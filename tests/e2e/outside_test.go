package e2e

import (
	"crypto/rand"
	"fmt"
	"testing"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// firstFour is an Open Match function that knows nothing of Lineup. It proposes any four tickets, and says no more.
type firstFour struct {
	openmatch.UnimplementedMatchFunctionServer
	query openmatch.QueryServiceClient
}

func (f firstFour) Run(request *openmatch.RunRequest, proposals grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	pages, err := f.query.QueryTickets(proposals.Context(), &openmatch.QueryTicketsRequest{Pool: request.Profile.Pools[0]})
	if err != nil {
		return err
	}
	var tickets []*openmatch.Ticket
	if err := wire.Receive(pages, func(page *openmatch.QueryTicketsResponse) { tickets = append(tickets, page.Tickets...) }); err != nil {
		return err
	}
	if len(tickets) < 4 {
		return nil
	}
	return proposals.Send(&openmatch.RunResponse{Proposal: &openmatch.Match{
		MatchId: rand.Text(), MatchProfile: request.Profile.Name, MatchFunction: "first-four", Tickets: tickets[:4],
	}})
}

func TestOutsideFunction(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		d := t.Start(rig.Options{Config: config()})
		function := fmt.Sprintf(", function: %q", coretest.Serve(t, func(s grpc.ServiceRegistrar) {
			openmatch.RegisterMatchFunctionServer(s, firstFour{query: openmatch.NewQueryServiceClient(rig.Dial(t, d.OpenMatch))})
		}))
		d.SetConfig(config(playlist("legal", twos+function), playlist("illegal", duel+function)))
		t.Run("only-tickets", func(t *testing.T) { directorChoosesRegionAndSides(newScene(t, d, "legal")) })
		t.Run("illegal", func(t *testing.T) { illegalProposalIsRefused(newScene(t, d, "illegal")) })
	})
}

func directorChoosesRegionAndSides(s *scene) {
	var tickets []*rig.Ticket
	// The built-in function would keep ratings so far apart waiting for minutes.
	for name, rating := range map[string]float64{"ada": 3000, "bob": 2000, "cat": 1000, "dan": 0} {
		s.setRating(name, rating)
		player := s.Player(name)
		player.Latency = map[string]float64{"eu": 10, "us": 50}
		if name == "dan" {
			player.Latency["eu"] = 150
		}
		tickets = append(tickets, s.QueueWith(s.Request(player)))
	}
	match := rig.Play(tickets...)
	rig.Equal(s, "the region with the lowest worst latency", match.Region, "us")
	rig.Equal(s, "the most even sides", s.sides(match), [][]string{{"ada", "dan"}, {"bob", "cat"}})
	rig.Await(s, "the claim to be counted", func() bool { return s.directorCount("lineup_proposals_total", `verdict="claimed"`) == 1 })
	rig.Equal(s, "illegal proposals", s.directorCount("lineup_proposals_total", `verdict="illegal"`), 0)
}

func illegalProposalIsRefused(s *scene) {
	tickets := s.Solos("ada", "bob", "cat", "dan")
	// A second refusal shows that the first did not lose the tickets.
	rig.Await(s, "two refusals", func() bool { return s.directorCount("lineup_proposals_total", `verdict="illegal"`) >= 2 })
	rig.Equal(s, "claimed proposals", s.directorCount("lineup_proposals_total", `verdict="claimed"`), 0)
	s.Untouched(tickets...)
	s.Unharmed(tickets...)

	explanation := s.explain(tickets[0])
	rig.Equal(s, "the function", explanation.Function, "outside")
	s.contains(explanation.RefusedProposal, "2 seats", "4")
	s.contains(explanation.Summary, explanation.RefusedProposal)
}
