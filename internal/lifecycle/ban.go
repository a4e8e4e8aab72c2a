package lifecycle

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

func (w *World) ban(playerID string, use access) *record.Ban {
	if use == write {
		w.wakePlayer(playerID)
	}
	return load[record.Ban](w, banPrefix+hashOf(playerID), use)
}

// BanOf returns a player's ban, or nil.
func (w *World) BanOf(playerID string) *lineupv1.Ban {
	ban := w.ban(playerID, read)
	if ban.Reason == "" || w.reached(ban.ExpiresAt) {
		return nil
	}
	return &lineupv1.Ban{Reason: ban.Reason, Until: Timestamp(ban.ExpiresAt)}
}

// SetBan bans a player and ends their ticket, or with nil lifts their ban. A match that they are playing goes on.
// With refundSince, a result that comes later asks for its own refund: see Aftermath. A changed ban goes on refunding.
func (w *World) SetBan(playerID string, given *lineupv1.Ban, refundSince *timestamppb.Timestamp) {
	ban := w.ban(playerID, write)
	if given == nil || w.reached(ban.ExpiresAt) {
		ban.Reset()
	}
	if given == nil {
		return
	}
	if ban.Reason, ban.ExpiresAt = given.Reason, 0; given.Until != nil {
		ban.ExpiresAt = given.Until.AsTime().UnixMicro()
	}
	if refundSince != nil {
		ban.RefundSince = max(refundSince.AsTime().UnixMicro(), 1)
	}
	w.endSearchOf(playerID, lineupv1.Reason_PLAYER_BANNED)
}

// noBanReason stands in for a reason that an erasure or an export has left out.
const noBanReason = "banned"

// RestoreBan bans a player for no given reason, unless they are banned already. Until may be nil.
func (w *World) RestoreBan(playerID string, until *timestamppb.Timestamp) {
	if w.BanOf(playerID) == nil {
		w.SetBan(playerID, &lineupv1.Ban{Reason: noBanReason, Until: until}, nil)
	}
}

// owesRefund reports whether what others lost to a player at a time is to be given back.
func (w *World) owesRefund(playerID string, at *timestamppb.Timestamp) bool {
	since := w.ban(playerID, read).RefundSince
	return since != 0 && since <= at.AsTime().UnixMicro() && w.BanOf(playerID) != nil
}

// checkNotBanned gives no reason, since a party's leader would read it. The player's own status has it.
func (w *World) checkNotBanned(playerID string) error {
	switch ban := w.BanOf(playerID); {
	case ban == nil:
		return nil
	case ban.Until == nil:
		return Banned.Errorf("player %q is banned", playerID).With("player_id", playerID)
	default:
		until := ban.Until.AsTime().Format(time.RFC3339Nano)
		return Banned.Errorf("player %q is banned until %s", playerID, until).With("player_id", playerID).With("until", until)
	}
}
