package traffic

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// Random returns one of a seed's independent streams. Neighbouring seeds have nothing in common.
func Random(seed, stream uint64) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], stream)
	return rand.New(rand.NewChaCha8(key))
}

// pick returns the index of one item, by the items' shares.
func pick[T any](random *rand.Rand, items []T, share func(T) float64) int {
	total := 0.0
	for _, item := range items {
		total += share(item)
	}
	left := random.Float64() * total
	for i, item := range items {
		if left -= share(item); left < 0 {
			return i
		}
	}
	return len(items) - 1
}

func (p Patience) draw(random *rand.Rand) time.Duration {
	const z90, longest = 1.2815515655446004, 1 << 62
	if p.Median == 0 {
		return 0
	}
	sigma := math.Log(float64(p.P90)/float64(p.Median)) / z90
	return time.Duration(min(max(float64(p.Median)*math.Exp(sigma*random.NormFloat64()), 1), longest))
}

func (s Skill) draw(random *rand.Rand) float64 { return s.Mean + s.Deviation*random.NormFloat64() }

// drawMate leaves the distribution of all players as it is, whatever the likeness.
func (s Skill) drawMate(random *rand.Rand, leader float64) float64 {
	own := math.Sqrt(1 - s.PartyLikeness*s.PartyLikeness)
	return s.Mean + s.PartyLikeness*(leader-s.Mean) + own*s.Deviation*random.NormFloat64()
}

// Draw returns a player's score in a match of some mean skill, in which their side had some luck.
func (s Scores) Draw(random *rand.Rand, player Truth, meanSkill, luck float64) float64 {
	return s.Skill*(player.Skill-meanSkill) + player.Habit + s.Noise*random.NormFloat64() + luck
}

func (n Number) draw(random *rand.Rand) float64 {
	return min(max(n.Mean+n.Deviation*random.NormFloat64(), n.Min), n.Max)
}

func (a *Attribute) draw(random *rand.Rand) mmf.Attribute {
	switch {
	case a.Number != nil:
		return mmf.Attribute{Kind: mmf.NumberAttribute, Number: a.Number.draw(random)}
	case a.Numbers != nil:
		numbers := make(map[string]float64, len(a.Numbers))
		for _, n := range a.Numbers {
			numbers[n.Key] = n.draw(random)
		}
		return mmf.Attribute{Kind: mmf.NumberMapAttribute, Numbers: numbers}
	case a.OneOf != nil:
		chosen := pick(random, a.OneOf, func(c Choice) float64 { return c.Share })
		return mmf.Attribute{Kind: mmf.StringAttribute, String: a.OneOf[chosen].Value}
	}
	list := mmf.Attribute{Kind: mmf.StringListAttribute}
	for _, choice := range a.SomeOf {
		if random.Float64() < choice.Share {
			list.Strings = append(list.Strings, choice.Value)
		}
	}
	return list
}
