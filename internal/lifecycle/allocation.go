package lifecycle

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// LeaseTime is how long work stays with a director that gives no sign of life.
const LeaseTime = 3 * time.Second

// ReleaseTime is how long giving a server back may take before it is tried again.
const ReleaseTime = 5 * time.Second

const (
	firstRetry = 100 * time.Millisecond
	maxRetry   = time.Second
	// The match's own region gets the allocator's whole timeout. Each other region gets this long.
	otherRegionTime = 2 * time.Second

	// How long players whose allocator failed stay out of that playlist, so that they are not prompted in a tight loop.
	firstNoServerHold = 5 * time.Second
	maxNoServerHold   = time.Minute

	maxReleaseRetry    = time.Minute
	maxReleaseFailures = 30
)

// Attempt is one try at finding a match's server. It is recorded before it is made.
type Attempt struct {
	// Match is as it was when the attempt began.
	Match *record.Match
	// Key is the same for each retry in one region, so that an allocator can answer with the same server.
	Key   string
	Lease string
	// Region is where it asks. A match in line moves there only if it gets a server.
	Region string
}

// Failure is how an attempt ended without a server.
type Failure uint8

// The failures, as package allocator has them.
const (
	NoneFree Failure = iota + 1
	TryAgain
	// Final is one that trying again in this region cannot mend.
	Final
)

// AttemptTime is what an attempt gets even if its region's time is nearly up, or ran out in an outage.
// It lets one server's time to answer run out, so that a silent one is noticed.
func AttemptTime(m *record.Match) time.Duration {
	return time.Duration(m.Rules.AnswerTimeout)*time.Microsecond + time.Second
}

func (w *World) beginAllocation(m *record.Match, deadline int64) {
	m.Allocation = &record.Allocation{Key: w.newID(), Deadline: deadline, NextAttemptAt: w.now}
}

// beginAttempt takes the lease on an allocation that is due, or whose last holder has gone quiet.
func (w *World) beginAttempt(m *record.Match) *Attempt {
	a := m.Allocation
	if m.State != lineupv1.Match_ALLOCATING || !w.reached(a.GetNextAttemptAt()) {
		return nil
	}
	a.Lease, a.NextAttemptAt = w.newID(), w.after(LeaseTime)
	a.Attempts++
	return &Attempt{Match: m, Key: a.Key, Lease: a.Lease, Region: regionOf(m, a)}
}

func regionOf(m *record.Match, a *record.Allocation) string { return cmp.Or(a.GetRegion(), m.Region) }

func holds(m *record.Match, attempt Attempt) bool {
	return m.State == lineupv1.Match_ALLOCATING && m.Allocation.GetLease() == attempt.Lease
}

// StillTrying renews an attempt's lease, if it still holds it.
func (w *World) StillTrying(attempt Attempt) {
	if m := w.Match(attempt.Match.Id); holds(m, attempt) {
		m.Allocation.NextAttemptAt = w.after(LeaseTime)
	}
}

// Allocated starts the match on a server if the attempt still holds the lease. Otherwise the server goes back.
// It returns the match's next work, leased to the caller.
func (w *World) Allocated(attempt Attempt, server *record.Server) Effects {
	// Naming the records that a start needs saves the round in which they would be found.
	for _, seat := range attempt.Match.Seats {
		w.Ticket(seat.TicketId)
		w.Player(seat.PlayerId)
	}
	spare := &record.Release{Key: attempt.Key, Region: attempt.Region, Server: server, DueAt: w.now}
	m := w.Match(attempt.Match.Id)
	if m.Id == "" {
		return Effects{Match: attempt.Match, Releases: []*record.Release{spare}}
	}
	a := m.Allocation
	switch {
	case holds(m, attempt):
		a.Server, a.Lease = server, ""
		w.releaseSpares(m, a)
		w.serve(m)
		w.start(m)
	case a.Key == attempt.Key && m.State == lineupv1.Match_ALLOCATING:
		// The attempt that holds the lease may come back with this very server.
		a.Spares = append(a.Spares, server)
	case a.Key == attempt.Key && a.Server != nil && a.Server.Id == server.Id:
	default:
		m.Releases = append(m.Releases, spare)
		unpark(m, attempt.Key)
	}
	return w.leaseEffects(m)
}

// NotAllocated records a failed attempt. With none free, the match waits in line. After any other failure it tries
// again, then in its other regions, and then is abandoned.
func (w *World) NotAllocated(attempt Attempt, failure Failure) {
	m := w.Match(attempt.Match.Id)
	a := m.Allocation
	if !holds(m, attempt) {
		// Its key may have been given back before it took a server whose name was then lost.
		if m.State == lineupv1.Match_ABANDONED || a != nil && a.Key != attempt.Key {
			m.Releases = append(m.Releases, &record.Release{Key: attempt.Key, Region: attempt.Region, DueAt: w.now})
			unpark(m, attempt.Key)
		}
		return
	}
	a.Lease = ""
	switch {
	case failure == NoneFree && w.foundNoneFree(m, attempt.Region):
		a.NextAttemptAt = 0
	case failure != Final && !w.reached(a.Deadline):
		// Jitter keeps matches that met contention together from retrying together.
		pause := doubling(firstRetry, maxRetry, a.Attempts-1).Microseconds()
		a.NextAttemptAt = min(w.now+pause/2+rand.New(w.random()).Int64N(pause), a.Deadline)
	default:
		w.giveUpRegion(m)
	}
}

// giveUpRegion leaves the region of the match's present allocation. With no other left, the match is abandoned.
func (w *World) giveUpRegion(m *record.Match) {
	region := regionOf(m, m.Allocation)
	m.OtherRegions = slices.DeleteFunc(m.OtherRegions, func(other string) bool { return other == region || w.Controls().Drained[other] != "" })
	if region == m.Region && len(m.OtherRegions) == 0 {
		w.abandonUnserved(m, lineupv1.Reason_NO_SERVER)
		return
	}
	w.release(m, m.Allocation)
	if region == m.Region {
		next := m.OtherRegions[0]
		m.OtherRegions = m.OtherRegions[1:]
		w.moveTo(m, next)
	}
	if m.Place != nil {
		w.turnTo(m, m.Region)
	} else {
		w.beginAllocation(m, w.now+min(otherRegionTime.Microseconds(), m.Rules.AllocationTimeout))
	}
}

// moveTo sends back any joiners, since they were chosen for the old region.
func (w *World) moveTo(m *record.Match, region string) {
	m.Region = region
	w.dropAllJoiners(m, lineupv1.Reason_SEAT_GONE)
	w.seatsChanged(m)
}

// release gives back whatever an allocation's key may have taken, even if no reply said so.
func (w *World) release(m *record.Match, a *record.Allocation) {
	if a.GetAttempts() == 0 || m.Rules.AllocatorType == string(playlist.NoAllocator) {
		return
	}
	region := regionOf(m, a)
	m.Releases = append(m.Releases, &record.Release{Key: a.Key, Region: region, Server: a.Server, Used: a.Server != nil, DueAt: w.now})
	if a.Lease != "" {
		// The attempt that is under way may yet take a server, and its director may die before it says so.
		m.Releases = append(m.Releases, &record.Release{Key: a.Key, Region: region, DueAt: max(a.Deadline, w.now) + AttemptTime(m).Microseconds()})
	}
	w.releaseSpares(m, a)
}

func (w *World) releaseSpares(m *record.Match, a *record.Allocation) {
	for _, spare := range a.Spares {
		if a.Server == nil || spare.Id != a.Server.Id {
			m.Releases = append(m.Releases, &record.Release{Key: a.Key, Region: regionOf(m, a), Server: spare, DueAt: w.now})
		}
	}
	a.Spares = nil
}

// Released records how giving an allocation back went. One that keeps failing is given up after some 25 minutes.
func (w *World) Released(matchID string, given *record.Release, failed bool) {
	m := w.Match(matchID)
	at := slices.IndexFunc(m.Releases, func(g *record.Release) bool { return proto.Equal(g, given) })
	switch {
	case at < 0:
	case failed && given.Failures < maxReleaseFailures:
		m.Releases[at].DueAt = w.after(doubling(time.Second, maxReleaseRetry, given.Failures))
		m.Releases[at].Failures++
	default:
		m.Releases = slices.Delete(m.Releases, at, at+1)
	}
}
