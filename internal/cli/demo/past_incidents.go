package demo

import (
	"context"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/metrics"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
	"github.com/lineup-mm/lineup/internal/services/frontend"
)

// cheatEdge is what cheating adds to a player's skill.
const cheatEdge = 1000

// incidents are by their time since the past began. Each is at the start of a slot.
func (p *past) incidents() map[time.Duration]func() {
	const hour = time.Hour
	ctx, operator := p.ctx, p.api.operator
	return map[time.Duration]func(){
		4*day + 17*hour: func() {
			p.must(operator.DrainRegion(ctx, &lineupv1.DrainRegionRequest{Id: "eu", Reason: "The data centre is losing packets."}))
		},
		4*day + 22*hour: func() {
			p.must(operator.ReopenRegion(ctx, &lineupv1.ReopenRegionRequest{Id: "eu", Reason: "The faulty switch has been replaced."}))
		},
		10*day + 8*hour: func() {
			p.must(operator.PausePlaylist(ctx, &lineupv1.PausePlaylistRequest{Id: playlistID, Reason: "The season's patch is being installed."}))
		},
		10*day + 10*hour: func() {
			for _, id := range []string{playlistID, "duel"} {
				p.must(p.api.ratings.StartSeason(ctx, &lineupv1.StartSeasonRequest{Playlist: id, Season: 2, Reason: "The first season is over."}))
			}
			p.must(operator.ResumePlaylist(ctx, &lineupv1.ResumePlaylistRequest{Id: playlistID, Reason: "Every server has the patch."}))
		},
		11 * day: func() {
			p.Cheater = p.cast.groups[len(p.cast.groups)-1][0].Id
			p.cast.skill[p.Cheater] += cheatEdge
		},
		15*day + 11*hour: p.banCheater,
		17*day + 14*hour: func() {
			p.must(operator.SetCooldown(ctx, &lineupv1.SetCooldownRequest{PlayerId: p.Victim, Duration: durationpb.New(day), Reason: "Reported for abuse in chat."}))
		},
		17*day + 16*hour: func() {
			p.must(p.api.matchmaking.LiftCooldown(ctx, &lineupv1.LiftCooldownRequest{PlayerId: p.Victim, Reason: "The report named the wrong player."}))
			p.misreport = true
		},
		20*day + 18*hour: p.playPrivately,
	}
}

func (p *past) banCheater() {
	ban, err := p.api.operator.BanPlayer(p.ctx, &lineupv1.BanPlayerRequest{
		PlayerId: p.Cheater, Reason: "Used an aimbot.", RefundSince: timestamppb.New(p.clock.Now().Add(-5 * day)),
	})
	p.check(err)
	// Somebody plays the part even if the cheater beat nobody who duels.
	p.Victim = p.cast.groups[len(p.cast.groups)-2][0].Id
	for _, refund := range ban.GetRefunds() {
		if refund.Playlist == "duel" && len(refund.Players) > 0 {
			p.Victim = refund.Players[0].PlayerId
		}
	}
}

// fileWrongly names the loser as the winner. An operator then voids that, and files the true result.
func (p *past) fileWrongly(match *lineupv1.Match, played game) {
	p.misreport, p.Corrected = false, match.Id
	p.file(resultOf(match, game{winner: 1 - played.winner, scores: played.scores}))
	p.after(5*time.Minute, func() {
		p.operate(func() {
			p.must(p.api.ratings.VoidResult(p.ctx, &lineupv1.VoidResultRequest{Playlist: match.Playlist, MatchId: match.Id, Reason: "The server swapped the sides."}))
			p.must(p.api.ratings.RateResult(p.ctx, resultOf(match, played)))
		})
	})
}

// playPrivately has the Victim play a friend, which is not rated.
func (p *past) playPrivately() {
	m, err := p.api.matchmaking.CreateMatch(p.ctx, &lineupv1.CreateMatchRequest{
		Playlist: "duel", Players: group{p.cast.groupOf(p.Victim)[0], p.cast.groups[0][0]}, SkipReadyCheck: true,
	})
	if p.check(err); err == nil {
		p.step(func(w *lifecycle.World) { p.answer(w, w.Match(m.Id)) })
	}
}

// operate makes calls to the API, which may read anything in the store.
func (p *past) operate(calls func()) {
	p.tidy()
	p.check(p.batched.flush(p.ctx, true))
	calls()
	p.check(p.batched.flush(p.ctx, false))
}

// api is a frontend on the past's clock. It has no port.
type api struct {
	matchmaking lineupv1.MatchmakingServiceClient
	operator    lineupv1.OperatorServiceClient
	ratings     lineupv1.RatingServiceClient
}

func (p *past) serveAPI() (stop func()) {
	ratings, stopRatings := p.serve(func(s grpc.ServiceRegistrar) { lineupv1.RegisterRatingServiceServer(s, p.ratings) })
	steps := runner.Open(p.batched, p.clock, p.Retention)
	service := frontend.New(frontend.Options{
		Runner: steps, Ratings: lineupv1.NewRatingServiceClient(ratings), Config: p.config, Archive: p.Archive, Metrics: metrics.New(), Log: p.Log,
	})
	conn, stopFrontend := p.serve(service.Register, service.ServerOptions()...)
	p.api = api{lineupv1.NewMatchmakingServiceClient(conn), lineupv1.NewOperatorServiceClient(conn), lineupv1.NewRatingServiceClient(conn)}
	return func() {
		stopFrontend()
		steps.Close()
		stopRatings()
	}
}

func (p *past) serve(register func(grpc.ServiceRegistrar), options ...grpc.ServerOption) (_ *grpc.ClientConn, stop func()) {
	pipe, server := bufconn.Listen(64<<10), rpc.NewServer(p.Log, nil, options...)
	register(server)
	go server.Serve(pipe) //nolint:errcheck // A failure shows in the calls.
	conn, err := rpc.Dial("passthrough:///past", nil, grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }))
	if p.check(err); err != nil {
		return nil, server.Stop
	}
	return conn, func() {
		_ = conn.Close() // It fails only when closed twice.
		server.GracefulStop()
	}
}
