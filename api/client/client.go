// Package client calls Lineup over gRPC. It adds two things to the generated clients: a way to queue that is safe
// to retry, and event streams that reconnect and resume by themselves.
package client

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// queuePatience is far below the time for which Lineup remembers a request id, so a late retry never queues twice.
const queuePatience = time.Minute

// Options say who calls, and how. The zero value suits `lineup serve` with no authentication.
type Options struct {
	// Credential is a key or a player's token.
	Credential string
	// CredentialFunc takes the place of Credential for one that is refreshed. It is asked before every call and
	// every reconnect, from any goroutine, so it should cache. An error from it counts as a passing outage.
	CredentialFunc func(context.Context) (string, error)
	// TLS turns on TLS. With nil, everything travels as plain text, the credential included.
	TLS *tls.Config
	// OnRetry, if set, hears of each failure that Queue or a stream is about to retry, and of the pause before it does.
	OnRetry func(cause error, pause time.Duration)
}

// Client is one connection to Lineup. Any number of goroutines may use it at once.
type Client struct {
	// The generated clients send the credential, and try each call once.
	Matchmaking lineupv1.MatchmakingServiceClient
	Parties     lineupv1.PartyServiceClient
	Servers     lineupv1.GameServerServiceClient
	Ratings     lineupv1.RatingServiceClient
	Operator    lineupv1.OperatorServiceClient
	Feed        lineupv1.FeedServiceClient

	conn    *grpc.ClientConn
	options Options
	// firstPause is a field so that tests can retry without waiting.
	firstPause time.Duration
}

// New returns a client of the frontend at a gRPC address, such as "127.0.0.1:9090". It connects on its first call.
func New(address string, options Options) (*Client, error) {
	switch {
	case address == "", strings.HasPrefix(address, "http://"), strings.HasPrefix(address, "https://"):
		return nil, fmt.Errorf("lineup client: the address is %q; it must be the frontend's gRPC host:port", address)
	case options.Credential != "" && options.CredentialFunc != nil:
		return nil, errors.New("lineup client: give Credential or CredentialFunc, not both")
	}
	conn, err := rpc.Dial(address, options.TLS, grpc.WithUnaryInterceptor(options.signCall), grpc.WithStreamInterceptor(options.signStream))
	if err != nil {
		return nil, err
	}
	return &Client{
		Matchmaking: lineupv1.NewMatchmakingServiceClient(conn),
		Parties:     lineupv1.NewPartyServiceClient(conn),
		Servers:     lineupv1.NewGameServerServiceClient(conn),
		Ratings:     lineupv1.NewRatingServiceClient(conn),
		Operator:    lineupv1.NewOperatorServiceClient(conn),
		Feed:        lineupv1.NewFeedServiceClient(conn),
		conn:        conn, options: options, firstPause: firstPause,
	}, nil
}

// Close hangs up, which ends the client's calls and streams. It cancels no ticket.
func (c *Client) Close() error { return c.conn.Close() }

// Queue starts a search. It retries through an outage for up to a minute, always with the same request id,
// so it makes at most one ticket. It chooses that id if the request has none, and does not change the request.
func (c *Client) Queue(ctx context.Context, request *lineupv1.CreateTicketRequest) (*lineupv1.Ticket, error) {
	if request.GetRequestId() == "" {
		identified := &lineupv1.CreateTicketRequest{RequestId: rand.Text()}
		proto.Merge(identified, request)
		request = identified
	}
	ctx, cancel := context.WithTimeout(ctx, queuePatience)
	defer cancel()
	retries := c.newRetrier()
	for {
		ticket, err := c.Matchmaking.CreateTicket(ctx, request)
		if err == nil {
			return ticket, nil
		}
		if err := retries.pause(ctx, err); err != nil {
			return nil, err
		}
	}
}
