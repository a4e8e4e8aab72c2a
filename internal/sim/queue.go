package sim

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/sim/traffic"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
	"github.com/lineup-mm/lineup/mmf/seating"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

const never = time.Duration(math.MaxInt64)

// entry is a ticket in one playlist's queue.
type entry struct {
	traffic.Arrival
	*search
	run    *run
	rating float64
	// spread is that of its match.
	spread float64
	ended  bool
}

// search is what a ticket's entries share.
type search struct {
	entries []*entry
	// leavesAt is when it ends as leavesAs, unless it is matched first.
	leavesAt time.Duration
	leavesAs fate
	// heldUntil is the end of a ready check that is going to fail.
	heldUntil time.Duration
}

// arrive puts a ticket in each of its playlists that admits it. It lasts for the longest of their timeouts.
func (w *world) arrive(arrival traffic.Arrival) {
	s, timeout := &search{leavesAt: never}, time.Duration(0)
	busy := slices.ContainsFunc(w.runs, func(r *run) bool { return r.careers.busy(arrival.Ticket) })
	for _, r := range w.runs {
		if (arrival.Playlists == nil || slices.Contains(arrival.Playlists, r.Playlist.ID)) && r.enqueue(arrival, s, busy) {
			timeout = max(timeout, cmp.Or(r.Playlist.Timeout, never))
		}
	}
	if arrival.Patience > 0 {
		s.leavesAt, s.leavesAs = arrival.At+arrival.Patience, gaveUp
	}
	if timeout < s.leavesAt-arrival.At {
		s.leavesAt, s.leavesAs = arrival.At+timeout, timedOut
	}
}

func (r *run) enqueue(arrival traffic.Arrival, s *search, busy bool) (admitted bool) {
	// This comes first, as in the frontend, so that players who never get in have no career to count.
	if refusal := admission.Unrated([]*playlist.Playlist{r.Playlist}, arrival.Ticket); refusal != nil {
		r.log.refused.add(refusal)
		return false
	}
	if busy {
		r.log.refused.AlreadyQueued++
		return false
	}
	ticket := r.careers.queue(arrival)
	if refusal := admission.Rated(r.Playlist, ticket); refusal != nil {
		r.log.refused.add(refusal)
		return false
	}
	arrival.Ticket = ticket
	e := &entry{Arrival: arrival, search: s, run: r, rating: rules.Rating(r.Playlist, ticket)}
	r.careers.hold(e)
	r.gauge.arrive(ticket)
	r.queue, r.entries[ticket], s.entries = append(r.queue, e), e, append(s.entries, e)
	return true
}

// sweep drops the tickets that have left, and makes a pool of those that are searching.
func (r *run) sweep() (players int, longestWait time.Duration) {
	r.pool = r.pool[:0]
	r.queue = slices.DeleteFunc(r.queue, func(e *entry) bool {
		switch {
		case e.ended, e.heldUntil > r.now:
		case e.leavesAt <= r.now:
			r.end(e, e.leavesAs, max(e.leavesAt, e.heldUntil))
		default:
			r.pool = append(r.pool, e.Ticket)
			players, longestWait = players+len(e.Ticket.Players), max(longestWait, r.now-e.At)
		}
		return e.ended
	})
	return players, longestWait
}

func (r *run) end(e *entry, as fate, at time.Duration) {
	e.ended = true
	delete(r.entries, e.Ticket)
	r.log.ticket(e, as, at)
	r.gauge.depart(e.Ticket, at-e.At)
}

// everybodyAccepts runs the ready check. The first player to decline takes their ticket out of the queue,
// at some moment before the deadline, and until then the others cannot be matched.
func (r *run) everybodyAccepts(sides [][]*entry) bool {
	chance, timeout := r.Traffic.Population.Decline, r.Playlist.Accept.Timeout
	if chance == 0 || timeout == 0 {
		return true
	}
	var culprit *entry
	failsAt, entries := never, slices.Concat(sides...)
	for _, e := range entries {
		for range e.Ticket.Players {
			if r.answers.Float64() >= chance {
				continue
			}
			if at := r.now + 1 + time.Duration(r.answers.Int64N(int64(timeout))); at < failsAt {
				culprit, failsAt = e, at
			}
		}
	}
	if culprit == nil {
		return true
	}
	for _, e := range entries {
		e.heldUntil = failsAt
	}
	culprit.leavesAt, culprit.leavesAs = failsAt, declined
	r.log.failedChecks++
	return false
}

// start measures a match itself, and takes no function's word for its quality.
func (r *run) start(proposal mmf.Proposal, sides [][]*entry) {
	rated, _ := weigh(sides, func(e *entry) float64 { return e.rating })
	actual, strengths := weigh(sides, (*entry).meanSkill)
	players := 0
	for _, side := range sides {
		for _, e := range side {
			for _, player := range e.Ticket.Players {
				r.log.latency(player.Latency, proposal.Region, r.now)
			}
			players += len(e.Ticket.Players)
			e.spread = rated.spread
			r.end(e, matched, r.now)
			for _, twin := range e.entries {
				if twin != e {
					twin.run.end(twin, matchedElsewhere, r.now)
				}
			}
		}
	}
	r.log.match(matchRecord{
		at: r.now, rated: rated, actual: actual,
		quality: seating.Quality(r.Playlist, proposal.Sides), short: players < r.seats,
		winChance: glicko2.WinChance(glicko2.Strength{Rating: actual.gap}, glicko2.Strength{}),
	})
	r.careers.play(sides, strengths, r.now, players == r.seats || isFair(r.Playlist, proposal))
}

// isFair reports whether a match's result would be rated.
func isFair(p *playlist.Playlist, proposal mmf.Proposal) bool {
	var teams []result.Turnout
	for _, side := range p.Sides() {
		if i := slices.IndexFunc(proposal.Sides, func(own mmf.Side) bool { return own.Name == side.Name }); i >= 0 {
			people := rules.Headcount(mmf.OpenSide{Tickets: proposal.Sides[i].Tickets})
			teams = append(teams, result.Turnout{Seats: side.Size, People: people, Bots: proposal.Sides[i].Bots > 0})
		}
	}
	return result.UnratedReason(teams) == ""
}

// weigh measures a match by some value of its tickets. A side's mean counts each ticket once for each of its players.
func weigh(sides [][]*entry, value func(*entry) float64) (_ imbalance, means []float64) {
	lowest, highest := math.Inf(1), math.Inf(-1)
	means = make([]float64, len(sides))
	for i, side := range sides {
		players := 0.0
		for _, e := range side {
			own, size := value(e), float64(len(e.Ticket.Players))
			lowest, highest = min(lowest, own), max(highest, own)
			means[i] += own * size
			players += size
		}
		means[i] /= players
	}
	return imbalance{spread: highest - lowest, gap: slices.Max(means) - slices.Min(means)}, means
}

func (e *entry) meanSkill() float64 {
	sum := 0.0
	for _, truth := range e.Truths {
		sum += truth.Skill
	}
	return sum / float64(len(e.Truths))
}
