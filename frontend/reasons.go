package frontend

import lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"

// inWords has each reason's message. They are added on the way out, so the store does not hold them many times over.
var inWords = map[lineupv1.Reason]string{
	lineupv1.Reason_QUEUED:            "searching for a match",
	lineupv1.Reason_PROPOSED:          "a match was found",
	lineupv1.Reason_PLAYER_ACCEPTED:   "a player accepted",
	lineupv1.Reason_EVERYBODY_READY:   "everybody is ready",
	lineupv1.Reason_DEADLINE_EXTENDED: "the matchmaker was unreachable, so there is more time to accept",
	lineupv1.Reason_SERVER_READY:      "the server is ready",
	lineupv1.Reason_PLAYER_DECLINED:   "a player declined",
	lineupv1.Reason_PLAYER_SILENT:     "a player did not accept in time",
	lineupv1.Reason_PLAYER_CANCELLED:  "a player cancelled",
	lineupv1.Reason_PARTY_CHANGED:     "a party lost a member",
	lineupv1.Reason_NO_SERVER:         "no game server could be had",
	lineupv1.Reason_OUTAGE:            "the matchmaker kept being unreachable",
	lineupv1.Reason_SEARCH_TIMEOUT:    "no match was found in time",
	lineupv1.Reason_UNWATCHED:         "nobody was watching or polling the ticket",
	lineupv1.Reason_PLAYLIST_REMOVED:  "the playlist was removed",
	lineupv1.Reason_END_REPORTED:      "the match was ended",
	lineupv1.Reason_RESULT_REPORTED:   "the result came in",
	lineupv1.Reason_MAX_DURATION:      "the match reached its longest duration",
	lineupv1.Reason_PLAYER_REQUEUED:   "a player queued again",
}
