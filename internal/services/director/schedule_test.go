package director

import (
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

// rehearsal plays a schedule against a core and functions whose times are given, in steps of 10 ms.
type rehearsal struct {
	schedule
	registration time.Duration
	pass         map[string]outcome
	playlists    []*playlist.Playlist
	now          time.Time
	// cycleEnds is zero between cycles. running has the start of each direct pass.
	cycleEnds time.Time
	running   map[string]time.Time
}

func newRehearsal(registration time.Duration, outside outcome) *rehearsal {
	other := playlist.New("outside")
	other.Function = "function:1"
	return &rehearsal{
		registration: registration, playlists: []*playlist.Playlist{playlist.New("healthy"), other}, now: time.Unix(1e9, 0),
		pass: map[string]outcome{"healthy": {took: 10 * time.Millisecond}, "outside": outside}, running: map[string]time.Time{},
	}
}

// play counts each playlist's passes.
func (r *rehearsal) play(length time.Duration) (inCycle, direct map[string]int) {
	inCycle, direct = map[string]int{}, map[string]int{}
	for end := r.now.Add(length); r.now.Before(end); r.now = r.now.Add(10 * time.Millisecond) {
		if !r.cycleEnds.IsZero() && !r.now.Before(r.cycleEnds) {
			r.cycleEnded(r.now)
			r.cycleEnds = time.Time{}
		}
		if members := r.inCycle(r.playlists); r.cycleEnds.IsZero() && len(members) > 0 {
			took := r.registration
			for _, p := range members {
				took = max(took, r.pass[p.ID].took)
				inCycle[p.ID]++
			}
			r.cycleBegan(members, r.now)
			r.cycleEnds = r.now.Add(took)
		}
		for _, p := range r.direct(r.playlists, r.now) {
			r.hold(p.ID, 1)
			r.running[p.ID] = r.now
			direct[p.ID]++
		}
		for id, began := range r.running {
			if o := r.pass[id]; o.unreachable || r.now.Sub(began) >= o.took {
				r.passed(id, began, o)
				r.hold(id, -1)
				delete(r.running, id)
			}
		}
	}
	return inCycle, direct
}

func TestASlowPlaylistLeavesTheCycleAndComesBack(t *testing.T) {
	for _, took := range []time.Duration{400 * time.Millisecond, 4500 * time.Millisecond} {
		r := newRehearsal(passInterval, outcome{took: took})
		inCycle, direct := r.play(time.Minute)
		if inCycle["outside"] != 1 || direct["outside"] < 12 || inCycle["healthy"] < 215 || inCycle["healthy"]+direct["healthy"] < 235 {
			t.Errorf("beside passes of %v there were %v in the cycle and %v direct; want the healthy one's 240, nearly all in the cycle", took, inCycle, direct)
		}
		r.pass["outside"] = outcome{}
		r.play(10 * time.Second)
		if inCycle, direct := r.play(10 * time.Second); inCycle["outside"] != 40 || len(direct) > 0 {
			t.Errorf("once it was quick there were %v in the cycle and %v direct", inCycle, direct)
		}
		r.pass["outside"] = outcome{took: took}
		if inCycle, _ := r.play(time.Minute); inCycle["outside"] > 1 {
			t.Errorf("slow again, it was in %d cycles", inCycle["outside"])
		}
	}
}

func TestALongRegistrationIntervalIsNoFunctionsFault(t *testing.T) {
	r := newRehearsal(time.Second, outcome{})
	r.play(2 * time.Second)
	if inCycle, direct := r.play(time.Minute); inCycle["outside"] != 60 || len(direct) > 0 {
		t.Errorf("there were %v in the cycle and %v direct", inCycle, direct)
	}
}

func TestASlowFunctionThatOnlyTheCoreReachesKeepsTheCycle(t *testing.T) {
	inCycle, direct := newRehearsal(passInterval, outcome{took: 4 * time.Second, unreachable: true}).play(time.Minute)
	if inCycle["outside"] < 14 || inCycle["healthy"]+direct["healthy"] < 220 {
		t.Errorf("there were %v in the cycle and %v direct; want it every 4 s, and the healthy one four times a second", inCycle, direct)
	}
}

func TestAFunctionThatStraysRestsOutsideTheCycleToo(t *testing.T) {
	if _, direct := newRehearsal(passInterval, outcome{took: time.Second, strayed: true}).play(time.Minute); direct["outside"] != 4 {
		t.Errorf("it had %d passes in a minute, want 4", direct["outside"])
	}
}

func TestAPlaylistWithMoreProposalsThanServersStepsOutOfTheCycle(t *testing.T) {
	r := newRehearsal(passInterval, outcome{})
	r.stepAside("healthy", r.now)
	if inCycle, direct := r.play(passInterval); inCycle["healthy"] != 0 || direct["healthy"] != 1 {
		t.Errorf("there were %v in the cycle and %v direct", inCycle, direct)
	}
	if inCycle, _ := r.play(time.Second); inCycle["healthy"] == 0 {
		t.Error("it did not come back")
	}
}
