package sim

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// placement follows each smurf until the first game that leaves their rating near their skill.
type placement struct {
	traffic.Smurfs
	// smurfs are those who have queued.
	smurfs []*career
	// games and seconds are what each placed smurf took.
	games, seconds sample
	// played counts the games of smurfs who were not yet placed, and won their wins.
	played, won float64
	// matches counts the rated ones, and spoiled those with a smurf who was not yet placed.
	matches, spoiled int
}

// add takes in a match whose ratings are already in the careers.
func (p *placement) add(teams [][]*career, result []glicko2.Side, by shift, end time.Duration) {
	before := p.played
	for i, team := range teams {
		for _, own := range team {
			if !own.truth.Smurf || own.placed {
				continue
			}
			p.played++
			p.won += 1 - float64(result[i].Place)/float64(len(result)-1)
			// Only a shortfall counts, since a newcomer's rating can leap right over a narrow band.
			if own.placed = by.underrating(own) <= p.Within; own.placed {
				p.games, p.seconds = append(p.games, float64(own.games)), append(p.seconds, (end-own.firstQueued).Seconds())
			}
		}
	}
	p.matches++
	if p.played > before {
		p.spoiled++
	}
}

func (p *placement) result(by shift) *Placement {
	if p.Players == 0 || p.matches == 0 {
		return nil
	}
	var games, shortfalls sample
	for _, own := range p.smurfs {
		if !own.placed {
			games, shortfalls = append(games, float64(own.games)), append(shortfalls, by.underrating(own))
		}
	}
	slices.Sort(p.games)
	slices.Sort(p.seconds)
	return &Placement{
		Players: p.Players, Skill: p.Skill, Within: p.Within, Placed: len(p.games), Unseen: p.Players - len(p.smurfs),
		P50Games: p.percentile(p.games, 50), P90Games: p.percentile(p.games, 90),
		P50Time: p.percentile(p.seconds, 50), P90Time: p.percentile(p.seconds, 90),
		UnplacedGames: games.mean(), UnplacedShortfall: shortfalls.mean(),
		WinRate: p.won / max(p.played, 1), MatchShare: float64(p.spoiled) / float64(p.matches), Games: p.games,
	}
}

// percentile is over all the smurfs, of whom those who never placed rank last. It is zero if it falls among those.
// Leaving them out would make a short run look quick.
func (p *placement) percentile(placed sample, percent int) float64 {
	if rank := nearestRank(p.Players, percent); rank < len(placed) {
		return placed[rank]
	}
	return 0
}
