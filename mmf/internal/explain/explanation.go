// Package explain says why a ticket is waiting, and what would become of it. It asks the same constraints and the same
// search as the match functions do, and runs the playlist's own function, so it has no rules of its own to get wrong.
package explain

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Explanation says why a ticket is waiting. It names no other ticket or player, so it is fit to show to its own.
type Explanation struct {
	Waited time.Duration
	// Rating is the ticket's own, and Window how far from it others may be now. It has no bound if the function heeds none.
	Rating, Window float64
	// RatingHidden keeps the Rating out of the Summary.
	RatingHidden bool
	// Ceiling is the most latency that it accepts now, and Regions are those within that, nearest first.
	Ceiling float64
	Regions []string
	// Floor is the least quality that it accepts now.
	Floor float64

	// Removed counts the other tickets that it cannot play with, each under the first rule to rule it out.
	// Rules that removed nobody are left out. Candidates is how many tickets remain.
	Removed    []Removal
	Candidates int

	// Blocker is what keeps it from a match. It is empty when the Outlook is MatchesNow.
	Blocker constraint.Rule
	// Breach, when the Blocker is RuleSet, is the first rule to fail in the nearest match that keeps those before it.
	// Its SetBy is nil unless that is the ticket itself, and Whose says who else.
	Breach *rules.Breach
	Whose  constraint.Waiter
	// Lacking, when the Blocker is Roles, names those for which too few of its candidates are willing.
	Lacking []string

	Outlook Outlook
	// MatchIn is how much longer it would wait, when the Outlook is MatchesLater. Among more than 32 tickets it is an estimate.
	MatchIn time.Duration
}

// Removal is how many tickets one rule took from the candidates.
type Removal struct {
	Rule    constraint.Rule
	Tickets int
}

// What can stand in a ticket's way beside a constraint.
const (
	Taken         constraint.Rule = "taken"
	TooFewPlayers constraint.Rule = "too_few_players"
	SearchEffort  constraint.Rule = "search_effort"
	CloserMatch   constraint.Rule = "closer_match"
	Function      constraint.Rule = "function"
)

var causes = map[constraint.Rule]string{
	Taken:         "An open match that may suit it takes other players first.",
	TooFewPlayers: "Too few players are waiting to make a match.",
	SearchEffort:  "The search ran out of effort before it found it a match, or showed that there is none.",
	CloserMatch:   "It could play now, but the batch function is holding out for a closer match.",
	Function:      "No hard rule keeps it from a match. The playlist's own function decides.",
}

// Outlook is what would become of a ticket if nobody else came or left.
type Outlook string

// The outlooks.
const (
	MatchesNow   Outlook = "matches_now"
	MatchesLater Outlook = "matches_later"
	TimesOut     Outlook = "times_out"
	NeverMatches Outlook = "never_matches"
	Unknown      Outlook = "unknown"
)

// Summary gives the blocker and the outlook in plain words.
func (e Explanation) Summary() string {
	cause := cmp.Or(causes[e.Blocker], constraint.Cause(e.Blocker, &constraint.Facts{
		Rating: e.Rating, RatingHidden: e.RatingHidden, Window: e.Window, Ceiling: e.Ceiling, Floor: e.Floor,
		Regions: e.Regions, Lacking: e.Lacking, Breach: e.Breach, Whose: e.Whose,
	}))
	switch {
	case e.Outlook == MatchesNow:
		return "Nothing blocks it: this pass finds it a match."
	case e.Outlook == MatchesLater:
		return fmt.Sprintf("%s If nobody else came, it would match in %v.", cause, (e.MatchIn + time.Second - 1).Truncate(time.Second))
	case e.Outlook == TimesOut:
		return cause + " If nobody else came, the search would time out first."
	case e.Outlook == NeverMatches:
		return cause + " If nobody else came, waiting would never end that."
	case e.Blocker == Function:
		return cause
	default:
		return cause + " Whether waiting would end that is not known."
	}
}
