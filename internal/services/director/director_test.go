package director

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/director/allocator/none"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func TestOnlyADifferenceThatLastsIsMended(t *testing.T) {
	expected := []store.Entry{{Member: "t1/fine"}, {Member: "t2/lost"}, {Member: "t3/flickers"}}
	var r driftCheck
	for look, tc := range []struct{ visible, lost, spare []string }{
		{visible: []string{"fine", "spare", "new"}},
		{visible: []string{"fine", "spare", "flickers"}},
		{visible: []string{"fine", "spare", "new"}, lost: []string{"t2/lost"}, spare: []string{"spare"}},
	} {
		lost, spare := r.compare(expected, tc.visible)
		if !slices.Equal(lost, tc.lost) || !slices.Equal(spare, tc.spare) {
			t.Errorf("look %d: lost %q and spare %q, want %q and %q", look+1, lost, spare, tc.lost, tc.spare)
		}
	}
}

func TestQuarantineFindsTheFunctionThatHangs(t *testing.T) {
	functions := []string{"hung", "sound"}
	q, now := quarantine{}, time.Unix(0, 0)
	fetched := map[string]int{}
	for range 600 {
		admitted := q.admit(functions, now)
		// While the one hangs, the core delivers to neither.
		overran := map[string]bool{}
		for function := range admitted {
			overran[function] = admitted["hung"]
			if fetched[function]++; admitted["hung"] && function == "sound" {
				fetched["spoilt"]++
			}
		}
		q.update(overran, now)
		now = now.Add(time.Second)
	}
	if fetched["sound"] < 590 || fetched["hung"] > 50 || fetched["hung"] < 30 {
		t.Errorf("in 600 s the fetches were %v; want sound nearly every second, and hung about every 15", fetched)
	}
	now = now.Add(maxQuarantine)
	for range 3 {
		overran := map[string]bool{}
		for function := range q.admit(functions, now) {
			overran[function] = false
		}
		q.update(overran, now)
	}
	if len(q) > 0 {
		t.Errorf("%v are still suspects after they recovered", slices.Collect(maps.Keys(q)))
	}
}

func TestTheFeedIsTrimmedExactlyToItsRetention(t *testing.T) {
	const events = 20
	for cutoff := range events + 2 {
		l := runner.Open(storetest.Bolt(t), clockwork.NewFakeClock(), time.Minute)
		t.Cleanup(l.Close)
		txn := store.Txn{Version: store.NewVersion()}
		for second := range events {
			encoded, _ := proto.Marshal(&lineupv1.FeedEvent{At: &timestamppb.Timestamp{Seconds: int64(second)}})
			txn.Append = append(txn.Append, store.Append{Log: lifecycle.FeedLog, Value: encoded})
		}
		if _, err := l.Partition().Commit(t.Context(), txn); err != nil {
			t.Fatal(err)
		}
		d := &director{Options: Options{Runner: l, Config: func() *playlist.Config { return &playlist.Config{} }}}
		// The second trim begins from a log that has been trimmed.
		for _, second := range []int{cutoff / 2, cutoff} {
			if err := d.trimFeed(t.Context(), time.Unix(int64(second), 0)); err != nil {
				t.Fatal(err)
			}
			page, err := l.Partition().ReadLog(t.Context(), lifecycle.FeedLog, 0, events)
			if want := max(0, events-second); err != nil || len(page.Entries) != want {
				t.Errorf("trimmed to second %d, %d events are left (%v), want %d", second, len(page.Entries), err, want)
			}
		}
	}
}

func TestAMatchKeepsItsAllocatorThroughANewConfig(t *testing.T) {
	var config *playlist.Config
	var built []string
	a := allocators{config: func() *playlist.Config { return config }, build: func(spec *playlist.Allocator) (allocator.Allocator, error) {
		built = append(built, fmt.Sprint(spec.Type, len(spec.Servers)))
		return none.Allocator{}, nil
	}}
	for _, text := range []string{
		`{playlists: [{id: p, teams: {size: 1}}], allocator: {type: static, servers: [{address: "a:1"}]}}`,
		`{playlists: [{id: p, teams: {size: 1}}], allocator: {type: static, servers: [{address: "a:1"}, {address: "a:2"}]}}`,
		`{playlists: [{id: p, teams: {size: 1}}]}`,
		`{playlists: [{id: other, teams: {size: 1}}], allocator: {type: static, servers: [{address: "a:3"}]}}`,
	} {
		var err error
		if config, err = playlist.Parse("config", []byte(text)); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			borrow(t, &a)()
		}
	}
	if diff := cmp.Diff([]string{"static1", "static2"}, built); diff != "" {
		t.Errorf("allocators built (-want +got):\n%s", diff)
	}
}

func TestAServerIsHeldForAWholeMatchHoweverLateItStarts(t *testing.T) {
	deadline := time.Unix(1000, 0)
	began := deadline.Add(24 * time.Hour)
	request := requestOf(lifecycle.Attempt{Match: &record.Match{
		Rules:      &record.Rules{MaxDuration: time.Hour.Microseconds()},
		Allocation: &record.Allocation{Deadline: deadline.UnixMicro(), NextAttemptAt: began.Add(lifecycle.LeaseTime).UnixMicro()},
	}})
	if !request.EndsBy.After(began.Add(time.Hour)) {
		t.Errorf("an attempt at %v lets the server go at %v", began, request.EndsBy)
	}
}

func TestARetryIsTheSameRequestEvenAfterADirectorsDeath(t *testing.T) {
	deadline := time.Unix(1000, 0)
	at := func(late time.Duration) allocator.Request {
		return requestOf(lifecycle.Attempt{Match: &record.Match{
			Rules:      &record.Rules{MaxDuration: time.Hour.Microseconds()},
			Allocation: &record.Allocation{Deadline: deadline.UnixMicro(), NextAttemptAt: deadline.Add(late).UnixMicro()},
		}})
	}
	for _, late := range []time.Duration{-time.Second, lifecycle.LeaseTime, 4 * time.Minute} {
		if diff := cmp.Diff(at(-7*time.Second), at(late)); diff != "" {
			t.Errorf("%v after the deadline (-first +retry):\n%s", late, diff)
		}
	}
}
