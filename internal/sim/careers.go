package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// pointsPerLogOdds is the lead in skill that multiplies the odds of a win by e.
const pointsPerLogOdds = 400 / math.Ln10

// careers is what the store would remember of the players who come back.
type careers struct {
	playlist *playlist.Playlist
	// players is nil when nobody comes back.
	players map[string]*career
	// learns says that ratings are the careers' own, and rates that results move them.
	learns, rates bool
	game          time.Duration
	outcomes      *rand.Rand
	learning      learning
}

type career struct {
	glicko2.Skill
	// unrated players began as newcomers. Only they show how fast ratings find the true skill.
	unrated    bool
	games      int
	lastPlayed time.Duration
	latest     *entry
	opponents  []mmf.Opponent
}

func newCareers(p *playlist.Playlist, t traffic.Traffic) *careers {
	c := &careers{playlist: p, learns: t.Learns(), outcomes: traffic.Random(t.Seed, outcomeStream)}
	if t.Repeats() {
		c.players = map[string]*career{}
	}
	if c.learns {
		c.game, c.rates = t.Population.Returning.Game, p.Rating.From == ""
	}
	return c
}

// queue returns the ticket with its players as they stand now. They are not free if one has a live ticket.
func (c *careers) queue(arrival traffic.Arrival) (ticket *mmf.Ticket, free bool) {
	if c.players == nil {
		return arrival.Ticket, true
	}
	ticket = new(*arrival.Ticket)
	ticket.Players = slices.Clone(ticket.Players)
	for i := range ticket.Players {
		player := &ticket.Players[i]
		own := c.careerOf(player, arrival.Skills[i])
		if own.latest != nil && !own.latest.ended {
			return nil, false
		}
		if c.learns {
			skill := c.skillAt(own, arrival.At)
			player.Rating, player.Deviation = skill.Rating, skill.Deviation
		}
		own.opponents = slices.DeleteFunc(own.opponents, func(met mmf.Opponent) bool {
			return !rules.TooSoon(c.playlist, met, traffic.Epoch.Add(arrival.At))
		})
		player.Opponents = slices.Concat(player.Opponents, own.opponents)
	}
	return ticket, true
}

func (c *careers) careerOf(player *mmf.Player, trueSkill float64) *career {
	own := c.players[player.ID]
	if own == nil {
		own = &career{Skill: glicko2.Skill{Rating: player.Rating, Deviation: player.Deviation, Volatility: glicko2.InitialVolatility}}
		c.players[player.ID] = own
		if own.unrated = c.rates && own.Skill == glicko2.Newcomer(); own.unrated {
			c.learning.add(0, own.Skill, trueSkill)
		}
	}
	return own
}

// hold locks a ticket's players until it ends.
func (c *careers) hold(e *entry) {
	if c.players != nil {
		for _, player := range e.Ticket.Players {
			c.players[player.ID].latest = e
		}
	}
}

func (c *careers) skillAt(own *career, now time.Duration) glicko2.Skill {
	return own.AfterAbsence(float64(now-own.lastPlayed) / float64(c.playlist.Rating.Period))
}

// play settles a match at once, since its players are not back before it ends. Strengths are the sides' true ones.
func (c *careers) play(sides [][]*entry, strengths []float64, now time.Duration) {
	if c.players != nil && c.playlist.NoRematch > 0 {
		c.rememberOpponents(sides, traffic.Epoch.Add(now+c.game))
	}
	if !c.rates || len(sides) < 2 {
		return
	}
	result := make([]glicko2.Side, len(sides))
	for i, place := range drawPlaces(c.outcomes, strengths) {
		result[i].Place = place
		for _, e := range sides[i] {
			for _, player := range e.Ticket.Players {
				result[i].Players = append(result[i].Players, glicko2.Player{Skill: c.skillAt(c.players[player.ID], now), Participation: 1})
			}
		}
	}
	for i, after := range glicko2.Rate(result, c.playlist.Rating.Tau) {
		for _, e := range sides[i] {
			for p, player := range e.Ticket.Players {
				own := c.players[player.ID]
				own.Skill, own.games, own.lastPlayed, after = after[0], own.games+1, now, after[1:]
				if own.unrated {
					c.learning.add(own.games, own.Skill, e.Skills[p])
				}
			}
		}
	}
}

// drawPlaces adds Gumbel noise to each strength, so that any two sides finish in the order that Glicko-2 would expect of known ratings.
func drawPlaces(random *rand.Rand, strengths []float64) []int {
	form, places := make([]float64, len(strengths)), make([]int, len(strengths))
	for i, strength := range strengths {
		form[i] = strength - pointsPerLogOdds*math.Log(random.ExpFloat64())
	}
	for i := range form {
		for _, other := range form {
			if other > form[i] {
				places[i]++
			}
		}
	}
	return places
}

func (c *careers) rememberOpponents(sides [][]*entry, at time.Time) {
	met := make([][]mmf.Opponent, len(sides))
	for i, side := range sides {
		for _, e := range side {
			for _, player := range e.Ticket.Players {
				met[i] = append(met[i], mmf.Opponent{ID: player.ID, MetAt: at})
			}
		}
	}
	for i, side := range met {
		others := slices.Concat(slices.Concat(met[:i]...), slices.Concat(met[i+1:]...))
		for _, player := range side {
			c.players[player.ID].opponents = append(c.players[player.ID].opponents, others...)
		}
	}
}
