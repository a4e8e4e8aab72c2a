# Maps each call of lineup.v1 to its HTTP route.
type: google.api.Service
config_version: 3
http:
  rules:
    - {selector: lineup.v1.MatchmakingService.ListPlaylists, get: "/v1/playlists"}
    - {selector: lineup.v1.MatchmakingService.ListRegions, get: "/v1/regions"}
    - {selector: lineup.v1.MatchmakingService.CreateTicket, post: "/v1/tickets", body: "*"}
    - {selector: lineup.v1.MatchmakingService.GetTicket, get: "/v1/tickets/{id}"}
    - {selector: lineup.v1.MatchmakingService.CancelTicket, delete: "/v1/tickets/{id}"}
    - {selector: lineup.v1.MatchmakingService.WatchTicket, get: "/v1/tickets/{id}/events"}
    - {selector: lineup.v1.MatchmakingService.ExplainTicket, get: "/v1/tickets/{id}/explanation"}
    - {selector: lineup.v1.MatchmakingService.CreateMatch, post: "/v1/matches", body: "*"}
    - {selector: lineup.v1.MatchmakingService.GetMatch, get: "/v1/matches/{id}"}
    - {selector: lineup.v1.MatchmakingService.WatchMatch, get: "/v1/matches/{id}/events"}
    - {selector: lineup.v1.MatchmakingService.AcceptMatch, post: "/v1/matches/{id}/accept", body: "*"}
    - {selector: lineup.v1.MatchmakingService.DeclineMatch, post: "/v1/matches/{id}/decline", body: "*"}
    - {selector: lineup.v1.MatchmakingService.EndMatch, post: "/v1/matches/{id}/end", body: "*"}
    - {selector: lineup.v1.MatchmakingService.GetPlayerStatus, get: "/v1/players/{player_id}"}
    - {selector: lineup.v1.MatchmakingService.WatchPlayer, get: "/v1/players/{player_id}/events"}
    - {selector: lineup.v1.MatchmakingService.LiftCooldown, delete: "/v1/players/{player_id}/cooldown"}

    - {selector: lineup.v1.GameServerService.JoinMatch, post: "/v1/matches/{id}/join", body: "*"}
    - {selector: lineup.v1.GameServerService.LeaveMatch, post: "/v1/matches/{id}/leave", body: "*"}
    - {selector: lineup.v1.GameServerService.AbortMatch, post: "/v1/matches/{id}/abort", body: "*"}
    - {selector: lineup.v1.GameServerService.StartBackfill, post: "/v1/matches/{id}/backfill", body: "*"}
    - {selector: lineup.v1.GameServerService.CancelBackfill, delete: "/v1/matches/{id}/backfill"}
    - {selector: lineup.v1.GameServerService.ConfirmMatch, post: "/v1/matches/{id}/confirm", body: "*"}
    - {selector: lineup.v1.GameServerService.RefuseMatch, post: "/v1/matches/{id}/refuse", body: "*"}
    - {selector: lineup.v1.GameServerService.ReportHost, post: "/v1/matches/{id}/host", body: "*"}
    - {selector: lineup.v1.GameServerService.WatchServer, get: "/v1/servers/{address}/events"}

    - {selector: lineup.v1.PartyService.CreateParty, post: "/v1/parties", body: "*"}
    - {selector: lineup.v1.PartyService.GetParty, get: "/v1/parties/{id}"}
    - {selector: lineup.v1.PartyService.WatchParty, get: "/v1/parties/{id}/events"}
    - {selector: lineup.v1.PartyService.InviteToParty, post: "/v1/parties/{id}/invite", body: "*"}
    - {selector: lineup.v1.PartyService.JoinParty, post: "/v1/parties/{id}/join", body: "*"}
    - {selector: lineup.v1.PartyService.CreateJoinCode, post: "/v1/parties/{id}/code", body: "*"}
    - {selector: lineup.v1.PartyService.DeleteJoinCode, delete: "/v1/parties/{id}/code"}
    - {selector: lineup.v1.PartyService.JoinPartyByCode, post: "/v1/parties/join", body: "*"}
    - {selector: lineup.v1.PartyService.LeaveParty, post: "/v1/parties/{id}/leave", body: "*"}
    - {selector: lineup.v1.PartyService.KickFromParty, post: "/v1/parties/{id}/kick", body: "*"}
    - {selector: lineup.v1.PartyService.HandOverParty, post: "/v1/parties/{id}/hand-over", body: "*"}
    - {selector: lineup.v1.PartyService.StayAsParty, post: "/v1/matches/{match_id}/stay", body: "*"}

    - {selector: lineup.v1.OperatorService.PausePlaylist, put: "/v1/playlists/{id}/pause", body: "*"}
    - {selector: lineup.v1.OperatorService.ResumePlaylist, delete: "/v1/playlists/{id}/pause"}
    - {selector: lineup.v1.OperatorService.DrainRegion, put: "/v1/regions/{id}/drain", body: "*"}
    - {selector: lineup.v1.OperatorService.ReopenRegion, delete: "/v1/regions/{id}/drain"}
    - {selector: lineup.v1.OperatorService.CancelTickets, post: "/v1/cancellations", body: "*"}
    - {selector: lineup.v1.OperatorService.BanPlayer, put: "/v1/players/{player_id}/ban", body: "*"}
    - {selector: lineup.v1.OperatorService.LiftBan, delete: "/v1/players/{player_id}/ban"}
    - {selector: lineup.v1.OperatorService.SetCooldown, put: "/v1/players/{player_id}/cooldown", body: "*"}

    - {selector: lineup.v1.ArchiveService.ListPlayerMatches, get: "/v1/players/{player_id}/matches"}
    - {selector: lineup.v1.ArchiveService.ListPlayerTickets, get: "/v1/players/{player_id}/tickets"}
    - {selector: lineup.v1.ArchiveService.ListActs, get: "/v1/acts"}

    - {selector: lineup.v1.ConsoleService.ListQueues, get: "/v1/queues"}
    - {selector: lineup.v1.ConsoleService.GetQueue, get: "/v1/queues/{playlist}"}
    - {selector: lineup.v1.ConsoleService.Search, get: "/v1/search"}
    - {selector: lineup.v1.ConsoleService.GetAccess, get: "/v1/access"}
    - {selector: lineup.v1.ConsoleService.ListTroubles, get: "/v1/troubles"}
    - {selector: lineup.v1.ConsoleService.GetQueueHistory, get: "/v1/queues/{playlist}/history"}
    - {selector: lineup.v1.ConsoleService.ListRatingChanges, get: "/v1/rating-changes"}
    - {selector: lineup.v1.ConsoleService.ListCooldowns, get: "/v1/cooldowns"}
    - {selector: lineup.v1.ConsoleService.PreviewRefunds, get: "/v1/refund-preview"}

    - {selector: lineup.v1.FeedService.WatchFeed, get: "/v1/events"}

    - {selector: lineup.v1.RatingService.RateResult, post: "/v1/results", body: "*"}
    - {selector: lineup.v1.RatingService.VoidResult, post: "/v1/playlists/{playlist}/results/{match_id}/void", body: "*"}
    - {selector: lineup.v1.RatingService.GetRatings, get: "/v1/playlists/{playlist}/ratings"}
    - {selector: lineup.v1.RatingService.GetRating, get: "/v1/playlists/{playlist}/ratings/{player_id}"}
    - {selector: lineup.v1.RatingService.SetRating, put: "/v1/playlists/{playlist}/ratings/{player_id}", body: "*"}
    - {selector: lineup.v1.RatingService.GetHistory, get: "/v1/playlists/{playlist}/ratings/{player_id}/history"}
    - {selector: lineup.v1.RatingService.GetLeaderboard, get: "/v1/playlists/{playlist}/leaderboard"}
    - {selector: lineup.v1.RatingService.GetRank, get: "/v1/playlists/{playlist}/leaderboard/{player_id}"}
    - {selector: lineup.v1.RatingService.PredictMatch, post: "/v1/playlists/{playlist}/predictions", body: "*"}
    - {selector: lineup.v1.RatingService.StartSeason, post: "/v1/playlists/{playlist}/seasons", body: "*"}
    - {selector: lineup.v1.RatingService.ListSeasons, get: "/v1/playlists/{playlist}/seasons"}
    - {selector: lineup.v1.RatingService.CancelSeason, delete: "/v1/playlists/{playlist}/seasons/{season}"}
    - {selector: lineup.v1.RatingService.ErasePlayer, delete: "/v1/players/{player_id}/ratings"}
