package servers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/director/allocator"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// coreScenarios need a proxy in front of the core, or a short pending timeout.
var coreScenarios = []scenario{
	{"one-fails", duel + ", match_on: [build]", oneOfTwoAllocationsFails},
	{"outlasts-pending", duel + asking, aMatchOutlastsThePendingTimeout},
	{"outlasts-expiry", duel + auto + ", server: {silent_after: 3s}", aBackfillOutlastsItsExpiry},
	{"expires", upToThrees + auto + ", match_on: [build]", aBackfillExpiresDuringAPass},
	{"lost-create", duel, aLostCreateLeavesOneCopy},
	{"shared", upToThrees + auto, anotherFrontendsObjectsAreLeftAlone},
}

var errLost = status.Error(codes.Unavailable, "the proxy lost it")

func lose(forward) ([]*frame, error) { return nil, errLost }

func (s *scene) needShortPendingTimeout() {
	s.Helper()
	if s.stage.pendingTimeout > 10*time.Second {
		s.Skip("needs a pendingReleaseTimeout of at most 10s, given in LINEUP_TEST_PENDING_TIMEOUT")
	}
}

func oneOfTwoAllocationsFails(s *scene) {
	s.fleet.setBefore(func(request allocator.Request) error {
		if request.MatchOn["build"] == "broken" {
			return errors.New("no such image")
		}
		return nil
	})
	resume := s.pausePasses()
	unlucky, lucky := s.sharing("build", "broken", "ada", "bob"), s.sharing("build", "sound", "cat", "dan")
	s.awaitCopies(4)
	resume()
	rig.Equal(s, "the match that starts", rig.Sent(lucky...).State, lineupv1.Match_RUNNING)
	rig.Allocating(unlucky...)
	s.Requeued(lineupv1.Reason_NO_SERVER, unlucky...)
}

func aMatchOutlastsThePendingTimeout(s *scene) {
	s.needShortPendingTimeout()
	resume, resumePasses := s.stallFleet(), s.pausePasses()
	tickets := s.Solos("ada", "bob")
	s.awaitCopies(2)
	// Open Match shows the copies again when their time is up. The proxy keeps them there until a pass has had them.
	var allowDeletes []func()
	for _, id := range s.copies(s.tag()) {
		allowDeletes = append(allowDeletes, s.intercept("DeleteTicket", id, lose))
	}
	resumePasses()
	id := rig.Found(tickets...)
	cat := s.Ticket("cat")
	s.Accept(id, s.ID("ada"), s.ID("bob"))
	rig.Await(s, "a proposal of a copy that is pending no more", func() bool {
		return s.stage.Process("director").Metric("lineup_proposals_total", `playlist="`+s.Playlist+`"`, `verdict="stale"`) > 0
	})
	for _, allow := range allowDeletes {
		allow()
	}
	resume()
	rig.Equal(s, "the match that starts", rig.Sent(tickets...).Id, id)
	rig.Equal(s, "the next match's server", rig.Play(cat, s.Ticket("dan")).Connection, "vm-2.test:7777")
}

func aBackfillOutlastsItsExpiry(s *scene) {
	s.needShortPendingTimeout()
	match, _, _ := s.startWatched("ada", "bob") // The stream is the server's only sign of life.
	s.leave(match, "bob")
	object := s.awaitBackfillObjects(1)[match.Id]
	unkept := rig.Call(s, s.core.CreateBackfill, &openmatch.CreateBackfillRequest{Backfill: &openmatch.Backfill{}})
	outlasted := time.Now().Add(s.stage.pendingTimeout * 3 / 2)
	rig.Await(s, "a younger backfill that nobody keeps to expire", func() bool {
		_, err := s.core.GetBackfill(s.Context(), &openmatch.GetBackfillRequest{BackfillId: unkept.Id})
		return status.Code(err) == codes.NotFound && time.Now().After(outlasted)
	})
	rig.Equal(s, "the object in Open Match", s.awaitBackfillObjects(1)[match.Id], object)
	s.sentTo(match, s.Ticket("cat"))
}

func aBackfillExpiresDuringAPass(s *scene) {
	var matches []*lineupv1.Match
	builds := []string{"a", "b", "c"}
	for _, build := range builds {
		matches = append(matches, rig.Sent(s.sharing("build", build, build+"1", build+"2")...))
	}
	resume := s.pausePasses()
	doomed := s.awaitBackfillObjects(3)[matches[0].Id]
	var pairs [][]*rig.Ticket
	for _, build := range append(builds, "new") {
		pairs = append(pairs, s.sharing("build", build, build+"3", build+"4"))
	}
	s.awaitCopies(8)
	// Deleting is what the core does to one that has expired.
	expire := sync.OnceValue(func() error {
		_, err := s.core.DeleteBackfill(s.Context(), &openmatch.DeleteBackfillRequest{BackfillId: doomed})
		return err
	})
	expired := make(chan struct{})
	announce := sync.OnceFunc(func() { close(expired) })
	s.intercept("QueryBackfills", s.tag(), func(pass forward) ([]*frame, error) {
		defer announce()
		replies, err := pass()
		return replies, cmp.Or(err, expire())
	})
	resume()
	s.await("the pass", expired)
	for i, match := range matches {
		s.sentTo(match, pairs[i]...)
	}
	s.stands(rig.Sent(pairs[3]...), searching, 1, 1)
	if s.awaitBackfillObjects(4)[matches[0].Id] == doomed {
		s.Error("the expired backfill was not made again")
	}
}

func aLostCreateLeavesOneCopy(s *scene) {
	var creates atomic.Int32
	var allowDelete func()
	kept := make(chan struct{})
	s.intercept("CreateTicket", s.tag(), func(pass forward) ([]*frame, error) {
		replies, err := pass()
		if err != nil || creates.Add(1) > 1 {
			return replies, err
		}
		var spare openmatch.Ticket
		if err := proto.Unmarshal(replies[0].ProtoReflect().GetUnknown(), &spare); err != nil {
			return nil, err
		}
		// Otherwise the spare could be gone before the call is repeated.
		allowDelete = s.intercept("DeleteTicket", spare.Id, lose)
		close(kept)
		return nil, errLost
	})
	ada := s.Ticket("ada")
	s.await("the first copy", kept)
	s.awaitCopies(2)
	s.PassCycle()
	allowDelete()
	s.passedOver(ada)
	rig.Equal(s, "the copies that were made", creates.Load(), 2)
	rig.Sent(ada, s.Ticket("bob"))
}

// plant puts a ticket straight into Open Match, as a deployment's director would.
func (s *scene) plant(deployment, playlistID, name string) (id string) {
	s.Helper()
	ticket := &mmf.Ticket{ID: name, QueuedAt: time.Now(), Players: []mmf.Player{{ID: name, Rating: 1500, Deviation: 350, Latency: []mmf.Ping{{Region: "eu", Millis: 20}}}}}
	planted, err := wire.EncodeCopy(deployment, 1, []wire.View{{Playlist: playlist.New(playlistID), Ticket: ticket}})
	s.Must(err)
	id = rig.Call(s, s.core.CreateTicket, &openmatch.CreateTicketRequest{Ticket: planted}).Id
	s.Cleanup(func() {
		_, err := s.core.DeleteTicket(context.WithoutCancel(s.Context()), &openmatch.DeleteTicketRequest{TicketId: id})
		s.Must(err)
	})
	return id
}

func anotherFrontendsObjectsAreLeftAlone(s *scene) {
	other := s.stage.Name + "-other"
	tickets := []string{s.plant(other, s.Playlist, "yan"), s.plant(other, s.Playlist, "zoe")}
	open := &mmf.OpenMatch{ID: "theirs", Region: "eu", OpenedAt: time.Now(), Sides: []mmf.OpenSide{{Name: "red", Size: 3, Wanted: 3}, {Name: "blue", Size: 3, Wanted: 3}}}
	object, err := wire.EncodeBackfillObject(other, playlist.New(s.Playlist), open, 1)
	s.Must(err)
	backfill := rig.Call(s, s.core.CreateBackfill, &openmatch.CreateBackfillRequest{Backfill: object})

	var touches atomic.Int32
	count := func(pass forward) ([]*frame, error) {
		touches.Add(1)
		return pass()
	}
	s.intercept("ReleaseAllTickets", "", count)
	for _, id := range append(tickets, backfill.Id) {
		s.intercept("", id, count)
	}

	ada := s.Ticket("ada")
	s.passedOver(ada)
	s.stands(rig.Sent(ada, s.Ticket("bob")), searching, 1, 1)
	// A stray copy of the deployment's own shows when the drift check has been round.
	s.plant(s.stage.Name, "unknown", "stray")
	rig.Await(s, "the stray copy to go", func() bool { return len(s.copies(wire.PlaylistTag(s.stage.Name, "unknown"))) == 0 })

	rig.Equal(s, "the calls that named the other's objects", touches.Load(), 0)
	rig.Equal(s, "the other's tickets in the pool", slices.Sorted(slices.Values(s.copies(wire.DeploymentTag(other)))), slices.Sorted(slices.Values(tickets)))
}
