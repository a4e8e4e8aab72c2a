package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// An erased player's id may live on in a match that is still running, whose server needs it, and in logs, which cannot be
// edited. So an erasure leaves its time under the hash of the id. Whatever began before then has an alias in the id's
// place when it is logged or read. Whatever began later belongs to somebody who has come back, as a newcomer.

// erasureMemory is longer than any match, with the wait for its result.
const erasureMemory = 30 * 24 * time.Hour

// Erase forgets a player, but for their ratings, which are the rating service's, and a ban, which loses only its reason.
func (w *World) Erase(playerID string) {
	erasure := load[record.Erasure](w, erasurePrefix+hashOf(playerID), write)
	erasure.At, erasure.ExpiresAt = w.now, w.after(erasureMemory)
	keeping := load[record.Keeping](w, KeepingKey, write)
	keeping.LastErasureAt = max(keeping.LastErasureAt, w.now)

	player := w.Player(playerID)
	w.endSearchOf(playerID, lineupv1.Reason_PLAYER_ERASED)
	if player.MatchId != "" {
		w.moveOn(w.Match(player.MatchId), playerID, lineupv1.Reason_PLAYER_ERASED)
	}
	for _, id := range append(slices.Clone(player.Invitations), player.PartyId) {
		if id != "" {
			party := w.Party(id)
			w.takeOut(party, playerID, lineupv1.PartyEvent_LEFT, "")
			Anonymise(party, party.Id, playerID)
		}
	}
	player.Reset()
	if ban := w.ban(playerID, write); ban.Reason != "" {
		ban.Reason = noBanReason
	}
	// This comes last, since the steps above have put the player in the backlog.
	w.archive(&record.Past{Kind: &record.Past_ErasedPlayerId{ErasedPlayerId: playerID}})
}

// hashOf stands for a player in the keys that outlast their erasure.
func hashOf(playerID string) string {
	hash := sha256.Sum256([]byte(playerID))
	return ID([16]byte(hash[:]))
}

// Alias is what an erased player is called in one match, ticket or party. Nothing ties one of their aliases to another.
func Alias(scope, playerID string) string {
	return aliasPrefix + hashOf(fmt.Sprintf("%q %q", scope, playerID))[:aliasHash]
}

const aliasPrefix, aliasHash = "erased:", 12

// IsAlias reports whether an id has the form of one.
func IsAlias(id string) bool {
	return strings.HasPrefix(id, aliasPrefix) && len(id) == len(aliasPrefix)+aliasHash
}

// Anonymise gives some players their aliases throughout a message.
func Anonymise(message proto.Message, scope string, playerIDs ...string) {
	if m, ok := message.(*record.Match); ok {
		for _, seat := range m.Seats {
			seat.Erased = seat.Erased || slices.Contains(playerIDs, seat.PlayerId)
		}
	}
	renamePlayers(message.ProtoReflect(), func(id string) string {
		if slices.Contains(playerIDs, id) {
			return Alias(scope, id)
		}
		return id
	})
}

// dropAliases undoes Anonymise.
func dropAliases(message proto.Message, scope string, playerIDs []string) {
	named := map[string]string{}
	for _, id := range playerIDs {
		named[Alias(scope, id)] = id
	}
	renamePlayers(message.ProtoReflect(), func(id string) string { return cmp.Or(named[id], id) })
}

// ErasedSince returns those whom some messages name and who were erased at an instant or later.
// Unless anybody at all was, it reads nothing more.
func (w *World) ErasedSince(instant int64, messages ...proto.Message) []string {
	if w.keeping().LastErasureAt < max(instant, 1) {
		return nil
	}
	return slices.DeleteFunc(PlayersIn(messages...), func(id string) bool {
		return load[record.Erasure](w, erasurePrefix+hashOf(id), peek).At < max(instant, 1)
	})
}

// withoutErased returns a message, or else a copy in which those erased since an instant have their aliases.
func withoutErased[M proto.Message](w *World, message M, scope string, since int64) M {
	if erased := w.ErasedSince(since, message); len(erased) > 0 {
		message = proto.CloneOf(message)
		Anonymise(message, scope, erased...)
	}
	return message
}

// ShownMatch returns a match as it may be shown. One that is over no longer names those who have been erased.
func (w *World) ShownMatch(m *record.Match) *record.Match {
	if m.EndedAt == 0 {
		return m
	}
	return withoutErased(w, m, m.Id, m.CreatedAt)
}

// ShownTicket is ShownMatch for a ticket.
func (w *World) ShownTicket(t *record.Ticket) *record.Ticket {
	if Live(t) {
		return t
	}
	return withoutErased(w, t, t.Id, t.QueuedAt)
}

// ShownPartyEvent returns an event without those who have been erased since, though they had left the party by then.
func (w *World) ShownPartyEvent(event *lineupv1.PartyEvent) *lineupv1.PartyEvent {
	return withoutErased(w, event, event.PartyId, event.At.AsTime().UnixMicro())
}

// ShownFeedEvent returns an event without those who have been erased since.
func (w *World) ShownFeedEvent(event *lineupv1.FeedEvent) *lineupv1.FeedEvent {
	// Only one of these is set.
	scope := event.GetTicket().GetTicketId() + event.GetMatch().GetMatchId() + event.GetResult().GetMatchId() + event.GetCorrection().GetMatchId()
	return withoutErased(w, event, scope, event.At.AsTime().UnixMicro())
}
