package lifecycle

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/store"
)

// Equal records must give equal bytes, because that is how a change is noticed.
var encoding = proto.MarshalOptions{Deterministic: true}

// Err reports a stored record that the step could not read. It overrides the step's own outcome.
func (w *World) Err() error { return w.corrupt }

// Guards returns what must still hold for the step's outcome to be true.
func (w *World) Guards() []store.Expect {
	guards := make([]store.Expect, 0, len(w.order))
	for _, s := range w.order {
		if s.access >= read {
			guards = append(guards, store.Expect{Key: s.key, Version: s.stored.Version})
		}
	}
	return guards
}

// Changes returns the transaction that commits the step, less its version. A record left blank is deleted.
// Index entries are derived from the records here, so no step can leave them out of line.
func (w *World) Changes() (store.Txn, error) {
	txn := store.Txn{Expect: w.Guards(), Append: w.appends}
	for _, s := range w.order {
		if s.access != write {
			continue
		}
		encoded, err := encoding.Marshal(s.value)
		if err != nil {
			return store.Txn{}, fmt.Errorf("record %q cannot be written: %w", s.key, err)
		}
		if !bytes.Equal(encoded, s.stored.Value) {
			w.put(&txn, s, encoded)
		}
	}
	if slices.ContainsFunc(w.appends, func(a store.Append) bool { return a.Log == FeedLog }) {
		txn.Wake = append(txn.Wake, FeedLog)
	}
	txn.Wake = append(txn.Wake, queueTopics(txn)...)
	txn.Wake = append(txn.Wake, w.playerTopics()...)
	return txn, nil
}

func (w *World) put(txn *store.Txn, s *slot, encoded []byte) {
	if len(encoded) == 0 {
		txn.Delete = append(txn.Delete, s.key)
	} else {
		txn.Put = append(txn.Put, store.Put{Key: s.key, Value: encoded})
	}
	if s.hasNews() {
		txn.Wake = append(txn.Wake, s.key)
	}
	w.wakePlayersOf(s)

	listed := listings(s.value)
	txn.Unindex = appendUnless(txn.Unindex, s.listed, listed)
	txn.Index = appendUnless(txn.Index, listed, s.listed)

	// The due entry is written even if it looks unchanged, because a director's lease may have moved it.
	due := dueAt(s.value)
	entry := store.IndexChange{Index: DueIndex, Entry: store.Entry{Member: s.key, Score: float64(due)}}
	switch {
	case due != 0:
		txn.Index = append(txn.Index, entry)
	case s.wasDue:
		txn.Unindex = append(txn.Unindex, entry)
	}
	if w.reached(due) && !slices.Contains(txn.Wake, DueIndex) {
		txn.Wake = append(txn.Wake, DueIndex)
	}
}

func appendUnless(to, entries, excluded []store.IndexChange) []store.IndexChange {
	for _, entry := range entries {
		if !slices.Contains(excluded, entry) {
			to = append(to, entry)
		}
	}
	return to
}

// hasNews reports whether a changed record's watchers have anything to learn. A ticket's follow only its events.
func (s *slot) hasNews() bool {
	switch value := s.value.(type) {
	case *record.Ticket:
		return Newest(value.Events).GetNumber() != s.told
	case *record.Match, *record.Party, *record.Host, *record.Booking, *record.Lines:
		return true
	}
	return false
}

// remember notes what the record is like before the step changes it.
func (s *slot) remember() {
	s.listed, s.wasDue = listings(s.value), dueAt(s.value) != 0
	switch value := s.value.(type) {
	case *record.Ticket:
		s.told = Newest(value.Events).GetNumber()
	case *record.Match:
		s.told = Newest(value.Events).GetNumber()
	}
}

// listings returns a record's entries in every index but DueIndex.
func listings(value proto.Message) []store.IndexChange {
	if m, ok := value.(*record.Match); ok {
		entries := slices.Concat(placesOf(m), idListing(matchPrefix, m.Id), runningListing(m))
		if m.BackfillObject.GetId() != "" {
			entries = append(entries, store.IndexChange{Index: BackfillObjectIndex, Entry: store.Entry{Member: m.Id + "/" + m.BackfillObject.Id}})
		}
		return entries
	}
	t, ok := value.(*record.Ticket)
	if !ok {
		return nil
	}
	entries := idListing(ticketPrefix, t.Id)
	if !Live(t) {
		return entries
	}
	entries = slices.Grow(entries, len(t.Queues)*len(t.Players)+1)
	if NeedsRatings(t) {
		// The count is a time long past, so each change makes the entry due at once, whoever has leased it.
		entries = append(entries, store.IndexChange{Index: StaleIndex, Entry: store.Entry{Member: t.Id, Score: float64(t.RatingsChanged)}})
	}
	if t.State != lineupv1.Ticket_SEARCHING {
		return entries
	}
	list := func(index, suffix string) {
		entries = append(entries, store.IndexChange{Index: index, Entry: store.Entry{Member: t.Id + "/" + suffix, Score: float64(t.QueuedAt)}})
	}
	for q, queue := range t.Queues {
		for n := range t.Players {
			list(WaitingIndex(queue.Playlist), strconv.Itoa(n))
			if q > 0 {
				list(RepeatIndex, strconv.Itoa(q*len(t.Players)+n))
			}
		}
	}
	if t.CopyId != "" {
		list(CopyIndex, t.CopyId)
	}
	if bulk := Bulk(t.Players, t.Payload); bulk > Bulky {
		entries = append(entries, store.IndexChange{Index: BulkyIndex, Entry: store.Entry{Member: t.Id, Score: float64(bulk)}})
	}
	return entries
}

func (w *World) appendTo(log string, entry proto.Message) {
	if len(w.missing) > 0 {
		return // This run is void anyway.
	}
	encoded, err := proto.Marshal(entry)
	if err != nil {
		w.corrupt = fmt.Errorf("an entry of log %q cannot be written: %w", log, err)
	}
	w.appends = append(w.appends, store.Append{Log: log, Value: encoded})
}
