package archive_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/archive"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

// readerOf returns a reader of a new archive that has taken some entries.
func readerOf(t *testing.T, url string, entries []*record.Past) *archive.Reader {
	t.Helper()
	var txn store.Txn
	for _, entry := range entries {
		value, err := proto.Marshal(entry)
		if err != nil {
			t.Fatal(err)
		}
		txn.Append = append(txn.Append, store.Append{Log: lifecycle.BacklogLog, Value: value})
	}
	backlog := storetest.Bolt(t).Partition(lifecycle.Partition)
	_, err := backlog.Commit(t.Context(), txn)
	if err := errors.Join(err, archivetest.Open(t, url).Drain(t.Context(), backlog)); err != nil {
		t.Fatal(err)
	}
	reader, err := archive.OpenReader(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	return reader
}

func TestReaderOfASpan(t *testing.T) {
	archivetest.Each(t, func(t *testing.T, newURL func(testing.TB) string) {
		t.Run("only the results that count", func(t *testing.T) { readOnlyResultsThatCount(t, newURL(t)) })
		t.Run("whole parties over many stretches", func(t *testing.T) { readWholeParties(t, newURL(t)) })
	})
}

func readOnlyResultsThatCount(t *testing.T, url string) {
	filed := func(at int64, playlist, id string, revision uint32, rated bool) *record.Past {
		outcome := &lineupv1.RateResultResponse{Playlist: playlist, MatchId: id, Revision: revision, Rated: rated}
		return &record.Past{At: at, Kind: &record.Past_Result{Result: &lineupv1.MatchResult{Outcome: outcome}}}
	}
	voided := func(id string) *record.Past {
		void := &lineupv1.Correction{Kind: lineupv1.Correction_VOID, Playlist: "duel", MatchId: id, At: lifecycle.Timestamp(50)}
		return &record.Past{At: 50, Kind: &record.Past_Correction{Correction: void}}
	}
	reader := readerOf(t, url, []*record.Past{
		filed(9, "duel", "early", 0, true), filed(10, "duel", "plain", 0, true), filed(11, "other", "plain", 0, true),
		filed(12, "duel", "unrated", 0, false), filed(13, "duel", "voided", 0, true), filed(14, "duel", "corrected", 0, true),
		filed(19, "duel", "its void is lost", 0, true), filed(20, "duel", "late", 0, true),
		voided("voided"), voided("corrected"), filed(60, "duel", "corrected", 1, true), filed(61, "duel", "its void is lost", 1, true),
	})
	var got []string
	span := archive.Span{Playlists: []string{"duel"}, Since: time.UnixMicro(10), Until: time.UnixMicro(20)}
	err := reader.Results(t.Context(), span, func(at time.Time, r *lineupv1.MatchResult) error {
		got = append(got, fmt.Sprintf("%d %s %d", at.UnixMicro(), r.Outcome.MatchId, r.Outcome.Revision))
		return nil
	})
	if want := []string{"10 plain 0", "14 corrected 1", "19 its void is lost 1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func readWholeParties(t *testing.T, url string) {
	var entries []*record.Past
	var want, got []string
	for i := range 700 {
		ticket := &record.Ticket{
			Id: fmt.Sprintf("t%03d", i), QueuedAt: 1, Players: []*lineupv1.Player{{Id: "a"}, {Id: "b"}, {Id: "c"}}, Events: []*lineupv1.TicketEvent{{}},
			Queues: []*record.Queue{
				{Playlist: "other", Standings: []*record.Standing{{}, {}, {}}},
				{Playlist: "trios", Standings: []*record.Standing{{Rating: 1}, {Rating: 2}, {Rating: 3}}},
			},
		}
		entries = append(entries, &record.Past{At: int64(2 + i/3), Kind: &record.Past_Ticket{Ticket: ticket}})
		want = append(want, ticket.Id+" a=1 c=3")
	}
	// It never queued.
	private := proto.CloneOf(entries[0])
	private.GetTicket().Id, private.GetTicket().Private = "private", true
	reader := readerOf(t, url, append(entries, private, &record.Past{At: 1000, Kind: &record.Past_ErasedPlayerId{ErasedPlayerId: "b"}}))
	err := reader.Tickets(t.Context(), archive.Span{Playlists: []string{"trios"}}, func(ticket *record.Ticket) error {
		line := ticket.Id
		for i, player := range ticket.Players {
			line += fmt.Sprintf(" %s=%v", player.Id, ticket.Queues[0].Standings[i].Rating)
		}
		got = append(got, line)
		return nil
	})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
