package lifecycle

import (
	"cmp"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// A seat's attendance is all that fillResult knows of its player. It stops changing at a match's end or first result,
// so a result is filled in the same on every repeat.
//
// Queueing again is not noted. A player can do that from the score screen, or to shed the weight of a loss while they play on.

// playStoppedAt is zero while attendance is still kept.
func playStoppedAt(m *record.Match) int64 { return earliest(m.FirstResultAt, m.EndedAt) }

// attendance returns the record to change, or nil if it is closed or was never kept.
func attendance(m *record.Match, seat *record.Seat) *record.Attendance {
	if playStoppedAt(m) != 0 {
		return nil
	}
	return seat.Attendance
}

func (w *World) noteSent(m *record.Match, seat *record.Seat) {
	if seat.Attendance = (&record.Attendance{SentAt: w.now}); playStoppedAt(m) != 0 {
		seat.Attendance = &record.Attendance{TooLate: true}
	}
}

func (w *World) noteCame(m *record.Match, seat *record.Seat) {
	a := attendance(m, seat)
	if a == nil {
		if seat.Attendance != nil && seat.Attendance.CameAt == 0 {
			seat.Attendance.TooLate = true
		}
		return
	}
	if a.CameAt != 0 && a.GoneAt != 0 {
		a.Away += max(w.now-a.GoneAt, 0)
	}
	a.CameAt, a.GoneAt = cmp.Or(a.CameAt, w.now), 0
	if m.ReportsJoins {
		m.FirstJoinAt = cmp.Or(m.FirstJoinAt, w.now)
	}
}

func (w *World) noteGone(m *record.Match, seat *record.Seat) {
	if a := attendance(m, seat); a != nil {
		a.GoneAt = cmp.Or(a.GoneAt, w.now)
	}
}

func noteNoShow(m *record.Match, seat *record.Seat) {
	if a := attendance(m, seat); a != nil {
		a.NoShow = true
	}
}
