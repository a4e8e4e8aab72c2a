package poolgen

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// RandomPlaylist returns a small playlist of any shape, with each optional rule on or off at random.
func RandomPlaylist(rng *rand.Rand) *playlist.Playlist {
	teams := pick(rng, [][]playlist.TeamGroup{
		{{Count: 2, Size: 1}},
		{{Count: 2, Size: 2}},
		{{Count: 2, Size: 3}},
		{{Count: 2, Size: 5}},
		{{Count: 1, Size: 4}},
		{{Count: 4, Size: 1}},
		{{Count: 3, Size: 2}},
		{{Count: 3, Size: 3}},
		{{Name: "hunter", Count: 1, Size: 1}, {Name: "prey", Count: 1, Size: 4}},
		{{Name: "red", Count: 1, Size: 3}, {Name: "blue", Count: 1, Size: 3}},
		{{Name: "pair", Count: 2, Size: 2}, {Name: "horde", Count: 1, Size: 3}},
	})
	mode := pick(rng, []playlist.ShortMode{playlist.Wait, playlist.Wait, playlist.Partial, playlist.Bots})
	if mode != playlist.Wait {
		for i, group := range teams {
			teams[i].MinCount, teams[i].MinSize = 1+rng.IntN(group.Count), 1+rng.IntN(group.Size)
		}
	}
	p := playlist.New("random", teams...)
	p.ShortHanded = playlist.ShortHanded{Mode: mode, After: pick(rng, []time.Duration{0, 30 * time.Second}), MaxImbalance: rng.IntN(4)}
	p.Skill.Policy = pick(rng, []playlist.SkillPolicy{playlist.Anchor, playlist.Mutual})
	p.Skill.Limit = pick(rng, []float64{math.Inf(1), 250})
	p.Quality.Start = pick(rng, []float64{0.6, 0.9, 1})
	p.Quality.PerSecond = pick(rng, []float64{0.004, 0.0005})
	if rng.IntN(4) == 0 {
		p.Party.MaxMismatch = &playlist.Ramp{PerSecond: 0.02, Limit: float64(rng.IntN(3))}
	}
	if rng.IntN(4) == 0 {
		p.MatchOn = []string{"build"}
	}
	if rng.IntN(3) == 0 {
		p.NoRematch = time.Minute
	}
	return p
}

// RandomPass returns a pass over so many tickets that the playlist allows. From one call to the next they differ in
// their spread of ratings, their parties, regions and ties, and in how many players avoid or have just met others.
func RandomPass(rng *rand.Rand, p *playlist.Playlist, tickets int) mmf.Pass {
	c := crowd{
		rng: rng, playlist: p, tickets: tickets,
		spread:   pick(rng, []float64{0, 40, 120, 300}),
		regions:  pick(rng, [][]string{nil, {"eu"}, {"asia", "eu", "na"}}),
		grudges:  pick(rng, []int{0, 0, 1, 3}),
		waitStep: pick(rng, []time.Duration{time.Millisecond, 20 * time.Second}),
	}
	parties := pick(rng, [][]int{{1}, {6, 3, 1}, {6, 3, 1}, {2, 3, 3, 1, 1}})
	pass := mmf.Pass{Playlist: p, Now: Now}
	for n := range tickets {
		pass.Tickets = append(pass.Tickets, c.ticket(n, min(partySize(rng, parties), p.Party.MaxSize)))
	}
	return pass
}

type crowd struct {
	rng              *rand.Rand
	playlist         *playlist.Playlist
	tickets, grudges int
	spread           float64
	regions          []string
	waitStep         time.Duration
}

func (c crowd) ticket(n, size int) *mmf.Ticket {
	waited := time.Duration(c.rng.Int64N(int64(80 * time.Second))).Truncate(c.waitStep)
	t := &mmf.Ticket{ID: "t" + strconv.Itoa(n), QueuedAt: Now.Add(-waited)}
	attributes := map[string]mmf.Attribute{}
	for _, name := range c.playlist.MatchOn {
		if value := pick(c.rng, []string{"a", "a", "a", "a", "a", "a", "b", ""}); value != "" {
			attributes[name] = mmf.Attribute{Kind: mmf.StringAttribute, String: value}
		}
	}
	for i := range size {
		player := mmf.Player{
			ID: playerID(n, i), Attributes: attributes,
			Rating: 1500 + c.spread*c.rng.NormFloat64(), Deviation: 30 + 320*c.rng.Float64(),
		}
		for _, region := range c.regions {
			if c.rng.IntN(16) > 0 {
				player.Latency = append(player.Latency, mmf.Ping{Region: region, Millis: pick(c.rng, []float64{20, 20, 35, 50, 50, 65, 80, 80, 120, 200})})
			}
		}
		for range c.rng.IntN(c.grudges + 1) {
			if other := playerID(c.rng.IntN(c.tickets), 0); c.rng.IntN(2) == 0 {
				player.Avoid = append(player.Avoid, other)
			} else {
				player.Opponents = append(player.Opponents, mmf.Opponent{ID: other, MetAt: Now.Add(-time.Duration(c.rng.IntN(90)) * time.Second)})
			}
		}
		t.Players = append(t.Players, player)
	}
	return t
}

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }
