package frontend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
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

func TestAnExplanationBlamesADrainOnlyWhenItIsInTheWay(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a frontend for each case")
	}
	t.Parallel()
	const config = `
playlists:
  - {id: ramp, teams: {count: 2, size: 1}, latency: {start: 50, per_second: 1, limit: 100}}
  - {id: solo, teams: {count: 1, size: 1}}
  - {id: pairs, teams: {count: 2, size: 2}}
  - id: ruled
    ruleset:
      ruleLanguageVersion: "1.0"
      teams: [{name: all, minPlayers: 2, maxPlayers: 2}]
      rules: [{name: Fast, type: latency, maxLatency: 50}]
      expansions: [{target: "rules[Fast].maxLatency", steps: [{waitTimeSeconds: 10, value: 100}]}]
regions: [{id: asia, ping: "asia.example.com:1"}, {id: eu, ping: "eu.example.com:1"}, {id: us, ping: "us.example.com:1"}]`
	const (
		forGood = "region_drained NEVER_MATCHES []: Every region that it can use is drained: eu (outage). It keeps"
		soFar   = ": Every region that it reaches so far is drained: eu (outage). A longer"
	)
	type latency = map[string]float64
	for name, c := range map[string]struct {
		playlist string
		party    []latency
		want     string
	}{
		"its only region":                  {"ramp", []latency{{"eu": 30}}, forGood},
		"its only region, not yet reached": {"ramp", []latency{{"eu": 80}}, forGood},
		"a match that needs nobody else":   {"solo", []latency{{"eu": 30}}, forGood},
		"a party's only shared region":     {"pairs", []latency{{"eu": 30, "us": 30}, {"eu": 30}}, forGood},
		"another beyond the limit":         {"ramp", []latency{{"eu": 30, "us": 101}}, forGood},
		"another beyond the rule set":      {"ruled", []latency{{"eu": 30, "us": 101}}, "region_drained NEVER_MATCHES [us]: Every region that it can use"},
		"another above the ceiling":        {"ramp", []latency{{"eu": 30, "us": 80}}, "region_drained MATCHES_LATER []" + soFar},
		"another before an expansion":      {"ruled", []latency{{"eu": 30, "us": 80}}, "region_drained MATCHES_LATER [us]" + soFar},
		"two drained regions":              {"ramp", []latency{{"eu": 30, "asia": 40}}, "drained: eu (outage), asia (storm)."},
		"one of them out of reach":         {"ramp", []latency{{"eu": 30, "asia": 101}}, forGood},
		"another within the ceiling":       {"ramp", []latency{{"eu": 30, "us": 50}}, " MATCHES_NOW [us]: Nothing blocks it"},
		"neither reached yet":              {"ramp", []latency{{"eu": 70, "us": 80}}, "latency MATCHES_LATER []: It reaches no region"},
		"a drained region out of reach":    {"ramp", []latency{{"eu": 101, "us": 80}}, "latency MATCHES_LATER []: It reaches no region"},
		"no latencies":                     {"ramp", []latency{nil}, "latency NEVER_MATCHES []: Too few players share"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.configure(config)
			queue := func(who string, party ...latency) string {
				request := &lineupv1.CreateTicketRequest{Playlists: []string{c.playlist}}
				for i, own := range party {
					request.Players = append(request.Players, &lineupv1.Player{Id: fmt.Sprint(who, i), Latency: own})
				}
				return call[*lineupv1.Ticket](r, r.grpc, backendKey, request).Id
			}
			id := queue("own", c.party...)
			r.copyToPool(c.playlist, queue("rival", latency{"us": 10}))
			r.do(backendKey, &lineupv1.DrainRegionRequest{Id: "eu", Reason: "outage"})
			r.do(backendKey, &lineupv1.DrainRegionRequest{Id: "asia", Reason: "storm"})
			for _, when := range []string{"before", "after"} {
				found := call[*lineupv1.Explanation](r, r.grpc, backendKey, &lineupv1.ExplainTicketRequest{Id: id}).Playlists[0]
				got := fmt.Sprintf("%s %v %v: %s", found.Blocker, found.Outlook, found.Regions, found.Summary)
				if !strings.Contains(got, c.want) || found.Breach != nil {
					t.Errorf("%s the drain reaches the ticket: got %q and the breach %v, want %q", when, got, found.Breach, c.want)
				}
				r.step(func(w *lifecycle.World) { w.ApplyControls(w.Ticket(id)) })
			}
		})
	}
}

func TestAPauseIsExplainedBeforeADrain(t *testing.T) {
	r := newRig(t)
	request := &lineupv1.ExplainTicketRequest{Id: r.queue("duel", "a")}
	r.do(backendKey, &lineupv1.PausePlaylistRequest{Id: "duel", Reason: "patch"})
	r.do(backendKey, &lineupv1.DrainRegionRequest{Id: "eu", Reason: "outage"})
	r.step(func(w *lifecycle.World) { w.ApplyControls(w.Ticket(request.Id)) })
	found := call[*lineupv1.Explanation](r, r.grpc, r.token("a"), request).Playlists[0]
	same(r, "the explanation", found.Blocker+": "+found.Summary,
		"paused: The playlist is paused (patch). Otherwise: Every region that it can use is drained: eu (outage). It keeps its place in the queue.")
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

func TestPastItsCapacityOnlyNewTicketsOfTheFullPlaylistAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	r := newRig(t, func(f *Frontend) { f.capacity.maxWaiting = 3 })
	taken := ticketFor("duel", "a")
	taken.RequestId = "1"
	id := call[*lineupv1.Ticket](r, r.http, backendKey, taken).Id

	txn := r.entries(lifecycle.CopyIndex, 3)
	_, err := r.options.Runner.Partition().Commit(r.Context(), txn)
	r.check(err)
	r.eventually("the frontend notices", func() bool { return r.capacity.lastLoad().full["duel"] })
	refused := r.refused(r.http, backendKey, ticketFor("duel", "b"), "OVERLOADED")
	same(r, "the cause and the hint", []bool{strings.Contains(refused.Message, "duel is full"), refused.Metadata["retry_after"] != ""}, []bool{true, true})
	same(r, "a retry of a ticket that was taken", call[*lineupv1.Ticket](r, r.http, backendKey, taken).Id, id)
	r.queue("casual", "c")

	_, err = r.options.Runner.Partition().Commit(r.Context(), store.Txn{Version: store.NewVersion(), Unindex: txn.Index})
	r.check(err)
	r.eventually("the frontend notices", func() bool { return r.capacity.lastLoad().full == nil })
	r.queue("duel", "b")
}

func TestBehindWithItsWorkItSharesATrickleAmongThePlaylists(t *testing.T) {
	r := newRig(t)
	_, err := r.options.Runner.Partition().Commit(r.Context(), r.entries(lifecycle.DueIndex, maxOverdue+1))
	r.check(err)
	c := capacity{queueing: map[string]int{}}
	r.check(c.review(r.Context(), r.options.Runner, r.options.Config()))
	taken := map[string]int{}
	for n := range 10_000 {
		p := playlist.New("swamped")
		if n%250 == 0 {
			p = playlist.New("quiet")
		}
		if leave, err := c.admit([]*playlist.Playlist{p}, time.UnixMilli(int64(1000+n/5))); err == nil {
			taken[p.ID]++
			leave()
		}
	}
	same(r, "the tickets taken in two seconds", taken, map[string]int{"swamped": trickle, "quiet": 40})
}

func TestBulkyTicketsFillOnlyTheirOwnRoom(t *testing.T) {
	r := newRig(t, func(f *Frontend) { f.capacity.maxWaiting = 16 })
	bulky := func(player string) *lineupv1.CreateTicketRequest {
		request := ticketFor("duel", player)
		request.Payload = strings.Repeat("x", 3000)
		return request
	}
	review := func() { r.check(r.capacity.review(r.Context(), r.options.Runner, r.options.Config())) }
	first := call[*lineupv1.Ticket](r, r.http, backendKey, bulky("a")).Id
	review()
	call[*lineupv1.Ticket](r, r.http, backendKey, bulky("b"))
	r.eventually("8 KiB of room to be full", func() bool { review(); return r.capacity.lastLoad().tooBulky })
	r.refused(r.http, backendKey, bulky("c"), "OVERLOADED")
	r.queue("duel", "d")
	call[*lineupv1.Ticket](r, r.http, backendKey, &lineupv1.CancelTicketRequest{Id: first})
	r.eventually("a cancel to make room", func() bool { review(); return !r.capacity.lastLoad().tooBulky })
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
	c := capacity{queueing: map[string]int{}}
	admit := func(id string) (func(), error) {
		return c.admit([]*playlist.Playlist{playlist.New(id)}, time.Unix(1, 0))
	}
	var leave func()
	for n := range maxQueueing {
		var err error
		if leave, err = admit("swamped"); err != nil {
			t.Fatalf("ticket %d got %v", n+1, err)
		}
	}
	if _, err := admit("swamped"); !overloaded.Matches(err) {
		t.Errorf("one too many got %v", err)
	}
	leaveQuiet, err := admit("quiet")
	if err != nil {
		t.Fatalf("another playlist's got %v", err)
	}
	leaveQuiet()
	leave()
	if _, err := admit("swamped"); err != nil {
		t.Errorf("once there is room again: %v", err)
	}
}
