package lifecycle

import (
	"maps"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/mmf/rules"
)

func backfilling(m *record.Match) bool {
	state := m.Backfill.GetState()
	return state == lineupv1.Backfill_SEARCHING || state == lineupv1.Backfill_PAUSED
}

// StartBackfill looks for more players for a running match. Seats is for CUSTOM: how many to add to each side.
// A repeat of the request that started the newest backfill changes nothing, since that one may have completed already.
func (w *World) StartBackfill(matchID, requestID string, strategy lineupv1.Backfill_Strategy, seats map[string]uint32) (*record.Match, error) {
	if m := w.Match(matchID); requestID != "" && m.Backfill.GetRequestId() == requestID {
		return m, nil
	}
	m, err := w.running(matchID, "backfill it")
	if err != nil {
		return nil, err
	}
	if m.Private != nil {
		return nil, MatchIsPrivate.Errorf("match %q is private, and takes no backfill", m.Id)
	}
	if backfilling(m) {
		return nil, BackfillExists.Errorf("match %q has a live backfill; cancel that one first", m.Id)
	}
	if err := checkBackfill(m, strategy, seats); err != nil {
		return nil, err
	}
	m.HeardAt = w.now
	w.beginBackfill(m, strategy, maps.Clone(seats))
	m.Backfill.RequestId = requestID
	return m, nil
}

func checkBackfill(m *record.Match, strategy lineupv1.Backfill_Strategy, seats map[string]uint32) error {
	switch {
	case strategy == lineupv1.Backfill_MAX_POSSIBLE && len(seats) > 0:
		return apierror.Field("seats", "is only for the strategy CUSTOM")
	case strategy == lineupv1.Backfill_MAX_POSSIBLE:
		return nil
	case strategy != lineupv1.Backfill_CUSTOM:
		return apierror.Field("strategy", "must be MAX_POSSIBLE or CUSTOM")
	}
	heads, asked := headcounts(m, m.Seats, Occupied), false
	for _, name := range slices.Sorted(maps.Keys(seats)) {
		i := sideIndex(m, name)
		if i < 0 {
			return apierror.Field("seats", "match %q has no team %.130q", m.Id, name)
		}
		if free := m.Sides[i].Size - uint32(heads[i]); seats[name] > free {
			return apierror.Field("seats", "team %q has %d free seats, not %d", name, free, seats[name])
		}
		asked = asked || seats[name] > 0
	}
	if !asked {
		return apierror.Field("seats", "must ask for at least one player")
	}
	return nil
}

func (w *World) beginBackfill(m *record.Match, strategy lineupv1.Backfill_Strategy, seats map[string]uint32) {
	m.Backfill = &record.Backfill{Strategy: strategy, StartedAt: w.now, Remaining: seats}
	w.restateBackfill(m)
	w.reviseBackfillObject(m)
}

// CancelBackfill stops a match's backfill. Joiners who have not been sent go back to their places.
func (w *World) CancelBackfill(matchID string) (*record.Match, error) {
	m := w.Match(matchID)
	switch {
	case m.Id == "":
		return nil, NoMatch(matchID)
	case m.Backfill == nil:
		return nil, NoBackfill.Errorf("match %q has had no backfill", m.Id)
	}
	w.stopBackfill(m, lineupv1.Backfill_CANCELLED, lineupv1.Reason_BACKFILL_CANCELLED, lineupv1.Reason_SEAT_GONE)
	return m, nil
}

// stopBackfill ends a backfill if it is live. The joiners are given their own reason.
func (w *World) stopBackfill(m *record.Match, state lineupv1.Backfill_State, reason, joinersReason lineupv1.Reason) {
	if backfilling(m) {
		w.dropAllJoiners(m, joinersReason)
		w.setBackfill(m, state, reason)
		w.reviseBackfillObject(m)
	}
}

// restateBackfill derives a live backfill's state from the seats. Joiners count only once they are sent.
func (w *World) restateBackfill(m *record.Match) {
	room := vacancies(m, seated)
	m.Backfill.Rule = w.ruleAgainstGrowth(room)
	switch was, wants := m.Backfill, slices.ContainsFunc(room.wanted, func(n int) bool { return n > 0 }); {
	case !wants && was.Strategy == lineupv1.Backfill_CUSTOM:
		w.setBackfill(m, lineupv1.Backfill_COMPLETED, lineupv1.Reason_SEATS_FILLED)
	case !wants:
		w.setBackfill(m, lineupv1.Backfill_PAUSED, lineupv1.Reason_SEATS_FILLED)
	case was.Rule != "":
		w.setBackfill(m, lineupv1.Backfill_SEARCHING, lineupv1.Reason_WOULD_BREAK_RULE)
	case !rules.CanGrow(room.outline()):
		w.setBackfill(m, lineupv1.Backfill_SEARCHING, lineupv1.Reason_WOULD_BE_UNEVEN)
	case was.State == lineupv1.Backfill_STATE_UNSPECIFIED:
		w.setBackfill(m, lineupv1.Backfill_SEARCHING, lineupv1.Reason_BACKFILL_STARTED)
	case was.Reason != lineupv1.Reason_BACKFILL_STARTED:
		w.setBackfill(m, lineupv1.Backfill_SEARCHING, lineupv1.Reason_SEATS_OPEN)
	}
}

func (w *World) setBackfill(m *record.Match, state lineupv1.Backfill_State, reason lineupv1.Reason) {
	if b := m.Backfill; b.State != state || b.Reason != reason {
		if b.State == lineupv1.Backfill_PAUSED && state == lineupv1.Backfill_SEARCHING {
			b.StartedAt = w.now // limits widen only while there is a seat to fill
		}
		b.State, b.Reason = state, reason
		if !backfilling(m) {
			w.measure(Measure{Kind: BackfillEnded, Playlist: m.Playlist, Detail: state.String()})
		}
		w.tellMatch(m, &lineupv1.MatchEvent{Step: lineupv1.MatchEvent_BACKFILL, Reason: reason, Backfill: ShowBackfill(m)})
	}
}

// ShowBackfill returns a match's newest backfill as the API shows it, or nil.
func ShowBackfill(m *record.Match) *lineupv1.Backfill {
	b := m.Backfill
	if b == nil {
		return nil
	}
	shown := &lineupv1.Backfill{State: b.State, Strategy: b.Strategy, Reason: b.Reason, Seats: map[string]uint32{}}
	if b.Reason == lineupv1.Reason_WOULD_BREAK_RULE {
		shown.Message = "nobody can be added to these seats without breaking the rule " + b.Rule
	}
	for i, wanted := range vacancies(m, seated).wanted {
		if wanted > 0 && backfilling(m) {
			shown.Seats[m.Sides[i].Name] = uint32(wanted)
		}
	}
	return shown
}
