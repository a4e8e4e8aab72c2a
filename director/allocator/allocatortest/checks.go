package allocatortest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lineup-mm/lineup/director/allocator"
)

const (
	overlappingCalls = 8
	// promptly is far longer than noticing a cancelled context takes, even on a busy machine.
	promptly = 2 * time.Second
)

var checks = []check{
	{"a retry gets the same server", false, (*trial).retry},
	{"overlapping calls end with one server", false, (*trial).overlap},
	{"each key gets its own place until none is free", true, (*trial).fillUp},
	{"a release frees its own place and no other", true, (*trial).releaseOne},
	{"a release may come twice or for an unknown key", false, (*trial).releaseIdly},
	{"a cancelled call returns promptly", false, (*trial).cancelled},
}

func (t *trial) retry(ctx context.Context) error {
	m := t.newMatch()
	server, err := m.allocate(ctx, false)
	if err != nil {
		return fmt.Errorf("the first allocation failed: %w", err)
	}
	for range t.directors {
		if err := m.stillHas(ctx, server); err != nil {
			return err
		}
	}
	_, _, err = t.fill(ctx, t.capacity()-1)
	return err
}

func (t *trial) overlap(ctx context.Context) error {
	m := t.newMatch()
	servers := make([]allocator.Server, overlappingCalls)
	var calls errgroup.Group
	for i := range servers {
		calls.Go(func() (err error) {
			servers[i], err = m.allocate(ctx, t.TakesSpares)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return fmt.Errorf("one of several calls with one key failed: %w", err)
	}
	kept := servers[0]
	for _, server := range servers {
		if server == kept {
			continue
		}
		if !t.TakesSpares || server.ID == kept.ID {
			return fmt.Errorf("overlapping calls with one key got both %+v and %+v", kept, server)
		}
		if err := m.release(ctx, server, false); err != nil {
			return err
		}
	}
	if err := m.stillHas(ctx, kept); err != nil || t.TakesSpares && t.KeepsReleased {
		return err
	}
	_, _, err := t.fill(ctx, t.capacity()-1)
	return err
}

// fill takes all the places that should be free, at once, and checks that there is then none left.
func (t *trial) fill(ctx context.Context, places int) ([]*match, []allocator.Server, error) {
	if t.Servers == 0 {
		return nil, nil, nil
	}
	matches, servers := make([]*match, places), make([]allocator.Server, places)
	var calls errgroup.Group
	for i := range matches {
		matches[i] = t.newMatch()
		calls.Go(func() (err error) {
			servers[i], err = matches[i].allocate(ctx, true)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, nil, fmt.Errorf("%d places should be free, but an allocation failed: %w", places, err)
	}
	switch server, err := t.newMatch().allocate(ctx, false); {
	case err == nil:
		return nil, nil, fmt.Errorf("every place is taken, but a new key got %+v", server)
	case !errors.Is(err, allocator.ErrNoneFree):
		return nil, nil, fmt.Errorf("every place is taken, but the error is not ErrNoneFree: %w", err)
	}
	return matches, servers, nil
}

func (t *trial) fillUp(ctx context.Context) error {
	matches, servers, err := t.fill(ctx, t.capacity())
	if err != nil {
		return err
	}
	load := map[string]int{}
	for _, server := range servers {
		if server.ID == "" || server.Connection == "" {
			return fmt.Errorf("a server needs an ID and a Connection, but one is %+v", server)
		}
		if load[server.ID]++; load[server.ID] > t.MatchesPerServer {
			return fmt.Errorf("server %q was given %d matches at once", server.ID, load[server.ID])
		}
	}
	return matches[0].stillHas(ctx, servers[0])
}

func (t *trial) releaseOne(ctx context.Context) error {
	matches, servers, err := t.fill(ctx, t.capacity())
	if err != nil {
		return err
	}
	m, server := matches[0], servers[0]
	for _, way := range []struct {
		name        string
		named, used bool
	}{{"whose match has ended", true, true}, {"whose match never started", true, false}, {"whose reply was lost", false, false}} {
		if !way.named {
			server = allocator.Server{}
		}
		if err := m.release(ctx, server, way.used); err != nil {
			return err
		}
		if t.KeepsReleased {
			break
		}
		next, nextServers, err := t.fill(ctx, 1)
		if err != nil {
			return fmt.Errorf("after the release of a server %s: %w", way.name, err)
		}
		// The server has gone on to another match, which a repeat of the release must not disturb.
		if err := m.release(ctx, server, way.used); err != nil {
			return err
		}
		m, server = next[0], nextServers[0]
		// Asking for the server again would book it again, so first see that its place is not free.
		_, _, err = t.fill(ctx, 0)
		if err = errors.Join(err, m.stillHas(ctx, server)); err != nil {
			return fmt.Errorf("after a repeated release by the server's last match: %w", err)
		}
	}
	for i := 1; i < len(matches); i++ {
		if err := matches[i].stillHas(ctx, servers[i]); err != nil {
			return fmt.Errorf("after another key's release: %w", err)
		}
	}
	return nil
}

func (t *trial) releaseIdly(ctx context.Context) error {
	if err := t.newMatch().release(ctx, allocator.Server{}, false); err != nil {
		return fmt.Errorf("for a key that took nothing, %w", err)
	}
	m := t.newMatch()
	server, err := m.allocate(ctx, false)
	if err != nil {
		return fmt.Errorf("the first allocation failed: %w", err)
	}
	if _, _, err := t.fill(ctx, t.capacity()-1); err != nil {
		return fmt.Errorf("after the release of a key that took nothing: %w", err)
	}
	return errors.Join(m.release(ctx, server, true), m.release(ctx, server, true))
}

func (t *trial) cancelled(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	m := t.newMatch()
	result := make(chan error, 1)
	go func() {
		_, first := m.attempt(ctx)
		_, retry := m.attempt(ctx)
		// A director calls Release again after any error.
		_ = m.nextDirector().Release(ctx, m.releaseOf(allocator.Server{}, false))
		for _, err := range []error{first, retry} {
			if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, allocator.ErrTryAgain) {
				result <- fmt.Errorf("a cancelled call must wrap the context's error or ErrTryAgain, but gave: %w", err)
				return
			}
		}
		result <- nil
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(min(promptly, t.Patience)):
		return errors.New("a call went on after its context was cancelled")
	}
}
