package ruleset

import (
	"slices"
	"strings"
)

// Fact is a number that Lineup knows of a player, and that no request can set. Zero is none.
type Fact uint8

// The facts. All but PartySize come from the rating service.
const (
	PartySize Fact = iota + 1
	Games
	Streak
	Placed
	Rating
	Deviation
	Tier
)

// FactPrefix begins the name of every fact, and of no other attribute. It leaves a game its own "games".
const FactPrefix = "lineup."

var factNames = []string{"lineup.party_size", "lineup.games", "lineup.streak", "lineup.placed", "lineup.rating", "lineup.deviation", "lineup.tier"}

// FindFact returns the fact of that name, or zero. A name with the prefix of a fact must be one.
func FindFact(name string) (Fact, error) {
	fact := Fact(slices.Index(factNames, name) + 1)
	if fact == 0 && strings.HasPrefix(name, FactPrefix) {
		return 0, &UnknownError{What: "attribute of Lineup's", Name: name, Known: factNames}
	}
	return fact, nil
}

// String is the fact's name as an attribute.
func (f Fact) String() string { return factNames[f-1] }

// Rated reports whether the fact is read with a player's rating.
func (f Fact) Rated() bool { return f > PartySize }

// TellsSkill reports whether the fact must be kept from players where ratings are hidden. A tier is a band of ratings.
func (f Fact) TellsSkill() bool { return f == Rating || f == Deviation || f == Tier }
