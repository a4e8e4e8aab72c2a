package lifecycle_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
)

// watch makes the script report some players' status each time that a commit wakes them, and only then.
func (s *script) watch(c command) {
	s.committed = func(txn store.Txn) {
		s.notice(txn)
		for _, id := range c.words {
			if slices.Contains(txn.Wake, lifecycle.PlayerKey(id)) {
				s.say("  %s sees %s", id, s.describeStatus(id))
			}
		}
	}
}

func (s *script) describeStatus(id string) string {
	var status lifecycle.Status
	s.apply(func(w *lifecycle.World) { status = w.Status(id, nil) })
	var parts []string
	for _, invitation := range lifecycle.Invitations(status.Player) {
		parts = append(parts, "an invitation from "+cmp.Or(invitation.InviterId, "nobody"))
	}
	if party := status.Party; party != nil {
		parts = append(parts, "the party "+strings.Join(lifecycle.PlayerIDs(party.Members), "+"))
	}
	if t := status.Ticket; t != nil {
		parts = append(parts, strings.Join(append([]string{t.State.String()}, t.AcceptedBy...), " "))
	}
	if m := status.Match; m != nil {
		parts = append(parts, s.matchName(m.Id))
	}
	if result := status.Player.Result; result != nil {
		parts = append(parts, fmt.Sprint(result.Outcome, " in place ", result.Place))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}
