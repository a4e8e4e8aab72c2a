package frontend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/store"
)

func TestPlayersSeeAnOperatorsReason(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		const reason = "Back at <b>14:00</b>, 100%"
		waiting := r.queue("duel", "a")
		call[*lineupv1.Controls](r, via, backendKey, &lineupv1.PausePlaylistRequest{Id: "duel", Reason: reason})
		same(r, "the log's reason", fmt.Sprint(r.logged.LastEntry().Data["reason"]), reason)
		same(r, "a refusal", r.refused(via, r.token("b"), ticketFor("duel", "b"), "PLAYLIST_PAUSED").Message, reason)
		same(r, "the listing", call[*lineupv1.ListPlaylistsResponse](r, via, r.token("b"), &lineupv1.ListPlaylistsRequest{}).Playlists[0].PausedBecause, reason)

		r.step(func(w *lifecycle.World) { w.ApplyControls(w.Ticket(waiting)) })
		event := call[*lineupv1.Ticket](r, via, r.token("a"), &lineupv1.GetTicketRequest{Id: waiting}).LastEvent
		same(r, "the event", []string{event.Message, event.Searches[0].PausedBecause}, []string{reason, reason})
		explained := call[*lineupv1.Explanation](r, via, r.token("a"), &lineupv1.ExplainTicketRequest{Id: waiting}).Playlists[0]
		same(r, "the explanation", strings.Contains(explained.Summary, reason), true)

		call[*lineupv1.Controls](r, via, backendKey, &lineupv1.DrainRegionRequest{Id: "eu", Reason: reason})
		same(r, "a refusal", r.refused(via, r.token("b"), ticketFor("casual", "b"), "REGION_DRAINED").Message, reason)
		same(r, "the listing", call[*lineupv1.ListRegionsResponse](r, via, r.token("b"), &lineupv1.ListRegionsRequest{}).Regions[0].DrainedBecause, reason)

		cancelled := call[*lineupv1.CancelTicketsResponse](r, via, backendKey, &lineupv1.CancelTicketsRequest{Playlist: "duel", Reason: reason})
		same(r, "tickets cancelled", cancelled.Cancelled, 1)
		same(r, "the ending", call[*lineupv1.Ticket](r, via, r.token("a"), &lineupv1.GetTicketRequest{Id: waiting}).LastEvent.Message, reason)
	})
}

func TestABadControlIsRefused(t *testing.T) {
	r := newRig(t)
	r.changesNothing("bad controls", func() {
		r.refused(r.grpc, backendKey, &lineupv1.PausePlaylistRequest{Id: "duel"}, "INVALID_FIELD")
		r.refused(r.grpc, backendKey, &lineupv1.PausePlaylistRequest{Id: "dual", Reason: "x"}, "UNKNOWN_PLAYLIST")
		r.refused(r.grpc, backendKey, &lineupv1.ResumePlaylistRequest{Id: "dual"}, "UNKNOWN_PLAYLIST")
		r.refused(r.grpc, backendKey, &lineupv1.DrainRegionRequest{Id: "mars", Reason: "x"}, "INVALID_FIELD")
		r.refused(r.grpc, backendKey, &lineupv1.CancelTicketsRequest{Reason: "x"}, "INVALID_FIELD")
		r.refused(r.grpc, backendKey, &lineupv1.CancelTicketsRequest{Playlist: "duel", TicketIds: []string{"t"}, Reason: "x"}, "INVALID_FIELD")
	})
}

func TestPastItsCapacityOnlyNewTicketsAreRefused(t *testing.T) {
	for cause, fill := range map[string]func(r *rig) store.Txn{
		"behind": func(r *rig) store.Txn { return r.entries(lifecycle.DueIndex, maxOverdue+1) },
		"full":   func(r *rig) store.Txn { return r.entries(lifecycle.CopyIndex, 3) },
	} {
		r := newRig(t, func(f *Frontend) { f.capacity.maxWaiting = 3 })
		taken := ticketFor("duel", "a")
		taken.RequestId = "1"
		id := call[*lineupv1.Ticket](r, r.http, backendKey, taken).Id

		txn := fill(r)
		_, err := r.options.Runner.Partition().Commit(r.Context(), txn)
		r.check(err)
		r.eventually("the frontend notices", func() bool { return r.capacity.cause.Load() != nil })
		refused := r.refused(r.http, backendKey, ticketFor("duel", "b"), "OVERLOADED")
		same(r, "the cause and the hint", []bool{strings.Contains(refused.Message, cause), refused.Metadata["retry_after"] != ""}, []bool{true, true})
		same(r, "a retry of a ticket that was taken", call[*lineupv1.Ticket](r, r.http, backendKey, taken).Id, id)

		_, err = r.options.Runner.Partition().Commit(r.Context(), store.Txn{Version: store.NewVersion(), Unindex: txn.Index})
		r.check(err)
		r.eventually("the frontend notices", func() bool { return r.capacity.cause.Load() == nil })
		r.queue("duel", "b")
	}
}

// entries adds so many to an index, under a time that has passed.
func (r *rig) entries(index string, count int) store.Txn {
	txn := store.Txn{Version: store.NewVersion()}
	for n := range count {
		entry := store.Entry{Member: fmt.Sprint("t/", n), Score: float64(r.clock.Now().Add(-time.Minute).UnixMicro())}
		txn.Index = append(txn.Index, store.IndexChange{Index: index, Entry: entry})
	}
	return txn
}

func TestOneFrontendMakesOnlySoManyTicketsAtOnce(t *testing.T) {
	var c capacity
	var leave func()
	for n := range maxQueueing + 1 {
		var err error
		if leave, err = c.admit(); overloaded.Matches(err) != (n == maxQueueing) {
			t.Fatalf("ticket %d got %v", n+1, err)
		}
	}
	leave() // The one that was refused.
	leave() // One that was not.
	if _, err := c.admit(); err != nil {
		t.Errorf("once there is room again: %v", err)
	}
}
