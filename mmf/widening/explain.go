package widening

import (
	"context"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/constraint"
	"github.com/lineup-mm/lineup/mmf/internal/explain"
)

// ErrNoSuchTicket is what Explain wraps when the ticket is not in the pass.
var ErrNoSuchTicket = explain.ErrNoSuchTicket

// Explain says why the playlist's function leaves a ticket waiting, or that it does not. For widening, batch and fifo it
// runs the pass, and then up to a few hundred more over the tickets that are left. For an outside function it speaks
// only of the hard rules. If ctx ends first it returns ctx's error.
func Explain(ctx context.Context, pass mmf.Pass, ticketID string) (Explanation, error) {
	return explain.Ticket(ctx, pass, ticketID)
}

type (
	// Explanation says why a ticket is waiting. It names no other ticket or player, so it is fit to show to its own.
	Explanation = explain.Explanation
	// Removal is how many tickets one rule took from the candidates.
	Removal = explain.Removal
	// Rule is something that can stand between a ticket and a match.
	Rule = constraint.Rule
	// Outlook is what would become of a ticket if nobody else came or left.
	Outlook = explain.Outlook
	// Waiter says whose wait set what a rule allows.
	Waiter = constraint.Waiter
)

// The rules, in the order in which an explanation applies them.
const (
	Taken         = explain.Taken         // others are in another match of this pass, or join an open one first
	TooFewPlayers = explain.TooFewPlayers // only ever the Blocker
	PartySizes    = constraint.PartySizes // a party is too large, or the sizes cannot make up the teams
	MatchOn       = constraint.MatchOn
	Latency       = constraint.Latency
	Skill         = constraint.Skill
	PartyMismatch = constraint.PartyMismatch
	NoRematch     = constraint.NoRematch
	Avoid         = constraint.Avoid
	Roles         = constraint.Roles
	RuleSet       = constraint.RuleSet
	Quality       = constraint.Quality
	SearchEffort  = explain.SearchEffort // the search was cut short, and there may be a match
	CloserMatch   = explain.CloserMatch  // there is a match, and batch is holding out for a closer one
	Function      = explain.Function     // there is a legal match, and an outside function decides
)

// The outlooks.
const (
	MatchesNow   = explain.MatchesNow
	MatchesLater = explain.MatchesLater
	TimesOut     = explain.TimesOut     // the playlist's timeout ends the search before widening could
	NeverMatches = explain.NeverMatches // it is proved that no wait would do
	Unknown      = explain.Unknown      // a search was cut short, or the function is an outside one
)

// The waiters.
const (
	OwnWait       = constraint.OwnWait
	NewestWait    = constraint.NewestWait // another ticket, the newest in the match
	OldestWait    = constraint.OldestWait // another ticket, the oldest in the match
	OpenMatchWait = constraint.OpenMatchWait
)
