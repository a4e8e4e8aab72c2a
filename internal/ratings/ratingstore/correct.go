package ratingstore

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/record"
)

const maxReasonBytes = 256

// Corrected is a void or a refund of one match.
type Corrected struct {
	*record.Correction
	MatchID  string
	Revision uint32
	// PlayerIDs are by position in the receipt. One who has been erased has none.
	PlayerIDs []string
}

// Void takes a result's change back from everybody, once. With no revision given, it is the one that was voided for the
// same reason, or else the latest.
func (b *Store) Void(ctx context.Context, now time.Time, matchID, reason string, revision *uint32) (voided Corrected, err error) {
	switch {
	case strings.TrimSpace(reason) == "":
		return voided, apierror.Field("reason", "is empty; say why the result is void")
	case len(reason) > maxReasonBytes || !utf8.ValidString(reason):
		return voided, apierror.Field("reason", "must be text of at most %d bytes, and has %d", maxReasonBytes, len(reason))
	}
	err = retry(ctx, func() error {
		d, err := b.beginAtReceipt(ctx, now.UnixMilli(), matchID)
		if err != nil {
			return err
		}
		revisions := d.receipt(matchID).Revisions()
		if len(revisions) == 0 {
			return b.unknownResult(matchID)
		}
		voided = Corrected{MatchID: matchID, Revision: revisionToVoid(revisions, reason, revision)}
		receipt := item(revisions, int(voided.Revision))
		if receipt == nil {
			return UnknownResult.Errorf("match %q has no revision %d in playlist %q: its latest is %d", matchID, voided.Revision, b.name(), len(revisions)-1)
		}
		if voided.PlayerIDs, err = d.ratings.playersOf(ctx, receipt.GetChanges()); err != nil {
			return err
		}
		if voided.Correction = receipt.Void(); voided.Correction != nil {
			return d.ratings.confirm(ctx)
		}
		if isOfFormat1(receipt) {
			if voided.PlayerIDs, err = d.adopt(ctx, matchID); err != nil {
				return err
			}
		}
		voided.Correction = &record.Correction{VoidReason: reason}
		return d.correct(ctx, voided, voided.PlayerIDs, func(playerID string, position int32) bool {
			d.takeBack(playerID, matchID, position)
			return true
		})
	})
	return voided, err
}

func revisionToVoid(revisions []*record.Receipt, reason string, given *uint32) uint32 {
	if given != nil {
		return *given
	}
	for i, receipt := range slices.Backward(revisions) {
		if receipt.Void().GetVoidReason() == reason {
			return uint32(i)
		}
	}
	return uint32(len(revisions) - 1)
}

// Refund gives a player's opponents back the rating that they lost to them in a match, unless they have had it back.
// It returns each refund that gave them any, now or earlier, as it was made, so that a retry tells of nothing new.
func (b *Store) Refund(ctx context.Context, now time.Time, matchID, playerID string) (refunds []Corrected, err error) {
	err = retry(ctx, func() error {
		d, err := b.beginAtReceipt(ctx, now.UnixMilli(), matchID)
		if err != nil {
			return err
		}
		receipt := d.receipt(matchID)
		refunded := Corrected{MatchID: matchID, Revision: uint32(len(receipt.GetEarlier()))}
		refunds = nil
		if receipt.Void() != nil {
			return nil
		}
		if refunded.PlayerIDs, err = d.ratings.playersOf(ctx, receipt.GetChanges()); err != nil {
			return err
		}
		cheater := item(receipt.GetChanges(), slices.Index(refunded.PlayerIDs, playerID))
		if cheater == nil {
			return nil
		}
		owed := make([]string, len(refunded.PlayerIDs))
		for i, change := range receipt.GetChanges() {
			if lostTo(change, cheater) && !wasRefunded(receipt, int32(i)) {
				owed[i] = refunded.PlayerIDs[i]
			}
		}
		refunded.Correction = &record.Correction{}
		err = d.correct(ctx, refunded, owed, func(victim string, position int32) bool { return d.giveBack(victim, receipt, position) })
		toVictim := func(a *record.Adjustment) bool { return lostTo(receipt.GetChanges()[a.GetPosition()], cheater) }
		for _, refunded.Correction = range receipt.GetCorrections() {
			if slices.ContainsFunc(refunded.GetAdjustments(), toVictim) {
				refunds = append(refunds, refunded)
			}
		}
		return err
	})
	return refunds, err
}

// lostTo reports whether a player lost rating in a match in which an opponent played, and was placed no worse.
func lostTo(victim, opponent *record.Change) bool {
	return victim.GetSide() != opponent.GetSide() && opponent.Share() > 0 && opponent.GetPlace() <= victim.GetPlace() &&
		victim.GetAfter().GetRating() < victim.GetBefore().GetRating()
}

// wasRefunded takes a receipt that has not been voided.
func wasRefunded(receipt *record.Receipt, position int32) bool {
	return slices.ContainsFunc(receipt.GetCorrections(), func(c *record.Correction) bool { return c.Of(position) != nil })
}

// correct applies a change to each of some players, who are listed by position, and commits it as a correction of the
// match's latest revision. The change reports whether it applied.
func (d *draft) correct(ctx context.Context, c Corrected, playerIDs []string, change func(playerID string, position int32) bool) error {
	receipt := d.receipt(c.MatchID)
	err := d.addPlayers(ctx, slices.DeleteFunc(slices.Clone(playerIDs), func(id string) bool { return id == "" || d.accounts[id] != nil }))
	if err != nil {
		return err
	}
	tiersBefore, err := d.tiers(ctx, playerIDs, d.now)
	if err != nil {
		return err
	}
	c.At, c.Season = d.now, d.seasons.Current()
	// The feed and the archive tell a match's refunds apart by their times.
	for _, earlier := range receipt.GetCorrections() {
		c.At = max(c.At, earlier.GetAt()+1)
	}
	for i, id := range playerIDs {
		// The player may have been erased, and have come back, since their number was looked up.
		a, position := d.accounts[id], int32(i)
		if a == nil || a.player.GetAccount() != receipt.GetChanges()[i].GetAccount() || a.player.In(receipt.GetSeason()) == nil {
			continue
		}
		before := d.skill(id, d.now)
		if !change(id, position) {
			continue
		}
		a.changed, a.changedPast = true, receipt.GetSeason() < c.GetSeason()
		c.Adjustments = append(c.Adjustments, &record.Adjustment{
			Position: position, Before: record.NewSkill(before), After: record.NewSkill(d.skill(id, d.now)), TierBefore: tiersBefore[i],
		})
		a.appear(&record.Appearance{
			MatchId: c.MatchID, Sharer: d.ratings.sharer, Revision: c.Revision, Position: position, Correction: uint32(len(receipt.GetCorrections()) + 1),
		})
	}
	if len(c.GetAdjustments()) == 0 && c.GetVoidReason() == "" {
		return d.ratings.confirm(ctx)
	}
	tiersAfter, err := d.tiers(ctx, playerIDs, d.now)
	if err != nil {
		return err
	}
	for _, adjustment := range c.GetAdjustments() {
		adjustment.TierAfter = tiersAfter[adjustment.GetPosition()]
	}
	receipt.Corrections = append(receipt.Corrections, c.Correction)
	d.saveReceipt(c.MatchID, receipt, time.Time{})
	return d.commit(ctx)
}

// isOfFormat1 reports whether a receipt was written before receipts had players' numbers.
func isOfFormat1(receipt *record.Receipt) bool {
	return len(receipt.GetChanges()) > 0 && receipt.GetChanges()[0].GetSide() == 0
}
