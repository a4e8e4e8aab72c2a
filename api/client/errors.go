package client

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// The reasons that a game is likely to act on. docs/api.md has the rest.
const (
	// Unreachable is the reason of a Player's or a Match's call that outlasted Options.Patience. It may have been carried out.
	Unreachable = "UNREACHABLE"
	// Closed is the reason of one that Close cut short.
	Closed = "CLOSED"

	AlreadyAssigned   = "ALREADY_ASSIGNED"
	AlreadyQueued     = "ALREADY_QUEUED"
	BackfillExists    = "BACKFILL_EXISTS"
	Banned            = "BANNED"
	Cooldown          = "COOLDOWN"
	EventsExpired     = "EVENTS_EXPIRED"
	InParty           = "IN_PARTY"
	InvalidCredential = "INVALID_CREDENTIAL"
	NoRegion          = "NO_REGION"
	NotEligible       = "NOT_ELIGIBLE"
	NotInvited        = "NOT_INVITED"
	NotLeader         = "NOT_LEADER"
	PartyFull         = "PARTY_FULL"
	PartyLocked       = "PARTY_LOCKED"
	PartyTooLarge     = "PARTY_TOO_LARGE"
	PlaylistClosed    = "PLAYLIST_CLOSED"
	PlaylistPaused    = "PLAYLIST_PAUSED"
	ResultConflict    = "RESULT_CONFLICT"
	SeatGone          = "SEAT_GONE"
	TokenExpired      = "TOKEN_EXPIRED"
	UnknownJoinCode   = "UNKNOWN_JOIN_CODE"
	UnknownMatch      = "UNKNOWN_MATCH"
	UnknownParty      = "UNKNOWN_PARTY"
	UnknownPlaylist   = "UNKNOWN_PLAYLIST"
	WrongJoinToken    = "WRONG_JOIN_TOKEN"
	WrongMatchState   = "WRONG_MATCH_STATE"
)

var (
	errUnreachable = refusal(codes.Unavailable, Unreachable, "Lineup did not answer in time")
	errClosed      = refusal(codes.Canceled, Closed, "it has been closed")
	errSilent      = status.Error(codes.Unavailable, "lineup client: the stream has gone silent")
)

// refusal is one that the client makes itself, and that reads like Lineup's.
func refusal(code codes.Code, reason, message string) error {
	return apierror.Kind{Code: code, Reason: reason}.Errorf("lineup client: %s", message)
}

// SearchError is the end of a search that left the player nowhere to go.
type SearchError struct {
	// Ticket has the final state, and its LastEvent the reason and a message.
	// It is ASSIGNED if the player's seat was gone before they heard of it.
	Ticket *lineupv1.Ticket
}

func (e *SearchError) Error() string {
	if e.Ticket.GetState() == lineupv1.Ticket_ASSIGNED {
		return "the search found a match in which the player no longer has a seat"
	}
	return fmt.Sprintf("the search ended as %v: %s", e.Ticket.GetState(), e.Ticket.GetLastEvent().GetMessage())
}

// Reason returns why Lineup refused a call, such as "COOLDOWN", or why a search ended, such as "SEARCH_TIMEOUT".
// It is empty for nil, and for any other error, such as a lost connection. status.Code gives the gRPC code.
func Reason(err error) string {
	if ended, ok := errors.AsType[*SearchError](err); ok {
		if ended.Ticket.GetState() == lineupv1.Ticket_ASSIGNED {
			return SeatGone
		}
		return ended.Ticket.GetLastEvent().GetReason().String()
	}
	if refused := apierror.From(err); refused != nil {
		return refused.Reason
	}
	return ""
}

// Metadata returns the facts that came with a refusal, such as "until" or "ticket_id". It is nil if there are none.
func Metadata(err error) map[string]string {
	if refused := apierror.From(err); refused != nil {
		return refused.Metadata
	}
	return nil
}

func refusedFor(err error, reasons ...string) bool {
	return err != nil && slices.Contains(reasons, Reason(err))
}

// ignoring turns refusals that leave nothing to do into success.
func ignoring(err error, reasons ...string) error {
	if refusedFor(err, reasons...) {
		return nil
	}
	return err
}
