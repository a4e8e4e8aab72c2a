package frontend

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// seatsAs returns a match's seats by player, as one caller sees them.
func (r *rig) seatsAs(credential, matchID string) map[string]*lineupv1.Seat {
	r.Helper()
	seats := map[string]*lineupv1.Seat{}
	for _, side := range call[*lineupv1.Match](r, r.grpc, credential, &lineupv1.GetMatchRequest{Id: matchID}).Sides {
		for _, seat := range side.Players {
			seats[seat.Id] = seat
		}
	}
	return seats
}

func TestWhoSeesTokensAndPayloads(t *testing.T) {
	r := newRig(t)
	id := r.hostedBy("host", "guest")
	for who, want := range map[string]struct {
		credential              string
		hosts, guests, payloads bool
	}{
		"the backend": {backendKey, true, true, true},
		"the server":  {serverKey, true, true, true},
		"the host":    {r.token("host"), true, true, true},
		"the guest":   {r.token("guest"), false, true, false},
		"a viewer":    {viewerKey, false, false, false},
	} {
		seats := r.seatsAs(want.credential, id)
		same(r, who+" sees the host's token", seats["host"].JoinToken != "", want.hosts)
		same(r, who+" sees the guest's token", seats["guest"].JoinToken != "", want.guests)
		same(r, who+" sees the payload", seats["host"].Payload == "payload of host", want.payloads)
	}
}

func TestAPartyMemberIsGivenOnlyTheirOwnToken(t *testing.T) {
	r := newRig(t)
	ticket := r.queue("pairs", "a", "b")
	id := r.begin(r.claim("pairs", ticket, r.queue("pairs", "c", "d")))
	tokens := func(credential string) map[string]string {
		return call[*lineupv1.Ticket](r, r.grpc, credential, &lineupv1.GetTicketRequest{Id: ticket}).LastEvent.Assignment.JoinTokens
	}
	seats := r.seatsAs(serverKey, id)
	own := map[string]string{"a": seats["a"].JoinToken}
	same(r, "a player's", tokens(r.token("a")), own)
	same(r, "a restarted client's", call[*lineupv1.PlayerStatus](r, r.grpc, r.token("a"), &lineupv1.GetPlayerStatusRequest{}).Assignment.JoinTokens, own)
	same(r, "the backend's", tokens(backendKey), map[string]string{"a": seats["a"].JoinToken, "b": seats["b"].JoinToken})
	same(r, "a viewer's", len(tokens(viewerKey)), 0)
}

func TestAJoinTokenIsChecked(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		id := r.running("a", "b")
		seats := r.seatsAs(serverKey, id)
		for _, wrong := range []*string{nil, new(""), &seats["b"].JoinToken} {
			r.refused(via, serverKey, &lineupv1.JoinMatchRequest{Id: id, PlayerId: "a", JoinToken: wrong}, "WRONG_JOIN_TOKEN")
		}
		call[*lineupv1.Match](r, via, serverKey, &lineupv1.JoinMatchRequest{Id: id, PlayerId: "a", JoinToken: &seats["a"].JoinToken})
		same(r, "the seat", r.seatsAs(serverKey, id)["a"].State, lineupv1.Seat_JOINED)
	})
}

func TestOnlyTheHostHasServerRights(t *testing.T) {
	r := newRig(t)
	id := r.askedToHost("host", "guest")
	host, guest := r.token("host"), r.token("guest")
	same(r, "the guest's token, to a host who has not reported", r.seatsAs(host, id)["guest"].GetJoinToken(), "")
	r.refused(r.grpc, guest, &lineupv1.ReportHostRequest{Id: id, Connection: "mine"}, "NOT_HOST")
	r.do(host, &lineupv1.ReportHostRequest{Id: id, Connection: "session-1"})

	r.refused(r.grpc, guest, &lineupv1.EndMatchRequest{Id: id}, "FORBIDDEN")
	r.refused(r.grpc, guest, &lineupv1.LeaveMatchRequest{Id: id, PlayerId: "host"}, "FORBIDDEN")
	r.refused(r.grpc, host, &lineupv1.AbortMatchRequest{Id: id, AtFault: []string{"guest"}}, "FORBIDDEN")
	r.refused(r.grpc, host, result("hosted", id, "host", "guest"), "FORBIDDEN")
	r.refused(r.grpc, host, &lineupv1.EndMatchRequest{Id: r.running("c", "d")}, "UNKNOWN_MATCH")

	left := call[*lineupv1.Match](r, r.grpc, host, &lineupv1.LeaveMatchRequest{Id: id})
	same(r, "the next host", left.HostId, "guest")
	r.refused(r.grpc, host, &lineupv1.EndMatchRequest{Id: id}, "FORBIDDEN")
}

func TestOnlyTheBackendSetsAPayload(t *testing.T) {
	r := newRig(t)
	request := ticketFor("duel", "a")
	request.Payload = strings.Repeat("x", maxPayloadBytes+1)
	r.refused(r.grpc, backendKey, request, "INVALID_FIELD")
	request.Payload = request.Payload[1:]
	r.refused(r.grpc, r.token("a"), request, "FORBIDDEN")
	r.do(backendKey, request)
}

func TestASignOfLifeMustBeTheServers(t *testing.T) {
	if testing.Short() {
		t.Skip("makes hundreds of calls")
	}
	for who, want := range map[string]lineupv1.Backfill_State{
		serverKey: lineupv1.Backfill_PAUSED, backendKey: lineupv1.Backfill_FAILED, viewerKey: lineupv1.Backfill_FAILED,
	} {
		r := newRig(t)
		id := r.running("a", "b")
		r.do(serverKey, &lineupv1.StartBackfillRequest{Id: id})
		for range 130 {
			r.pass(time.Second, lifecycle.MatchKey(id))
			r.do(who, &lineupv1.GetMatchRequest{Id: id})
		}
		same(r, "after polling by "+who, call[*lineupv1.Match](r, r.grpc, viewerKey, &lineupv1.GetMatchRequest{Id: id}).Backfill.State, want)
	}
}

func TestAStaticServerWatchesItsMatches(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		r.refused(via, serverKey, &lineupv1.WatchServerRequest{Address: "10.0.0.2:7777"}, "UNKNOWN_SERVER")
		events := watch[*lineupv1.ServerEvent](r, via, serverKey, &lineupv1.WatchServerRequest{Address: listedServer})
		id := r.booked("a", "b")
		offered := events.next()
		same(r, "the first step", offered.Step, lineupv1.ServerEvent_OFFERED)
		same(r, "its roster", len(offered.Match.Sides), 2)

		r.refused(via, serverKey, &lineupv1.ConfirmMatchRequest{Id: id, Address: "10.0.0.2:7777"}, "NOT_OFFERED")
		r.do(serverKey, &lineupv1.RefuseMatchRequest{Id: id, Address: listedServer})
		r.do(serverKey, &lineupv1.RefuseMatchRequest{Id: id, Address: listedServer})
		same(r, "the second step", events.next().Step, lineupv1.ServerEvent_RELEASED)
		r.refused(via, serverKey, &lineupv1.ConfirmMatchRequest{Id: id, Address: listedServer}, "NOT_OFFERED")
	})
}

// startedOnListed returns a match that runs on listedServer.
func (r *rig) startedOnListed(a, b string) string {
	r.Helper()
	r.clock.Advance(time.Millisecond)
	id := r.booked(a, b)
	r.do(serverKey, &lineupv1.ConfirmMatchRequest{Id: id, Address: listedServer})
	r.step(func(w *lifecycle.World) {
		m := w.Match(id)
		attempt := lifecycle.Attempt{Match: &record.Match{Id: id}, Key: m.Allocation.GetKey(), Lease: m.Allocation.GetLease()}
		w.Allocated(attempt, &record.Server{Id: listedServer, Connection: listedServer})
	})
	return id
}

func TestAStaticServerThatStartsAfreshHearsOfItsOldestMatches(t *testing.T) {
	r := newRig(t)
	first, second, third := r.startedOnListed("a", "b"), r.startedOnListed("c", "d"), r.startedOnListed("e", "f")
	r.step(func(w *lifecycle.World) {
		for i := range 100 {
			key := fmt.Sprint("other", i)
			w.Book(lifecycle.BookingRequest{Key: key, MatchID: key, Servers: r.config.Load().AllocatorOf("listed").Servers, AnswerTimeout: time.Minute})
			w.Unbook(key)
		}
	})
	opening := func(after uint32, count int) (heard []string) {
		events := watch[*lineupv1.ServerEvent](r, r.grpc, serverKey, &lineupv1.WatchServerRequest{Address: listedServer, After: after})
		for range count {
			event := events.next()
			heard = append(heard, fmt.Sprintf("%d %v %s", event.Number, event.Step, event.MatchId))
			same(r, "that it is marked as earlier", event.Earlier, event.Step == lineupv1.ServerEvent_STARTED)
		}
		return heard
	}
	same(r, "its first events", opening(0, 4), []string{"4 STARTED " + first, "5 STARTED " + second, "6 STARTED " + third, "7 OFFERED other0"})
	same(r, "those after the old starts", opening(6, 1), []string{"7 OFFERED other0"})
	// A watcher who is this far behind may have missed a release.
	r.refused(r.grpc, serverKey, &lineupv1.WatchServerRequest{Address: listedServer, After: 5}, "EVENTS_EXPIRED")

	r.do(serverKey, &lineupv1.EndMatchRequest{Id: second})
	same(r, "its first events once one has ended", opening(0, 3), []string{"5 STARTED " + first, "6 STARTED " + third, "7 OFFERED other0"})
	var kept int
	r.step(func(w *lifecycle.World) { kept = len(w.Host(listedServer).Events) })
	same(r, "the events in its record", kept, 200)
}

func TestAServerIsGivenTheMatchAsItWouldReadIt(t *testing.T) {
	r := newRig(t)
	asRead := func(what, credential string, got *lineupv1.Match, ratings bool) {
		r.Helper()
		same(r, what+" is as it is read", proto.Equal(got, call[*lineupv1.Match](r, r.grpc, credential, &lineupv1.GetMatchRequest{Id: got.Id})), true)
		seats := slices.Concat(got.Sides[0].Players, got.Departed)
		same(r, what+" has ratings and chances", []bool{seats[0].Rating != nil, got.Sides[0].WinChance != nil}, []bool{ratings, ratings})
	}
	id := r.startedOnListed("a", "b")
	started := watch[*lineupv1.ServerEvent](r, r.grpc, serverKey, &lineupv1.WatchServerRequest{Address: listedServer, After: 1}).next().Match
	asRead("the match that has started", serverKey, started, true)
	left := call[*lineupv1.Match](r, r.grpc, serverKey, &lineupv1.LeaveMatchRequest{Id: id, PlayerId: "b", Final: true})
	asRead("the reply to a leave", serverKey, left, true)
	same(r, "who has departed", left.Departed[0].Id, "b")

	id, host := r.hostedBy("host", "guest"), r.token("host")
	asRead("the reply to a host", host, call[*lineupv1.Match](r, r.grpc, host, &lineupv1.LeaveMatchRequest{Id: id, PlayerId: "guest"}), false)
}

func TestPlayersAreNotToldWhoDeclined(t *testing.T) {
	r := newRig(t)
	id := r.offered("a", "b")
	r.do(backendKey, &lineupv1.DeclineMatchRequest{Id: id, PlayerId: "b"})
	for credential, named := range map[string]int{r.token("a"): 0, backendKey: 1} {
		same(r, "players named", len(call[*lineupv1.Match](r, r.grpc, credential, &lineupv1.GetMatchRequest{Id: id}).LastEvent.Players), named)
	}
}

func TestAHostWhoAbortsARankedMatchHasDeclinedIt(t *testing.T) {
	r := newRig(t)
	r.do(r.token("host"), &lineupv1.AbortMatchRequest{Id: r.hostedBy("host", "guest")})
	for id, atFault := range map[string]bool{"host": true, "guest": false} {
		status := call[*lineupv1.PlayerStatus](r, r.grpc, backendKey, &lineupv1.GetPlayerStatusRequest{PlayerId: id})
		same(r, id+" has a cooldown, and no ticket", []bool{status.CooldownUntil != nil, status.Ticket == nil}, []bool{atFault, atFault})
	}
}
