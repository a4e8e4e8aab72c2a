package lifecycle

import (
	"cmp"
	"slices"

	"github.com/lineup-mm/lineup/internal/admission"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

// maxControls bounds a record that every new ticket reads.
const maxControls = 1000

// Controls returns what an operator has paused and drained.
func (w *World) Controls() *record.Controls { return load[record.Controls](w, controlsKey, write) }

// Pause stops matching in a playlist, or with no reason lets it go on.
func (w *World) Pause(playlistID, reason string) (*record.Controls, error) {
	controls := w.Controls()
	return controls, control(controls, &controls.Paused, playlistID, reason)
}

// Drain sends no more players to a region, or with no reason lets it take them again.
func (w *World) Drain(region, reason string) (*record.Controls, error) {
	controls := w.Controls()
	return controls, control(controls, &controls.Drained, region, reason)
}

func control(controls *record.Controls, reasons *map[string]string, id, reason string) error {
	switch {
	case (*reasons)[id] == reason:
		return nil
	case reason == "":
		delete(*reasons, id)
	case len(*reasons) >= maxControls:
		return apierror.Field("id", "there are %d of these already, which is the most", maxControls)
	case *reasons == nil:
		*reasons = map[string]string{id: reason}
	default:
		(*reasons)[id] = reason
	}
	controls.Revision++
	return nil
}

// ControlsApplied records that every ticket that was searching has been through ApplyControls since a revision.
func (w *World) ControlsApplied(revision uint64) {
	controls := w.Controls()
	controls.Applied = max(controls.Applied, revision)
}

// ApplyControls brings a searching ticket in line with the controls and the schedules, and tells its players of any change.
// A claim does so too, so a control holds from its commit on, before it has reached every ticket.
func (w *World) ApplyControls(t *record.Ticket) {
	controls := w.Controls()
	if t.State == lineupv1.Ticket_SEARCHING {
		w.leaveClosed(t)
	}
	if t.State != lineupv1.Ticket_SEARCHING {
		return
	}
	var notices []*lineupv1.TicketEvent
	notice := func(reason lineupv1.Reason, message, subject string) {
		if message == "" {
			reason = lineupv1.Reason_REOPENED
		}
		notices = append(notices, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_SEARCHING, Reason: reason, Message: message, Subject: subject})
	}
	for _, queue := range t.Queues {
		if reason := controls.Paused[queue.Playlist]; reason != queue.PausedBecause {
			queue.PausedBecause = reason
			notice(lineupv1.Reason_PLAYLIST_PAUSED, reason, queue.Playlist)
		}
	}
	drained := DrainedFor(controls, t.Players)
	for _, region := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(drained, t.DrainedRegions)))) {
		if slices.Contains(drained, region) != slices.Contains(t.DrainedRegions, region) {
			notice(lineupv1.Reason_REGION_DRAINED, controls.Drained[region], region)
		}
	}
	t.DrainedRegions = drained
	if len(notices) > 0 {
		w.renewCopy(t)
	}
	for _, event := range notices {
		w.tellTicket(t, event)
	}
}

// checkOpen refuses a search that could only wait for an operator or a schedule. Open has its entries that are not closed.
func (w *World) checkOpen(search Search, open []Entry) error {
	controls := w.Controls()
	if len(open) == 0 {
		return w.refuseClosed(search.Entries)
	}
	drained := DrainedFor(controls, search.Players)
	var pausedBecause, drainedBecause string
	for _, entry := range open {
		if reason, paused := controls.Paused[entry.Playlist.ID]; paused {
			pausedBecause = cmp.Or(pausedBecause, reason)
			continue
		}
		if len(drained) == 0 {
			return nil
		}
		if reaches, _ := admission.Reaches(entry.Playlist, ViewPlayers(search.Players), drained...); reaches {
			return nil
		}
		drainedBecause = controls.Drained[drained[0]]
	}
	if drainedBecause != "" {
		return RegionDrained.Errorf("%s", drainedBecause)
	}
	return PlaylistPaused.Errorf("%s", pausedBecause)
}

// Dismiss ends a live ticket on an operator's word, with no penalty. It reports whether there was one to end.
func (w *World) Dismiss(ticketID, reason string) bool {
	return w.dismiss(w.Ticket(ticketID), &lineupv1.TicketEvent{Reason: lineupv1.Reason_OPERATOR_CANCELLED, Message: reason})
}

// dismiss tells the other tickets of its match only that an operator stepped in: a stranger's ban is not their business.
func (w *World) dismiss(t *record.Ticket, event *lineupv1.TicketEvent) bool {
	if !Live(t) {
		return false
	}
	var m *record.Match
	if t.MatchId != "" {
		m = w.Match(t.MatchId)
	}
	w.endTicket(t, lineupv1.Ticket_CANCELLED, event)
	if offer := OfferOf(m, t.Id); offer != nil {
		w.carryOnWithout(m, offer, lineupv1.Reason_OPERATOR_CANCELLED)
	}
	return true
}
