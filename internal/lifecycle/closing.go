package lifecycle

import (
	"slices"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// A playlist's schedule is stored nowhere. Each step asks the config that it has about its own instant, so a closing
// needs no commit to take hold, and an edit to the schedule holds as soon as it is read.

func (w *World) closed(playlistID string) bool {
	p := w.playlist(playlistID)
	return p != nil && !p.Schedule.Open(w.inputs.Now)
}

// LeavePlaylist takes a searching ticket out of a playlist that was removed, and ends it if that was its last.
func (w *World) LeavePlaylist(ticketID, playlistID string) {
	if t := w.Ticket(ticketID); t.State == lineupv1.Ticket_SEARCHING && QueueOf(t, playlistID) != nil {
		w.leavePlaylists(t, []string{playlistID}, &lineupv1.TicketEvent{Reason: lineupv1.Reason_PLAYLIST_REMOVED})
	}
}

// leaveClosed takes a searching ticket out of its playlists that are closed, and tells its players.
func (w *World) leaveClosed(t *record.Ticket) {
	var closed []string
	for _, queue := range t.Queues {
		if w.closed(queue.Playlist) {
			closed = append(closed, queue.Playlist)
		}
	}
	if len(closed) == 0 {
		return
	}
	w.leavePlaylists(t, closed, &lineupv1.TicketEvent{Reason: lineupv1.Reason_PLAYLIST_CLOSED, Subject: closed[0]})
	if !Live(t) {
		return
	}
	for _, id := range closed {
		w.tellTicket(t, &lineupv1.TicketEvent{Step: lineupv1.TicketEvent_SEARCHING, Reason: lineupv1.Reason_PLAYLIST_CLOSED, Subject: id})
	}
}

// leavePlaylists takes a ticket out of some of its playlists. If those are all, it ends with the event, at no penalty.
func (w *World) leavePlaylists(t *record.Ticket, ids []string, ending *lineupv1.TicketEvent) {
	if len(ids) == len(t.Queues) {
		w.endTicket(t, lineupv1.Ticket_FAILED, ending)
		return
	}
	for _, id := range ids {
		t.LeftQueues = append(t.LeftQueues, QueueOf(t, id))
	}
	t.Queues = slices.DeleteFunc(t.Queues, func(queue *record.Queue) bool { return slices.Contains(ids, queue.Playlist) })
	w.renewCopy(t)
}

// AskedFor reports whether a ticket was made for just these playlists, whichever of them it has left since.
func AskedFor(t *record.Ticket, playlistIDs []string) bool {
	var own []string
	for _, queue := range slices.Concat(t.Queues, t.LeftQueues) {
		own = append(own, queue.Playlist)
	}
	slices.Sort(own)
	return slices.Equal(own, slices.Sorted(slices.Values(playlistIDs)))
}

// refuseClosed names the first to open of some playlists that are all closed.
func (w *World) refuseClosed(entries []Entry) error {
	id, first := entries[0].Playlist.ID, time.Time{}
	for _, entry := range entries {
		opens := w.playlist(entry.Playlist.ID).Schedule.OpensAt(w.inputs.Now)
		if !opens.IsZero() && (first.IsZero() || opens.Before(first)) {
			id, first = entry.Playlist.ID, opens
		}
	}
	if first.IsZero() {
		return PlaylistClosed.Errorf("playlist %q is closed, and is not due to open again", id).With("playlist", id)
	}
	opensAt := first.UTC().Format(time.RFC3339)
	return PlaylistClosed.Errorf("playlist %q is closed until %s", id, opensAt).With("playlist", id).With("opens_at", opensAt)
}
