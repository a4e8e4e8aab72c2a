package lifecycle

import (
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// keptOpponents bounds a player's record, and so the copies of their tickets.
const keptOpponents = 500

// penalise gives a player the cooldown that their run of offences has earned, unless they have a longer one or are erased.
func (w *World) penalise(m *record.Match, playerID string, reason lineupv1.Reason) {
	rules := m.Rules
	if len(rules.Cooldowns) == 0 || len(w.ErasedSince(m.CreatedAt, &lineupv1.Seat{Id: playerID})) > 0 {
		return
	}
	player := w.Player(playerID)
	w.forget(player)
	cooldown := rules.Cooldowns[min(int(player.Offences), len(rules.Cooldowns)-1)]
	player.Offences++
	player.ForgivenAt = w.now + rules.ForgiveAfter
	w.coolDown(&record.Past_Cooldown{PlayerId: playerID, Until: max(w.now+cooldown, player.CooldownUntil), Reason: reason, MatchId: m.Id})
}

func (w *World) coolDown(cooldown *record.Past_Cooldown) {
	player := w.Player(cooldown.PlayerId)
	player.CooldownUntil, player.ForgivenAt = cooldown.Until, max(player.ForgivenAt, cooldown.Until)
	w.archive(&record.Past{Kind: &record.Past_Cooldown_{Cooldown: cooldown}})
}

// SetCooldown keeps a player from queueing until then, on an operator's word. It is no offence.
func (w *World) SetCooldown(playerID string, until time.Time) {
	w.coolDown(&record.Past_Cooldown{PlayerId: playerID, Until: until.UnixMicro(), Reason: lineupv1.Reason_OPERATOR_COOLDOWN})
	w.endSearchOf(playerID, lineupv1.Reason_OPERATOR_COOLDOWN)
}

// endSearchOf ends a player's live ticket, if they have one, with no penalty.
func (w *World) endSearchOf(playerID string, reason lineupv1.Reason) {
	if id := w.Player(playerID).TicketId; id != "" {
		w.dismiss(w.Ticket(id), &lineupv1.TicketEvent{Reason: reason, AtFault: []string{playerID}})
	}
}

// LiftCooldown ends a player's cooldown and forgives their offences.
func (w *World) LiftCooldown(playerID string) { forgive(w.Player(playerID)) }

func forgive(player *record.Player) {
	player.Offences, player.CooldownUntil, player.ForgivenAt = 0, 0, 0
}

// forget drops what no longer matters about a player.
func (w *World) forget(player *record.Player) {
	if w.reached(player.ForgivenAt) {
		forgive(player)
	}
	if w.reached(player.RatingSettlesAt) {
		player.RatingSettlesAt = 0
	}
	if w.reached(player.ResultsUntil) {
		player.Result, player.Correction, player.ResultsUntil = nil, nil, 0
	}
	player.Opponents = slices.DeleteFunc(player.Opponents, func(o *record.Opponent) bool { return w.reached(o.ForgetAt) })
}

// rememberOpponents notes whom the player in a seat has met. The time counts from when their game stops.
func (w *World) rememberOpponents(m *record.Match, seat *record.Seat) {
	if m.Rules.NoRematch == 0 {
		return
	}
	player := w.Player(seat.PlayerId)
	for _, other := range m.Seats {
		if other.Side != seat.Side && played(m, other) {
			opponent := &record.Opponent{Id: other.PlayerId, Playlist: m.Playlist, MetAt: w.now, ForgetAt: w.now + m.Rules.NoRematch}
			player.Opponents = appendKeeping(player.Opponents, opponent, keptOpponents)
		}
	}
}
