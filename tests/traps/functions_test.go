package traps

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// budget is the shortest at which a director cuts a function off.
const budget = 1500 * time.Millisecond

func hang(p pass) error {
	<-p.ctx.Done()
	return p.ctx.Err()
}

// fetchesOf returns the finished fetches of one playlist.
func (s *site) fetchesOf(playlist string) []call {
	return slices.DeleteFunc(s.tap.callsOf("FetchMatches"), func(c call) bool {
		request, _ := c.request.(*openmatch.FetchMatchesRequest)
		return request.GetProfile().GetName() != playlist
	})
}

// maxStall is the longest that a playlist has gone from one completed pass to the next.
func (s *site) maxStall(playlist string) (longest time.Duration) {
	fetches := s.fetchesOf(playlist)
	last := fetches[0].began
	for _, c := range fetches {
		if c.err == nil {
			longest, last = max(longest, c.ended.Sub(last)), c.ended
		}
	}
	return longest.Round(time.Millisecond)
}

func TestABadFunctionHoldsUpOthersForItsBudgetAtMost(t *testing.T) {
	t.Parallel()
	for name, bad := range map[string]func(pass) error{
		"hung":   hang,
		"broken": func(pass) error { return errors.New("the function crashed") },
		"slow": func(p pass) error {
			select {
			case <-time.After(budget / 2):
			case <-p.ctx.Done():
			}
			return nil
		},
		"endless": func(p pass) error {
			for tick := time.Tick(10 * time.Millisecond); ; <-tick {
				if err := p.propose(&openmatch.Match{}); err != nil {
					return err
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, settings{budget: budget})
			s.run(playlists("id: bad, "+duel+", "+s.outside(bad), "id: builtin, "+duel))
			waiting := s.Queue("bad", "cat")
			rig.Play(s.solos("builtin", "ada", "bob")...)
			s.untouched(waiting)
			s.Queue("builtin", "dan")
			// The core ends the cycle when the director gives up on the function, so that deadline bounds the stall.
			s.await("a fetch from the bad function", func() bool { return len(s.fetchesOf("bad")) > 0 })
			for _, c := range s.fetchesOf("bad") {
				if c.allowed == 0 || c.allowed > budget {
					t.Errorf("the director would wait %v for the function, whose budget is %v", c.allowed, budget)
				}
			}
			t.Logf("the longest stall was %v, with a budget of %v", s.maxStall("builtin"), budget)
		})
	}
}

func TestASoundOutsideFunctionMatchesBesideOneThatHangs(t *testing.T) {
	s := newSite(t, settings{budget: budget})
	s.run(playlists("id: bad, "+duel+", "+s.outside(hang), "id: sound, "+duel+", "+s.outside(pass.pair)))
	s.Queue("bad", "cat")
	rig.Play(s.solos("sound", "ada", "bob")...)
	s.Queue("sound", "dan")

	// Once the director knows which one hangs, trying it again costs the other no pass.
	s.await("a sound pass to outlast the hung one in its cycle", func() bool {
		return slices.ContainsFunc(s.fetchesOf("sound"), func(c call) bool { return c.err == nil && c.allowed > budget })
	})
	t.Logf("the longest stall was %v, with a budget of %v", s.maxStall("sound"), budget)
}

func TestOthersMatchWhileAFunctionHoldsUpTheCycle(t *testing.T) {
	s, held := newSite(t, settings{direct: true}), newGate()
	s.run(playlists("id: bad, "+duel+", "+s.outside(func(pass) error { s.pass(held); return nil }), "id: builtin, "+duel))
	s.Queue("bad", "cat")
	s.awaitAt(held)
	rig.Play(s.solos("builtin", "ada", "bob")...)
	if ended := s.fetchesOf("bad"); len(ended) > 0 {
		t.Errorf("the cycle ended first, with %v", ended[0].err)
	}
}

func TestASlowFunctionMatchesOutsideTheCycleUntilItIsQuick(t *testing.T) {
	if testing.Short() {
		t.Skip("a slow function is on probation for seconds")
	}
	s := newSite(t, settings{direct: true})
	var quick atomic.Bool
	var passes atomic.Int32
	s.run(playlists("id: other, "+duel, "id: slow, "+duel+", "+s.outside(func(p pass) error {
		if passes.Add(1); !quick.Load() {
			time.Sleep(500 * time.Millisecond)
		}
		return errors.Join(p.pair(), p.pair())
	})))
	ada := s.Queue("slow", "ada")
	s.await("a pass outside the cycle", func() bool { return passes.Load() > 1 })
	bob := s.Queue("slow", "bob")
	match := rig.Found(ada, bob)
	s.await("the claimed copies to leave the pool", func() bool { return len(s.tap.callsOf("DeleteTicket")) >= 2 })
	s.Accept(match, "ada", "bob")
	rig.Allocating(ada, bob)
	rig.Assigned(ada, bob)
	if fetches := len(s.fetchesOf("slow")); fetches != 1 {
		t.Errorf("it was in %d cycles, want only the one that showed it to be slow", fetches)
	}

	quick.Store(true)
	s.Queue("slow", "cat")
	s.await("its return to the cycle", func() bool { return len(s.fetchesOf("slow")) > 1 })
}

func TestAnEmptyPlaylistIsNotFetched(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists("id: empty, "+duel, "id: busy, "+duel))
	s.Queue("busy", "cat")
	s.awaitCalls("FetchMatches", 3)
	if fetches := len(s.fetchesOf("empty")); fetches > 0 {
		t.Errorf("it was fetched %d times", fetches)
	}
	rig.Play(s.solos("empty", "ada", "bob")...)
	s.awaitCalls("FetchMatches", 3)
	before := len(s.fetchesOf("empty"))
	s.awaitCalls("FetchMatches", 3)
	if fetches := len(s.fetchesOf("empty")) - before; fetches > 0 {
		t.Errorf("once its players had gone, it was fetched %d times", fetches)
	}
}

func TestAFunctionThatTakesOverAPlaylistSeesWholeTickets(t *testing.T) {
	s := newSite(t, settings{})
	s.run(playlists("id: duel, " + duel))
	ada := &lineupv1.Player{Id: "ada", Attributes: map[string]*structpb.Value{"hat": structpb.NewStringValue("fez")}}
	ticket := s.QueueWith(&lineupv1.CreateTicketRequest{Playlists: []string{"duel"}, Players: []*lineupv1.Player{ada}})
	attributes := func(copied *openmatch.Ticket) int {
		return len(must(copied.Extensions[wire.TicketKey].UnmarshalNew()).(*lineupv1.TicketExtension).Players[0].Attributes)
	}
	s.await("its copy", func() bool { return len(s.copies()) > 0 })
	if n := attributes(s.tap.callsOf("CreateTicket")[0].replies[0].(*openmatch.Ticket)); n != 0 {
		t.Errorf("the copy has %d attributes that the built-in function cannot read", n)
	}
	s.awaitCalls("FetchMatches", 2)

	var seen atomic.Bool
	s.configure(playlists("id: duel, " + duel + ", " + s.outside(func(p pass) error {
		for _, copied := range p.tickets {
			if seen.Store(true); attributes(copied) != 1 {
				t.Error("the outside function was shown a trimmed copy")
			}
		}
		return nil
	})))
	s.await("the outside function to see the ticket", seen.Load)
	s.untouched(ticket)
}
