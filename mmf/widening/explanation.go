package widening

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/lineup-mm/lineup/mmf/rules"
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
	// Breach, when the Blocker is RuleSet, is the first rule to fail in the nearest match that keeps those before it.
	// Its SetBy is nil unless that is the ticket itself, and Whose says who else.
	Breach *rules.Breach
	Whose  Waiter
	// Lacking, when the Blocker is Roles, names those for which too few of its candidates are willing.
	Lacking []string
	Outlook Outlook
	// MatchIn is how much longer it would wait, when the Outlook is MatchesLater.
	MatchIn time.Duration
}

// Waiter says whose wait set what a rule allows.
type Waiter string

// The waiters.
const (
	OwnWait       Waiter = "own"
	NewestWait    Waiter = "newest" // another ticket, the newest in the match
	OldestWait    Waiter = "oldest" // another ticket, the oldest in the match
	OpenMatchWait Waiter = "open_match"
)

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
	Roles         Rule = "roles"
	RuleSet       Rule = "rule_set"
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
		if math.IsInf(e.Ceiling, 1) {
			return "Too few players share a region with it."
		}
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
	case Roles:
		if len(e.Lacking) == 0 {
			return "The roles that the waiting players accept cannot make up the teams with it."
		}
		return "Too few of the players who suit it will play " + strings.Join(e.Lacking, " or ") + "."
	case RuleSet:
		return e.breachInWords()
	case Quality:
		return fmt.Sprintf("Every possible match is too one-sided for its quality floor of %.2f.", e.Floor)
	default:
		return "It has a match, but one so hard to find that this pass stopped short of it."
	}
}

func (e Explanation) breachInWords() string {
	b := e.Breach
	if b == nil {
		return "No match with it keeps the rule set."
	}
	words := fmt.Sprintf("The rule %s stands in its way: the nearest match has %s, and the rule allows %s", b.Rule, b.Measured, b.Allowed)
	if !b.Expands {
		return words + "."
	}
	whose := map[Waiter]string{
		OwnWait: "its own wait", NewestWait: "the wait of that match's newest ticket", OldestWait: "the wait of that match's oldest ticket", OpenMatchWait: "the open match's wait",
	}[e.Whose]
	return fmt.Sprintf("%s, going by %s (%v).", words, whose, b.Waited.Truncate(time.Second))
}
