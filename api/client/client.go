// Package client calls Lineup over gRPC. A [Player] finds matches and keeps a party, and a [Match] is what a game
// server runs. Both retry through outages, and resume their streams. A backend has [Client.Queue], the Watch methods,
// and the generated clients.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// Options say who calls, and how. The zero value suits `lineup serve` with no authentication.
type Options struct {
	// Credential is a key or a player's token.
	Credential string
	// CredentialFunc takes the place of Credential for one that is refreshed. It is asked before every call and
	// every reconnect, from any goroutine, so it should cache. An error from it counts as a passing outage.
	CredentialFunc func(context.Context) (string, error)
	// FetchCredential takes the place of both, and leaves the caching to the client. It is asked for the first call,
	// and once more each time that Lineup calls its answer expired or invalid. An error from it counts as a passing outage.
	FetchCredential func(context.Context) (string, error)
	// TLS turns on TLS. With nil, everything travels as plain text, the credential included.
	TLS *tls.Config
	// OnRetry, if set, hears of each failure that a call or a stream is about to retry, and of the pause before it does.
	OnRetry func(cause error, pause time.Duration)

	// CallTimeout bounds one try of a call that is retried. The default is 20 s.
	CallTimeout time.Duration
	// Patience bounds all its tries together. The default is a minute. Keep it below Lineup's --retention,
	// for which a request id is remembered, so that a late retry never queues twice.
	Patience time.Duration
	// FirstPause is about how long the first retry waits. The default is 100 ms, and pauses grow to 3 s.
	FirstPause time.Duration
	// IdleTimeout is the silence after which a stream counts as broken. The default is 40 s, since keep-alives come every 15 s.
	IdleTimeout time.Duration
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
	Archive     lineupv1.ArchiveServiceClient

	link    *link
	options Options
	// life ends with Close.
	life context.Context
	end  context.CancelCauseFunc

	mu sync.Mutex
	// inboxes has one for each address that NextMatch was called with.
	inboxes map[string]*inbox
}

// New returns a client of the frontend at a gRPC address, such as "127.0.0.1:9090". It connects on its first call.
func New(address string, options Options) (*Client, error) {
	switch {
	case address == "", strings.HasPrefix(address, "http://"), strings.HasPrefix(address, "https://"):
		return nil, fmt.Errorf("lineup client: the address is %q; it must be the frontend's gRPC host:port", address)
	case options.Credential != "" && options.CredentialFunc != nil:
		return nil, errors.New("lineup client: give Credential or CredentialFunc, not both")
	case options.FetchCredential != nil && (options.Credential != "" || options.CredentialFunc != nil):
		return nil, errors.New("lineup client: give FetchCredential or another credential, not both")
	case min(options.CallTimeout, options.Patience, options.FirstPause, options.IdleTimeout) < 0:
		return nil, errors.New("lineup client: CallTimeout, Patience, FirstPause and IdleTimeout cannot be negative")
	}
	options.CallTimeout, options.IdleTimeout = cmp.Or(options.CallTimeout, 20*time.Second), cmp.Or(options.IdleTimeout, 40*time.Second)
	options.Patience, options.FirstPause = cmp.Or(options.Patience, time.Minute), cmp.Or(options.FirstPause, 100*time.Millisecond)
	conn, err := newLink(address, options)
	if err != nil {
		return nil, err
	}
	c := &Client{
		Matchmaking: lineupv1.NewMatchmakingServiceClient(conn),
		Parties:     lineupv1.NewPartyServiceClient(conn),
		Servers:     lineupv1.NewGameServerServiceClient(conn),
		Ratings:     lineupv1.NewRatingServiceClient(conn),
		Operator:    lineupv1.NewOperatorServiceClient(conn),
		Feed:        lineupv1.NewFeedServiceClient(conn),
		Archive:     lineupv1.NewArchiveServiceClient(conn),
		link:        conn, options: options, inboxes: map[string]*inbox{},
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c, nil
}

// Close hangs up, which ends the client's calls and streams, and those of its players and matches. It cancels no ticket.
func (c *Client) Close() error {
	c.end(errClosed)
	return c.link.close()
}

// Queue starts a search. It retries through an outage for as long as Options.Patience, always with the same request id,
// so it makes at most one ticket. It chooses that id if the request has none, and does not change the request.
func (c *Client) Queue(ctx context.Context, request *lineupv1.CreateTicketRequest) (*lineupv1.Ticket, error) {
	if request.GetRequestId() == "" {
		identified := &lineupv1.CreateTicketRequest{RequestId: rand.Text()}
		proto.Merge(identified, request)
		request = identified
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Patience)
	defer cancel()
	return persist(ctx, c, c.Matchmaking.CreateTicket, request)
}
