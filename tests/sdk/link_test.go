package sdk

import (
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var linkScenarios = []scenario{
	{id: "token-on-stream", run: streamOutlivesItsToken},
	{id: "token-on-call", run: callsShareOneNewToken},
	{id: "bad-token", run: refusedNewTokenIsAnError},
	{id: "prompt-once", keys: "teams: {count: 3, size: 1}", run: readyCheckIsPromptedOnce},
	{id: "lost-replies", run: lostRepliesMakeOneTicket},
	{id: "lost-ticket", run: retriedTicketIsNotMadeAgain},
	{id: "call-timeout", run: unansweredCallIsTriedAgain},
	{id: "stall", run: stalledStreamIsResumed},
	{id: "dead-link", run: deadLinkLosesNothing},
	{id: "bad-gateway", run: badGatewayIsAnOutage},
	{id: "odd-ids", run: idsStayText},
}

// expiring signs in with a token that has a few seconds left, and returns it. The provider's next one is good.
func (s *scene) expiring(d *driver) string {
	s.Helper()
	token := s.site.token(s, d.id, 3*time.Second)
	s.signIn(d, with{"tokens": []string{token, s.site.token(s, d.id, time.Hour)}}).ok()
	return token
}

func streamOutlivesItsToken(s *scene) {
	ada := s.driver("ada")
	s.expiring(ada)
	s.invite(ada, "bob")
	ada.next("token_asked")
	ada.next("token_asked")
	s.invite(ada, "cat")
	ada.saw("invitations", 2)
	ada.saw("token_asked", 2)
}

func callsShareOneNewToken(s *scene) {
	ada := s.driver("ada")
	old := s.As(s.expiring(ada))
	rig.Await(s, "her token to expire", func() bool {
		_, err := old.ListRegions(s.Context(), &lineupv1.ListRegionsRequest{})
		return err != nil
	})
	// Lineup looks at a stream's token only now and then, so these are mostly the first to be refused.
	for _, c := range []call{ada.start("create_party"), ada.start("create_party"), ada.start("create_party")} {
		party := c.ok().PartyID
		rig.Equal(s, "her party", party, s.Status(ada.id).PartyId)
	}
	ada.saw("token_asked", 2)
}

func refusedNewTokenIsAnError(s *scene) {
	ada := s.driver("ada")
	s.signIn(ada, with{"tokens": []string{s.site.token(s, ada.id, -time.Minute), s.site.token(s, ada.id, -time.Minute)}}).fails("TOKEN_EXPIRED")
	ada.saw("token_asked", 2)
}

func readyCheckIsPromptedOnce(s *scene) {
	ada := s.player("ada")
	search := s.search(ada)
	s.Solos("bob", "cat")
	match := ada.next("ready_check").MatchID
	ada.link.cut(none)
	s.invite(ada, "dan")
	s.Accept(match, s.ID("bob"))
	s.invite(ada, "eve")
	ada.saw("ready_check_closed", 0)

	ada.do("accept")
	ada.link.cut(none)
	s.invite(ada, "fay")
	s.Accept(match, s.ID("cat"))
	s.sent(ada, search.ok(), match)
	ada.link.cut(none)
	s.invite(ada, "gus")
	ada.saw("ready_check", 1)
	ada.saw("ready_check_closed", 1)
	ada.saw("assignment", 1)
}

func lostRepliesMakeOneTicket(s *scene) {
	ada := s.player("ada")
	search := ada.link.dropReply(func() call { return s.search(ada) }, s.queued(ada))
	ticket := s.Status(ada.id).Ticket.Id
	ada.link.cut(none)

	s.Ticket("bob")
	match := ada.next("ready_check").MatchID
	s.loseReply(ada, "accept", nil, func() bool { return !s.Status(ada.id).ReadyCheck.GetMustAnswer() })
	s.Accept(match, s.ID("bob"))
	s.sent(ada, search.ok(), match)
	rig.Equal(s, "the ticket that found the match", s.seat(match, ada.id).TicketId, ticket)
	ada.saw("ready_check", 1)
}

// With no request id, the retry would queue her again, and so give her seat away.
func retriedTicketIsNotMadeAgain(s *scene) {
	ada := s.player("ada")
	search := ada.link.dropReply(func() call { return s.search(ada) }, s.queued(ada))
	ada.link.cut(refusing)
	match := rig.Found(s.Ticket("bob"))
	s.Accept(match, s.IDs("ada", "bob")...)
	s.seat(match, ada.id)
	ada.link.set(none)
	s.sent(ada, search.ok(), match)
	rig.Equal(s, "her live ticket", s.Status(ada.id).Ticket, nil)
}

func unansweredCallIsTriedAgain(s *scene) {
	ada := s.player("ada", with{"call_timeout_ms": brief()})
	create := ada.link.dropReply(func() call { return ada.start("create_party") }, func() bool { return s.Status(ada.id).PartyId != "" })
	ada.link.drop(nil)
	rig.Equal(s, "her party", create.ok().PartyID, s.Status(ada.id).PartyId)
}

func stalledStreamIsResumed(s *scene) {
	ada := s.player("ada", with{"idle_timeout_ms": brief(), "call_timeout_ms": brief()})
	s.invite(ada, "bob")
	ada.link.stall()
	s.invite(ada, "cat")
	ada.saw("invitations", 2)
}

func deadLinkLosesNothing(s *scene) {
	ada := s.player("ada")
	// outage has something happen that her client cannot hear of until later.
	outage := func(meanwhile func()) {
		ada.link.cut(refusing)
		ada.until("link", func(f facts) bool { return !f.Up })
		meanwhile()
		ada.link.awaitRefusals(2)
		ada.link.set(none)
		rig.Equal(s, "the link is back", ada.next("link").Up, true)
	}
	search := s.search(ada)
	s.Ticket("bob")
	match := ada.next("ready_check").MatchID
	ada.do("accept")
	outage(func() {
		s.Accept(match, s.ID("bob"))
		s.seat(match, ada.id)
	})
	s.sent(ada, search.ok(), match)
	outage(func() { s.finish(match) })
	result := ada.next("result")
	rig.Equal(s, "her result", result.MatchID, match)
	rig.Equal(s, "her new rating", result.RatingAfter, s.Rating(s.Playlist, ada.id).Rating)

	outage(func() {})
	s.invite(ada, "cat")
	ada.saw("assignment", 1)
	ada.saw("result", 1)
}

func badGatewayIsAnOutage(s *scene) {
	ada := s.driver("ada")
	ada.link.set(badGateway)
	signIn := s.signIn(ada)
	ada.link.awaitRefusals(2)
	ada.link.set(none)
	signIn.ok()

	ada.link.cut(badGateway)
	create := ada.start("create_party")
	ada.link.awaitRefusals(4)
	ada.link.set(none)
	party := create.ok().PartyID
	rig.Equal(s, "the party that she hears of", ada.next("party").PartyID, party)
	ada.saw("token_asked", 1)
}

func idsStayText(s *scene) {
	const odd = `a/b c%2F+?#&"\é狐🦊`
	ada := s.driver("ada " + odd)
	ada.link.set(splitting)
	s.signIn(ada).ok()
	s.invite(ada, "bob "+odd)
	search := s.search(ada)
	match := s.meet(ada, "cat "+odd)
	sent := search.ok()
	s.sent(ada, sent, match)
	rig.Equal(s, "her side", s.serve(match).do("check_join", with{"player_id": ada.id, "join_token": sent.JoinToken}).Side, sent.Side)
}
