package constraint

import (
	"iter"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// Facts are what a player may be told of their own ticket. explain.Explanation says what each one is.
type Facts struct {
	Rating, Window, Ceiling, Floor float64
	RatingHidden                   bool
	Regions, Lacking               []string
	Breach                         *rules.Breach
	Whose                          Waiter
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

// Inquiry asks a constraint why it keeps a ticket from a match, which the constraints before it would allow.
type Inquiry struct {
	Ticket *mmf.Ticket
	// Company yields the tickets that those constraints let it play with.
	Company iter.Seq[*mmf.Ticket]
	// Try returns the match that it would have under another playlist. If there is none, sure says that that is proved.
	Try func(p *playlist.Playlist) (match mmf.Proposal, found, sure bool)
	// Facts are for the constraint to add to.
	Facts
}

// Blame puts the inquiry to the constraint of a rule.
func (s *Set) Blame(rule Rule, q *Inquiry) {
	if at := slices.Index(s.Rules, rule); at >= 0 {
		s.all[at].Blame(q)
	}
}

// Cause returns the sentence that tells a player that the rule is in their way. It is empty if no constraint has that name.
func Cause(rule Rule, facts *Facts) string {
	if at := slices.IndexFunc(kinds, func(k kind) bool { return k.rule == rule }); at >= 0 {
		return kinds[at].cause(facts)
	}
	return ""
}

func says(sentence string) func(*Facts) string { return func(*Facts) string { return sentence } }
