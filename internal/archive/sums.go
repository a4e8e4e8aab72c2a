package archive

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// maxRegions bounds a history, since players may name any region.
const maxRegions = 50

// mean is that of the values that were added.
type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

// value is nil if there were none.
func (m *mean) value() *float64 {
	if m.count == 0 {
		return nil
	}
	return new(m.sum / m.count)
}

// group gathers seats, a match at a time.
type group struct {
	name                      string
	last                      *foundMatch
	started                   int
	waits                     []float64
	quality, declined, rating mean
}

func (g *group) add(m *foundMatch, seat foundSeat) {
	if g.last != m && m.started {
		if g.started++; m.quality != nil {
			g.quality.add(*m.quality)
		}
	}
	g.last = m
	g.rating.add(seat.rating)
	if m.started && seat.waited != nil {
		g.waits = append(g.waits, *seat.waited)
	}
	switch {
	case m.refused && !m.started && seat.atFault:
		g.declined.add(1)
	case !seat.backfilled:
		g.declined.add(0)
	}
}

// show takes each match to stand for weight of them.
func (g *group) show(weight float64) *lineupv1.QueueHistory_Group {
	shown := &lineupv1.QueueHistory_Group{Name: g.name, Matches: math.Round(float64(g.started) * weight), MeanQuality: g.quality.value(), Declined: g.declined.value()}
	if slices.Sort(g.waits); len(g.waits) > 0 {
		percentile := func(share float64) *durationpb.Duration {
			seconds := g.waits[int(math.Ceil(share*float64(len(g.waits))))-1]
			return durationpb.New(time.Duration(seconds * float64(time.Second)).Round(time.Millisecond))
		}
		shown.MedianWait, shown.P95Wait = percentile(0.5), percentile(0.95)
	}
	return shown
}

type groups map[string]*group

func (all groups) named(name string) *group {
	if all[name] == nil {
		all[name] = &group{name: name}
	}
	return all[name]
}

// show orders them by rank, lowest first, and then by name.
func (all groups) show(weight float64, rank func(*group) float64) (shown []*lineupv1.QueueHistory_Group) {
	for _, g := range slices.SortedFunc(maps.Values(all), func(a, b *group) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.name, b.name)) }) {
		shown = append(shown, g.show(weight))
	}
	return shown
}

// sumUp takes matches that are a fair sample of a total, or all of it.
func sumUp(matches []*foundMatch, total int) *lineupv1.QueueHistory {
	overall, days, hours, regions, tiers := &group{}, groups{}, groups{}, groups{}, groups{}
	for _, m := range matches {
		at := time.UnixMicro(int64(m.at)).UTC()
		shared := []*group{overall, days.named(at.Format(time.DateOnly)), hours.named(at.Format("15")), regions.named(string(m.region))}
		for _, seat := range m.seats {
			tiers.named(string(seat.tier)).add(m, seat)
			for _, g := range shared {
				g.add(m, seat)
			}
		}
	}
	weight, byName := float64(total)/float64(max(len(matches), 1)), func(*group) float64 { return 0 }
	busiest := regions.show(weight, func(g *group) float64 { return -float64(g.started) })
	return &lineupv1.QueueHistory{
		Overall: overall.show(weight), Days: days.show(weight, byName), Hours: hours.show(weight, byName), Regions: busiest[:min(len(busiest), maxRegions)],
		Tiers: tiers.show(weight, func(g *group) float64 {
			if g.name == "" {
				return math.Inf(1)
			}
			return *g.rating.value()
		}),
		Calibration: calibrate(matches), MatchesFound: uint32(total), MatchesRead: uint32(len(matches)),
	}
}

// calibrate sets each side's chance of coming first against whether it did. It passes over a match in which any side's place is unknown.
func calibrate(matches []*foundMatch) (shown []*lineupv1.QueueHistory_Chances) {
	var predicted, won [10]mean
	for _, m := range matches {
		sides := map[text]foundSeat{}
		for _, seat := range m.seats {
			if seat.chance != nil && sides[seat.side].place == 0 {
				sides[seat.side] = seat
			}
		}
		best, sharing := math.MaxInt, map[int]float64{}
		for _, side := range sides {
			best = min(best, side.place)
			sharing[side.place]++
		}
		if best == 0 {
			continue
		}
		for _, side := range sides {
			tenth, share := min(int(*side.chance*10), 9), 0.0
			if side.place == best {
				share = 1 / sharing[best]
			}
			predicted[tenth].add(*side.chance)
			won[tenth].add(share)
		}
	}
	for tenth, chances := range predicted {
		if chances.count > 0 {
			shown = append(shown, &lineupv1.QueueHistory_Chances{Predicted: *chances.value(), Won: *won[tenth].value(), Sides: uint32(chances.count)})
		}
	}
	return shown
}
