package poolgen

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

var (
	duel   = playlist.TeamGroup{Count: 2, Size: 1}
	threes = playlist.TeamGroup{Count: 2, Size: 3}
	fives  = playlist.TeamGroup{Count: 2, Size: 5}
	royale = playlist.TeamGroup{Count: 25, Size: 4}

	friends = []int{70, 20, 10}
	squads  = []int{40, 30, 10, 20}
)

// Standard lists the shapes that the match function's speed is stated for.
func Standard() []Shape {
	return []Shape{
		{Name: "duel", Teams: duel},
		{Name: "fives", Teams: fives, Parties: friends},
		{Name: "world", Teams: fives, Parties: friends, Regions: 6, HomePing: [2]float64{10, 110}, LongestWait: 90 * time.Second},
		{Name: "mutual", Teams: threes, Parties: friends, Regions: 2, Tune: func(p *playlist.Playlist) { p.Skill.Policy = playlist.Mutual }},
		{Name: "launch-day", Teams: fives, Parties: friends, AllNew: true},
		{Name: "royale", Teams: royale, Parties: squads, Regions: 3, Tune: func(p *playlist.Playlist) {
			p.Skill.Ramp = playlist.Ramp{Start: 300, PerSecond: 10, Limit: 1200}
		}},
		{Name: "only-trios", Teams: fives, Parties: []int{0, 0, 1}},
		{Name: "only-duos", Teams: fives, Parties: []int{0, 1}},
		{Name: "far-away", Teams: fives, Regions: 6, HomePing: [2]float64{190, 400}},
	}
}

// Hostile lists shapes in which a rule rejects nearly everything, or that a careless index or search finds costly.
func Hostile() []Shape {
	perfect := func(p *playlist.Playlist) { p.Quality = playlist.Ramp{Start: 1, Limit: 1} }
	unrounded := func(rng *rand.Rand, _ int, player *mmf.Player) { player.Rating += rng.Float64() }
	short := func(p *playlist.Playlist) {
		p.ShortHanded = playlist.ShortHanded{Mode: playlist.Partial, MaxImbalance: 1}
	}
	return []Shape{
		{Name: "perfect-duel", Teams: duel, Tune: perfect, Edit: unrounded},
		{Name: "perfect-fives", Teams: fives, Parties: friends, Tune: perfect, Edit: unrounded},
		{Name: "perfect-royale", Teams: royale, Parties: squads, Tune: perfect, Edit: unrounded},
		{Name: "perfect-squads", Teams: playlist.TeamGroup{Count: 4, Size: 4}, Tune: perfect, Edit: unrounded},
		{Name: "shut-windows", Teams: threes, Edit: unrounded, Tune: func(p *playlist.Playlist) {
			// Everybody's window is nearly shut, and the older ones still reach far more tickets than reach them.
			p.Skill = playlist.Skill{Ramp: playlist.Ramp{PerSecond: 0.001, Limit: 1}, Policy: playlist.Mutual}
		}},
		{Name: "outcasts", Teams: fives, AllNew: true, Edit: func(_ *rand.Rand, _ int, player *mmf.Player) {
			for outcast := range 10 {
				player.Avoid = append(player.Avoid, playerID(outcast, 0))
			}
		}},
		{
			Name: "many-builds", Teams: fives, Parties: friends, Tune: func(p *playlist.Playlist) { p.MatchOn = []string{"build"} },
			Edit: func(_ *rand.Rand, n int, player *mmf.Player) {
				player.Attributes = map[string]mmf.Attribute{"build": {Kind: mmf.NumberAttribute, Number: float64(n / 12)}}
			},
		},
		{Name: "many-regions", Teams: duel, Edit: func(_ *rand.Rand, n int, player *mmf.Player) {
			player.Latency[0].Region = "home-" + strconv.Itoa(n)
		}},
		{Name: "like-parties", Teams: fives, Parties: []int{90, 5, 3, 1, 1}, Tune: func(p *playlist.Playlist) {
			p.Party.MaxMismatch = &playlist.Ramp{}
		}},
		{Name: "trio-royale", Teams: royale, Parties: []int{5, 10, 84, 1}},
		{Name: "short-trios", Teams: playlist.TeamGroup{Count: 25, Size: 4, MinCount: 2}, Parties: []int{0, 0, 1}, Tune: short},
		{Name: "short-royale", Teams: playlist.TeamGroup{Count: 25, Size: 4, MinCount: 2, MinSize: 1}, Parties: []int{1, 10, 84, 5}, Tune: short},
		{Name: "eights", Teams: playlist.TeamGroup{Count: 2, Size: 8}},
		{Name: "armies", Teams: playlist.TeamGroup{Count: 2, Size: 500}, Parties: squads},
		{Name: "free-for-all", Teams: playlist.TeamGroup{Count: 100, Size: 1}},
	}
}
