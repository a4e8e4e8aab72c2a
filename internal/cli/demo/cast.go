package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

const handles = `adder badger beetle bison cobra condor coyote crab dingo egret falcon ferret gecko gibbon heron hornet
	hyena ibex iguana impala jackal koala lemur llama lynx mantis marmot mole moose moth newt ocelot
	orca osprey otter panda puffin puma quail shrew sloth squid stoat tapir toucan viper walrus yak`

const (
	// playersPerParty is how many players there are for each pair of friends among them.
	playersPerParty = 8

	meanSkill   = 1500
	skillSpread = 250
	// friendSpread is how far friends differ. They always play together, so no rating could tell them apart.
	friendSpread = 30
	// formSpread is how far a player's form in one game strays from their skill.
	formSpread = 150
)

// cast is the simulated players.
type cast struct {
	groups []group
	// skill is what the ratings have to find. Lineup is never told it.
	skill map[string]float64
	dice  *dice
}

// group is a solo player, or friends who queue as a party, their leader first.
type group []*lineupv1.Player

// newCast has everybody live somewhere along a line of regions, which are 100 ms apart.
func newCast(seed uint64, ids []string, regions ...string) cast {
	random := rand.New(rand.NewPCG(seed, 0))
	c := cast{skill: map[string]float64{}, dice: &dice{random: random}}
	random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	parties := len(ids) / playersPerParty
	for len(ids) > 0 {
		size := 1
		if len(c.groups) < parties {
			size = 2
		}
		skill, home := meanSkill+skillSpread*random.NormFloat64(), math.Round(100*float64(len(regions)-1)*random.Float64())
		latency := map[string]float64{}
		for i, region := range regions {
			latency[region] = 20 + math.Abs(home-100*float64(i))
		}
		var g group
		for _, id := range ids[:size] {
			c.skill[id] = skill + friendSpread*random.NormFloat64()
			g = append(g, &lineupv1.Player{Id: id, Latency: latency})
		}
		c.groups, ids = append(c.groups, g), ids[size:]
	}
	return c
}

func (c cast) groupOf(playerID string) group {
	return c.groups[slices.IndexFunc(c.groups, func(g group) bool { return g[0].Id == playerID })]
}

// game is how one went.
type game struct {
	winner int
	// scores are by player. Each is their form on the day, with some luck of its own.
	scores map[string]float64
}

// play has the side whose players do best on the day win.
func (c cast) play(sides []*lineupv1.Side) game {
	played, best := game{scores: map[string]float64{}}, math.Inf(-1)
	for i, side := range sides {
		var total float64
		for _, seat := range side.Players {
			form := c.skill[seat.Id] + formSpread*c.dice.normal()
			played.scores[seat.Id] = form + formSpread*c.dice.normal()
			total += form
		}
		if total > best {
			played.winner, best = i, total
		}
	}
	return played
}

// dice is a random source that games can share.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
}

func (d *dice) normal() float64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.NormFloat64()
}

// share is from 0 up to 1.
func (d *dice) share() float64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.Float64()
}

// about is from nothing up to twice the mean.
func (d *dice) about(mean time.Duration) time.Duration {
	return time.Duration(2 * d.share() * float64(mean))
}

func (d *dice) bits() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.Uint64()
}

func (d *dice) pick(choices ...string) string { return choices[d.bits()%uint64(len(choices))] }
