package server

import (
	"context"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
)

var duel = playlist.New("duel", playlist.TeamGroup{Count: 2, Size: 1})

type functionOf func(context.Context, mmf.Pass) ([]mmf.Proposal, error)

func (f functionOf) Match(ctx context.Context, pass mmf.Pass) ([]mmf.Proposal, error) {
	return f(ctx, pass)
}

// rig is a function served beside a local core.
type rig struct {
	testing.TB
	core     *grpc.ClientConn
	function openmatch.MatchFunctionClient
	reports  chan Report
}

func newRig(tb testing.TB, function mmf.Function, playlists ...*playlist.Playlist) *rig {
	tb.Helper()
	r := &rig{TB: tb, core: coretest.Start(tb, localcore.Options{}), reports: make(chan Report, 10)}
	r.function = openmatch.NewMatchFunctionClient(coretest.Dial(tb, coretest.Serve(tb, func(s grpc.ServiceRegistrar) {
		Register(s, Options{
			Functions: map[string]mmf.Function{"widening": function}, Query: r.core, Log: coretest.Quiet(),
			Config:  func() *playlist.Config { return &playlist.Config{Playlists: playlists} },
			Observe: func(report Report) { r.reports <- report },
		})
	})))
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) create(ticket *openmatch.Ticket) *openmatch.Ticket {
	return must(openmatch.NewFrontendServiceClient(r.core).CreateTicket(r.Context(), &openmatch.CreateTicketRequest{Ticket: ticket}))
}

// queue makes a copy and returns its id.
func (r *rig) queue(p *playlist.Playlist, epoch uint64, ticket *mmf.Ticket) string {
	return r.create(must(wire.EncodeCopy("game", epoch, []wire.View{{Playlist: p, Ticket: ticket}}))).GetId()
}

func ticketOf(id string, waited time.Duration, players ...string) *mmf.Ticket {
	ticket := &mmf.Ticket{ID: id, QueuedAt: time.Now().Add(-waited)}
	for _, player := range players {
		ticket.Players = append(ticket.Players, mmf.Player{ID: player, Rating: 1500, Deviation: 100})
	}
	return ticket
}

func profileOf(p *playlist.Playlist, budget time.Duration) *openmatch.MatchProfile {
	return must(wire.Profile{Playlist: p, Deployment: "game", Budget: budget}.Encode())
}

func (r *rig) run(profile *openmatch.MatchProfile) (matches []*openmatch.Match, err error) {
	stream, err := r.function.Run(r.Context(), &openmatch.RunRequest{Profile: profile})
	if err == nil {
		err = wire.Receive(stream, func(response *openmatch.RunResponse) { matches = append(matches, response.GetProposal()) })
	}
	return matches, err
}
