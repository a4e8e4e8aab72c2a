package widening

import (
	"fmt"
	"time"
)

// Explanation says why a ticket is waiting. It names no other ticket or player, so it is fit to show to its own.
type Explanation struct {
	Waited time.Duration
	// Rating is the ticket's own, and Window how far from it others may be now.
	Rating, Window float64
	// Ceiling is the most latency that it accepts now, and Regions are those within that, nearest first.
	Ceiling float64
	Regions []string
	// Floor is the least quality that it accepts now.
	Floor float64

	// Removed counts the other tickets that it cannot play with, each under the first rule to rule it out.
	// Rules that removed nobody are left out. Candidates is how many tickets remain.
	Removed    []Removal
	Candidates int

	// Blocker is the rule that keeps it from a match. It is empty when the Outlook is MatchesNow.
	Blocker Rule
	Outlook Outlook
	// MatchIn is how much longer it would wait, when the Outlook is MatchesLater.
	MatchIn time.Duration
}

// Removal is how many tickets one rule took from the candidates.
type Removal struct {
	Rule    Rule
	Tickets int
}

// Rule is something that can stand between a ticket and a match.
type Rule string

// The rules, in the order in which an explanation applies them.
const (
	Taken         Rule = "taken"           // others are in another match of this pass; never the Blocker
	TooFewPlayers Rule = "too_few_players" // only ever the Blocker
	PartySizes    Rule = "party_sizes"     // a party is too large, or the sizes cannot make up the teams
	MatchOn       Rule = "match_on"
	Latency       Rule = "latency"
	Skill         Rule = "skill"
	PartyMismatch Rule = "party_mismatch"
	NoRematch     Rule = "no_rematch"
	Avoid         Rule = "avoid"
	Quality       Rule = "quality"
	SearchEffort  Rule = "search_effort" // there is a match, but this pass's search stopped short of it
)

// Outlook is what would become of a ticket if nobody else came or left.
type Outlook string

// The outlooks.
const (
	MatchesNow   Outlook = "matches_now"
	MatchesLater Outlook = "matches_later"
	TimesOut     Outlook = "times_out" // the playlist's timeout ends the search before widening could
	NeverMatches Outlook = "never_matches"
)

// Summary gives the blocker and the outlook in plain words.
func (e Explanation) Summary() string {
	switch e.Outlook {
	case MatchesNow:
		return "Nothing blocks it: this pass finds it a match."
	case MatchesLater:
		return fmt.Sprintf("%s If nobody else came, it would match in %v.", e.cause(), (e.MatchIn + time.Second - 1).Truncate(time.Second))
	case TimesOut:
		return e.cause() + " If nobody else came, the search would time out first."
	default:
		return e.cause() + " If nobody else came, waiting would never end that."
	}
}

func (e Explanation) cause() string {
	switch e.Blocker {
	case TooFewPlayers:
		return "Too few players are waiting to make a match."
	case PartySizes:
		return "The sizes of the waiting parties cannot make up the teams with it."
	case MatchOn:
		return "Too few players share the attributes that the playlist matches on."
	case Latency:
		if len(e.Regions) == 0 {
			return fmt.Sprintf("It reaches no region within its latency ceiling of %.0f ms.", e.Ceiling)
		}
		return fmt.Sprintf("Too few players share a region with it within its latency ceiling of %.0f ms, and their own.", e.Ceiling)
	case Skill:
		return fmt.Sprintf("Too few players fit its skill window of %.0f ± %.0f.", e.Rating, e.Window)
	case PartyMismatch:
		return "Every possible match sets a party against much smaller ones."
	case NoRematch:
		return "Every possible match sets recent opponents against each other again."
	case Avoid:
		return "Every possible match breaks an avoid list."
	case Quality:
		return fmt.Sprintf("Every possible match is too one-sided for its quality floor of %.2f.", e.Floor)
	default:
		return "It has a match, but one so hard to find that this pass stopped short of it."
	}
}
