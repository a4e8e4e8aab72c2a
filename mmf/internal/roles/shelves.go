package roles

import (
	"math/bits"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// Shelves is a set of the lists on which a search can find a ticket by role, without reading past those of other roles.
// A role has a shelf for first choices and one for later choices, and there is one for those who may be autofilled.
type Shelves uint32

// AutofillShelf holds the tickets with somebody who may be autofilled. It is the last of all.
const AutofillShelf = 2 * playlist.MaxRoles

// ShelvesFor lists where to look for a role, the most willing players first.
func ShelvesFor(role int) [3]int { return [3]int{2 * role, 2*role + 1, AutofillShelf} }

// ShelvesOf returns those of a ticket that has waited so long.
func ShelvesOf(p *playlist.Playlist, t *mmf.Ticket, waited time.Duration) (shelves Shelves) {
	for i := 0; len(p.Roles) > 0 && i < len(t.Players); i++ {
		wish := WishOf(p, &t.Players[i], waited)
		shelves |= wish.Shelves(len(p.Roles))
	}
	return shelves
}

// Shelves returns those of a ticket that has this player in it.
func (w *Wish) Shelves(roles int) (shelves Shelves) {
	for role, rank := range w[:roles] {
		switch rank {
		case Refused:
		case 0:
			shelves |= 1 << (2 * role)
		case Autofill:
			shelves |= 1 << AutofillShelf
		default:
			shelves |= 1 << (2*role + 1)
		}
	}
	return shelves
}

// All yields each shelf in the set.
func (s Shelves) All(yield func(int) bool) {
	for s != 0 && yield(bits.TrailingZeros32(uint32(s))) {
		s &= s - 1
	}
}
