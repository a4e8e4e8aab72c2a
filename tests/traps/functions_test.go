package traps

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/openmatch"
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
	rig.Play(s.solos("sound", "ada", "bob")...)

	// Once the director knows which one hangs, trying it again costs the other no pass.
	s.await("a sound pass to outlast the hung one in its cycle", func() bool {
		return slices.ContainsFunc(s.fetchesOf("sound"), func(c call) bool { return c.err == nil && c.allowed > budget })
	})
	t.Logf("the longest stall was %v, with a budget of %v", s.maxStall("sound"), budget)
}
