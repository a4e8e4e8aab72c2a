package lifecycle

import (
	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// The reasons for which a step is refused. A refused step changes nothing.
var (
	UnknownTicket = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_TICKET"}
	UnknownMatch  = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_MATCH"}
	NoBackfill    = apierror.Kind{Code: codes.NotFound, Reason: "NO_BACKFILL"}
	UnknownParty  = apierror.Kind{Code: codes.NotFound, Reason: "UNKNOWN_PARTY"}

	AlreadyQueued   = apierror.Kind{Code: codes.AlreadyExists, Reason: "ALREADY_QUEUED"}
	RequestIDReused = apierror.Kind{Code: codes.AlreadyExists, Reason: "REQUEST_ID_REUSED"}
	InParty         = apierror.Kind{Code: codes.AlreadyExists, Reason: "IN_PARTY"}

	BackfillExists = apierror.Kind{Code: codes.AlreadyExists, Reason: "BACKFILL_EXISTS"}

	PlaylistPaused  = apierror.Kind{Code: codes.FailedPrecondition, Reason: "PLAYLIST_PAUSED"}
	PlaylistClosed  = apierror.Kind{Code: codes.FailedPrecondition, Reason: "PLAYLIST_CLOSED"}
	RegionDrained   = apierror.Kind{Code: codes.FailedPrecondition, Reason: "REGION_DRAINED"}
	SeatGone        = apierror.Kind{Code: codes.FailedPrecondition, Reason: "SEAT_GONE"}
	NotOffered      = apierror.Kind{Code: codes.FailedPrecondition, Reason: "NOT_OFFERED"}
	Cooldown        = apierror.Kind{Code: codes.FailedPrecondition, Reason: "COOLDOWN"}
	Banned          = apierror.Kind{Code: codes.FailedPrecondition, Reason: "BANNED"}
	WrongMatchState = apierror.Kind{Code: codes.FailedPrecondition, Reason: "WRONG_MATCH_STATE"}
	AlreadyAssigned = apierror.Kind{Code: codes.FailedPrecondition, Reason: "ALREADY_ASSIGNED"}
	PartyLocked     = apierror.Kind{Code: codes.FailedPrecondition, Reason: "PARTY_LOCKED"}
	PartyFull       = apierror.Kind{Code: codes.FailedPrecondition, Reason: "PARTY_FULL"}
	PartyChanged    = apierror.Kind{Code: codes.Aborted, Reason: "PARTY_CHANGED"}

	WrongToken = apierror.Kind{Code: codes.PermissionDenied, Reason: "WRONG_JOIN_TOKEN"}
	NotHost    = apierror.Kind{Code: codes.PermissionDenied, Reason: "NOT_HOST"}
	NotLeader  = apierror.Kind{Code: codes.PermissionDenied, Reason: "NOT_LEADER"}
	NotInvited = apierror.Kind{Code: codes.PermissionDenied, Reason: "NOT_INVITED"}
)

// NoTicket refuses a call about a ticket that does not exist, or that the caller may not know of.
func NoTicket(id string) error { return UnknownTicket.Errorf("there is no ticket %q", id) }

// NoMatch refuses a call about a match that does not exist, or that the caller may not know of.
func NoMatch(id string) error { return UnknownMatch.Errorf("there is no match %q", id) }

// NoParty refuses a call about a party that does not exist, or that the caller may not know of.
func NoParty(id string) error { return UnknownParty.Errorf("there is no party %q", id) }
