package lifecycle

import (
	"slices"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// keptOpponents bounds a player's record, and so the copies of their tickets.
const keptOpponents = 500

// penalise gives a player the cooldown that their run of offences has earned.
func (w *World) penalise(player *record.Player, rules *record.Rules) {
	if len(rules.Cooldowns) == 0 {
		return
	}
	w.forget(player)
	cooldown := rules.Cooldowns[min(int(player.Offences), len(rules.Cooldowns)-1)]
	player.Offences++
	player.CooldownUntil = w.now + cooldown
	player.ForgivenAt = max(w.now+rules.ForgiveAfter, player.CooldownUntil)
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
