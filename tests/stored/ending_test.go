package stored

import (
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/lifecycle/trend"
	"github.com/lineup-mm/lineup/internal/windows"
	traffic "github.com/lineup-mm/lineup/internal/windows/record"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// dieWithWorkInHand ends the story with what a store holds only for a moment. Once the director and the frontend's
// signs of life have stopped, it takes their last steps for them, so that nothing is tidied away.
func (s *story) dieWithWorkInHand(stop func()) {
	s.gather("hosted", lineupv1.Ticket_ALLOCATING, player("max"), player("ned"))
	starting := s.gather("hosted", lineupv1.Ticket_ALLOCATING, player("oda"), player("pia"))
	aborted := s.gather("arena", lineupv1.Ticket_ASSIGNED, fighter("abe", "race", 1), fighter("bea", "race", 1))
	allocating := s.offerToASecondServer()
	// In brief, every deadline is about to pass.
	s.play("brief", player("wes"), player("xan"))
	s.gather("brief", lineupv1.Ticket_ACCEPTING, player("yan"), player("yul"))
	s.enter("brief", player("zak"))
	s.switchOff()
	stop()

	rig.Call(s.t, s.AbortMatch, &lineupv1.AbortMatchRequest{Id: aborted, AtFault: []string{"abe"}})
	rig.Call(s.t, s.LeaveMatch, &lineupv1.LeaveMatchRequest{Id: s.status("una").Assignment.GetMatchId(), PlayerId: "una", Final: true})
	late := s.enter("aimed", fighter("tia", "ctf", 1, "tank"))
	rig.Call(s.t, s.CreateTicket, &lineupv1.CreateTicketRequest{Playlists: []string{"closed", "hosted"}, Players: []*lineupv1.Player{player("either")}})
	s.clock.Advance(trend.Interval)
	s.learnTraffic(late)
	s.proposeAlone(s.enter("duel", player("ada")))
	s.sufferAnOutage(allocating)
	s.standInLine()
	rig.Call(s.t, s.ReportHost, &lineupv1.ReportHostRequest{Id: starting, PlayerId: "oda", Connection: "lobby 42"})

	slow := trend.Sampler{Passes: map[string]record.Sample_Passes{"duel": record.Sample_SLOW}}
	check(s.t, slow.Record(s.t.Context(), s.director.Runner, map[string]bool{"duel": true}))
	for _, p := range s.config.Playlists {
		check(s.t, trend.Record(s.t.Context(), s.director.Runner, p.ID))
	}
	s.step(func(w *lifecycle.World) {
		w.RemovedPlaylists(&playlist.Config{Playlists: []*playlist.Playlist{playlist.New("removed")}})
		w.RemovedPlaylists(s.config)
		w.HeardHost(w.Host("127.0.0.1:7777"), time.Minute)
		// Eve's ticket has taken one change of rating in, and waits for another.
		eve := w.Player("eve").TicketId
		w.RatingsChanged("eve")
		w.TakeRatings(eve, 1, nil)
		w.RatingsChanged("eve")
		w.Match(aborted).UnratedBecause = "TOO_MANY_PLAYERS"
		w.Unbook("a-key-that-took-nothing")
		w.Lead("a director that died")
	})
}

// learnTraffic has a ticket leave after its target, and a leader learn of that while servers are full.
func (s *story) learnTraffic(late string) {
	rig.Call(s.t, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: late})
	sightings, last, err := runner.Newest[traffic.Sighting](s.t.Context(), s.director.Runner, lifecycle.SightingsLog("aimed"), 0, windows.MaxSightings)
	check(s.t, err)
	model := &traffic.Model{ReadThrough: last}
	seen := windows.Observation{Now: s.clock.Now(), Sightings: sightings, Settings: 1, Obstacles: windows.Obstacles{Everywhere: windows.NoServer}}
	windows.Learn(s.config.Playlist("aimed"), model, seen)
	model.Lanes[0].Correction, model.Lanes[0].Kinds[0].HeldAt = 0.25, model.At
	s.step(func(w *lifecycle.World) { w.KeepTraffic("aimed", model) })
}

func (s *story) step(step func(*lifecycle.World)) {
	s.t.Helper()
	check(s.t, s.director.Runner.Apply(s.t.Context(), step))
}

// offerToASecondServer has the first refuse Flo's match.
func (s *story) offerToASecondServer() (matchID string) {
	matchID = s.gather("confirmed", lineupv1.Ticket_ALLOCATING, player("flo"))
	awaitOffer := func(address string) {
		rig.Await(s.t, "an offer to "+address, func() (offered bool) {
			s.step(func(w *lifecycle.World) { offered = w.Host(address).Booked > 0 })
			return offered
		})
	}
	awaitOffer("127.0.0.1:7001")
	rig.Call(s.t, s.RefuseMatch, &lineupv1.RefuseMatchRequest{Id: matchID, Address: "127.0.0.1:7001"})
	awaitOffer("127.0.0.1:7002")
	return matchID
}

// switchOff pauses the playlist and drains a region of Bob's party.
func (s *story) switchOff() {
	bob := rig.Call(s.t, s.CreateTicket, &lineupv1.CreateTicketRequest{Playlists: []string{"closed"}, PartyId: s.parties[0]}).Id
	s.tickets = append(s.tickets, bob)
	rig.Call(s.t, s.PausePlaylist, &lineupv1.PausePlaylistRequest{Id: "closed", Reason: "out of season"})
	rig.Call(s.t, s.DrainRegion, &lineupv1.DrainRegionRequest{Id: "us", Reason: "moving house"})
	rig.Await(s.t, "the controls to reach every ticket, and Open Match to hold the rest", func() (applied bool) {
		s.step(func(w *lifecycle.World) { applied = w.Controls().Applied == w.Controls().Revision })
		l := s.director.Runner
		return applied && must(l.Size(s.t.Context(), lifecycle.CopyIndex)) > 0 && must(l.Size(s.t.Context(), lifecycle.BackfillObjectIndex)) > 0
	})
}

// proposeAlone is a broken function's proposal, which holds the ticket out of its playlist.
func (s *story) proposeAlone(ticketID string) {
	s.step(func(w *lifecycle.World) {
		alone := lifecycle.Copy{ID: "a-copy", TicketID: ticketID, Epoch: w.Ticket(ticketID).Epoch}
		w.Claim(lifecycle.Proposal{Playlist: s.config.Playlist("duel"), Allocator: &s.config.Allocator, Copies: []lifecycle.Copy{alone}})
	})
}

// sufferAnOutage leases all the work that is due and does none of it, before and after a frontend is heard again.
func (s *story) sufferAnOutage(allocating string) {
	reconcileAll := func() {
		for _, entry := range must(s.director.Runner.Entries(s.t.Context(), lifecycle.DueIndex)) {
			s.step(func(w *lifecycle.World) { w.Reconcile(entry.Member) })
		}
	}
	reconcileAll()
	s.step(func(w *lifecycle.World) {
		m := w.Match(allocating)
		w.Allocated(lifecycle.Attempt{Match: m, Key: m.Allocation.GetKey(), Lease: "one that ran out"}, &record.Server{Id: "127.0.0.1:7002", Connection: "127.0.0.1:7002"})
	})
	s.step(func(w *lifecycle.World) { w.Heartbeat(true) })
	reconcileAll()
}

// standInLine has three matches find no server free. One is then served, one is asking in a second region, and Lu leaves the third.
func (s *story) standInLine() {
	var matches []string
	for _, pair := range [][]string{{"gia", "hew"}, {"ike", "jan"}, {"kit", "lu"}} {
		proposal := lifecycle.Proposal{Playlist: s.config.Playlist("scarce"), Allocator: s.config.AllocatorOf("scarce")}
		if pair[1] == "lu" {
			proposal.Allocator = &playlist.Allocator{Type: playlist.WebhookAllocator} // Only such a line has a kind.
		}
		for _, id := range pair {
			p := player(id)
			p.Latency["ap"] = 60
			copied := lifecycle.Copy{ID: "a-copy-of-" + id, TicketID: s.enter("scarce", p)}
			s.step(func(w *lifecycle.World) { copied.Epoch = w.Ticket(copied.TicketID).Epoch })
			proposal.Copies = append(proposal.Copies, copied)
		}
		s.step(func(w *lifecycle.World) { w.Claim(proposal) })
		id := s.status(pair[0]).Ticket.MatchId
		s.accept(id, pair[0])
		s.accept(id, pair[1])
		s.step(func(w *lifecycle.World) {
			if attempt := w.Reconcile(lifecycle.MatchKey(id)).Attempt; attempt != nil {
				w.NotAllocated(*attempt, lifecycle.NoneFree)
			}
		})
		matches = append(matches, id)
	}
	s.step(func(w *lifecycle.World) {
		if attempt := w.Probe(matches[0], "eu"); attempt != nil {
			w.Allocated(*attempt, &record.Server{Id: "127.0.0.1:7003", Connection: "127.0.0.1:7003"})
		}
	})
	s.step(func(w *lifecycle.World) { w.Probe(matches[1], "ap") })
	rig.Call(s.t, s.CancelTicket, &lineupv1.CancelTicketRequest{Id: s.tickets[len(s.tickets)-1]})
}
