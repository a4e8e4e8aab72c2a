package lifecycle

import (
	"cmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// InWords returns a reason's message.
func InWords(reason lineupv1.Reason) string { return inWords[reason] }

// AddMessages puts the reasons of an event of the feed in words, wherever it has none of its own.
func AddMessages(event *lineupv1.FeedEvent) {
	if t := event.GetTicket(); t != nil {
		t.Message = cmp.Or(t.Message, inWords[t.Reason])
	}
	if m := event.GetMatch(); m != nil {
		m.Message = cmp.Or(m.Message, inWords[m.Reason])
	}
	if b := event.GetMatch().GetBackfill(); b != nil {
		b.Message = cmp.Or(b.Message, inWords[b.Reason])
	}
}

// inWords has each reason's message. They are added on the way out, so the store does not hold them many times over.
var inWords = map[lineupv1.Reason]string{
	lineupv1.Reason_QUEUED:             "searching for a match",
	lineupv1.Reason_PROPOSED:           "a match was found",
	lineupv1.Reason_PLAYER_ACCEPTED:    "a player accepted",
	lineupv1.Reason_EVERYBODY_READY:    "everybody is ready",
	lineupv1.Reason_DEADLINE_EXTENDED:  "the matchmaker was unreachable, so there is more time to accept",
	lineupv1.Reason_SERVER_READY:       "the server is ready",
	lineupv1.Reason_PLAYER_DECLINED:    "a player declined",
	lineupv1.Reason_PLAYER_SILENT:      "a player did not accept in time",
	lineupv1.Reason_PLAYER_CANCELLED:   "a player cancelled",
	lineupv1.Reason_PARTY_CHANGED:      "a party lost a member",
	lineupv1.Reason_NO_SERVER:          "no game server is to be had",
	lineupv1.Reason_OUTAGE:             "the matchmaker kept being unreachable",
	lineupv1.Reason_SEARCH_TIMEOUT:     "no match was found in time",
	lineupv1.Reason_UNWATCHED:          "nobody was watching or polling the ticket",
	lineupv1.Reason_PLAYLIST_REMOVED:   "the playlist was removed",
	lineupv1.Reason_PLAYER_BANNED:      "a player was banned",
	lineupv1.Reason_OPERATOR_COOLDOWN:  "an operator gave a player a cooldown",
	lineupv1.Reason_PLAYER_ERASED:      "a player was erased",
	lineupv1.Reason_END_REPORTED:       "the match was ended",
	lineupv1.Reason_RESULT_REPORTED:    "the result came in",
	lineupv1.Reason_MAX_DURATION:       "the match reached its longest duration",
	lineupv1.Reason_PLAYER_REQUEUED:    "a player queued again",
	lineupv1.Reason_SEAT_GONE:          "the match no longer takes more players",
	lineupv1.Reason_PLAYER_CONNECTED:   "a player connected",
	lineupv1.Reason_PLAYER_LEFT:        "a player left",
	lineupv1.Reason_NO_SHOW:            "a player did not connect in time",
	lineupv1.Reason_NOT_RECONNECTED:    "a player did not come back in time",
	lineupv1.Reason_START_ABORTED:      "the game server called the start off",
	lineupv1.Reason_BACKFILL_STARTED:   "looking for more players",
	lineupv1.Reason_BACKFILL_CANCELLED: "the backfill was cancelled",
	lineupv1.Reason_BACKFILLED:         "more players were found",
	lineupv1.Reason_SEATS_FILLED:       "the seats are filled",
	lineupv1.Reason_SEATS_OPEN:         "a seat is open",
	lineupv1.Reason_WOULD_BE_UNEVEN:    "nobody can be added to these seats without making the sides more uneven than short_handed.max_imbalance allows",
	lineupv1.Reason_WOULD_BREAK_RULE:   "nobody can be added to these seats without breaking the rule set",
	lineupv1.Reason_SERVER_SILENT:      "the game server gave no sign of life",
	lineupv1.Reason_MATCH_OVER:         "the match is over",
	lineupv1.Reason_PRIVATE_MATCH:      "a private match was made",
	lineupv1.Reason_EVERYBODY_LEFT:     "everybody left",
	lineupv1.Reason_HOST_NEEDED:        "a player is asked to host",
	lineupv1.Reason_HOST_SILENT:        "the host did not answer",
	lineupv1.Reason_HOST_LEFT:          "the host left",
	lineupv1.Reason_NO_HOST:            "nobody could host",
	lineupv1.Reason_PLAYLIST_PAUSED:    "the playlist is paused",
	lineupv1.Reason_PLAYLIST_CLOSED:    "the playlist has closed",
	lineupv1.Reason_REGION_DRAINED:     "the region takes no more matches",
	lineupv1.Reason_REOPENED:           "it is open again",
	lineupv1.Reason_OPERATOR_CANCELLED: "an operator cancelled a ticket",
	lineupv1.Reason_LEFT_MATCH:         "a player left a ranked match, and has a cooldown",
}
