package frontend

import (
	"context"
	"sync"
	"time"

	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
)

// shared lets one read of the store serve every caller for a while. Its keys must be few, as playlists are.
type shared[T any] struct {
	entries sync.Map // of *sharedEntry[T]
}

type sharedEntry[T any] struct {
	mu     sync.Mutex
	readAt time.Time
	value  T
	err    error
}

// get returns the outcome of the last read, unless that is stale. A read is given the value before it, which also
// stays if it fails. It has until its outcome would be stale, even if the caller who began it goes away.
func (s *shared[T]) get(ctx context.Context, l *runner.Runner, key string, stale time.Duration, read func(context.Context, T) (T, error)) (T, error) {
	found, known := s.entries.Load(key)
	if !known {
		found, _ = s.entries.LoadOrStore(key, &sharedEntry[T]{})
	}
	entry := found.(*sharedEntry[T])
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if l.Now().Sub(entry.readAt).Abs() >= stale {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stale)
		defer cancel()
		var value T
		if value, entry.err = read(ctx, entry.value); entry.err == nil {
			entry.value = value
		}
		entry.readAt = l.Now()
	}
	return entry.value, entry.err
}

// tail is the newest entries of a log.
type tail[R any, M runner.Message[R]] struct {
	last uint64
	// entries is only ever appended to or cut from the front, so a reader may keep it.
	entries []M
}

// follow returns the tail with what the log has gained.
func (t tail[R, M]) follow(ctx context.Context, l *runner.Runner, log string, kept int) (tail[R, M], error) {
	gained, last, err := runner.Newest[R, M](ctx, l, log, t.last, kept)
	if last < t.last {
		t.entries = nil
	}
	t.entries = append(t.entries, gained...)
	return tail[R, M]{last, t.entries[max(0, len(t.entries)-kept):]}, err
}
