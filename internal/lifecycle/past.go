package lifecycle

import (
	"fmt"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// What ends is appended to the BacklogLog in the commit that ends it, so no kill can lose it or add it twice, and no step
// waits for the archive. The store says whether there is an archive, so a process that was not told of it loses nothing.

func (w *World) keeping() *record.Keeping { return load[record.Keeping](w, KeepingKey, read) }

// Archived reports whether the deployment has an archive.
func (w *World) Archived() bool { return w.keeping().Archive }

// SetArchived says whether the deployment has an archive from now on.
func (w *World) SetArchived(archived bool) {
	load[record.Keeping](w, KeepingKey, write).Archive = archived
}

func (w *World) archive(past *record.Past) {
	if w.Archived() {
		past.At = w.now
		w.appendTo(BacklogLog, past)
	}
}

func (w *World) archiveMatch(m *record.Match) {
	if w.Archived() {
		w.archive(&record.Past{Kind: &record.Past_Match{Match: withoutErased(w, m, m.Id, m.CreatedAt)}})
	}
}

func (w *World) archiveTicket(t *record.Ticket, last *lineupv1.TicketEvent) {
	w.archive(&record.Past{Kind: &record.Past_Ticket{Ticket: &record.Ticket{
		Id: t.Id, State: t.State, QueuedAt: t.QueuedAt, Players: t.Players, Queues: slices.Concat(t.Queues, t.LeftQueues), PartyId: t.PartyId, Private: t.Private,
		Events: []*lineupv1.TicketEvent{{At: last.At, Reason: last.Reason, Message: last.Message, MatchId: last.MatchId, AtFault: last.AtFault}},
	}}})
}

// MaxReason is the most bytes in the reason for an operator's act.
const MaxReason = 256

// Acted records what an operator did.
func (w *World) Acted(act *lineupv1.Act) {
	act.Id, act.At = w.newID(), Timestamp(w.now)
	w.archive(&record.Past{Kind: &record.Past_Act{Act: act}})
}

// SettingRating returns the act of setting a rating, with the values that were given.
func SettingRating(request *lineupv1.SetRatingRequest) *lineupv1.Act {
	details := map[string]string{}
	for name, value := range map[string]*float64{"rating": request.Rating, "deviation": request.Deviation, "volatility": request.Volatility} {
		if value != nil {
			details[name] = fmt.Sprint(*value)
		}
	}
	if request.Games != nil {
		details["games"] = fmt.Sprint(*request.Games)
	}
	return &lineupv1.Act{Action: lineupv1.Act_SET_RATING, Playlist: request.Playlist, PlayerId: request.PlayerId, Reason: request.Reason, Details: details}
}
