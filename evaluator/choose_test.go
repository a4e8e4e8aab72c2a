package evaluator

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

// of is a proposal of one-letter tickets, named by them. The earlier in the alphabet, the longer a ticket has waited.
func of(letters string, edits ...func(*Proposal)) Proposal {
	p := Proposal{ID: letters}
	for _, letter := range letters {
		p.Tickets = append(p.Tickets, Ticket{ID: string(letter), QueuedAt: time.Unix(int64(letter), 0)})
	}
	for _, edit := range edits {
		edit(&p)
	}
	return p
}

func quality(q float64) func(*Proposal) { return func(p *Proposal) { p.Quality = q } }

func score(s float64) func(*Proposal) { return func(p *Proposal) { p.Score, p.HasScore = s, true } }

func backfill(id string) func(*Proposal) {
	return func(p *Proposal) { p.HasBackfill, p.BackfillID = true, id }
}

func player(deployment, id string) func(*Proposal) {
	return func(p *Proposal) { p.Tickets[0].Deployment, p.Tickets[0].Players = deployment, []string{id} }
}

func undated(p *Proposal) {
	for i := range p.Tickets {
		p.Tickets[i].QueuedAt = time.Time{}
	}
}

func chosen(proposals []Proposal) (ids []string) {
	for _, index := range Choose(proposals) {
		ids = append(ids, proposals[index].ID)
	}
	return ids
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		name      string
		proposals []Proposal
		want      string
	}{
		{"nothing", nil, ""},
		{"the longest wait beats quality", []Proposal{of("bc", quality(1)), of("ca")}, "ca"},
		{"quality settles an equal wait", []Proposal{of("ab"), of("ac", quality(0.1))}, "ac"},
		{"a player on two tickets", []Proposal{of("ab", player("", "ada")), of("cd", player("", "ada"))}, "ab"},
		{"one name in two games", []Proposal{of("ab", player("x", "ada")), of("cd", player("y", "ada"))}, "ab cd"},
		{"a player named like a ticket", []Proposal{of("ab", player("", "c")), of("cd")}, "ab cd"},
		{"the higher score", []Proposal{of("ab", score(1)), of("bc", score(2))}, "bc"},
		{"no score and no time is last", []Proposal{of("ab", undated), of("bc", score(-1e300))}, "bc"},
		{"a NaN is no score", []Proposal{of("ab", score(math.NaN())), of("bc")}, "ab"},
		{"a shared backfill", []Proposal{of("ab", backfill("x")), of("cd", backfill("x"))}, "ab"},
		{"new backfills are distinct, and last", []Proposal{of("ab", backfill("")), of("cd", backfill("")), of("ef")}, "ef ab cd"},
		{"the director refuses a repeated ticket", []Proposal{of("aa")}, "aa"},
		{"two for one", []Proposal{of("ab", quality(1)), of("ac"), of("bd")}, "ac bd"},
		{"two for one, and the newest loses", []Proposal{of("abz", quality(1)), of("ac"), of("bd")}, "ac bd"},
		{"never at the oldest's cost", []Proposal{of("abc"), of("bd"), of("ce")}, "abc"},
		{"never at any older ticket's cost", []Proposal{of("abd", quality(1)), of("ac"), of("be")}, "abd"},
		{"not for fewer tickets", []Proposal{of("abxyz", quality(1)), of("ac"), of("bd")}, "abxyz"},
		{"not one for one", []Proposal{of("ab", quality(1)), of("abc")}, "ab"},
		{"not against a function's own score", []Proposal{of("ab", score(1)), of("ac"), of("bd")}, "ab"},
		{"two trades do not share a ticket", []Proposal{of("ab", quality(1)), of("cd", quality(1)), of("aw"), of("bx"), of("cx"), of("dy")}, "aw bx cd"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for range 2 {
				if got := strings.Join(chosen(c.proposals), " "); got != c.want {
					t.Errorf("accepted %q, want %q", got, c.want)
				}
				slices.Reverse(c.proposals)
			}
		})
	}
}
