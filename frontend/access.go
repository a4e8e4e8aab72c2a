package frontend

import (
	"context"
	"strings"
	"time"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/auth"
	"github.com/lineup-mm/lineup/internal/refusal"
)

// callTimeout ends a call that a dependency has left hanging.
const callTimeout = 15 * time.Second

var forbidden = refusal.Kind{Code: codes.PermissionDenied, Reason: "FORBIDDEN"}

const everybody = auth.Server | auth.Viewer | auth.Player

// allowed has the roles that may make each call, besides the backend, which may make them all.
// A call that is not here is the backend's alone. Each call then limits a player to what is their own.
var allowed = map[string]auth.Role{
	lineupv1.MatchmakingService_ListPlaylists_FullMethodName:   everybody,
	lineupv1.MatchmakingService_ListRegions_FullMethodName:     everybody,
	lineupv1.MatchmakingService_CreateTicket_FullMethodName:    auth.Player,
	lineupv1.MatchmakingService_CancelTicket_FullMethodName:    auth.Player,
	lineupv1.MatchmakingService_GetTicket_FullMethodName:       auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_WatchTicket_FullMethodName:     auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_ExplainTicket_FullMethodName:   auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_GetPlayerStatus_FullMethodName: auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_GetMatch_FullMethodName:        everybody,
	lineupv1.MatchmakingService_WatchMatch_FullMethodName:      everybody,
	lineupv1.MatchmakingService_AcceptMatch_FullMethodName:     auth.Player,
	lineupv1.MatchmakingService_DeclineMatch_FullMethodName:    auth.Player,
	lineupv1.MatchmakingService_EndMatch_FullMethodName:        auth.Server,

	lineupv1.PartyService_GetParty_FullMethodName:      auth.Player | auth.Viewer,
	lineupv1.PartyService_WatchParty_FullMethodName:    auth.Player | auth.Viewer,
	lineupv1.PartyService_CreateParty_FullMethodName:   auth.Player,
	lineupv1.PartyService_InviteToParty_FullMethodName: auth.Player,
	lineupv1.PartyService_JoinParty_FullMethodName:     auth.Player,
	lineupv1.PartyService_LeaveParty_FullMethodName:    auth.Player,
	lineupv1.PartyService_KickFromParty_FullMethodName: auth.Player,
	lineupv1.PartyService_HandOverParty_FullMethodName: auth.Player,
	lineupv1.PartyService_StayAsParty_FullMethodName:   auth.Player,

	lineupv1.FeedService_WatchFeed_FullMethodName: auth.Viewer,

	lineupv1.RatingService_RateResult_FullMethodName:     auth.Server,
	lineupv1.RatingService_GetRatings_FullMethodName:     everybody,
	lineupv1.RatingService_GetRating_FullMethodName:      everybody,
	lineupv1.RatingService_GetLeaderboard_FullMethodName: everybody,
	lineupv1.RatingService_GetRank_FullMethodName:        everybody,
	lineupv1.RatingService_GetHistory_FullMethodName:     auth.Player | auth.Viewer,
	lineupv1.RatingService_PredictMatch_FullMethodName:   auth.Server | auth.Viewer,
}

type callerKey struct{}

func callerOf(ctx context.Context) auth.Caller {
	caller, _ := ctx.Value(callerKey{}).(auth.Caller)
	return caller
}

// admit finds out who calls, and whether they may.
func (f *Frontend) admit(ctx context.Context, method string) (auth.Caller, error) {
	if !f.options.Auth.Enabled() {
		return auth.Caller{Role: auth.Backend, Name: "anybody"}, nil
	}
	var authorization string
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) > 0 {
		authorization = values[0]
	}
	caller, err := f.options.Auth.Identify(ctx, authorization)
	if err != nil {
		return auth.Caller{}, err
	}
	if err := f.quotas.spend(caller, time.Now()); err != nil {
		return auth.Caller{}, err
	}
	if caller.Role&(allowed[method]|auth.Backend) == 0 {
		return auth.Caller{}, forbidden.Errorf("a %s may not call %s", caller.Role, method[strings.LastIndex(method, "/")+1:])
	}
	return caller, nil
}

// open reports whether a call is gRPC's own health or reflection, which tell nothing that the protos do not.
func open(method string) bool { return strings.HasPrefix(method, "/grpc.") }

func (f *Frontend) guardCall(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if open(info.FullMethod) {
		return handle(ctx, request)
	}
	caller, err := f.admit(ctx, info.FullMethod)
	if err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(context.WithValue(ctx, callerKey{}, caller), callTimeout)
	defer cancel()
	reply, err := handle(bounded, request)
	return reply, f.publish(ctx, info.FullMethod, err)
}

func (f *Frontend) guardStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	if open(info.FullMethod) {
		return handle(service, stream)
	}
	ctx := stream.Context()
	caller, err := f.admit(ctx, info.FullMethod)
	if err != nil {
		return err
	}
	closeStream, err := f.quotas.openStream(caller)
	if err != nil {
		return err
	}
	defer closeStream()
	identified := &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: context.WithValue(ctx, callerKey{}, caller)}
	return f.publish(ctx, info.FullMethod, handle(service, identified))
}

// publish makes an error fit to leave the service. A dependency's own words go only to the log.
func (f *Frontend) publish(ctx context.Context, method string, err error) error {
	if err == nil {
		return nil
	}
	if refused := refusal.From(err); refused != nil {
		return refused
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	switch status.Code(err) {
	case codes.Unimplemented, codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.FailedPrecondition:
		return err // The verdict of a studio's own rating authority.
	}
	f.trouble.Failed("serve "+method, err)
	return refusal.Unavailable.Errorf("the service cannot do that just now; try again")
}

// actor returns the player on whose behalf a call is made. A player may leave the field out, and may name only themselves.
func actor(ctx context.Context, field, named string) (string, error) {
	caller := callerOf(ctx)
	switch {
	case caller.Role != auth.Player:
		return named, checkID(field, named)
	case named != "" && named != caller.PlayerID:
		return "", forbidden.Errorf("%s: player %q cannot act for %q", field, caller.PlayerID, named).With("field", field)
	}
	return caller.PlayerID, nil
}

// optionalActor is actor for calls that the backend may also make in its own name, for which it returns "".
func optionalActor(ctx context.Context, field, named string) (string, error) {
	if named == "" && callerOf(ctx).Role != auth.Player {
		return "", nil
	}
	return actor(ctx, field, named)
}

// audit returns the log for an operator's change, which says who made it.
func (f *Frontend) audit(ctx context.Context) logrus.FieldLogger {
	return f.options.Log.WithField("by", callerOf(ctx).Name)
}
