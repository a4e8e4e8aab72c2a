package poolgen

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// RandomOpen returns so many open matches that the tickets of a RandomPass might join. They are full or empty, even or
// lopsided, and their players and those who have left them have ties to the tickets.
func RandomOpen(rng *rand.Rand, pass mmf.Pass, matches int) []*mmf.OpenMatch {
	p, waiting := pass.Playlist, max(len(pass.Tickets), 1)
	c := crowd{rng: rng, playlist: p, tickets: waiting, spread: pick(rng, []float64{0, 120}), grudges: pick(rng, []int{0, 0, 1}), waitStep: time.Second}
	open := make([]*mmf.OpenMatch, matches)
	seated := waiting
	for n := range open {
		m := &mmf.OpenMatch{ID: "m" + strconv.Itoa(n), OpenedAt: Now.Add(-time.Duration(rng.IntN(3)) * time.Minute), MaxImbalance: pick(rng, []int{0, 0, 1, 3})}
		if len(pass.Tickets) > 0 {
			founder := pick(rng, pass.Tickets).Players[0]
			if m.Attributes = founder.Attributes; len(founder.Latency) > 0 {
				m.Region = pick(rng, founder.Latency).Region
			}
		}
		for range rng.IntN(3) {
			m.Departed = append(m.Departed, playerID(rng.IntN(waiting), rng.IntN(2)))
		}
		for _, team := range p.Sides() {
			group := p.Teams[team.Group]
			side := mmf.OpenSide{Name: team.Name, Size: team.Size, MinSize: team.MinSize, Optional: group.MinCount < group.Count, Wanted: team.Size}
			for empty := rng.IntN(team.Size + 1); side.Wanted > empty; seated++ {
				t := c.ticket(seated, 1+rng.IntN(min(side.Wanted-empty, 2)))
				side.Tickets, side.Wanted = append(side.Tickets, t), side.Wanted-len(t.Players)
				if len(pass.Tickets) > 0 && rng.IntN(40) == 0 {
					t.Players[0].ID = playerID(rng.IntN(waiting), 0) // whose stale copy is still in the pool
				}
			}
			if rng.IntN(6) == 0 {
				side.Wanted = rng.IntN(side.Wanted + 1)
			}
			m.Sides = append(m.Sides, side)
		}
		open[n] = withoutTwins(m)
	}
	return open
}

// withoutTwins renames whoever is in the match a second time.
func withoutTwins(open *mmf.OpenMatch) *mmf.OpenMatch {
	var seen []string
	for _, side := range open.Sides {
		for _, t := range side.Tickets {
			if slices.Contains(seen, t.Players[0].ID) {
				t.Players[0].ID = t.ID
			}
			seen = append(seen, t.Players[0].ID)
		}
	}
	return open
}

// Open returns so many matches of the shape, as they would be after losing players. Each side lacks empty(rng) of them.
func (s Shape) Open(matches int, seed uint64, empty func(rng *rand.Rand) int) []*mmf.OpenMatch {
	const firstSeated = 10_000_000 // far past the number of any waiting ticket
	rng, teams := rand.New(rand.NewPCG(seed, 1)), s.Pass(0, seed).Playlist.Sides()
	open, seated := make([]*mmf.OpenMatch, matches), firstSeated
	for n := range open {
		m := &mmf.OpenMatch{ID: "m" + strconv.Itoa(n), Region: regionName(rng.IntN(max(s.Regions, 1))), OpenedAt: Now.Add(-time.Duration(rng.Int64N(int64(time.Minute))))}
		skill := 1500 + 300*rng.NormFloat64()
		if s.AllNew {
			skill = 1500
		}
		for _, team := range teams {
			side := mmf.OpenSide{Name: team.Name, Size: team.Size, MinSize: team.MinSize, Wanted: empty(rng)}
			for range team.Size - side.Wanted {
				player := mmf.Player{ID: playerID(seated, 0), Rating: skill + 40*rng.NormFloat64(), Deviation: 100}
				side.Tickets = append(side.Tickets, &mmf.Ticket{ID: "t" + strconv.Itoa(seated), Players: []mmf.Player{player}})
				seated++
			}
			m.Sides = append(m.Sides, side)
		}
		open[n] = m
	}
	return open
}
