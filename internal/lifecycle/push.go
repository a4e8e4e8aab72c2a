package lifecycle

import (
	"google.golang.org/protobuf/proto"

	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// The push of the feed is a cursor that moves only over events that were delivered, or that the feed no longer has.
// Every call begins at a cursor that was stored, so even one from a director that has lost the lead can only repeat
// events. It never brings one ahead of its turn.

// MaxPushAge is how long the feed keeps an event for the push. An erasure must still be known when it is read.
const MaxPushAge = erasureMemory / 2

// PushCursor returns how far the feed has been pushed. It is blank until a push begins.
func (w *World) PushCursor() *record.Push { return load[record.Push](w, pushKey, peek) }

// SkipPushTo moves the cursor over events that the feed no longer has, and returns it and how many those were.
// A push that only now begins has missed nothing.
func (w *World) SkipPushTo(gone uint64) (cursor *record.Push, dropped uint64) {
	cursor = load[record.Push](w, pushKey, write)
	if cursor.BeganAt == 0 {
		cursor.BeganAt, cursor.Through = w.now, gone
	}
	dropped = max(gone, cursor.Through) - cursor.Through
	cursor.Through, cursor.Missed = cursor.Through+dropped, cursor.Missed+dropped
	return cursor, dropped
}

// Pushed records a delivery that began at a cursor, unless that has moved meanwhile.
func (w *World) Pushed(from *record.Push, through uint64) {
	if cursor := load[record.Push](w, pushKey, write); proto.Equal(cursor, from) {
		cursor.Through, cursor.Missed = through, 0
	}
}

// ForgetPush deletes the cursor, so that a later push does not count the time between as a loss.
func (w *World) ForgetPush() { load[record.Push](w, pushKey, write).Reset() }
