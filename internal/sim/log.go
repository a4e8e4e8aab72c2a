package sim

import (
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/mmf"
)

// fate is how a ticket's wait ended.
type fate uint8

const (
	matched fate = iota
	matchedElsewhere
	gaveUp
	timedOut
	declined
	stillWaiting
)

// What tickets are reported under when they have no first choice of role.
const anyRole, partyRole = "(any)", "(party)"

// log sums up what happens in a run. It keeps nothing for each ticket or match, since a day of heavy traffic makes millions.
type log struct {
	all            tallying
	byBand, bySize groups[int]
	byHome, byRole groups[string]
	// bands are the edges between rating bands.
	bands    []float64
	timeline timeline

	duration    time.Duration
	slices      RunSlices
	slicedWaits [SliceCount]distribution

	spreads, trueSpreads, winChances, latencies distribution
	// These are sums over the matches.
	gaps, trueGaps, qualities float64
	shortHanded               int

	refused      Refused
	failedChecks int
	illegal      int
	firstIllegal string
}

type matchRecord struct {
	at                 time.Duration
	rated, actual      imbalance
	quality, winChance float64
	short              bool
}

// imbalance is how uneven a match is, by ratings or by true skill.
type imbalance struct{ spread, gap float64 }

func newLog(t traffic.Traffic) *log {
	return &log{
		byBand: groups[int]{}, bySize: groups[int]{}, byHome: groups[string]{}, byRole: groups[string]{},
		bands: newBands(t.Skill()), timeline: newTimeline(t), duration: t.Duration,
	}
}

func (l *log) ticket(e *entry, as fate, at time.Duration) {
	role := anyRole
	if players := e.Ticket.Players; len(players) > 1 {
		role = partyRole
	} else if len(players[0].Roles) > 0 {
		role = players[0].Roles[0]
	}
	band, onEdge := slices.BinarySearch(l.bands, e.rating)
	if onEdge {
		band++
	}
	slice, wait := l.slice(e.At), (at - e.At).Seconds()
	l.slicedWaits[slice].add(wait)
	for _, t := range [...]*tallying{&l.all, l.byBand.of(band), l.bySize.of(len(e.Ticket.Players)), l.byHome.of(e.Home), l.byRole.of(role)} {
		t.add(as, slice, wait, e.spread)
	}
	l.timeline.ticket(e.At, at)
}

func (l *log) match(m matchRecord) {
	l.spreads.add(m.rated.spread)
	l.trueSpreads.add(m.actual.spread)
	l.winChances.add(m.winChance)
	l.slices.Spread.add(l.slice(m.at), m.rated.spread)
	l.slices.WinChance.add(l.slice(m.at), m.winChance)
	l.gaps += m.rated.gap
	l.trueGaps += m.actual.gap
	l.qualities += m.quality
	if m.short {
		l.shortHanded++
	}
	l.timeline.match(m.at, m.rated.spread)
}

func (l *log) latency(pings []mmf.Ping, region string, at time.Duration) {
	for _, ping := range pings {
		if ping.Region == region {
			l.latencies.add(ping.Millis)
			l.slices.Latency.add(l.slice(at), ping.Millis)
		}
	}
}

func (l *log) refuse(reason error) {
	if l.illegal++; l.illegal == 1 {
		l.firstIllegal = reason.Error()
	}
}
