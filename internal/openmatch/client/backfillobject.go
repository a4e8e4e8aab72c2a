package client

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
)

// Opening is an open match as a function saw it.
type Opening struct {
	MatchID, BackfillObjectID string
	Revision                  uint64
}

// PublishBackfill shows an open match to passes, and returns the id of its Backfill object. It updates the one that backfillObjectID
// names, or makes one if that is empty, gone or expired. Updating does not keep it alive: KeepBackfillObject does.
// After an error a new object may exist all the same, until it expires.
func (c *Client) PublishBackfill(ctx context.Context, backfillObjectID string, p *playlist.Playlist, open *mmf.OpenMatch, revision uint64) (id string, err error) {
	backfill, err := wire.EncodeBackfillObject(c.deployment, p, open, revision)
	if err != nil {
		return "", err
	}
	if backfill.Id = backfillObjectID; backfillObjectID != "" {
		alive, err := c.ifAlive(ctx, backfillObjectID, func() error {
			_, err := c.frontend.UpdateBackfill(ctx, &openmatch.UpdateBackfillRequest{Backfill: backfill})
			return err
		})
		if err != nil {
			return "", fmt.Errorf("update a backfill in Open Match: %w", err)
		}
		if alive {
			return backfillObjectID, nil
		}
	}
	backfill.Id = ""
	created, err := c.frontend.CreateBackfill(ctx, &openmatch.CreateBackfillRequest{Backfill: backfill})
	if err != nil {
		return "", fmt.Errorf("create a backfill in Open Match: %w", err)
	}
	return created.GetId(), nil
}

// KeepBackfillObject puts off a backfill object's expiry. One that is gone or has expired is not alive, and no error.
// Any copies that an outside function has attached to it leave the pool for good.
func (c *Client) KeepBackfillObject(ctx context.Context, backfillObjectID string) (alive bool, err error) {
	alive, err = c.ifAlive(ctx, backfillObjectID, func() error {
		_, err := c.frontend.AcknowledgeBackfill(ctx, &openmatch.AcknowledgeBackfillRequest{BackfillId: backfillObjectID, Assignment: &openmatch.Assignment{}})
		return err
	})
	if err != nil {
		return false, fmt.Errorf("acknowledge a backfill in Open Match: %w", err)
	}
	return alive, nil
}

// ifAlive makes a call that only a live backfill allows. Unavailable means either an expired backfill or an outage,
// so it counts as expiry only if it comes both before and after a read that the core does answer.
func (c *Client) ifAlive(ctx context.Context, backfillObjectID string, call func() error) (alive bool, err error) {
	if err = call(); status.Code(err) == codes.Unavailable {
		if _, err = c.frontend.GetBackfill(ctx, &openmatch.GetBackfillRequest{BackfillId: backfillObjectID}); err == nil {
			if err = call(); status.Code(err) == codes.Unavailable {
				return false, nil
			}
		}
	}
	if status.Code(err) == codes.NotFound {
		return false, nil
	}
	return err == nil, err
}

// Withdraw deletes a backfill object. The id may come from a function, so it leaves alone whatever is not the deployment's own.
// That is no error, and nor is a backfill object that is gone already.
func (c *Client) Withdraw(ctx context.Context, backfillObjectID string) error {
	opening, err := c.lookUpBackfillObject(ctx, backfillObjectID)
	if err != nil || opening == nil || opening.Deployment != c.deployment {
		return err
	}
	if _, err := c.frontend.DeleteBackfill(ctx, &openmatch.DeleteBackfillRequest{BackfillId: backfillObjectID}); err != nil {
		return fmt.Errorf("delete a backfill in Open Match: %w", err)
	}
	return nil
}

// lookUpBackfillObject returns nil if there is no such backfill, or no deployment made it.
func (c *Client) lookUpBackfillObject(ctx context.Context, backfillObjectID string) (*wire.Opening, error) {
	if backfillObjectID == "" {
		return nil, nil
	}
	backfill, err := c.frontend.GetBackfill(ctx, &openmatch.GetBackfillRequest{BackfillId: backfillObjectID})
	if err != nil && status.Code(err) != codes.NotFound {
		return nil, fmt.Errorf("look up backfill %q in Open Match: %w", backfillObjectID, err)
	}
	return wire.OpeningOf(backfill), nil
}
