package playlist

import (
	"encoding/json"
	"slices"
)

const (
	maxTiers = 100
	// maxTop is small enough to read that much of a leaderboard whenever one of its best players queues.
	maxTop = 1000

	defaultTierMargin = 25
)

// Ladder is a playlist's named ranks.
type Ladder struct {
	// Tiers has at least two, lowest first.
	Tiers []Tier
	// Margin is how far below a tier's From its holder may fall and keep it.
	Margin float64
}

// Tier is one named rank.
type Tier struct {
	Name string
	// From is the shown rating that reaches it. The lowest tier also takes everybody below its own.
	From float64
	// Top, unless zero, is the worst place on the leaderboard that may hold it.
	Top int
}

// tiersCodec leaves the ladder nil unless there are tiers.
func (r *Rating) tiersCodec() codec {
	return optional(&r.Ladder, func(l *Ladder) codec {
		return list(&l.Tiers, maxTiers, (*Tier).codec).distinct("name").then(l.settle)
	})
}

func (r *Rating) tierMarginCodec() codec {
	var margin float64
	if r.Ladder != nil {
		margin = r.Ladder.Margin
	}
	c := number(&margin, 0, 1000).then(func(v value) {
		if r.Ladder == nil {
			v.faultf("needs rating.tiers, which is missing")
			return
		}
		r.Ladder.Margin = margin
	})
	if r.Ladder == nil {
		c.write = func() json.RawMessage { return nil }
	}
	return c
}

func (t *Tier) codec() codec {
	return block([]field{
		{"name", required(label(maxNameLength)(&t.Name))},
		{"from", number(&t.From, -100_000, 100_000)},
		{"top", unlessZero(&t.Top, func(top *int) codec { return integer(top, 1, maxTop) })},
	})
}

// settle checks that each tier is harder to reach than the one before it.
func (l *Ladder) settle(v value) {
	l.Margin = defaultTierMargin
	items := v.items()
	if !v.sound() || slices.ContainsFunc(items, func(item value) bool { return !item.get("from").sound() || !item.get("top").sound() }) {
		return
	}
	if len(l.Tiers) < 2 {
		v.faultf("needs at least two tiers, lowest first, such as [{name: Bronze}, {name: Silver, from: 1100}]")
		return
	}
	if l.Tiers[0].Top > 0 {
		items[0].get("top").faultf("cannot be given for the lowest tier, which takes everybody else")
		return
	}
	for i := 1; i < len(l.Tiers); i++ {
		tier, below, from := &l.Tiers[i], l.Tiers[i-1], items[i].get("from")
		if !from.given() {
			tier.From = below.From
		}
		switch {
		case tier.Top == 0 && !from.given():
			from.faultf("is missing; every tier but the lowest needs a shown rating to start from, or a top")
		case tier.From < below.From, tier.From == below.From && tier.Top == 0:
			from.faultf("is %v; it must be above that of %s (%v), because tiers go from the lowest to the highest", tier.From, quote(below.Name), below.From)
		case below.Top > 0 && (tier.Top == 0 || tier.Top >= below.Top):
			items[i].get("top").faultf("must be given, and be less than that of %s (%d), because tiers go from the lowest to the highest", quote(below.Name), below.Top)
		}
	}
}
