package windows

import "cmp"

// Cause is why a target is out of reach. The API shows these words.
type Cause string

// The causes. The first seven are waits that no window could shorten, so none widens for them.
const (
	Paused        Cause = "paused"
	Closed        Cause = "closed" // by its schedule
	RegionDrained Cause = "region_drained"
	Outage        Cause = "outage"    // players could not reach Lineup
	NoPasses      Cause = "no_passes" // no director led, or the function or Open Match failed
	NoServer      Cause = "no_server"
	MissingRole   Cause = "missing_role"

	TooFewPlayers Cause = "too_few_players"
	SkillLimit    Cause = "skill_limit"
	OtherRules    Cause = "other_rules" // feedback has widened as far as it may, and tickets are still late
)

var inWords = map[Cause]string{
	TooFewPlayers: "Too few players are coming who could play together, however wide the windows.",
	SkillLimit:    "Too few players are coming within the playlist's skill limit.",
	OtherRules:    "Wider skill windows have not helped, so another rule is in the way.",
	MissingRole:   "Too few players are coming for some role.",
	NoServer:      "No game server is free.",
	Paused:        "The playlist is paused.",
	Closed:        "The playlist is closed.",
	RegionDrained: "A region is drained.",
	Outage:        "Players could not reach the matchmaker.",
	NoPasses:      "The match function has not been running.",
}

// InWords returns a sentence that is fit for a player, or nothing for no cause.
func (c Cause) InWords() string { return inWords[c] }

// closes reports whether tickets cannot even come. Such a silence says nothing of how many want to.
func (c Cause) closes() bool { return c == Paused || c == Closed || c == RegionDrained || c == Outage }

// Obstacles are what has kept matches from starting, beside the tickets themselves.
type Obstacles struct {
	Everywhere Cause
	ByRegion   map[string]Cause
}

func (o Obstacles) in(region string) Cause {
	if own := o.ByRegion[region]; own.closes() && !o.Everywhere.closes() {
		return own
	}
	return cmp.Or(o.Everywhere, o.ByRegion[region])
}
