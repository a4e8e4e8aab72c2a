package evaluator

import (
	"slices"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
)

// Register adds Open Match's Evaluator service to a server.
func Register(server grpc.ServiceRegistrar, log logrus.FieldLogger) {
	openmatch.RegisterEvaluatorServer(server, service{log: log})
}

type service struct {
	openmatch.UnimplementedEvaluatorServer
	log logrus.FieldLogger
}

func (s service) Evaluate(stream grpc.BidiStreamingServer[openmatch.EvaluateRequest, openmatch.EvaluateResponse]) error {
	var proposals []Proposal
	err := wire.Receive(stream, func(request *openmatch.EvaluateRequest) {
		proposals = append(proposals, decode(request.GetMatch()))
	})
	if err != nil {
		return err
	}
	accepted := Choose(proposals)
	if len(proposals) > 0 {
		s.log.WithFields(logrus.Fields{"proposals": len(proposals), "accepted": len(accepted)}).Debug("evaluated a cycle")
	}
	for _, index := range accepted {
		if err := stream.Send(&openmatch.EvaluateResponse{MatchId: proposals[index].ID}); err != nil {
			return err
		}
	}
	return nil
}

func decode(match *openmatch.Match) Proposal {
	decoded := wire.DecodeMatch(match)
	p := Proposal{
		ID:          match.GetMatchId(),
		Tickets:     make([]Ticket, len(decoded.Tickets)),
		Quality:     decoded.Quality,
		HasBackfill: match.GetBackfill() != nil,
		BackfillID:  match.GetBackfill().GetId(),
	}
	if joins := decoded.Joins; joins != nil {
		p.Joins = wire.DeploymentTag(joins.Deployment) + "/" + joins.MatchID
	}
	for i, ticket := range decoded.Tickets {
		p.Tickets[i] = Ticket{ID: ticket.OpenMatchID, Players: ticket.PlayerIDs, Deployment: ticket.Deployment, QueuedAt: ticket.QueuedAt}
	}
	// Lineup's functions send a score for the stock evaluator's sake. It only repeats a queue time, so it bars no trade.
	if score, ok := wire.DecodeScore(match); ok {
		repeatsQueueTime := slices.ContainsFunc(p.Tickets, func(t Ticket) bool { return wire.Score(t.QueuedAt) == score })
		p.Score, p.HasScore = score, !repeatsQueueTime
	}
	return p
}
