package agones

import (
	"sync"
	"time"
)

const maxRemembered = 10_000

// history remembers how this process's failed attempts ended, which spares the next one a wait and a call.
// To forget is always safe: a retry that knows nothing assumes that a server was taken just now.
type history struct {
	mutex  sync.Mutex
	failed map[string]failure
}

type failure struct {
	attempt int
	doubt   time.Time
}

// begin returns the latest time at which an earlier attempt may have taken a server, or zero if none can have.
func (h *history) begin(key string, attempt int) (doubt time.Time) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	last, known := h.failed[key]
	delete(h.failed, key)
	switch {
	case known && last.attempt == attempt-1:
		return last.doubt
	case !known && attempt <= 1:
		return time.Time{}
	}
	return time.Now()
}

func (h *history) end(key string, attempt int, doubt time.Time) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.failed == nil || len(h.failed) >= maxRemembered {
		h.failed = map[string]failure{}
	}
	h.failed[key] = failure{attempt, doubt}
}

func (h *history) forget(key string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.failed, key)
}
