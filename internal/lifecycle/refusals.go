package lifecycle

import (
	"google.golang.org/grpc/codes"

	"github.com/lineup-mm/lineup/internal/refusal"
)

// The reasons for which a step is refused. A refused step changes nothing.
var (
	UnknownTicket = refusal.Kind{Code: codes.NotFound, Reason: "UNKNOWN_TICKET"}
	UnknownMatch  = refusal.Kind{Code: codes.NotFound, Reason: "UNKNOWN_MATCH"}
	NoBackfill    = refusal.Kind{Code: codes.NotFound, Reason: "NO_BACKFILL"}
	UnknownParty  = refusal.Kind{Code: codes.NotFound, Reason: "UNKNOWN_PARTY"}

	AlreadyQueued   = refusal.Kind{Code: codes.AlreadyExists, Reason: "ALREADY_QUEUED"}
	RequestIDReused = refusal.Kind{Code: codes.AlreadyExists, Reason: "REQUEST_ID_REUSED"}
	InParty         = refusal.Kind{Code: codes.AlreadyExists, Reason: "IN_PARTY"}

	BackfillExists = refusal.Kind{Code: codes.AlreadyExists, Reason: "BACKFILL_EXISTS"}

	PlaylistPaused  = refusal.Kind{Code: codes.FailedPrecondition, Reason: "PLAYLIST_PAUSED"}
	RegionDrained   = refusal.Kind{Code: codes.FailedPrecondition, Reason: "REGION_DRAINED"}
	SeatGone        = refusal.Kind{Code: codes.FailedPrecondition, Reason: "SEAT_GONE"}
	NotOffered      = refusal.Kind{Code: codes.FailedPrecondition, Reason: "NOT_OFFERED"}
	Cooldown        = refusal.Kind{Code: codes.FailedPrecondition, Reason: "COOLDOWN"}
	WrongMatchState = refusal.Kind{Code: codes.FailedPrecondition, Reason: "WRONG_MATCH_STATE"}
	AlreadyAssigned = refusal.Kind{Code: codes.FailedPrecondition, Reason: "ALREADY_ASSIGNED"}
	PartyLocked     = refusal.Kind{Code: codes.FailedPrecondition, Reason: "PARTY_LOCKED"}
	PartyFull       = refusal.Kind{Code: codes.FailedPrecondition, Reason: "PARTY_FULL"}
	PartyChanged    = refusal.Kind{Code: codes.Aborted, Reason: "PARTY_CHANGED"}

	WrongToken = refusal.Kind{Code: codes.PermissionDenied, Reason: "WRONG_JOIN_TOKEN"}
	NotHost    = refusal.Kind{Code: codes.PermissionDenied, Reason: "NOT_HOST"}
	NotLeader  = refusal.Kind{Code: codes.PermissionDenied, Reason: "NOT_LEADER"}
	NotInvited = refusal.Kind{Code: codes.PermissionDenied, Reason: "NOT_INVITED"}
)

// NoTicket refuses a call about a ticket that does not exist, or that the caller may not know of.
func NoTicket(id string) error { return UnknownTicket.Errorf("there is no ticket %q", id) }

// NoMatch refuses a call about a match that does not exist, or that the caller may not know of.
func NoMatch(id string) error { return UnknownMatch.Errorf("there is no match %q", id) }

// NoParty refuses a call about a party that does not exist, or that the caller may not know of.
func NoParty(id string) error { return UnknownParty.Errorf("there is no party %q", id) }
