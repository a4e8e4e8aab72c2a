package frontend

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

func TestATicketsStreamTellsEveryStepWithItsReason(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		ticket, ada := r.queue("duel", "ada"), r.token("ada")
		stream := watch[*lineupv1.TicketEvent](r, via, ada, &lineupv1.WatchTicketRequest{Id: ticket})
		expect := func(want string) *lineupv1.TicketEvent {
			r.Helper()
			event := stream.next()
			same(r, "the event", fmt.Sprint(event.Number, " ", event.Step, " ", event.Reason), want)
			return event
		}
		same(r, "the window", expect("1 SEARCHING QUEUED").Searches[0].GetWindow(), 100)
		match := r.claim("duel", ticket, r.queue("duel", "bo"))
		same(r, "the deadline", expect("2 MATCH_FOUND PROPOSED").ReadyCheck.Deadline.AsTime(), r.clock.Now().Add(20*time.Second))
		r.do(ada, &lineupv1.AcceptMatchRequest{Id: match})
		same(r, "accepted", expect("3 MATCH_FOUND PLAYER_ACCEPTED").ReadyCheck.Accepted, 1)
		r.do(r.token("bo"), &lineupv1.DeclineMatchRequest{Id: match})
		same(r, "the message", expect("4 REQUEUED PLAYER_DECLINED").Message, "a player declined")
		r.begin(r.claim("duel", ticket, r.queue("duel", "cy")))
		expect("5 MATCH_FOUND PROPOSED")
		expect("6 MATCH_FOUND PLAYER_ACCEPTED")
		expect("7 ALLOCATING EVERYBODY_READY")
		assigned := expect("8 ASSIGNED SERVER_READY").Assignment
		same(r, "the assignment", []string{assigned.Connection, assigned.Region, assigned.Map}, []string{serverAddress, "eu", "harbour"})
		same(r, "events after the last", len(stream.all()), 0)
		restarted := call[*lineupv1.PlayerStatus](r, via, ada, &lineupv1.GetPlayerStatusRequest{PlayerId: "ada"})
		same(r, "the connection after a restart", restarted.Assignment.GetConnection(), serverAddress)
	})
}

func TestEveryReasonHasWords(t *testing.T) {
	for number, name := range lineupv1.Reason_name {
		if number != 0 && lifecycle.InWords(lineupv1.Reason(number)) == "" {
			t.Errorf("%s is not in inWords", name)
		}
	}
}

func TestStreamsResumeAtEveryPosition(t *testing.T) {
	t.Parallel()
	r := newRig(t, withoutAuth)
	party := r.party("ada")
	ticket := call[*lineupv1.Ticket](r, r.grpc, "", &ticketRequest{Playlists: []string{"duel"}, PartyId: party}).Id
	match := r.begin(r.claim("duel", ticket, r.queue("duel", "bo")))
	r.do("", &lineupv1.EndMatchRequest{Id: match})
	r.do("", &lineupv1.LeavePartyRequest{Id: party, PlayerId: "ada"})
	for path, after := range map[string]func(uint32) proto.Message{
		"/v1/tickets/" + ticket: func(n uint32) proto.Message { return &lineupv1.WatchTicketRequest{Id: ticket, After: n} },
		"/v1/matches/" + match:  func(n uint32) proto.Message { return &lineupv1.WatchMatchRequest{Id: match, After: n} },
		"/v1/parties/" + party:  func(n uint32) proto.Message { return &lineupv1.WatchPartyRequest{Id: party, After: n} },
	} {
		last := uint32(len(watch[proto.Message](r, r.grpc, "", after(0)).all()))
		same(r, "there are events to resume", last >= 5, true)
		for seen := range last + 1 {
			var want []string
			for n := seen + 1; n <= last; n++ {
				want = append(want, fmt.Sprint("id: ", n))
			}
			for name, via := range r.transports() {
				var got []string
				for _, event := range watch[proto.Message](r, via, "", after(seen)).all() {
					got = append(got, fmt.Sprint("id: ", numberOf(event)))
				}
				same(r, name+path, got, want)
			}
			// A browser keeps the URL that it began with.
			reconnected, got := r.send("GET", path+"/events?after=1", "", "Last-Event-ID", fmt.Sprint(seen)), []string(nil)
			for line := range strings.SplitSeq(reconnected.body, "\n") {
				if strings.HasPrefix(line, "id: ") {
					got = append(got, line)
				}
			}
			same(r, "Last-Event-ID of "+path, got, want)
			same(r, "a browser is told to stop", reconnected.status == http.StatusNoContent, seen == last)
		}
		r.refusedFor(r.http, after(last+1), "INVALID_FIELD", "after")
	}
}

func TestLostEventsAreNotSkippedSilently(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		party := r.party("ada")
		r.step(func(w *lifecycle.World) {
			for range 101 {
				_, _ = w.Invite(party, "", "bo")
				_, _ = w.LeaveParty(party, "bo")
			}
		})
		r.refused(via, r.token("ada"), &lineupv1.WatchPartyRequest{Id: party, After: 2}, "EVENTS_EXPIRED")
		same(r, "the oldest kept", call[*lineupv1.PartyEvent](r, via, r.token("ada"), &lineupv1.WatchPartyRequest{Id: party, After: 3}).Number, 4)

		r.running("cy", "di")
		r.check(r.options.Runner.Partition().TrimLog(r.Context(), lifecycle.FeedLog, 3))
		r.refused(via, viewerKey, &lineupv1.WatchFeedRequest{After: 2}, "EVENTS_EXPIRED")
		for after, want := range map[uint64]uint64{0: 4, 3: 4, 4: 5} {
			same(r, "the feed's first", call[*lineupv1.FeedEvent](r, via, viewerKey, &lineupv1.WatchFeedRequest{After: after}).Number, want)
		}
	})
}

func TestTheFeedHasEverythingInOrderAndAResultOnce(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		feed := watch[*lineupv1.FeedEvent](r, via, viewerKey, &lineupv1.WatchFeedRequest{})
		match := r.running("ada", "bo")
		for range 3 {
			r.do(serverKey, result("duel", match, "ada", "bo"))
		}
		last, kinds := r.queue("duel", "cy"), map[string]int{}
		for number := uint64(1); ; number++ {
			event := feed.next()
			if same(r, "the number", event.Number, number); event.GetTicket().GetTicketId() == last {
				break
			}
			kinds[strings.TrimPrefix(fmt.Sprintf("%T", event.Event), "*lineupv1.FeedEvent_")]++
		}
		same(r, "the events", kinds, map[string]int{"Ticket": 10, "Match": 5, "Result": 1})
	})
}

func TestMembersFollowTheirPartysTicket(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		party := r.party("ada", "bo")
		stream := watch[*lineupv1.PartyEvent](r, via, r.token("bo"), &lineupv1.WatchPartyRequest{Id: party})
		same(r, "the first step", stream.next().Step, lineupv1.PartyEvent_JOINED)
		r.do(r.token("ada"), &ticketRequest{Playlists: []string{"pairs"}, PartyId: party})
		event := stream.next().Ticket
		same(r, "the searches", len(event.Searches), 1)
		r.begin(r.claim("pairs", event.TicketId, r.queue("pairs", "cy", "di")))
		for event.Assignment == nil {
			event = stream.next().Ticket
		}
		same(r, "the connection", event.Assignment.Connection, serverAddress)
	})
}

func TestAQuietStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(f *Frontend) { f.keepAlive = 5 * time.Millisecond })
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	request, err := r.http.(overHTTP).request(ctx, viewerKey, &lineupv1.WatchFeedRequest{})
	r.check(err)
	response, err := r.http.(overHTTP).client.Do(request)
	r.check(err)
	defer response.Body.Close()
	for lines, seen := bufio.NewScanner(response.Body), 0; seen < 3; seen += strings.Count(lines.Text(), ": keep-alive") {
		if !lines.Scan() {
			t.Fatalf("the stream ended after %d keep-alives: %v", seen, lines.Err())
		}
	}
}

func TestEveryQuietGRPCStreamRepeatsItsLastNumberAndNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(f *Frontend) { f.keepAlive = 5 * time.Millisecond })
	requests := []proto.Message{
		&lineupv1.WatchTicketRequest{Id: r.queue("duel", "cy")},
		&lineupv1.WatchMatchRequest{Id: r.offered("ada", "bo"), After: 1},
		&lineupv1.WatchPartyRequest{Id: r.party("di", "ed")},
		&lineupv1.WatchServerRequest{Address: listedServer},
		&lineupv1.WatchFeedRequest{},
	}
	// A player's events have no numbers.
	unnumbered := watch[proto.Message](r, r.grpc, backendKey, &lineupv1.WatchPlayerRequest{PlayerId: "ada"})
	unnumbered.next()
	same(r, "the size of a player's keep-alive", proto.Size(unnumbered.next()), 0)
	for name, method := range methods() {
		if method.IsStreamingServer() && method.Name() != "WatchPlayer" && !slices.ContainsFunc(requests, func(m proto.Message) bool { return proto.MessageName(m) == name }) {
			t.Errorf("%s is not tried", method.Name())
		}
	}
	for _, request := range requests {
		name, asked := string(methodOf(request).Name()), request.ProtoReflect()
		last := asked.Get(asked.Descriptor().Fields().ByName("after")).Uint()
		stream := watch[proto.Message](r, r.grpc, backendKey, request)
		for keepAlives := 0; keepAlives < 3; {
			event := stream.next()
			field := event.ProtoReflect().Descriptor().Fields().ByName("number")
			number := event.ProtoReflect().Get(field).Uint()
			if event.ProtoReflect().Clear(field); proto.Size(event) == 0 {
				keepAlives++
			} else {
				last++
			}
			same(r, "a number of "+name, number, last)
		}
	}
}

// stalledStream is a client that has stopped reading, and whose buffers are full.
type stalledStream struct {
	grpc.ServerStreamingServer[lineupv1.MatchEvent]
	ctx     context.Context
	stalled chan<- struct{}
}

func (s stalledStream) Context() context.Context { return s.ctx }

func (s stalledStream) SendHeader(metadata.MD) error { return nil }

func (s stalledStream) Send(*lineupv1.MatchEvent) error {
	close(s.stalled)
	<-s.ctx.Done()
	return s.ctx.Err()
}

func TestASlowReaderHoldsUpNobody(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		request, stalled := &lineupv1.WatchMatchRequest{Id: r.offered("ada", "bo")}, make(chan struct{})
		r.spawn(func(ctx context.Context) {
			_ = (&matchmaking{Frontend: r.Frontend}).WatchMatch(request, stalledStream{ctx: ctx, stalled: stalled})
		})
		<-stalled
		quick := watch[*lineupv1.MatchEvent](r, via, serverKey, request)
		r.do(serverKey, &lineupv1.EndMatchRequest{Id: r.begin(request.Id)})
		same(r, "the quick reader's events", len(quick.all()), 5)
	})
}

func TestAStoppingFrontendSendsItsStreamsElsewhere(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		stream := watch[proto.Message](r, via, viewerKey, &lineupv1.WatchFeedRequest{})
		r.stop()
		_, err := stream.rest()
		r.wantReason("the end of the stream", err, "UNAVAILABLE")
	})
}

// This test counts the whole process's goroutines, so it is not parallel.
func TestStreamsAreLimitedAndLeaveNothingBehind(t *testing.T) {
	r := newRig(t)
	request, ada := &lineupv1.WatchTicketRequest{Id: r.queue("duel", "ada")}, r.token("ada")
	streaming := func() int {
		stacks := make([]byte, 1<<20)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), ").guardStream(")
	}
	for _, via := range r.transports() {
		var streams []watcher[proto.Message]
		for range 16 {
			streams = append(streams, watch[proto.Message](r, via, ada, request))
		}
		same(r, "goroutines that stream", streaming(), 16)
		r.refused(via, r.tokenFor("ada", time.Hour), request, "TOO_MANY_STREAMS")
		call[proto.Message](r, via, viewerKey, request)
		for _, stream := range streams {
			stream.hangUp()
		}
		r.eventually("the streams are gone", func() bool { return streaming() == 0 })
		r.sessions.mu.Lock()
		r.quotas.mu.Lock()
		same(r, "sessions and counts", len(r.sessions.byCredential)+len(r.quotas.streams), 0)
		r.quotas.mu.Unlock()
		r.sessions.mu.Unlock()
	}
}
