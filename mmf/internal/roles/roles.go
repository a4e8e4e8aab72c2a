// Package roles gives players their roles: as few autofilled as can be, and then as many first choices.
package roles

import (
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

// Wish has a player's rank for each of the playlist's roles. A first choice is 0.
type Wish [playlist.MaxRoles]uint8

// The ranks of roles that a player did not list.
const (
	Autofill = math.MaxUint8 - 1
	Refused  = math.MaxUint8
)

// WishOf reads a player who has waited so long. One who lists no role takes any, as a first choice.
func WishOf(p *playlist.Playlist, player *mmf.Player, waited time.Duration) Wish {
	unlisted := uint8(Refused)
	if len(player.Roles) == 0 {
		unlisted = 0
	} else if p.AutofillAfter > 0 && waited >= p.AutofillAfter {
		unlisted = Autofill
	}
	wish := Wish{Refused, Refused, Refused, Refused, Refused, Refused, Refused, Refused}
	for role := range p.Roles {
		wish[role] = unlisted
	}
	rank := uint8(0)
	for _, name := range player.Roles {
		if role := Named(p, name); role >= 0 && wish[role] >= Autofill {
			wish[role], rank = rank, rank+1
		}
	}
	return wish
}

// Named returns the index of a role, or -1.
func Named(p *playlist.Playlist, name string) int {
	for i := range p.Roles {
		if p.Roles[i].Name == name {
			return i
		}
	}
	return -1
}

// Seats counts seats by role.
type Seats [playlist.MaxRoles]int16

// Less returns the seats without some others.
func (s Seats) Less(others Seats) Seats {
	for role := range s {
		s[role] -= others[role]
	}
	return s
}

// SeatsOf returns the seats of so many of the playlist's teams.
func SeatsOf(p *playlist.Playlist, teams int) (seats Seats) {
	for i, role := range p.Roles {
		seats[i] = int16(role.Count * teams)
	}
	return seats
}

// Vacancies returns the seats of a side that its players do not hold. Each holds the first of their Roles.
func Vacancies(p *playlist.Playlist, side *mmf.OpenSide) Seats {
	seats := SeatsOf(p, 1)
	for _, t := range side.Tickets {
		for i := range t.Players {
			if held := t.Players[i].Roles; len(held) > 0 {
				if role := Named(p, held[0]); role >= 0 && seats[role] > 0 {
					seats[role]--
				}
			}
		}
	}
	return seats
}

// Cost orders castings. From its high digits down it counts the autofilled, how unevenly they are spread,
// those without their first choice, and how far down their lists those are.
type Cost int64

const (
	secondChoice Cost = 1 << 16
	unevenness   Cost = 1 << 30
	autofilled   Cost = 1 << 46
	// Impossible is above every real cost. A few of them can be added up.
	Impossible Cost = 1 << 60
)

func costOf(rank uint8) Cost {
	switch rank {
	case 0:
		return 0
	case Autofill:
		return autofilled
	default:
		return secondChoice + Cost(rank)
	}
}

// SpreadOver adds what it costs at least to have the autofilled on so many sides.
func (c Cost) SpreadOver(sides int) Cost {
	if c < autofilled || c >= Impossible {
		return c
	}
	n := int(c / autofilled)
	each, more := n/sides, n%sides
	return c + unevenness*Cost(each*each*(sides-more)+(each+1)*(each+1)*more)
}

// Solver casts one group after another. Once warm it allocates nothing.
type Solver struct {
	// Roles has each player's role after a Solve that was possible.
	Roles []int8
	// Left is the seats that it did not use.
	Left Seats

	others []Wish
}

// Any stands for no role in particular.
const Any = -1

// Solve gives each player one of the seats, at the least cost, or returns Impossible.
// It is a minimum-cost flow: first choices for as long as they last, and then a shortest path for each other player.
func (s *Solver) Solve(wishes []Wish, seats Seats, roles int) Cost {
	s.Roles, s.Left = slices.Grow(s.Roles[:0], len(wishes))[:len(wishes)], seats
	allFirst := true
	for i := range wishes {
		s.Roles[i] = Any
		for role := range roles {
			if wishes[i][role] == 0 && s.Left[role] > 0 {
				s.Roles[i] = int8(role)
				s.Left[role]--
				break
			}
		}
		allFirst = allFirst && s.Roles[i] != Any
	}
	total := Cost(0)
	for i := 0; !allFirst && i < len(wishes); i++ {
		if s.Roles[i] == Any {
			if total += s.makeRoom(wishes, i, roles); total >= Impossible {
				return Impossible
			}
		}
	}
	return total
}

// SolveWith reports whether the players can all have seats, one of them in the wanted role. It sets only Left.
func (s *Solver) SolveWith(wishes []Wish, seats Seats, roles, wanted int) bool {
	if s.Solve(wishes, seats, roles) == Impossible {
		return false
	}
	if wanted == Any || s.Left[wanted] < seats[wanted] {
		return true
	}
	// Their best casting lacks the role, so each is asked in turn to take it.
	seats[wanted]--
	for i := range wishes {
		s.others = append(append(s.others[:0], wishes[:i]...), wishes[i+1:]...)
		if seats[wanted] >= 0 && wishes[i][wanted] != Refused && s.Solve(s.others, seats, roles) < Impossible {
			return true
		}
	}
	return false
}

// makeRoom seats one more player by the cheapest chain of moves that ends in a free seat, and returns what that adds.
func (s *Solver) makeRoom(wishes []Wish, player, roles int) Cost {
	var price [playlist.MaxRoles]Cost // of having one more player in a role
	var mover [playlist.MaxRoles]int  // who that is
	for role := range roles {
		if price[role], mover[role] = Impossible, player; wishes[player][role] != Refused {
			price[role] = costOf(wishes[player][role])
		}
	}
	for cheaper := true; cheaper; {
		cheaper = false
		for i, from := range s.Roles {
			if from == Any || price[from] == Impossible {
				continue
			}
			freed := price[from] - costOf(wishes[i][from])
			for to, rank := range wishes[i][:roles] {
				if rank != Refused && freed+costOf(rank) < price[to] {
					price[to], mover[to], cheaper = freed+costOf(rank), i, true
				}
			}
		}
	}
	end, least := Any, Impossible
	for role := range roles {
		if s.Left[role] > 0 && price[role] < least {
			end, least = role, price[role]
		}
	}
	if end != Any {
		s.Left[end]--
	}
	for role := int8(end); role != Any; {
		who := mover[role]
		role, s.Roles[who] = s.Roles[who], role
	}
	return least
}

// Firsts counts players by their one first choice. Two of them can be added.
type Firsts uint64

// MaxFirsts is the most players that a Firsts can count.
const MaxFirsts = math.MaxUint8

// FirstsOf leaves out those who would take any role.
func FirstsOf(wishes []Wish) (firsts Firsts) {
	for i := range wishes {
		if role := slices.Index(wishes[i][:], 0); role >= 0 && !slices.Contains(wishes[i][role+1:], 0) {
			firsts += 1 << (8 * role)
		}
	}
	return firsts
}

// LeastCost is a lower bound, far quicker to find than a casting: whoever is one too many cannot have their first choice.
func (f Firsts) LeastCost(seats *Seats) (cost Cost) {
	for role := 0; f != 0; role, f = role+1, f>>8 {
		cost += secondChoice * Cost(max(int16(f&0xff)-seats[role], 0))
	}
	return cost
}
