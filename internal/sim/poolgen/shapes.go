// Package poolgen makes seeded pools of tickets for tests and benchmarks.
package poolgen

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// Now is the time of every pass that this package makes.
var Now = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// Shape describes a large pool. The zero value of each field after Teams is an ordinary one.
type Shape struct {
	Name  string
	Teams playlist.TeamGroup
	// Tune changes the playlist from its defaults.
	Tune func(*playlist.Playlist)
	// Parties weighs the party sizes, from 1 up. The default is solos only.
	Parties []int
	// Regions are spaced 55 ms apart, and each ticket has one as its home.
	Regions int
	// HomePing is the range of a player's latency to their home. The default is 10 to 70 ms.
	HomePing    [2]float64
	LongestWait time.Duration // 30 s by default
	// AllNew gives everybody 1500 / 350, in place of ratings of 1500 ± 300.
	AllNew bool
	// Edit changes each player of the n-th ticket, last of all.
	Edit func(rng *rand.Rand, n int, player *mmf.Player)
}

// Pass returns a pass over so many tickets of the shape.
func (s Shape) Pass(tickets int, seed uint64) mmf.Pass {
	pass := mmf.Pass{Playlist: playlist.New(s.Name, s.Teams), Tickets: make([]*mmf.Ticket, tickets), Now: Now}
	if s.Tune != nil {
		s.Tune(pass.Playlist)
	}
	regions := make([]string, max(s.Regions, 1))
	for i := range regions {
		regions[i] = regionName(i)
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	for n := range pass.Tickets {
		pass.Tickets[n] = s.ticket(rng, n, regions)
	}
	return pass
}

func (s Shape) ticket(rng *rand.Rand, n int, regions []string) *mmf.Ticket {
	waited := time.Duration(rng.Int64N(int64(cmp.Or(s.LongestWait, 30*time.Second)))).Round(time.Millisecond)
	t := &mmf.Ticket{ID: "t" + strconv.Itoa(n), QueuedAt: Now.Add(-waited), Players: make([]mmf.Player, partySize(rng, s.Parties))}
	centre, home, pings := 1500+300*rng.NormFloat64(), rng.IntN(len(regions)), cmp.Or(s.HomePing, [2]float64{10, 70})
	for i := range t.Players {
		player := &t.Players[i]
		*player = mmf.Player{ID: playerID(n, i), Rating: 1500, Deviation: 350, Latency: make([]mmf.Ping, len(regions))}
		if !s.AllNew {
			player.Rating = math.Round(10*(centre+float64(min(i, 1))*100*rng.NormFloat64())) / 10
			player.Deviation = float64(50 + rng.IntN(101))
		}
		ping := pings[0] + (pings[1]-pings[0])*rng.Float64()
		for r, region := range regions {
			player.Latency[r] = mmf.Ping{Region: region, Millis: math.Round(ping + 55*math.Abs(float64(r-home)))}
		}
		if s.Edit != nil {
			s.Edit(rng, n, player)
		}
	}
	return t
}

func regionName(n int) string { return fmt.Sprintf("region-%02d", n) }

func playerID(ticket, member int) string {
	return "p" + strconv.Itoa(ticket) + "-" + strconv.Itoa(member)
}

func partySize(rng *rand.Rand, weights []int) int {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	draw := rng.IntN(max(total, 1))
	for i, weight := range weights {
		if draw -= weight; draw < 0 {
			return i + 1
		}
	}
	return 1
}

// Named returns the standard or hostile shape with the name, and panics if there is none.
func Named(name string) Shape {
	for _, shape := range slices.Concat(Standard(), Hostile()) {
		if shape.Name == name {
			return shape
		}
	}
	panic("poolgen: no shape is named " + name)
}
