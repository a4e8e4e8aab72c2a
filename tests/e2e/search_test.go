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
	{id: "no-rematch", keys: duel + ", no_rematch: 1h", run: opponentsDoNotMeetAgain},
	{id: "maps", keys: duel + ", maps: [harbour, foundry, glacier]", run: mapsHonourVetoes},
}

func (s *scene) queueInBoth(names ...string) *rig.Ticket {
	s.Helper()
	return s.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{s.Playlist, secondOf(s.Playlist)}, Players: rig.Players(s.IDs(names...)...)})
}

func cancellingASearchIsFree(s *scene) {
	ada := s.Ticket("ada")
	s.PassCycle()
	rig.Equal(s, "the state", ada.Cancel().State, lineupv1.Ticket_CANCELLED)
	ada.Expect(lineupv1.TicketEvent_CANCELLED, lineupv1.Reason_PLAYER_CANCELLED)
	bob := s.Ticket("bob")
	s.PassCycle()
	s.Untouched(bob)

	again := s.Ticket("ada")
	rig.Play(bob, again)
	_, err := s.CancelTicket(s.Context(), &lineupv1.CancelTicketRequest{Id: again.Made.Id})
	s.Refused(err, codes.FailedPrecondition, "ALREADY_ASSIGNED")
}

func ticketLeavesAndRejoinsAllItsPlaylists(s *scene) {
	second := secondOf(s.Playlist)
	waiting := func() []uint32 { return []uint32{s.waiting(s.Playlist), s.waiting(second)} }
	s.setRating("ada", 1550)
	ada := s.queueInBoth("ada")
	ratings := map[string]float64{}
	for _, search := range ada.Made.LastEvent.Searches {
		ratings[search.Playlist] = search.GetRating()
	}
	rig.Equal(s, "the ticket's ratings", ratings, map[string]float64{s.Playlist: 1550, second: 1500})

	id := rig.Found(ada, s.Ticket("bob"))
	rig.Equal(s, "players waiting during the ready check", waiting(), []uint32{0, 0})
	s.decline(id, "bob")
	s.Requeued(lineupv1.Reason_PLAYER_DECLINED, ada)
	rig.Equal(s, "players waiting after the requeue", waiting(), []uint32{1, 1})
	rig.Equal(s, "the playlist of the match", rig.Play(ada, s.Queue(second, s.ID("cat"))).Playlist, second)
}

func ticketGetsOneOfTwoMatches(s *scene) {
	rivals := map[string]*rig.Ticket{s.Playlist: s.Ticket("bob"), secondOf(s.Playlist): s.Queue(secondOf(s.Playlist), s.ID("cat"))}
	s.PassCycle()
	ada := s.queueInBoth("ada")
	match := s.Match(rig.Found(ada))
	s.PassCycle()
	for playlist, rival := range rivals {
		if playlist == match.Playlist {
			rig.Equal(s, "the chosen rival's match", rig.Found(rival), match.Id)
		} else {
			s.Untouched(rival)
			rig.Play(rival, s.Queue(playlist, s.ID("dan")))
		}
	}
}

func explanationNamesTheBlocker(s *scene) {
	ada := s.Ticket("ada")
	alone := s.explain(ada)
	rig.Equal(s, "the blocker of a lone ticket", alone.Blocker, "too_few_players")
	rig.Equal(s, "its outlook", alone.Outlook, lineupv1.PlaylistExplanation_NEVER_MATCHES)

	s.setRating("bob", 2200)
	s.Ticket("bob")
	apart := s.awaitBlocker(ada, "skill")
	rig.Equal(s, "the outlook", apart.Outlook, lineupv1.PlaylistExplanation_MATCHES_LATER)
	rig.Equal(s, "the removals", apart.Removed, []*lineupv1.PlaylistExplanation_Removal{{Rule: "skill", Tickets: 1}})
	// The window starts at 100, and has 600 points to go at one a second.
	if whole := apart.Waited.AsDuration() + apart.MatchIn.AsDuration(); (whole - 10*time.Minute).Abs() > time.Second {
		s.Errorf("it would match after %v in all, not 10m: %v", whole, apart)
	}
	s.contains(apart.Summary, "it would match in")
}

func windowWidensUntilItReachesSomebody(s *scene) {
	s.setRating("bob", 1800)
	ada := s.Ticket("ada")
	match := rig.Play(ada, s.Ticket("bob"))
	if waited := match.CreatedAt.AsTime().Sub(ada.Made.QueuedAt.AsTime()); waited < 1500*time.Millisecond {
		s.Errorf("a gap of 300 was bridged after %v, at 200 points a second", waited)
	}
}

func searchTimesOut(s *scene) {
	ada := s.Ticket("ada")
	ended := ada.Expect(lineupv1.TicketEvent_TIMED_OUT, lineupv1.Reason_SEARCH_TIMEOUT)
	if waited := ended.At.AsTime().Sub(ada.Made.QueuedAt.AsTime()); waited < 500*time.Millisecond {
		s.Errorf("the search timed out after only %v", waited)
	}
	rig.Equal(s, "the state", ada.Get().State, lineupv1.Ticket_TIMED_OUT)
	s.Unharmed(ada)
}

func onlyTheUnwatchedTicketIsAbandoned(s *scene) {
	watched := s.Ticket("ada")
	_, err := s.WatchTicket(s.Context(), &lineupv1.WatchTicketRequest{Id: watched.Made.Id})
	s.Must(err)
	polled := s.Ticket("bob")
	go func() {
		for tick := time.Tick(250 * time.Millisecond); s.Context().Err() == nil; <-tick {
			_, _ = s.GetTicket(s.Context(), &lineupv1.GetTicketRequest{Id: polled.Made.Id}) // Failed polls would end the ticket.
		}
	}()
	vanished := s.Ticket("cat")
	rig.Await(s, "a ticket to end", func() bool { return s.waiting(s.Playlist) < 3 })
	s.Untouched(watched, polled)
	vanished.Expect(lineupv1.TicketEvent_CANCELLED, lineupv1.Reason_UNWATCHED)
	s.Unharmed(vanished)
	match := rig.Play(s.Ticket("dan", "eve"), watched, polled) // Play watches the first at once.
	rig.Equal(s, "the side", s.sides(match), [][]string{{"ada", "bob", "dan", "eve"}})
}

func opponentsDoNotMeetAgain(s *scene) {
	s.End(rig.Play(s.Solos("ada", "bob")...).Id)
	ada, bob := s.Ticket("ada"), s.Ticket("bob")
	s.awaitBlocker(ada, "no_rematch")
	s.awaitBlocker(bob, "no_rematch")
	s.PassCycle()
	s.Untouched(ada, bob)
	rig.Play(ada, s.Ticket("cat"))
}

func mapsHonourVetoes(s *scene) {
	play := func(adaVetoes, bobVetoes []string) string {
		ada, bob := s.Player("ada"), s.Player("bob")
		ada.MapVetoes, bob.MapVetoes = adaVetoes, bobVetoes
		ticket := s.QueueWith(s.Request(ada))
		match := rig.Play(ticket, s.QueueWith(s.Request(bob)))
		rig.Equal(s, "the assignment's map", ticket.Get().LastEvent.Assignment.GetMap(), match.Map)
		s.End(match.Id)
		return match.Map
	}
	rig.Equal(s, "the one map left", play([]string{"harbour"}, []string{"foundry"}), "glacier")
	rig.Equal(s, "the one map left", play([]string{"glacier", "foundry"}, nil), "harbour")
	rig.Equal(s, "the least vetoed map", play([]string{"harbour", "foundry", "glacier"}, []string{"harbour", "glacier"}), "foundry")
}
