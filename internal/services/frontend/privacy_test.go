package frontend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

func (r *rig) shows(what string, reply proto.Message, secret string, want bool) {
	r.Helper()
	if text := fmt.Sprint(reply); strings.Contains(text, secret) != want {
		r.Errorf("%s shows %q: %v, want %v\n%s", what, secret, !want, want, text)
	}
}

func TestAPlayerActsOnlyForThemselvesAndTheirParty(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		match, party := r.offered("ada", "bo"), r.party("cy", "di")
		ada, di, eve := r.token("ada"), r.token("di"), r.token("eve")
		r.changesNothing("acting for others", func() {
			r.refused(via, eve, ticketFor("pairs", "eve", "flo"), "FORBIDDEN")
			r.refused(via, ada, &lineupv1.DeclineMatchRequest{Id: match, PlayerId: "bo"}, "FORBIDDEN")
			r.refused(via, eve, &lineupv1.AcceptMatchRequest{Id: match}, "UNKNOWN_MATCH")
			r.refused(via, eve, &lineupv1.DeclineMatchRequest{Id: match}, "UNKNOWN_MATCH")
			r.refused(via, eve, &lineupv1.StayAsPartyRequest{MatchId: match}, "UNKNOWN_MATCH")
			r.refused(via, eve, &lineupv1.JoinPartyRequest{Id: party}, "NOT_INVITED")
			r.refused(via, eve, &lineupv1.CreateTicketRequest{Playlists: []string{"pairs"}, PartyId: party}, "UNKNOWN_PARTY")
			r.refused(via, di, &lineupv1.CreateTicketRequest{Playlists: []string{"pairs"}, PartyId: party}, "NOT_LEADER")
			r.refused(via, di, &lineupv1.KickFromPartyRequest{Id: party, MemberId: "cy"}, "NOT_LEADER")
			r.refused(via, di, &lineupv1.KickFromPartyRequest{Id: party, PlayerId: "cy", MemberId: "cy"}, "FORBIDDEN")
			r.refused(via, di, &lineupv1.HandOverPartyRequest{Id: party, MemberId: "di"}, "NOT_LEADER")
			r.refused(via, di, ticketFor("duel", "di"), "IN_PARTY")
		})
	})
}

func TestAPlayerSeesNothingPrivateOfOthers(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		party, bo, cy := r.invite(r.party("ada", "bo"), "cy"), r.token("bo"), r.token("cy")
		r.do(r.token("ada"), &lineupv1.JoinPartyRequest{Id: party, Player: &lineupv1.Player{Latency: player("").Latency, Avoid: []string{"nemesis"}}})
		ticket := call[*lineupv1.Ticket](r, via, r.token("ada"), &lineupv1.CreateTicketRequest{Playlists: []string{"pairs"}, PartyId: party})
		r.shows("her own ticket", ticket, "nemesis", true)
		for _, request := range []proto.Message{
			&lineupv1.GetPartyRequest{Id: party}, &lineupv1.GetTicketRequest{Id: ticket.Id}, &lineupv1.GetPlayerStatusRequest{PlayerId: "bo"},
		} {
			r.shows("a party-mate's reply", call[proto.Message](r, via, bo, request), "nemesis", false)
		}
		invited := call[*lineupv1.Party](r, via, cy, &lineupv1.GetPartyRequest{Id: party})
		for secret, want := range map[string]bool{"ada": true, "nemesis": false, "latency": false, ticket.Id: false} {
			r.shows("an invitee's party", invited, secret, want)
		}
		r.refused(via, cy, &lineupv1.WatchPartyRequest{Id: party}, "UNKNOWN_PARTY")

		rivals := r.queue("pairs", "di", "eve")
		match := r.claim("pairs", ticket.Id, rivals)
		for _, request := range []proto.Message{&lineupv1.GetMatchRequest{Id: match}, &lineupv1.WatchMatchRequest{Id: match}} {
			r.shows("a player's match", call[proto.Message](r, via, bo, request), rivals, false)
			r.shows("a server's match", call[proto.Message](r, via, serverKey, request), rivals, true)
		}
	})
}

// everythingSeenBy returns all that a player can read of their ticket, its match and its party, if it has one.
func (r *rig) everythingSeenBy(via transport, playerID, ticketID string) (match *lineupv1.Match, text string) {
	r.Helper()
	r.clock.Advance(5 * time.Second) // An explanation takes half of a player's allowance.
	token, t := r.token(playerID), r.stored(ticketID)
	matchID := lifecycle.Newest(t.Events).MatchId
	match = call[*lineupv1.Match](r, via, token, &lineupv1.GetMatchRequest{Id: matchID})
	text = fmt.Sprint(match, call[proto.Message](r, via, token, &lineupv1.GetPlayerStatusRequest{PlayerId: playerID}),
		call[proto.Message](r, via, token, &lineupv1.GetTicketRequest{Id: ticketID}),
		call[proto.Message](r, via, token, &lineupv1.ExplainTicketRequest{Id: ticketID}))
	if t.PartyId != "" {
		party := call[*lineupv1.Party](r, via, token, &lineupv1.GetPartyRequest{Id: t.PartyId})
		for after := range party.LastEventNumber {
			text += fmt.Sprint(party, call[proto.Message](r, via, token, &lineupv1.WatchPartyRequest{Id: party.Id, After: after}))
		}
	}
	for after := range match.LastEvent.Number {
		text += fmt.Sprint(call[proto.Message](r, via, token, &lineupv1.WatchMatchRequest{Id: matchID, After: after}))
	}
	for after := range lifecycle.Newest(t.Events).Number {
		text += fmt.Sprint(call[proto.Message](r, via, token, &lineupv1.WatchTicketRequest{Id: ticketID, After: after}))
	}
	return match, text
}

func TestAPlayerLearnsWhoIsInAMatchOnlyOnceTheyAreSent(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		sees := func(when, playerID, ticketID string, want bool, strangers ...string) *lineupv1.Match {
			r.Helper()
			match, text := r.everythingSeenBy(via, playerID, ticketID)
			for _, id := range strangers {
				same(r, when+", "+playerID+" sees "+id, strings.Contains(text, id), want)
			}
			same(r, when+", "+playerID+" sees the quality", match.Quality != 0, want)
			return match
		}
		pair := call[*lineupv1.Ticket](r, via, backendKey, together("pairs", r.party("ada", "her mate"))).Id
		id := r.claim("pairs", pair, r.queue("pairs", "rival 1"), r.queue("pairs", "rival 2"))
		r.do(backendKey, &lineupv1.AcceptMatchRequest{Id: id, PlayerId: "rival 1"})
		match := sees("in the ready check", "ada", pair, false, "rival 1", "rival 2")
		same(r, "the counts", []uint32{match.Sides[0].PlayerCount, match.Sides[1].PlayerCount, match.ReadyCheck.Accepted}, []uint32{2, 2, 1})
		r.shows("her match", match, "her mate", true)
		r.do(backendKey, &lineupv1.DeclineMatchRequest{Id: id, PlayerId: "rival 2"})
		sees("after it fell through", "ada", pair, false, "rival 1", "rival 2")

		id = r.askedToHost("the host", "guest")
		guest := lifecycle.SeatOf(r.matchOf("guest"), "guest").TicketId
		sees("while a host is asked", "guest", guest, false, "the host")
		same(r, "the host, to the host", call[*lineupv1.Match](r, via, r.token("the host"), &lineupv1.GetMatchRequest{Id: id}).HostId, "the host")
		r.do(backendKey, &lineupv1.ReportHostRequest{Id: id, PlayerId: "the host", Connection: "session-1"})
		sees("once it runs", "guest", guest, true, "the host")

		id = r.running("stayer", "leaver")
		r.do(backendKey, &lineupv1.LeaveMatchRequest{Id: id, PlayerId: "leaver", Final: true})
		r.do(backendKey, &lineupv1.StartBackfillRequest{Id: id})
		joiner, config := r.queue("duel", "joiner"), r.config.Load()
		r.step(func(w *lifecycle.World) {
			w.Claim(lifecycle.Proposal{
				Playlist: config.Playlist("duel"), Allocator: config.AllocatorOf("duel"), Joins: &lifecycle.Opening{MatchID: id},
				Copies: []lifecycle.Copy{{ID: "copy", TicketID: joiner, Epoch: w.Ticket(joiner).Epoch}},
			})
		})
		sees("asked to join a running match", "joiner", joiner, false, "stayer", "leaver")
		r.do(backendKey, &lineupv1.AcceptMatchRequest{Id: id, PlayerId: "joiner"})
		sees("sent to it", "joiner", joiner, true, "stayer")
	})
}

func TestAStaticServerLearnsAMatchsSecretsOnlyOnceItHasTheMatch(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		id, key := r.booked("ada", "bo"), r.addressKey(serverKey, listedServer)
		secrets := func(when string, want bool) {
			r.Helper()
			offer, m := call[*lineupv1.ServerEvent](r, via, key, &lineupv1.WatchServerRequest{Address: listedServer}), r.matchOf("ada")
			r.shows(when, offer, lifecycle.MatchCredential(m), want)
			r.shows(when, offer, m.Seats[0].JoinToken, want)
		}
		secrets("an offer", false)
		for address, want := range map[string]bool{"10.0.0.2:7777": false, listedServer: true} {
			r.step(func(w *lifecycle.World) { w.Match(id).Allocation.Server = &record.Server{Id: address} })
			secrets("a match that went to "+address, want)
		}
	})
}

func TestHiddenRatingsStayHiddenFromPlayers(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		r.do(backendKey, &lineupv1.SetRatingRequest{Playlist: "casual", PlayerId: "ada", Rating: new(12345.0)})
		ticket, ada := r.queue("casual", "ada"), r.token("ada")
		r.copyToPool("casual", r.queue("casual", "bo"))
		for _, request := range []proto.Message{
			&lineupv1.GetTicketRequest{Id: ticket}, &lineupv1.WatchTicketRequest{Id: ticket},
			&lineupv1.ExplainTicketRequest{Id: ticket}, &lineupv1.GetPlayerStatusRequest{PlayerId: "ada"},
		} {
			r.shows("a player's reply", call[proto.Message](r, via, ada, request), "12345", false)
			r.shows("a viewer's reply", call[proto.Message](r, via, viewerKey, request), "12345", true)
		}
		r.clock.Advance(5 * time.Second)
		r.shows("the explanation", call[proto.Message](r, via, ada, &lineupv1.ExplainTicketRequest{Id: ticket}), "window of ± ", true)
		r.refused(via, ada, &lineupv1.GetRatingRequest{Playlist: "casual", PlayerId: "ada"}, "FORBIDDEN")
		r.refused(via, ada, &lineupv1.GetRatingsRequest{Playlist: "casual", PlayerIds: []string{"ada"}}, "FORBIDDEN")
		r.refused(via, ada, &lineupv1.GetHistoryRequest{Playlist: "casual", PlayerId: "ada"}, "FORBIDDEN")
		r.refused(via, ada, &lineupv1.GetLeaderboardRequest{Playlist: "casual"}, "NO_LEADERBOARD")
		r.refused(via, ada, &lineupv1.GetRankRequest{Playlist: "casual", PlayerId: "ada"}, "NO_LEADERBOARD")
	})
}

func TestAPlayerReadsAPartysEventsOnlyFromTheirOwnTime(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		party, ada, bo := r.party("ada"), r.token("ada"), r.token("bo")
		queue := &lineupv1.CreateTicketRequest{Playlists: []string{"pairs"}, PartyId: party, RequestId: "first"}
		before := call[*lineupv1.Ticket](r, via, ada, queue).Id
		r.do(ada, &lineupv1.CancelTicketRequest{Id: before})
		seen := call[*lineupv1.Party](r, via, bo, &lineupv1.GetPartyRequest{Id: r.invite(party, "bo")}).LastEventNumber
		r.invite(party, "cy")
		r.do(bo, &lineupv1.JoinPartyRequest{Id: party, Player: player("bo")})
		r.refused(via, bo, queue, "NOT_LEADER")
		r.refused(via, bo, &lineupv1.GetTicketRequest{Id: before}, "UNKNOWN_TICKET")
		r.do(ada, &lineupv1.KickFromPartyRequest{Id: party, MemberId: "bo"})
		r.invite(party, "di")
		for _, after := range []uint32{0, seen} {
			var steps []string
			for _, event := range watch[*lineupv1.PartyEvent](r, via, bo, &lineupv1.WatchPartyRequest{Id: party, After: after}).all() {
				steps = append(steps, event.Step.String())
			}
			same(r, "what bo reads", steps, []string{"JOINED", "KICKED"})
		}
		r.refused(via, bo, &lineupv1.GetPartyRequest{Id: party}, "UNKNOWN_PARTY")
	})
}

func TestAServerFilesResultsOnlyForLineupsMatches(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		match, unstarted := r.running("ada", "bo"), r.offered("cy", "di")
		claimed := result("duel", match, "ada", "bo")
		claimed.Facts = &lineupv1.MatchFacts{UnratedReason: "we lost"}
		r.changesNothing("false results", func() {
			r.refused(via, serverKey, result("duel", "made-up", "ada", "bo"), "UNKNOWN_RESULT")
			r.refused(via, serverKey, result("duel", match, "ada", "cy"), "WRONG_PLAYERS")
			r.refused(via, serverKey, result("seasonal", match, "ada", "bo"), "INVALID_FIELD")
			r.refused(via, serverKey, result("duel", unstarted, "cy", "di"), "WRONG_MATCH_STATE")
			r.refused(via, serverKey, claimed, "INVALID_FIELD")
		})
		credential := lifecycle.MatchCredential(r.matchOf("ada"))
		first := call[*lineupv1.RateResultResponse](r, via, credential, result("duel", match, "ada", "bo"))
		same(r, "rated", first.Rated, true)

		r.step(func(w *lifecycle.World) { w.Match(match).Releases = nil })
		r.pass(retention+time.Second, lifecycle.MatchKey(match))
		r.refused(via, serverKey, &lineupv1.GetMatchRequest{Id: match}, "UNKNOWN_MATCH")
		r.changesNothing("a late repeat", func() {
			same(r, "the same answer", proto.Equal(first, call[proto.Message](r, via, serverKey, result("duel", match, "ada", "bo"))), true)
			// Anybody could have made such a credential, so its call must not reach the rating service.
			r.refused(via, credential, result("duel", match, "ada", "bo"), "UNKNOWN_MATCH")
			r.refused(via, serverKey, result("duel", match, "bo", "ada"), "RESULT_CONFLICT")
		})
	}, withoutArchive)
}

func TestAStreamEndsWithItsCredential(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	eachTransport(t, func(r *rig, via transport) {
		request := &lineupv1.WatchMatchRequest{Id: r.offered("ada", "bo"), After: 1}
		open := func(credential string) watcher[*lineupv1.MatchEvent] {
			return watch[*lineupv1.MatchEvent](r, via, credential, request)
		}
		ends := func(stream watcher[*lineupv1.MatchEvent], reason string) {
			r.Helper()
			r.eventually("the stream's credential is refused", func() bool {
				r.clock.Advance(time.Second) // The key files are read by this clock.
				_, err := r.options.Auth.Identify(r.Context(), "Bearer "+stream.credential)
				return err != nil
			})
			r.clock.Advance(tokenReviewInterval)
			_, err := stream.rest()
			r.wantReason("the end of the stream", err, reason)
		}
		brief, lasting, server, backend := open(r.tokenFor("ada", time.Second)), open(r.token("bo")), open(serverKey), open(backendKey)
		ends(brief, "TOKEN_EXPIRED")
		r.writeSecrets("server", "# revoked")
		ends(server, "INVALID_CREDENTIAL")

		r.do(backendKey, &lineupv1.AcceptMatchRequest{Id: request.Id, PlayerId: "ada"})
		same(r, "the streams that stay open", []uint32{lasting.next().Number, backend.next().Number}, []uint32{2, 2})
		r.writeSecrets("jwt", jwtSecret+"-rotated")
		ends(lasting, "INVALID_CREDENTIAL")
	})
}

func TestCredentialsAreNeverLogged(t *testing.T) {
	eachTransport(t, func(r *rig, via transport) {
		ada := r.token("ada")
		r.do(backendKey, &lineupv1.LiftCooldownRequest{PlayerId: "ada"})
		r.stopRatings()
		told := r.refused(via, backendKey+"x", ticketFor("duel", "ada"), "INVALID_CREDENTIAL").Message +
			r.refused(via, ada, ticketFor("duel", "ada"), "UNAVAILABLE").Message
		same(r, "a refusal names the rating service's address", strings.Contains(told, "127.0.0.1"), false)
		for _, entry := range r.logged.AllEntries() {
			told += fmt.Sprintln(entry.Message, entry.Data)
		}
		for text, want := range map[string]bool{"by:backend:": true, "read ratings": true, backendKey: false, jwtSecret: false, ada: false} {
			same(r, "the log has "+text, strings.Contains(told, text), want)
		}
	})
}
