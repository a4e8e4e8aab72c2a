package lifecycle

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
)

// found fills in a new match from a legal proposal, and asks its players.
func (w *World) found(m *record.Match, proposal Proposal, seated mmf.Proposal, tickets []*record.Ticket) {
	p := proposal.Playlist
	m.State, m.Playlist, m.CreatedAt = lineupv1.Match_ACCEPTING, p.ID, w.now
	m.Rules = rulesOf(p, proposal.Allocator)
	m.Region, m.OtherRegions = seated.Region, otherRegions(p, seated)
	m.Map = w.drawMap(p.Maps, tickets)
	m.Quality = seating.Quality(p, seated.Sides)
	m.MatchOn = sharedAttributes(p.MatchOn, tickets[0].Players[0])
	for _, side := range p.Sides() {
		if at := slices.IndexFunc(seated.Sides, func(s mmf.Side) bool { return s.Name == side.Name }); at >= 0 {
			m.Sides = append(m.Sides, &record.Side{Name: side.Name, Size: uint32(side.Size), Bots: uint32(seated.Sides[at].Bots)})
		}
	}
	w.offer(m, seated.Sides)
}

func rulesOf(p *playlist.Playlist, allocator *playlist.Allocator) *record.Rules {
	snapshot := &record.Rules{
		AcceptTimeout:     p.Accept.Timeout.Microseconds(),
		ForgiveAfter:      p.Accept.ForgiveAfter.Microseconds(),
		NoRematch:         p.NoRematch.Microseconds(),
		MaxDuration:       p.Server.MaxDuration.Microseconds(),
		Ranked:            p.Rating.Ranked && p.Rating.From == "",
		AllocatorType:     string(allocator.Type),
		AllocationTimeout: allocator.Timeout.Microseconds(),
	}
	for _, cooldown := range p.Accept.Cooldowns {
		snapshot.Cooldowns = append(snapshot.Cooldowns, cooldown.Microseconds())
	}
	return snapshot
}

// otherRegions lists the regions besides the match's own that are within everybody's latency limit, nearest first.
func otherRegions(p *playlist.Playlist, seated mmf.Proposal) []string {
	var regions []mmf.Ping
	for _, ping := range seated.Anchor.Players[0].Latency {
		if worst := worstLatency(seated.Sides, ping.Region); ping.Region != seated.Region && worst <= p.Latency.Limit {
			regions = append(regions, mmf.Ping{Region: ping.Region, Millis: worst})
		}
	}
	slices.SortStableFunc(regions, func(a, b mmf.Ping) int { return cmp.Compare(a.Millis, b.Millis) })
	var names []string
	for _, region := range regions {
		names = append(names, region.Region)
	}
	return names
}

func worstLatency(sides []mmf.Side, region string) float64 {
	var worst float64
	for _, side := range sides {
		for _, t := range side.Tickets {
			millis, reported := rules.Latency(t, region)
			if !reported {
				return math.Inf(1)
			}
			worst = max(worst, millis)
		}
	}
	return worst
}

// drawMap picks at random among the maps with the fewest vetoes, which is none unless every map has one.
func (w *World) drawMap(maps []string, tickets []*record.Ticket) string {
	if len(maps) == 0 {
		return ""
	}
	vetoes := make([]int, len(maps))
	for _, t := range tickets {
		for _, player := range t.Players {
			for i, name := range maps {
				if slices.Contains(player.MapVetoes, name) {
					vetoes[i]++
				}
			}
		}
	}
	var left []string
	fewest := slices.Min(vetoes)
	for i, name := range maps {
		if vetoes[i] == fewest {
			left = append(left, name)
		}
	}
	return left[rand.New(w.random()).IntN(len(left))]
}

// sharedAttributes returns a player's values of the named attributes: a string as it is, anything else as JSON.
func sharedAttributes(names []string, player *lineupv1.Player) map[string]string {
	shared := map[string]string{}
	for _, name := range names {
		switch value := player.Attributes[name]; value.GetKind().(type) {
		case nil:
		case *structpb.Value_StringValue:
			shared[name] = value.GetStringValue()
		default:
			text, _ := json.Marshal(value.AsInterface()) // A Value always has a JSON form.
			shared[name] = string(text)
		}
	}
	return shared
}
