package servers

import (
	"sync"
	"testing"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

// One match is running, one is being allocated and one has only been fetched when the director is killed.
func TestADirectorDiesBetweenFetchingAndAssigning(t *testing.T) {
	rig.EachLight(t, func(t rig.T) {
		s := newScene(t, newStage(t, stageOptions{proxied: true}, []scenario{{id: "death", keys: duel}}), "death")
		running := rig.Sent(s.Solos("ada", "bob")...)

		resume, allocating := s.stallFleet(), s.Solos("cat", "dan")
		allocatingID := rig.Allocating(allocating...)
		s.awaitRequest(allocatingID)

		caught := make(chan struct{})
		catch := sync.OnceFunc(func() { close(caught) })
		remove := s.intercept("FetchMatches", s.tag(), func(pass forward) ([]*frame, error) {
			proposals, err := pass()
			if len(proposals) == 0 {
				return nil, err
			}
			catch()
			<-t.Context().Done()
			return nil, errLost
		})
		s.PassCycle()
		fetched := s.Solos("eve", "fox")
		s.await("a proposal", caught)
		s.stage.Process("director").Kill()
		remove()
		resume()
		s.stage.Process("director").Restart()

		rig.Equal(s, "the match that was being allocated", rig.Assigned(allocating...).Id, allocatingID)
		rig.Sent(fetched...)
		s.Unharmed(append(allocating, fetched...)...)
		rig.Equal(s, "the match that was running", s.Match(running.Id), running)
		rig.Equal(s, "the servers started", s.fleet.log().started, 3)
		rig.Equal(s, "the servers given back", s.fleet.log().releases, nil)
	})
}
