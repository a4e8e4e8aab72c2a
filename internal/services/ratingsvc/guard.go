package ratingsvc

import (
	"context"
	"fmt"
	"path"

	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/platform/errlog"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// Guard is for a rating service that others can reach. It refuses a caller without one of the keys, if there are any,
// and logs who changed a rating other than by a result. gRPC's health service stays open.
func Guard(keys *auth.Authenticator, log logrus.FieldLogger) grpc.UnaryServerInterceptor {
	refusals := errlog.NewLog(log)
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if rpc.IsBuiltIn(info.FullMethod) {
			return handle(ctx, request)
		}
		from, _ := peer.FromContext(ctx)
		caller := auth.Caller{Name: nameOf(from)}
		if keys.Enabled() {
			var err error
			if caller, err = keys.Identify(ctx, auth.AuthorizationOf(ctx)); err != nil {
				refusals.Failed("admit a caller", fmt.Errorf("%s from %s: %w", path.Base(info.FullMethod), from.Addr, err))
				// A frontend passes on a refusal that has a reason, and this one is not about its own caller.
				return nil, status.Error(codes.Unauthenticated, "the rating service needs one of its keys: give the caller the same --ratings-key")
			}
		}
		reply, err := handle(ctx, request)
		if change, fields := describeChange(request); err == nil && change != "" {
			log.WithFields(fields).WithFields(logrus.Fields{"by": caller.Name, "from": from.Addr.String()}).Info(change)
		}
		return reply, err
	}
}

func nameOf(from *peer.Peer) string {
	if secure, ok := from.AuthInfo.(credentials.TLSInfo); ok && len(secure.State.PeerCertificates) > 0 {
		return "certificate:" + secure.State.PeerCertificates[0].Subject.String()
	}
	return "anybody"
}

func describeChange(request any) (change string, fields logrus.Fields) {
	switch r := request.(type) {
	case *lineupv1.SetRatingRequest:
		return "rating set", logrus.Fields{"playlist": r.Playlist, "player": r.PlayerId}
	case *lineupv1.StartSeasonRequest:
		if r.StartAt != nil {
			return "season set to start", logrus.Fields{"playlist": r.Playlist, "season": r.Season, "start_at": r.StartAt.AsTime()}
		}
		return "season started", logrus.Fields{"playlist": r.Playlist, "season": r.Season}
	case *lineupv1.CancelSeasonRequest:
		return "season called off", logrus.Fields{"playlist": r.Playlist, "season": r.Season}
	case *lineupv1.VoidResultRequest:
		return "result voided", logrus.Fields{"playlist": r.Playlist, "match": r.MatchId}
	case *lineupv1.SetBanRequest:
		return "ban set", logrus.Fields{"player": r.PlayerId, "lifted": r.Ban == nil}
	case *lineupv1.RefundLossesRequest:
		return "losses refunded", logrus.Fields{"playlist": r.Playlist, "player": r.PlayerId}
	case *lineupv1.ErasePlayerRequest:
		return "a player's ratings were erased", nil // The log does not name somebody who asked to be forgotten.
	}
	return "", nil
}
