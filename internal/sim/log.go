package sim

import (
	"time"

	"github.com/lineup-mm/lineup/mmf"
)

// fate is how a ticket's wait ended.
type fate uint8

const (
	matched fate = iota
	gaveUp
	timedOut
	declined
	stillWaiting
)

// What tickets are reported under when they have no first choice of role.
const anyRole, partyRole = "(any)", "(party)"

// log is what happened in a run. Its records hold no pointers, since a day of heavy traffic makes millions.
type log struct {
	tickets      []ticketRecord
	matches      []matchRecord
	latencies    []float64
	homes, roles names
	refused      Refused
	failedChecks int
	illegal      int
	firstIllegal string
}

type ticketRecord struct {
	endedAt, wait    time.Duration
	rating, spread   float32
	size, home, role int32
	fate             fate
}

type matchRecord struct {
	at                 time.Duration
	rated, actual      imbalance
	quality, winChance float64
	short              bool
}

// imbalance is how uneven a match is, by ratings or by true skill.
type imbalance struct{ spread, gap float64 }

// names numbers some names from 0.
type names map[string]int32

func (n names) number(name string) int32 {
	number, known := n[name]
	if !known {
		number = int32(len(n))
		n[name] = number
	}
	return number
}

func newLog() *log { return &log{homes: names{}, roles: names{}} }

func (l *log) ticket(e *entry, as fate, at time.Duration) {
	role := anyRole
	if players := e.Ticket.Players; len(players) > 1 {
		role = partyRole
	} else if len(players[0].Roles) > 0 {
		role = players[0].Roles[0]
	}
	l.tickets = append(l.tickets, ticketRecord{
		endedAt: at, wait: at - e.At, rating: float32(e.rating), spread: float32(e.spread), fate: as,
		size: int32(len(e.Ticket.Players)), home: l.homes.number(e.Home), role: l.roles.number(role),
	})
}

func (l *log) latency(pings []mmf.Ping, region string) {
	for _, ping := range pings {
		if ping.Region == region {
			l.latencies = append(l.latencies, ping.Millis)
		}
	}
}

func (l *log) refuse(reason error) {
	if l.illegal++; l.illegal == 1 {
		l.firstIllegal = reason.Error()
	}
}
