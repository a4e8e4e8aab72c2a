package playlist

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/internal/config/document"
	"github.com/lineup-mm/lineup/internal/config/spelling"
)

// direction is the way that a ramp loosens: a ceiling rises and a floor falls.
type direction float64

const (
	rising  direction = 1
	falling direction = -1
)

// settle refuses a ramp that would tighten. An end that the file leaves out gives way to the one that it gives.
func (r *Ramp) settle(way direction) func(value) {
	return func(v value) {
		start, limit := v.get("start"), v.get("limit")
		switch {
		case r.Start == r.Limit, float64(way)*(r.Limit-r.Start) >= 0, !start.sound(), !limit.sound():
		case !limit.given():
			r.Limit = r.Start
		case !start.given():
			r.Start = r.Limit
		case way == rising:
			limit.refuse("at least start (" + start.node.Text + "), because this ramp rises with waiting")
		default:
			limit.refuse("at most start (" + start.node.Text + "), because this ramp falls with waiting")
		}
	}
}

func (p *Playlist) largestTeam() int {
	largest := 0
	for _, group := range p.Teams {
		largest = max(largest, group.Size)
	}
	return largest
}

// settleTeams fills in the groups' defaults and checks the shape that they make.
func (p *Playlist) settleTeams(v value) {
	groups := v.items()
	if v.node.Kind != document.List {
		groups = []value{v}
	}
	if len(groups) == 0 {
		v.faultf("is empty; it needs at least one group, such as {count: 2, size: 5}")
	}
	// With no minimum at all, a short-handed mode would never start a match short.
	anySize := p.ShortHanded.Mode != Wait && !slices.ContainsFunc(p.Teams, func(g TeamGroup) bool { return g.MinSize > 0 || g.MinCount > 0 })
	teams, seats := 0, 0
	for i, group := range p.Teams {
		if anySize {
			group.MinSize = 1
		}
		group = group.withDefaults()
		group.check(groups[i])
		p.Teams[i] = group
		teams += group.Count
		seats += group.Count * group.Size
	}
	p.Party.MaxSize = p.largestTeam()
	switch {
	case teams > maxTeams:
		v.faultf("makes %d teams; the limit is %d", teams, maxTeams)
	case seats > maxSeats:
		v.faultf("makes %d seats; the limit is %d", seats, maxSeats)
	default:
		p.checkSideNames(groups)
	}
}

func (g TeamGroup) check(v value) {
	if g.MinSize > g.Size && v.get("size").sound() {
		v.get("min_size").faultf("is %d; it must be at most size (%d)", g.MinSize, g.Size)
	}
	if g.MinCount > g.Count && v.get("count").sound() {
		v.get("min_count").faultf("is %d; it must be at most count (%d)", g.MinCount, g.Count)
	}
}

func (p *Playlist) checkSideNames(groups []value) {
	firstLine := map[string]int{}
	for _, side := range p.Sides() {
		name := groups[side.Group].get("name")
		if !name.sound() || !groups[side.Group].get("count").sound() {
			continue
		}
		if line, repeated := firstLine[side.Name]; repeated {
			name.faultf("the team name %s is a duplicate of the one on line %d; give each group its own name", quote(side.Name), line)
		}
		firstLine[side.Name] = name.line
	}
}

func (p *Playlist) check(v value) {
	if teams := v.get("teams"); !teams.given() && !v.get("ruleset").given() && teams.sound() && v.get("ruleset").sound() {
		teams.faultf("is missing; it is required, unless a ruleset gives the teams")
	}
	p.checkRuleSet(v)
	p.liftFloor(v)
	p.checkRoles(v)
	p.checkMatchOn(v.get("match_on"))
	if largest := p.largestTeam(); p.Party.MaxSize > largest && v.get("teams").sound() && v.get("ruleset").sound() {
		v.get("party").get("max_size").faultf("is %d; it must be at most the largest team's size (%d), because a party is never split", p.Party.MaxSize, largest)
	}
	switch rating := v.get("rating"); {
	case p.Rating.From != "" && p.Rating.Shares != "":
		rating.get("shares").faultf("cannot be given with from: shares moves the other playlist's ratings, and from never does")
	case p.Rating.Source() != "" && p.Rating.Source() == p.ID:
		rating.get("from").or(rating.get("shares")).faultf("names this playlist itself; it must name another, or be left out")
	}
}

// checkReferences checks what one part of the file says of another.
func (c *Config) checkReferences(v value) {
	playlists := v.get("playlists")
	if len(c.Playlists) == 0 && playlists.sound() {
		playlists.faultf("is empty; it needs at least one playlist, such as {id: duel, teams: {count: 2, size: 1}}")
	}
	var ids []string
	for _, item := range playlists.items() {
		if id := item.get("id").node.Text; idPattern.MatchString(id) {
			ids = append(ids, id)
		}
	}
	servers := serverCheck{listed: map[string]listedServer{}}
	for _, region := range c.Regions {
		servers.regions = append(servers.regions, region.ID)
	}
	if slices.Contains(servers.regions, "") {
		servers.regions = nil // the region with the faulty id may be the one that a server means
	}
	servers.check(&c.Allocator, v.get("allocator"))
	for i, item := range playlists.items()[:len(c.Playlists)] {
		p := c.Playlists[i]
		c.checkRatingSource(p.Rating.From, ids, item.get("rating").get("from"))
		c.checkRatingSource(p.Rating.Shares, ids, item.get("rating").get("shares"))
		if owner := c.Playlist(p.Rating.Shares); p.Rating.Shares != "" && owner != nil && owner.Rating.Source() == "" {
			p.Rating = owner.Rating
			p.Rating.Shares = owner.ID
		}
		if p.Allocator != nil {
			servers.check(p.Allocator, item.get("allocator"))
		}
		cmp.Or(p.Allocator, &c.Allocator).Agones.checkPlaceholders(p, item)
	}
}

func (c *Config) checkRatingSource(from string, ids []string, v value) {
	if from == "" || !v.sound() {
		return
	}
	if source := c.Playlist(from); source == nil {
		v.faultf("unknown playlist %s%s; it must be another playlist's id", quote(from), didYouMean(spelling.Nearest(from, ids)))
	} else if source.Rating.Source() != "" {
		v.faultf("%s takes its ratings from %s; it must name a playlist that has ratings of its own", quote(from), quote(source.Rating.Source()))
	}
}
