package frontend

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// cursor has a digest of each part of a player's status, in the order of PlayerEvent.Change. An unset part's is zero.
// Two cursors show what changed between them, so any frontend can tell a client what it missed, with nothing stored.
type cursor [len(statusParts)]digest

type digest [6]byte

// statusParts returns, for each change, as much of the status as makes one.
var statusParts = [...]func(*lineupv1.PlayerStatus) proto.Message{
	lineupv1.PlayerEvent_INVITATIONS - 1: func(s *lineupv1.PlayerStatus) proto.Message { return &lineupv1.PlayerStatus{InvitedBy: s.InvitedBy} },
	lineupv1.PlayerEvent_PARTY - 1: func(s *lineupv1.PlayerStatus) proto.Message {
		party := proto.CloneOf(s.Party)
		if party != nil {
			party.TicketId, party.LastEventNumber = "", 0
		}
		return party
	},
	lineupv1.PlayerEvent_TICKET - 1: func(s *lineupv1.PlayerStatus) proto.Message {
		return &lineupv1.TicketEvent{TicketId: s.Ticket.GetId(), Number: s.Ticket.GetLastEvent().GetNumber()}
	},
	lineupv1.PlayerEvent_READY_CHECK - 1: func(s *lineupv1.PlayerStatus) proto.Message {
		return &lineupv1.PlayerReadyCheck{Id: s.ReadyCheck.GetId(), MustAnswer: s.ReadyCheck.GetMustAnswer()}
	},
	lineupv1.PlayerEvent_HOST_REQUEST - 1: func(s *lineupv1.PlayerStatus) proto.Message { return s.HostRequest },
	lineupv1.PlayerEvent_ASSIGNMENT - 1: func(s *lineupv1.PlayerStatus) proto.Message {
		return &lineupv1.Assignment{MatchId: s.Assignment.GetMatchId(), Connection: s.Assignment.GetConnection(), HostId: s.Assignment.GetHostId()}
	},
	lineupv1.PlayerEvent_ENDED_TICKET - 1: func(s *lineupv1.PlayerStatus) proto.Message { return &lineupv1.Ticket{Id: s.EndedTicket.GetId()} },
	lineupv1.PlayerEvent_RESULT - 1:       func(s *lineupv1.PlayerStatus) proto.Message { return &lineupv1.PlayerResult{Id: s.Result.GetId()} },
	lineupv1.PlayerEvent_CORRECTION - 1: func(s *lineupv1.PlayerStatus) proto.Message {
		return &lineupv1.PlayerCorrection{Id: s.Correction.GetId()}
	},
	lineupv1.PlayerEvent_COOLDOWN - 1: func(s *lineupv1.PlayerStatus) proto.Message { return s.CooldownUntil },
	lineupv1.PlayerEvent_BAN - 1:      func(s *lineupv1.PlayerStatus) proto.Message { return s.Ban },
}

func cursorOf(status *lineupv1.PlayerStatus) (c cursor) {
	for i, part := range statusParts {
		// It was read from a record, so it can be encoded.
		if encoded, _ := (proto.MarshalOptions{Deterministic: true}).Marshal(part(status)); len(encoded) > 0 {
			sum := sha256.Sum256(encoded)
			c[i] = digest(sum[:])
		}
	}
	return c
}

var pastChanges = []lineupv1.PlayerEvent_Change{lineupv1.PlayerEvent_RESULT, lineupv1.PlayerEvent_CORRECTION, lineupv1.PlayerEvent_ENDED_TICKET}

// changesSince lists what is over before what is under way, so that a game which acts on each in turn ends up on the right screen.
// It leaves out what has only been forgotten, which is no news.
func (c cursor) changesSince(before cursor) (changes []lineupv1.PlayerEvent_Change) {
	for _, change := range pastChanges {
		if part := c[change-1]; part != before[change-1] && part != (digest{}) {
			changes = append(changes, change)
		}
	}
	for i := range c {
		if change := lineupv1.PlayerEvent_Change(i + 1); c[i] != before[i] && !slices.Contains(pastChanges, change) {
			changes = append(changes, change)
		}
	}
	return changes
}

func (c cursor) String() string {
	var text []byte
	for _, part := range c {
		text = base64.RawURLEncoding.AppendEncode(text, part[:])
	}
	return string(text)
}

// parseCursor takes one with fewer parts or more, as a frontend of another release may give.
func parseCursor(text string) (c cursor, err error) {
	const size = len(digest{})
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(raw)%size != 0 {
		return c, apierror.Field("after", "is not the cursor of a player's event; leave it out to start afresh")
	}
	for i := range min(len(c), len(raw)/size) {
		c[i] = digest(raw[i*size:])
	}
	return c, nil
}
