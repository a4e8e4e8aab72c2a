package lifecycle

// Measure is something that a step did which an operator would count.
type Measure struct {
	Kind     MeasureKind
	Playlist string
	// Detail is a state or a reason, by its name.
	Detail string
	Value  float64
}

// MeasureKind says what a Measure's other fields mean.
type MeasureKind uint8

// The kinds of measure.
const (
	// Waited is a ticket that was assigned. The value is its seconds from queueing to finding its match.
	Waited MeasureKind = iota + 1
	// Started is a match that began. The value is its quality.
	Started
	// Declined is a player at fault for a match that they did not play. The detail is the reason.
	Declined
	// TicketEnded has no playlist. The detail is the state.
	TicketEnded
	// Abandoned is a match that fell through. The detail is the reason.
	Abandoned
	// Backfilled has the number of players sent as its value.
	Backfilled
	// BackfillEnded has the state as its detail.
	BackfillEnded
)

// Measures returns what the step did. They count only if it is committed.
func (w *World) Measures() []Measure { return w.measures }

func (w *World) measure(m Measure) { w.measures = append(w.measures, m) }
