package load

import "sync"

// remembered is far more matches than can start while one match's players hear of it.
const remembered = 10_000

// ender chooses one player of each match to end it, in constant memory. Ending one twice would do no harm.
type ender struct {
	mu             sync.Mutex
	newer, earlier map[string]bool
}

func (e *ender) first(matchID string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.newer[matchID] || e.earlier[matchID] {
		return false
	}
	if len(e.newer)%remembered == 0 {
		e.newer, e.earlier = map[string]bool{}, e.newer
	}
	e.newer[matchID] = true
	return true
}
