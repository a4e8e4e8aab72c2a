package frontend

import (
	"context"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

var forbidden = apierror.Kind{Code: codes.PermissionDenied, Reason: "FORBIDDEN"}

const (
	everybody = auth.Server | auth.Viewer | auth.Player
	// hosts are game servers, and a player for the one match that they host.
	hosts = auth.Server | auth.MatchServer | auth.Player
)

// allowed has the roles that may make each call, besides the backend, which may make them all.
// A call that is not here is the backend's alone. Each call then limits a player, or a server with a Scope, to what is their own.
var allowed = map[string]auth.Role{
	lineupv1.MatchmakingService_ListPlaylists_FullMethodName:   everybody,
	lineupv1.MatchmakingService_ListRegions_FullMethodName:     everybody,
	lineupv1.MatchmakingService_CreateTicket_FullMethodName:    auth.Player,
	lineupv1.MatchmakingService_CancelTicket_FullMethodName:    auth.Player,
	lineupv1.MatchmakingService_GetTicket_FullMethodName:       auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_WatchTicket_FullMethodName:     auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_ExplainTicket_FullMethodName:   auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_GetPlayerStatus_FullMethodName: auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_WatchPlayer_FullMethodName:     auth.Player | auth.Viewer,
	lineupv1.MatchmakingService_GetMatch_FullMethodName:        everybody | auth.MatchServer,
	lineupv1.MatchmakingService_WatchMatch_FullMethodName:      everybody | auth.MatchServer,
	lineupv1.MatchmakingService_CreateMatch_FullMethodName:     auth.Player,
	lineupv1.MatchmakingService_AcceptMatch_FullMethodName:     auth.Player,
	lineupv1.MatchmakingService_DeclineMatch_FullMethodName:    auth.Player,
	lineupv1.MatchmakingService_EndMatch_FullMethodName:        hosts,

	lineupv1.GameServerService_JoinMatch_FullMethodName:      hosts,
	lineupv1.GameServerService_LeaveMatch_FullMethodName:     hosts,
	lineupv1.GameServerService_AbortMatch_FullMethodName:     hosts,
	lineupv1.GameServerService_StartBackfill_FullMethodName:  hosts,
	lineupv1.GameServerService_CancelBackfill_FullMethodName: hosts,
	lineupv1.GameServerService_WatchServer_FullMethodName:    auth.Server | auth.Viewer | auth.StaticServer,
	lineupv1.GameServerService_ConfirmMatch_FullMethodName:   auth.Server | auth.StaticServer,
	lineupv1.GameServerService_RefuseMatch_FullMethodName:    auth.Server | auth.StaticServer,
	lineupv1.GameServerService_ReportHost_FullMethodName:     auth.Player,

	lineupv1.PartyService_GetParty_FullMethodName:      auth.Player | auth.Viewer,
	lineupv1.PartyService_WatchParty_FullMethodName:    auth.Player | auth.Viewer,
	lineupv1.PartyService_CreateParty_FullMethodName:   auth.Player,
	lineupv1.PartyService_InviteToParty_FullMethodName: auth.Player,
	lineupv1.PartyService_JoinParty_FullMethodName:     auth.Player,
	lineupv1.PartyService_LeaveParty_FullMethodName:    auth.Player,
	lineupv1.PartyService_KickFromParty_FullMethodName: auth.Player,
	lineupv1.PartyService_HandOverParty_FullMethodName: auth.Player,
	lineupv1.PartyService_StayAsParty_FullMethodName:   auth.Player,

	lineupv1.PartyService_CreateJoinCode_FullMethodName:  auth.Player,
	lineupv1.PartyService_DeleteJoinCode_FullMethodName:  auth.Player,
	lineupv1.PartyService_JoinPartyByCode_FullMethodName: auth.Player,

	lineupv1.ConsoleService_ListQueues_FullMethodName: auth.Viewer,
	lineupv1.ConsoleService_GetQueue_FullMethodName:   auth.Viewer,
	lineupv1.ConsoleService_Search_FullMethodName:     auth.Viewer,

	lineupv1.ConsoleService_GetAccess_FullMethodName:         auth.Viewer,
	lineupv1.ConsoleService_ListTroubles_FullMethodName:      auth.Viewer,
	lineupv1.ConsoleService_GetQueueHistory_FullMethodName:   auth.Viewer,
	lineupv1.ConsoleService_ListRatingChanges_FullMethodName: auth.Viewer,
	lineupv1.ConsoleService_ListCooldowns_FullMethodName:     auth.Viewer,
	lineupv1.ConsoleService_PreviewRefunds_FullMethodName:    auth.Viewer,

	lineupv1.ArchiveService_ListPlayerMatches_FullMethodName: auth.Player | auth.Viewer,
	lineupv1.ArchiveService_ListPlayerTickets_FullMethodName: auth.Player | auth.Viewer,
	lineupv1.ArchiveService_ListActs_FullMethodName:          auth.Viewer,

	lineupv1.OperatorService_PausePlaylist_FullMethodName:   auth.Operator,
	lineupv1.OperatorService_ResumePlaylist_FullMethodName:  auth.Operator,
	lineupv1.OperatorService_DrainRegion_FullMethodName:     auth.Operator,
	lineupv1.OperatorService_ReopenRegion_FullMethodName:    auth.Operator,
	lineupv1.OperatorService_CancelTickets_FullMethodName:   auth.Operator,
	lineupv1.OperatorService_BanPlayer_FullMethodName:       auth.Operator,
	lineupv1.OperatorService_LiftBan_FullMethodName:         auth.Operator,
	lineupv1.OperatorService_SetCooldown_FullMethodName:     auth.Operator,
	lineupv1.MatchmakingService_LiftCooldown_FullMethodName: auth.Operator,
	lineupv1.RatingService_VoidResult_FullMethodName:        auth.Operator,
	lineupv1.RatingService_StartSeason_FullMethodName:       auth.Operator,
	lineupv1.RatingService_CancelSeason_FullMethodName:      auth.Operator,

	lineupv1.FeedService_WatchFeed_FullMethodName: auth.Viewer,

	lineupv1.RatingService_RateResult_FullMethodName:     auth.Server | auth.MatchServer,
	lineupv1.RatingService_GetRatings_FullMethodName:     everybody,
	lineupv1.RatingService_GetRating_FullMethodName:      everybody,
	lineupv1.RatingService_GetLeaderboard_FullMethodName: everybody,
	lineupv1.RatingService_ListSeasons_FullMethodName:    everybody,
	lineupv1.RatingService_GetRank_FullMethodName:        everybody,
	lineupv1.RatingService_GetHistory_FullMethodName:     auth.Player | auth.Viewer,
	lineupv1.RatingService_PredictMatch_FullMethodName:   auth.Server | auth.Viewer,
}

type callerKey struct{}

func callerOf(ctx context.Context) auth.Caller {
	caller, _ := ctx.Value(callerKey{}).(auth.Caller)
	return caller
}

// actor returns the player on whose behalf a call is made. A player may leave the field out, and may name only themselves.
func actor(ctx context.Context, field, named string) (string, error) {
	caller := callerOf(ctx)
	switch {
	case caller.Role != auth.Player, len(named) > maxIDLength:
		return named, checkID(field, named)
	case named != "" && named != caller.PlayerID:
		return "", forbidden.Errorf("%s: player %q cannot act for %q", field, caller.PlayerID, named).With("field", field)
	}
	return caller.PlayerID, nil
}

// optionalActor is actor for calls that the backend may also make in its own name, for which it returns "".
func optionalActor(ctx context.Context, named string) (string, error) {
	if named == "" && callerOf(ctx).Role != auth.Player {
		return "", nil
	}
	return actor(ctx, "player_id", named)
}
