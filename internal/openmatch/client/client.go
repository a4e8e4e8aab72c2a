// Package client is how a Lineup deployment talks to Open Match, in plain types.
package client

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
)

// The core takes 4 MiB a message, so long calls are cut into batches.
const (
	releaseBatch     = 10_000
	assignBatchBytes = 256 << 10
)

// Conns are connections to Open Match's services. They may all be the same one.
type Conns struct {
	Frontend, Backend, Query grpc.ClientConnInterface
	// DialFunction connects to a match function for FetchDirect. If it is nil, only the core can reach functions.
	DialFunction func(address string) (*grpc.ClientConn, error)
}

// Client reads and changes one deployment's copies. It is safe for concurrent use.
type Client struct {
	// Now, if it is set before the first call, gives the time that functions measure waits against.
	Now func() time.Time

	deployment string
	frontend   openmatch.FrontendServiceClient
	backend    openmatch.BackendServiceClient
	query      grpc.ClientConnInterface
	reader     *wire.Reader

	dialFunction func(address string) (*grpc.ClientConn, error)
}

// New returns a client for the deployment, whose name must not be empty.
func New(conns Conns, deployment string) *Client {
	return &Client{
		Now:        func() time.Time { return time.Time{} },
		deployment: deployment,
		frontend:   openmatch.NewFrontendServiceClient(conns.Frontend),
		backend:    openmatch.NewBackendServiceClient(conns.Backend),
		query:      conns.Query,
		reader:     wire.NewReader(conns.Query),

		dialFunction: conns.DialFunction,
	}
}

// Copy is one Lineup ticket as each of its playlists sees it.
type Copy struct {
	Epoch uint64
	// Views have the same id, queue time and players. Only ratings, deviations and opponents differ.
	Views []View
}

// View is a Ticket as one Playlist sees it.
type View = wire.View

// CreateCopy puts a copy in the pool, with only what its playlists can read. After an error the copy may exist all the same.
func (c *Client) CreateCopy(ctx context.Context, source Copy) (copyID string, err error) {
	ticket, err := wire.EncodeTrimmedCopy(c.deployment, source.Epoch, source.Views)
	if err != nil {
		return "", err
	}
	created, err := c.frontend.CreateTicket(ctx, &openmatch.CreateTicketRequest{Ticket: ticket})
	if err != nil {
		return "", fmt.Errorf("create a ticket in Open Match: %w", err)
	}
	return created.GetId(), nil
}

// DeleteCopy removes a copy. One that is gone already is no error.
func (c *Client) DeleteCopy(ctx context.Context, copyID string) error {
	if _, err := c.frontend.DeleteTicket(ctx, &openmatch.DeleteTicketRequest{TicketId: copyID}); err != nil {
		return fmt.Errorf("delete a ticket in Open Match: %w", err)
	}
	return nil
}

// Release shows pending copies to passes again.
func (c *Client) Release(ctx context.Context, copyIDs []string) error {
	for batch := range slices.Chunk(copyIDs, releaseBatch) {
		if _, err := c.backend.ReleaseTickets(ctx, &openmatch.ReleaseTicketsRequest{TicketIds: batch}); err != nil {
			return fmt.Errorf("release tickets in Open Match: %w", err)
		}
	}
	return nil
}

// Assignment sends the players of some copies to one server.
type Assignment struct {
	CopyIDs    []string
	Connection string
}

// Assign takes copies out of the pool for good. A copy named twice keeps its first assignment,
// and one that is gone is no error.
func (c *Client) Assign(ctx context.Context, assignments []Assignment) error {
	for _, request := range assignRequests(assignments) {
		if _, err := c.backend.AssignTickets(ctx, request); err != nil {
			return fmt.Errorf("assign tickets in Open Match: %w", err)
		}
	}
	return nil
}

// assignRequests leaves out repeated ids and empty groups, for which the core refuses a whole call.
func assignRequests(assignments []Assignment) []*openmatch.AssignTicketsRequest {
	var requests []*openmatch.AssignTicketsRequest
	seen := map[string]bool{"": true}
	room := 0
	for _, assignment := range assignments {
		group := &openmatch.AssignmentGroup{Assignment: &openmatch.Assignment{Connection: assignment.Connection}}
		size := len(assignment.Connection)
		for _, id := range assignment.CopyIDs {
			if !seen[id] {
				seen[id] = true
				group.TicketIds = append(group.TicketIds, id)
				size += len(id)
			}
		}
		if len(group.TicketIds) == 0 {
			continue
		}
		if size > room {
			requests, room = append(requests, &openmatch.AssignTicketsRequest{}), assignBatchBytes
		}
		last := requests[len(requests)-1]
		last.Assignments = append(last.Assignments, group)
		room -= size
	}
	return requests
}

// Pass returns what a pass over the playlist would see now, open matches included. The caller sets its time,
// and must not change its tickets, which later passes share.
func (c *Client) Pass(ctx context.Context, p *playlist.Playlist) (mmf.Pass, error) {
	pool, err := c.reader.Read(ctx, wire.PlaylistPools(c.deployment, p.ID), p, c.deployment)
	if err != nil {
		return mmf.Pass{}, err
	}
	return mmf.Pass{Playlist: p, Tickets: pool.Tickets, Open: pool.Open}, pool.OpenFault
}

// CopyIDs lists the deployment's copies that are neither pending nor assigned.
func (c *Client) CopyIDs(ctx context.Context) ([]string, error) {
	tag := wire.DeploymentTag(c.deployment)
	return c.idsIn(ctx, wire.TaggedPool(tag, tag))
}

// OutdatedCopyIDs lists a playlist's visible copies that may lack something which it now reads.
func (c *Client) OutdatedCopyIDs(ctx context.Context, p *playlist.Playlist) ([]string, error) {
	return c.idsIn(ctx, wire.OutdatedPools(c.deployment, p)...)
}

func (c *Client) idsIn(ctx context.Context, pools ...*openmatch.Pool) (ids []string, err error) {
	for _, pool := range pools {
		err := wire.QueryIDs(ctx, c.query, pool, func(page [][]byte) {
			for _, id := range page {
				ids = append(ids, string(id))
			}
		})
		if err != nil {
			return nil, fmt.Errorf("list tickets in Open Match: %w", err)
		}
	}
	return ids, nil
}
