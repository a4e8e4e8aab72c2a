package lifecycle

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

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
	m.Region, m.OtherRegions = seated.Region, otherRegions(p, seated, w.inputs.Now)
	m.Map = w.drawMap(p.Maps, tickets)
	m.Quality = seating.Quality(p, seated.Sides)
	m.InitialQuality = m.Quality
	m.MatchOn = sharedAttributes(p, seated.Anchor)
	m.Sides = teamsOf(p)
	for _, team := range m.Sides {
		if at := slices.IndexFunc(seated.Sides, func(s mmf.Side) bool { return s.Name == team.Name }); at >= 0 {
			team.Bots = uint32(seated.Sides[at].Bots)
		}
	}
	w.offer(m, p, seated)
	if p.Backfill == playlist.AutoBackfill {
		w.beginBackfill(m, lineupv1.Backfill_MAX_POSSIBLE, nil)
	}
}

func teamsOf(p *playlist.Playlist) (teams []*record.Side) {
	placeInGroup := make([]int, len(p.Teams))
	for _, side := range p.Sides() {
		placeInGroup[side.Group]++
		teams = append(teams, &record.Side{
			Name: side.Name, Size: uint32(side.Size), MinSize: uint32(side.MinSize),
			Optional: placeInGroup[side.Group] > p.Teams[side.Group].MinCount,
		})
	}
	return teams
}

func rulesOf(p *playlist.Playlist, allocator *playlist.Allocator) *record.Rules {
	snapshot := &record.Rules{
		AcceptTimeout:     p.Accept.Timeout.Microseconds(),
		ForgiveAfter:      p.Accept.ForgiveAfter.Microseconds(),
		NoRematch:         p.NoRematch.Microseconds(),
		MaxDuration:       p.Server.MaxDuration.Microseconds(),
		Ranked:            p.Rating.HasLeaderboard(),
		AllocatorType:     string(allocator.Type),
		AllocationTimeout: allocator.Timeout.Microseconds(),
		AnswerTimeout:     allocator.AnswerTimeout.Microseconds(),
		Reservation:       p.Server.Reservation.Microseconds(),
		Reconnect:         p.Server.Reconnect.Microseconds(),
		SilentAfter:       p.Server.SilentAfter.Microseconds(),
		MaxImbalance:      uint32(p.ShortHanded.MaxImbalance),
	}
	if p.Allocator != nil {
		snapshot.Fleet = p.ID
	}
	for _, cooldown := range p.Accept.Cooldowns {
		snapshot.Cooldowns = append(snapshot.Cooldowns, cooldown.Microseconds())
	}
	return snapshot
}

// otherRegions lists the regions besides the match's own in which it would be legal too, nearest first.
func otherRegions(p *playlist.Playlist, seated mmf.Proposal, now time.Time) []string {
	var regions []mmf.Ping
	for _, ping := range seated.Anchor.Players[0].Latency {
		if ping.Region != seated.Region && rules.CheckRegion(p, seated.Sides, ping.Region, now) == nil {
			regions = append(regions, mmf.Ping{Region: ping.Region, Millis: worstLatency(seated.Sides, ping.Region)})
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
			millis, _ := rules.Latency(t, region)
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
