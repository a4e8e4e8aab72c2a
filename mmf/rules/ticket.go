package rules

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/ruleeval"
)

// Rating is the one number that a ticket is matched on: its players' mean, moved towards the best of them by the
// playlist's lean, plus its bonus for each player after the first.
func Rating(p *playlist.Playlist, t *mmf.Ticket) float64 {
	sum, best := 0.0, t.Players[0].Rating
	for i := range t.Players {
		sum += t.Players[i].Rating
		best = max(best, t.Players[i].Rating)
	}
	players := float64(len(t.Players))
	mean := sum / players
	return mean + p.Party.Lean*(best-mean) + p.Party.Bonus*(players-1)
}

// Latency is the ticket's worst member's latency to the region. It is not ok if any member did not report the region.
// The empty region is at 0 ms for a ticket that reported no latency at all, and out of reach for any other.
func Latency(t *mmf.Ticket, region string) (millis float64, ok bool) {
	for i := range t.Players {
		own, reported := ruleeval.LatencyOf(&t.Players[i], region)
		if !reported {
			return 0, false
		}
		millis = max(millis, own)
	}
	return millis, true
}

// AppendRegions appends the regions that the ticket reaches within the ceiling, nearest first and then by name.
// A ticket that reported no latency at all reaches only the empty region.
func AppendRegions(regions []mmf.Ping, t *mmf.Ticket, ceiling float64) []mmf.Ping {
	first, reported := len(regions), t.Players[0].Latency
	if len(reported) == 0 {
		reported = []mmf.Ping{{}}
	}
	for _, ping := range reported {
		reaches := ping.Millis <= ceiling
		for i := 1; reaches && i < len(t.Players); i++ {
			own, ok := ruleeval.LatencyOf(&t.Players[i], ping.Region)
			ping.Millis = max(ping.Millis, own)
			reaches = ok && own <= ceiling
		}
		if reaches {
			regions = append(regions, ping)
		}
	}
	if len(regions) > first+1 {
		slices.SortStableFunc(regions[first:], func(a, b mmf.Ping) int { return cmp.Compare(a.Millis, b.Millis) })
	}
	return regions
}

// OldestFirst orders tickets by queue time, and then by id.
func OldestFirst(a, b *mmf.Ticket) int {
	if order := a.QueuedAt.Compare(b.QueuedAt); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}
