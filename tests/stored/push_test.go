package stored

import "github.com/lineup-mm/lineup/internal/lifecycle"

// push leaves the cursor of a push that has missed events. No director may run, since the config has no push.
func (s *story) push() {
	check(s.t, s.director.Runner.Apply(s.t.Context(), func(w *lifecycle.World) {
		w.SkipPushTo(1)
		w.SkipPushTo(3)
	}))
}
