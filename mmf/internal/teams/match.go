package teams

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// Unseated is the side of a party that has none yet.
const Unseated = -1

// Match is a match in the making. A search adds parties and takes them back, and a Seater gives them sides.
//
// An open match is one whose first parties are there already. They keep their sides, and the Shape counts only those
// who join them. In a new match everybody is a joiner, so nothing else need tell the two apart.
type Match struct {
	Region string
	// Open is nil for a new match.
	Open *mmf.OpenMatch
	Terms

	// Parties[:Held] hold seats already. Sides and Ties go with Parties.
	Parties []Party
	Held    int
	Sides   []int
	Ties    [][]Tie
	// Players counts the joiners.
	Players int
	// Quality is that of the last seating.
	Quality float64
	ties    int

	Effort
}

// Terms are the limits of one match.
type Terms struct {
	// Waited sets the ramps. It is the anchor's wait, or how long the match has been open.
	Waited time.Duration
	// Stage is how many of a rule set's expansions the match has reached.
	Stage int
	Shape *sizes.Shape
	sizes.Goal
	MaxParty int
	// Floor is the least quality, and MaxGap the widest gap between the sides that is worth trying.
	Floor, MaxGap float64
}

// Effort is counted in steps and not by a clock, so that a pass has the same result on any machine.
type Effort struct {
	// Work grows by one for roughly every 50 ns of computing. A hard search is cut short once it passes Limit.
	Work, Limit int
	// Unsure says that some search was cut short, so that finding nothing proves nothing.
	Unsure bool
	// Lopsided says that some seating was legal, but under the floor.
	Lopsided bool
}

// Tie says that a party must share a side with another, or must not.
type Tie struct {
	Party    int
	Together bool
}

// Push adds a party that has no side yet.
func (m *Match) Push(party Party) {
	last := len(m.Parties)
	m.Parties = append(m.Parties, party)
	m.Sides = append(m.Sides, Unseated)
	m.Players += int(party.Size)
	if last == len(m.Ties) {
		m.Ties = append(m.Ties, nil)
	}
}

// Hold adds a party that is in the open match already. Those come before any joiner.
func (m *Match) Hold(party Party, side int) {
	m.Push(party)
	m.Sides[m.Held] = side
	m.Held++
	m.Players = 0
}

// Last is the index of the party that was added last.
func (m *Match) Last() int { return len(m.Parties) - 1 }

// TieLast ties the last party to an earlier one.
func (m *Match) TieLast(other int, together bool) {
	last := m.Last()
	m.Ties[last] = append(m.Ties[last], Tie{other, together})
	m.Ties[other] = append(m.Ties[other], Tie{last, together})
	m.ties++
}

// Truncate keeps only the first parties, and their ties.
func (m *Match) Truncate(parties int) {
	for last := m.Last(); last >= parties; last-- {
		if last >= m.Held {
			m.Players -= int(m.Parties[last].Size)
		}
		if m.ties > 0 {
			m.untie(last)
		}
	}
	m.Parties, m.Sides = m.Parties[:parties], m.Sides[:parties]
	m.Held = min(m.Held, parties)
}

// untie is for the last party, whose ties are the newest in every other party's list.
func (m *Match) untie(last int) {
	for _, tie := range m.Ties[last] {
		m.Ties[tie.Party] = m.Ties[tie.Party][:len(m.Ties[tie.Party])-1]
		m.ties--
	}
	m.Ties[last] = m.Ties[last][:0]
}

// KeepsTies reports whether the party, where it sits, keeps its ties to all who are seated.
func (m *Match) KeepsTies(party int) bool {
	for _, tie := range m.Ties[party] {
		if other := m.Sides[tie.Party]; other != Unseated && (other == m.Sides[party]) != tie.Together {
			return false
		}
	}
	return true
}

// CopySeating gives m all that a proposal needs of another match, in m's own memory.
func (m *Match) CopySeating(other *Match) {
	m.Region, m.Open, m.Quality = other.Region, other.Open, other.Quality
	m.Held, m.Players = other.Held, other.Players
	m.Parties = append(m.Parties[:0], other.Parties...)
	m.Sides = append(m.Sides[:0], other.Sides...)
}

func (m *Match) unseat() {
	for i := m.Held; i < len(m.Sides); i++ {
		m.Sides[i] = Unseated
	}
}

// zeroed returns n zero values, in the memory of s if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
