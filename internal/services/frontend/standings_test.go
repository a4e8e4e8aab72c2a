package frontend

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

// hookedRatings runs a function after each read of ratings, and fails the read with its error.
type hookedRatings struct {
	lineupv1.RatingServiceClient
	afterRead atomic.Pointer[func() error]
}

func (h *hookedRatings) GetRatings(ctx context.Context, in *lineupv1.GetRatingsRequest, options ...grpc.CallOption) (*lineupv1.GetRatingsResponse, error) {
	reply, err := h.RatingServiceClient.GetRatings(ctx, in, options...)
	if hook := h.afterRead.Load(); hook != nil && err == nil {
		err = (*hook)()
	}
	return reply, err
}

func rigWithHookedRatings(t *testing.T) (*rig, *hookedRatings) {
	t.Parallel()
	hooked := &hookedRatings{}
	return newRig(t, func(f *Frontend) { hooked.RatingServiceClient, f.rater.service = f.rater.service, hooked }), hooked
}

func (r *rig) searchesAt(ticketID string) float64 {
	return math.Round(r.stored(ticketID).Queues[0].Standings[0].Rating)
}

func TestAWaitingTicketFollowsItsPlayersRatingAndKeepsItsPlace(t *testing.T) {
	r, _ := rigWithHookedRatings(t)
	match := r.running("ada", "bo")
	ticket := r.queue("duel", "ada")
	before := r.stored(ticket)
	r.clock.Advance(lifecycle.HeartbeatInterval)
	r.do(serverKey, result("duel", match, "ada", "bo"))
	same(r, "after her win", r.searchesAt(ticket), 1662)
	same(r, "her queue time", r.stored(ticket).QueuedAt, before.QueuedAt)
	same(r, "her old copy is void", r.stored(ticket).Epoch > before.Epoch, true)

	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "ada", Rating: new(2100.0)})
	r.do(serverKey, result("duel", match, "ada", "bo"))
	same(r, "after it is set, and the win is sent again", r.searchesAt(ticket), 2100)

	r.do(backendKey, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 2})
	r.eventually("the season's reset reaches the ticket", func() bool { return r.searchesAt(ticket) == 1800 })

	r.do(backendKey, &lineupv1.StartSeasonRequest{Playlist: "duel", Season: 3, StartAt: timestamppb.New(r.clock.Now().Add(time.Second))})
	r.eventually("the ticket has been brought up to date", func() bool {
		var stale bool
		r.step(func(w *lifecycle.World) { stale = lifecycle.NeedsRatings(w.ReadTicket(ticket)) })
		return !stale
	})
	same(r, "before a season's set time", r.searchesAt(ticket), 1800)
	r.clock.Advance(time.Second)
	r.eventually("a season that starts by itself reaches the ticket", func() bool { return r.searchesAt(ticket) == 1650 })
}

func TestAResultThatLandsWhileATicketIsMadeReachesIt(t *testing.T) {
	r, hooked := rigWithHookedRatings(t)
	match := r.running("ada", "bo")
	hooked.afterRead.Store(new(func() error {
		hooked.afterRead.Store(nil)
		_, err := r.try(r.grpc, serverKey, result("duel", match, "ada", "bo"))
		return err
	}))
	same(r, "her rating", r.searchesAt(r.queue("duel", "ada")), 1662)
}

func TestUnrankedPlayGoesOnWithoutRatingsAndTakesThemUpLater(t *testing.T) {
	r, hooked := rigWithHookedRatings(t)
	r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "casual", PlayerId: "ada", Rating: new(2100.0)})
	r.clock.Advance(retention)
	hooked.afterRead.Store(new(func() error { return errors.New("down") }))
	r.refused(r.grpc, backendKey, ticketFor("duel", "ada"), "UNAVAILABLE")
	ticket := r.queue("casual", "ada")
	same(r, "her rating meanwhile", r.searchesAt(ticket), 1500)
	r.begin(r.claim("casual", r.queue("casual", "bo"), r.queue("casual", "cy")))

	hooked.afterRead.Store(nil)
	r.eventually("her own rating reaches the ticket", func() bool {
		r.clock.Advance(lifecycle.LeaseTime)
		return r.searchesAt(ticket) == 2100
	})
	stale, err := r.options.Runner.Size(r.Context(), lifecycle.StaleIndex)
	r.check(err)
	same(r, "the tickets that still need ratings", stale, 0)
}

func TestAMatchOutlivesItsPlaylistAndItsRatingsStayShownOrHidden(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ranked, casual := r.running("ada", "bo"), r.begin(r.claim("casual", r.queue("casual", "cy"), r.queue("casual", "di")))
	r.configure("playlists: [{id: other, teams: {count: 2, size: 1}}]")
	for _, filed := range []*lineupv1.RateResultRequest{result("duel", ranked, "ada", "bo"), result("casual", casual, "cy", "di")} {
		same(r, "rated", call[*lineupv1.RateResultResponse](r, r.grpc, serverKey, filed).Rated, true)
		same(r, "its state", call[*lineupv1.Match](r, r.grpc, serverKey, &lineupv1.GetMatchRequest{Id: filed.MatchId}).State, lineupv1.Match_ENDED)
	}
	r.do(r.token("ada"), &lineupv1.GetLeaderboardRequest{Playlist: "duel"})
	r.refused(r.grpc, r.token("cy"), &lineupv1.GetLeaderboardRequest{Playlist: "casual"}, "NO_LEADERBOARD")
	r.refused(r.grpc, r.token("cy"), &lineupv1.GetRatingRequest{Playlist: "casual", PlayerId: "cy"}, "FORBIDDEN")
	r.refused(r.grpc, r.token("cy"), &lineupv1.GetHistoryRequest{Playlist: "casual", PlayerId: "cy"}, "FORBIDDEN")
	r.refused(r.grpc, r.token("cy"), &lineupv1.GetRatingRequest{Playlist: "never", PlayerId: "cy"}, "UNKNOWN_PLAYLIST")
	ada := r.token("ada")
	same(r, "ada's games", call[*lineupv1.Rating](r, r.grpc, ada, &lineupv1.GetRatingRequest{Playlist: "duel", PlayerId: "ada"}).Games, 1)
	same(r, "her history", len(call[*lineupv1.History](r, r.grpc, ada, &lineupv1.GetHistoryRequest{Playlist: "duel", PlayerId: "ada"}).Entries), 1)
}

func TestOnlyTheBackendMayUndoAVoid(t *testing.T) {
	r, _ := rigWithHookedRatings(t)
	won := result("duel", r.running("ada", "bo"), "ada", "bo")
	r.do(serverKey, won)
	r.do(backendKey, &lineupv1.VoidResultRequest{Playlist: "duel", MatchId: won.MatchId, Reason: "a mistake"})
	won.Revision = 1
	r.refused(r.grpc, serverKey, won, "FORBIDDEN")
	same(r, "the revision that the backend files", call[*lineupv1.RateResultResponse](r, r.grpc, backendKey, won).Revision, 1)
}
