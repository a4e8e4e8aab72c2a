// Package wake fans signals out to the watchers in one process.
package wake

import (
	"hash/fnv"
	"sync"
)

// Topic is a hash of a partition and a topic's name, the same in every process.
// It keeps messages small, and a collision costs only a spurious signal.
type Topic uint64

// TopicOf returns the Topic for a name in a partition.
func TopicOf(partition, name string) Topic {
	hash := fnv.New64a()
	hash.Write([]byte{byte(len(partition) >> 8), byte(len(partition))})
	hash.Write([]byte(partition))
	hash.Write([]byte(name))
	return Topic(hash.Sum64())
}

// Hub holds watchers. It never waits for one. The zero value is ready to use.
type Hub struct {
	mu       sync.RWMutex
	watchers map[Topic]map[chan struct{}]struct{}
}

// Watch adds a watcher until stop is called, which may be done more than once.
func (h *Hub) Watch(topic Topic) (wake <-chan struct{}, stop func()) {
	watcher := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers == nil {
		h.watchers = map[Topic]map[chan struct{}]struct{}{}
	}
	if h.watchers[topic] == nil {
		h.watchers[topic] = map[chan struct{}]struct{}{}
	}
	h.watchers[topic][watcher] = struct{}{}
	return watcher, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watchers[topic], watcher)
		if len(h.watchers[topic]) == 0 {
			delete(h.watchers, topic)
		}
	}
}

// Wake signals the watchers of a topic.
func (h *Hub) Wake(topic Topic) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	signal(h.watchers[topic])
}

// WakeAll signals every watcher.
func (h *Hub) WakeAll() {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, watchers := range h.watchers {
		signal(watchers)
	}
}

func signal(watchers map[chan struct{}]struct{}) {
	for watcher := range watchers {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}
