package e2e

import (
	"time"

	"google.golang.org/grpc/codes"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var searchScenarios = []scenario{
	{id: "cancel-searching", keys: duel, run: cancellingASearchIsFree},
	{id: "several-playlists", keys: duel, second: duel, run: ticketLeavesAndRejoinsAllItsPlaylists},
	{id: "proposed-twice", keys: duel, second: duel, run: ticketGetsOneOfTwoMatches},
	{id: "explanation", keys: duel + ", skill: {start: 100, per_second: 1, limit: 1000}, quality: {start: 0}", run: explanationNamesTheBlocker},
	{id: "widening", keys: duel + ", skill: {start: 0, per_second: 200}, quality: {start: 0}", run: windowWidensUntilItReachesSomebody},
	{id: "timeout", keys: duel + ", timeout: 500ms", run: searchTimesOut},
	{id: "abandon-after", keys: "teams: {size: 4}, abandon_after: 5s", run: onlyTheUnwatchedTicketIsAbandoned},
	{id: "no-rematch", keys: duel + ", no_rematch: 1h", run: opponentsDoNotMeetAgain},
	{id: "maps", keys: duel + ", maps: [harbour, foundry, glacier]", run: mapsHonourVetoes},
}

func (s *scene) queueInBoth(names ...string) *rig.Ticket {
	s.Helper()
	return s.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{s.playlist, secondOf(s.playlist)}, Players: rig.Players(s.ids(names...)...)})
}

func cancellingASearchIsFree(s *scene) {
	ada := s.queue("ada")
	s.passCycle()
	equal(s, "the state", ada.Cancel().State, lineupv1.Ticket_CANCELLED)
	ada.Expect(lineupv1.TicketEvent_CANCELLED, lineupv1.Reason_PLAYER_CANCELLED)
	bob := s.queue("bob")
	s.passCycle()
	s.untouched(bob)

	again := s.queue("ada")
	rig.Play(bob, again)
	_, err := s.CancelTicket(s.Context(), &lineupv1.CancelTicketRequest{Id: again.Made.Id})
	s.refused(err, codes.FailedPrecondition, "ALREADY_ASSIGNED")
}

func ticketLeavesAndRejoinsAllItsPlaylists(s *scene) {
	second := secondOf(s.playlist)
	waiting := func() []uint32 { return []uint32{s.waiting(s.playlist), s.waiting(second)} }
	s.setRating("ada", 1550)
	ada := s.queueInBoth("ada")
	ratings := map[string]float64{}
	for _, search := range ada.Made.LastEvent.Searches {
		ratings[search.Playlist] = search.GetRating()
	}
	equal(s, "the ticket's ratings", ratings, map[string]float64{s.playlist: 1550, second: 1500})

	id := rig.Found(ada, s.queue("bob"))
	equal(s, "players waiting during the ready check", waiting(), []uint32{0, 0})
	s.decline(id, "bob")
	s.requeued(lineupv1.Reason_PLAYER_DECLINED, ada)
	equal(s, "players waiting after the requeue", waiting(), []uint32{1, 1})
	equal(s, "the playlist of the match", rig.Play(ada, s.Queue(second, s.id("cat"))).Playlist, second)
}

func ticketGetsOneOfTwoMatches(s *scene) {
	rivals := map[string]*rig.Ticket{s.playlist: s.queue("bob"), secondOf(s.playlist): s.Queue(secondOf(s.playlist), s.id("cat"))}
	s.passCycle()
	ada := s.queueInBoth("ada")
	match := s.Match(rig.Found(ada))
	s.passCycle()
	for playlist, rival := range rivals {
		if playlist == match.Playlist {
			equal(s, "the chosen rival's match", rig.Found(rival), match.Id)
		} else {
			s.untouched(rival)
			rig.Play(rival, s.Queue(playlist, s.id("dan")))
		}
	}
}

func explanationNamesTheBlocker(s *scene) {
	ada := s.queue("ada")
	alone := s.explain(ada)
	equal(s, "the blocker of a lone ticket", alone.Blocker, "too_few_players")
	equal(s, "its outlook", alone.Outlook, lineupv1.PlaylistExplanation_NEVER_MATCHES)

	s.setRating("bob", 2200)
	s.queue("bob")
	apart := s.awaitBlocker(ada, "skill")
	equal(s, "the outlook", apart.Outlook, lineupv1.PlaylistExplanation_MATCHES_LATER)
	equal(s, "the removals", apart.Removed, []*lineupv1.PlaylistExplanation_Removal{{Rule: "skill", Tickets: 1}})
	// The window starts at 100, and has 600 points to go at one a second.
	if whole := apart.Waited.AsDuration() + apart.MatchIn.AsDuration(); (whole - 10*time.Minute).Abs() > time.Second {
		s.Errorf("it would match after %v in all, not 10m: %v", whole, apart)
	}
	s.contains(apart.Summary, "it would match in")
}

func windowWidensUntilItReachesSomebody(s *scene) {
	s.setRating("bob", 1800)
	ada := s.queue("ada")
	match := rig.Play(ada, s.queue("bob"))
	if waited := match.CreatedAt.AsTime().Sub(ada.Made.QueuedAt.AsTime()); waited < 1500*time.Millisecond {
		s.Errorf("a gap of 300 was bridged after %v, at 200 points a second", waited)
	}
}

func searchTimesOut(s *scene) {
	ada := s.queue("ada")
	ended := ada.Expect(lineupv1.TicketEvent_TIMED_OUT, lineupv1.Reason_SEARCH_TIMEOUT)
	if waited := ended.At.AsTime().Sub(ada.Made.QueuedAt.AsTime()); waited < 500*time.Millisecond {
		s.Errorf("the search timed out after only %v", waited)
	}
	equal(s, "the state", ada.Get().State, lineupv1.Ticket_TIMED_OUT)
	s.unharmed(ada)
}

func onlyTheUnwatchedTicketIsAbandoned(s *scene) {
	watched := s.queue("ada")
	_, err := s.WatchTicket(s.Context(), &lineupv1.WatchTicketRequest{Id: watched.Made.Id})
	s.must(err)
	polled := s.queue("bob")
	go func() {
		for tick := time.Tick(100 * time.Millisecond); s.Context().Err() == nil; <-tick {
			_, _ = s.GetTicket(s.Context(), &lineupv1.GetTicketRequest{Id: polled.Made.Id}) // Failed polls would end the ticket.
		}
	}()
	vanished := s.queue("cat")
	rig.Await(s, "a ticket to end", func() bool { return s.waiting(s.playlist) < 3 })
	s.untouched(watched, polled)
	vanished.Expect(lineupv1.TicketEvent_CANCELLED, lineupv1.Reason_UNWATCHED)
	s.unharmed(vanished)
	match := rig.Play(watched, polled, s.queue("dan", "eve"))
	equal(s, "the side", s.sides(match), [][]string{{"ada", "bob", "dan", "eve"}})
}

func opponentsDoNotMeetAgain(s *scene) {
	s.End(rig.Play(s.solos("ada", "bob")...).Id)
	ada, bob := s.queue("ada"), s.queue("bob")
	s.awaitBlocker(ada, "no_rematch")
	s.awaitBlocker(bob, "no_rematch")
	s.passCycle()
	s.untouched(ada, bob)
	rig.Play(ada, s.queue("cat"))
}

func mapsHonourVetoes(s *scene) {
	play := func(adaVetoes, bobVetoes []string) string {
		ada, bob := s.player("ada"), s.player("bob")
		ada.MapVetoes, bob.MapVetoes = adaVetoes, bobVetoes
		ticket := s.QueueWith(s.request(ada))
		match := rig.Play(ticket, s.QueueWith(s.request(bob)))
		equal(s, "the assignment's map", ticket.Get().LastEvent.Assignment.GetMap(), match.Map)
		s.End(match.Id)
		return match.Map
	}
	equal(s, "the one map left", play([]string{"harbour"}, []string{"foundry"}), "glacier")
	equal(s, "the one map left", play([]string{"glacier", "foundry"}, nil), "harbour")
	equal(s, "the least vetoed map", play([]string{"harbour", "foundry", "glacier"}, []string{"harbour", "glacier"}), "foundry")
}
