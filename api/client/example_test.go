package client_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/client"
	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// A player queues, accepts and is sent to a server. The stream breaks after every event, and the loop never knows.
func Example() {
	address, stop := startFlakyLineup()
	defer stop()
	if err := findMatch(context.Background(), address); err != nil {
		fmt.Println(client.Reason(err), err)
	}
	// Output:
	// SEARCHING
	// MATCH_FOUND
	// ALLOCATING
	// ASSIGNED
	// connect to eu.example.com:7777
}

func findMatch(ctx context.Context, address string) error {
	c, err := client.New(address, client.Options{Credential: "the player's token"})
	if err != nil {
		return err
	}
	defer c.Close()

	ticket, err := c.Queue(ctx, &lineupv1.CreateTicketRequest{
		Playlists: []string{"duel"},
		Players:   []*lineupv1.Player{{Id: "fox", Latency: map[string]float64{"eu": 31}}},
	})
	if err != nil {
		return err
	}
	for event, err := range c.WatchTicket(ctx, ticket.Id, 0) {
		if err != nil {
			return err
		}
		fmt.Println(event.Step)
		switch {
		case event.Reason == lineupv1.Reason_PROPOSED:
			_, err := c.Matchmaking.AcceptMatch(ctx, &lineupv1.AcceptMatchRequest{Id: event.MatchId, PlayerId: "fox"})
			// If somebody else has declined already, the next event is REQUEUED.
			if err != nil && client.Reason(err) != "WRONG_MATCH_STATE" {
				return err
			}
		case event.Step == lineupv1.TicketEvent_ASSIGNED:
			fmt.Println("connect to", event.Assignment.Connection)
		}
	}
	return nil
}

// flakyLineup stands in for `lineup serve` behind a bad network.
type flakyLineup struct {
	lineupv1.UnimplementedMatchmakingServiceServer
}

func startFlakyLineup() (address string, stop func()) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	lineupv1.RegisterMatchmakingServiceServer(server, flakyLineup{})
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), server.Stop
}

func (flakyLineup) CreateTicket(context.Context, *lineupv1.CreateTicketRequest) (*lineupv1.Ticket, error) {
	return &lineupv1.Ticket{Id: "t1"}, nil
}

func (flakyLineup) AcceptMatch(context.Context, *lineupv1.AcceptMatchRequest) (*lineupv1.Match, error) {
	return &lineupv1.Match{Id: "m1"}, nil
}

func (flakyLineup) WatchTicket(request *lineupv1.WatchTicketRequest, stream grpc.ServerStreamingServer[lineupv1.TicketEvent]) error {
	events := []*lineupv1.TicketEvent{
		{Number: 1, Step: lineupv1.TicketEvent_SEARCHING},
		{Number: 2, Step: lineupv1.TicketEvent_MATCH_FOUND, Reason: lineupv1.Reason_PROPOSED, MatchId: "m1"},
		{Number: 3, Step: lineupv1.TicketEvent_ALLOCATING},
		{Number: 4, Step: lineupv1.TicketEvent_ASSIGNED, Assignment: &lineupv1.Assignment{Connection: "eu.example.com:7777"}},
	}
	if int(request.After) == len(events) {
		return nil
	}
	if err := stream.Send(events[request.After]); err != nil {
		return err
	}
	return status.Error(codes.Unavailable, "the connection broke")
}
