package lifecycle

import (
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// silentAt is when a match's server counts as dead, outages aside. It is zero while that would not matter:
// nobody more is to be sent there, and no other player could take over as host.
func silentAt(m *record.Match) int64 {
	hosted := m.Hosting != nil
	if m.State != lineupv1.Match_RUNNING || hosted && m.Hosting.Deadline != 0 || !hosted && !backfilling(m) {
		return 0
	}
	return m.HeardAt + m.Rules.SilentAfter
}

// Heard notes a sign of life from a match's server. It returns when to say so again, or zero if there is no need.
func (w *World) Heard(m *record.Match) time.Time {
	for _, seat := range m.Seats {
		if seat.State == lineupv1.Seat_ASSIGNED && seat.Deadline != 0 {
			seat.ServerWasUp = true
		}
	}
	if silentAt(m) == 0 {
		return time.Time{}
	}
	return w.noteLife(&m.HeardAt, m.Rules.SilentAfter)
}

// HeardHost is Heard for a static server's own stream, which speaks for all its matches.
func (w *World) HeardHost(host *record.Host, silentAfter time.Duration) time.Time {
	return w.noteLife(&host.HeardAt, silentAfter.Microseconds())
}

// noteLife writes only now and then, so that most calls cost no commit.
func (w *World) noteLife(heardAt *int64, silentAfter int64) time.Time {
	interval := silentAfter / 8
	if w.reached(*heardAt + interval) {
		*heardAt = w.now
	}
	return time.UnixMicro(*heardAt + interval)
}

func (w *World) checkServerAlive(m *record.Match) {
	if !w.reached(silentAt(m)) {
		return
	}
	if onStaticServer(m) {
		m.HeardAt = max(m.HeardAt, load[record.Host](w, HostKey(m.Allocation.Server.Id), peek).HeardAt)
	}
	switch deadline := w.excused(m.HeardAt, silentAt(m)); {
	case !w.reached(deadline):
		m.LookAgainAt = deadline
	case m.Hosting != nil:
		w.loseSilentHost(m)
	default:
		w.stopBackfill(m, lineupv1.Backfill_FAILED, lineupv1.Reason_SERVER_SILENT, lineupv1.Reason_SEAT_GONE)
	}
}
