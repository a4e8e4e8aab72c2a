package lifecycle

import (
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// DrainedFor returns the drained regions that all the players reported, in order.
func DrainedFor(controls *record.Controls, players []*lineupv1.Player) []string {
	var drained []string
	for region := range controls.Drained {
		if allReported(players, region) {
			drained = append(drained, region)
		}
	}
	slices.Sort(drained)
	return drained
}

// stranded reports whether a drain has taken every region that a ticket's players share.
// A ticket with no latencies has no region to lose, so it is never stranded.
func stranded(t *record.Ticket) bool {
	if len(t.DrainedRegions) == 0 {
		return false
	}
	for region := range t.Players[0].Latency {
		if allReported(t.Players, region) && !slices.Contains(t.DrainedRegions, region) {
			return false
		}
	}
	return true
}

func allReported(players []*lineupv1.Player, region string) bool {
	for _, player := range players {
		if _, reported := player.Latency[region]; !reported {
			return false
		}
	}
	return true
}

// DrainBlock is how a drain keeps a ticket from playing in a playlist. It is zero if none does.
type DrainBlock struct {
	// Regions are the drained ones that the ticket could use, nearest first.
	Regions []string
	// Passes is set if a longer wait brings an open region within reach.
	Passes bool
}

// DrainBlockOf blames a drain if the ticket reaches no open region now, and either never will or reaches a drained one.
// One that is only waiting for its ceiling to rise to an open region, and reaches nothing yet, would wait anyway.
func DrainBlockOf(p *playlist.Playlist, t *record.Ticket, now time.Time) DrainBlock {
	ticket := ViewPlayers(t.Players)
	ticket.QueuedAt = time.UnixMicro(t.QueuedAt)
	alone := []mmf.Side{{Tickets: []*mmf.Ticket{ticket}}}
	ceiling := p.Latency.At(now.Sub(ticket.QueuedAt))

	var block DrainBlock
	reachesDrained := false
	for _, ping := range rules.AppendRegions(nil, ticket, p.Latency.Limit) {
		if rules.OutOfReach(p, ticket, ping.Region) != nil {
			continue
		}
		reachesNow := ping.Millis <= ceiling && rules.CheckRegion(p, alone, ping.Region, now) == nil
		switch {
		case slices.Contains(t.DrainedRegions, ping.Region):
			block.Regions = append(block.Regions, ping.Region)
			reachesDrained = reachesDrained || reachesNow
		case reachesNow:
			return DrainBlock{}
		default:
			block.Passes = true
		}
	}
	if block.Passes && !reachesDrained {
		return DrainBlock{}
	}
	return block
}
