package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/mmf"
)

const (
	// probeConfig has playlists in which any one ticket is a match.
	probeConfig = `playlists: [&one {id: first, function: fifo, teams: {count: 1, size: 1}}, {<<: *one, id: second}, {<<: *one, id: control}]`
	// probeTries allows for fetches that fall into different cycles, where no evaluator would see a conflict.
	probeTries  = 3
	cleanUpTime = 5 * time.Second

	wireEvaluator = "run 'lineup evaluator', and install Open Match's chart with evaluator.hostName and evaluator.grpcPort set to it, " +
		"open-match-override.enabled=true and open-match-customize.evaluator.enabled=false."
)

// checkEvaluator has three tickets proposed in one cycle, of which two have the same player.
// Lineup's evaluator passes only one of those two. The stock one compares only tickets, and passes all three.
func (e *examination) checkEvaluator(ctx context.Context) Finding {
	config, err := playlist.Parse("the probe", []byte(probeConfig))
	if err != nil {
		return fault(err.Error(), "")
	}
	var passed []omclient.Proposal
	for range probeTries {
		if passed, err = e.probe(ctx, config.Playlists); err != nil || len(passed) != len(config.Playlists) {
			break
		}
	}
	control := slices.ContainsFunc(passed, func(p omclient.Proposal) bool { return len(p.Tickets) == 1 && p.Tickets[0].TicketID == "control" })
	switch {
	case err != nil && blamesEvaluator(err):
		return fault("Open Match cannot call its evaluator: "+joinLines(err), wireEvaluator)
	case err != nil:
		return fault("cannot try the evaluator with the built-in function: "+joinLines(err),
			"run 'lineup mmf' and give its address as --mmf. If that works, see whether the evaluator hangs.")
	case len(passed) == len(config.Playlists):
		return fault("Open Match calls another evaluator, such as its stock one: it passed two matches with the same player", wireEvaluator)
	case len(passed) != 2 || !control:
		return fault(fmt.Sprintf("%d of 3 test matches came back, where Lineup's function and evaluator give 2", len(passed)),
			"check that the function at --mmf queries this Open Match, and "+wireEvaluator)
	}
	return ok("Open Match calls Lineup's: of two matches with the same player it passed one")
}

// probe puts a ticket in each playlist, and returns the matches that get past the evaluator.
func (e *examination) probe(ctx context.Context, playlists []*playlist.Playlist) (passed []omclient.Proposal, err error) {
	var made []string
	defer func() { err = errors.Join(err, e.cleanUp(ctx, made)) }()
	for _, p := range playlists {
		player := mmf.Player{ID: "twin", Rating: 1500, Deviation: 350}
		if p.ID == "control" {
			player.ID = "control"
		}
		ticket := &mmf.Ticket{ID: p.ID, QueuedAt: time.Now().Add(-time.Minute), Players: []mmf.Player{player}}
		id, err := e.openMatch.CreateCopy(ctx, omclient.Copy{Epoch: 1, Views: []omclient.View{{Playlist: p, Ticket: ticket}}})
		if err != nil {
			return nil, err
		}
		made = append(made, id)
	}
	return e.fetchAll(ctx, e.Function, playlists)
}

// cleanUp runs even after an interrupt, and also finds a ticket whose reply was lost.
func (e *examination) cleanUp(ctx context.Context, made []string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	found, err := e.openMatch.CopyIDs(ctx)
	for _, id := range slices.Concat(made, found) {
		if failed := e.openMatch.DeleteCopy(ctx, id); failed != nil {
			err = errors.Join(err, fmt.Errorf("test ticket %s is left over: %w", id, failed))
		}
	}
	return err
}
