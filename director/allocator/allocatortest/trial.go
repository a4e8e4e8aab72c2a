package allocatortest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lineup-mm/lineup/director/allocator"
)

const retryPause = 10 * time.Millisecond

// trial plays two directors, who take turns with each match's calls.
type trial struct {
	Host
	directors [2]allocator.Allocator
	matches   atomic.Uint32
}

func newTrial(host Host) *trial {
	host.MatchesPerServer, host.Patience = cmp.Or(host.MatchesPerServer, 1), cmp.Or(host.Patience, 10*time.Second)
	return &trial{Host: host, directors: [2]allocator.Allocator{host.New(), host.New()}}
}

func (t *trial) capacity() int { return t.Servers * t.MatchesPerServer }

type match struct {
	trial    *trial
	request  allocator.Request
	attempts atomic.Int32
	// turn starts differently for each match, so that both directors make first attempts.
	turn atomic.Uint32
}

func (t *trial) newMatch() *match {
	id := func() string { return strings.ToLower(rand.Text()) }
	m := &match{trial: t, request: allocator.Request{Key: id(), MatchID: id(), Playlist: "duel", EndsBy: time.Now().Add(time.Hour)}}
	for _, side := range []string{"red", "blue"} {
		player := allocator.Player{ID: side + "-player", TicketID: id(), Token: id()}
		m.request.Sides = append(m.request.Sides, allocator.Side{Name: side, Players: []allocator.Player{player}})
	}
	if t.Prepare != nil {
		t.Prepare(&m.request)
	}
	m.turn.Store(t.matches.Add(1))
	return m
}

func (m *match) nextDirector() allocator.Allocator {
	return m.trial.directors[m.turn.Add(1)%2]
}

func (m *match) attempt(ctx context.Context) (allocator.Server, error) {
	request := m.request
	request.Attempt = int(m.attempts.Add(1))
	return m.nextDirector().Allocate(ctx, request)
}

// allocate retries ErrTryAgain, and ErrNoneFree too if a server is due to be free.
func (m *match) allocate(ctx context.Context, awaitFree bool) (server allocator.Server, err error) {
	ctx, cancel := context.WithTimeout(ctx, m.trial.Patience)
	defer cancel()
	for {
		server, err = m.attempt(ctx)
		again := errors.Is(err, allocator.ErrTryAgain) || awaitFree && errors.Is(err, allocator.ErrNoneFree)
		if !again || !pause(ctx) {
			return server, err
		}
	}
}

// release retries only ErrTryAgain. A director retries any error, but one that lasts is a fault.
func (m *match) release(ctx context.Context, server allocator.Server, used bool) error {
	ctx, cancel := context.WithTimeout(ctx, m.trial.Patience)
	defer cancel()
	for {
		err := m.nextDirector().Release(ctx, m.releaseOf(server, used))
		if err == nil {
			return nil
		}
		if !errors.Is(err, allocator.ErrTryAgain) || !pause(ctx) {
			return fmt.Errorf("a release failed: %w", err)
		}
	}
}

func (m *match) releaseOf(server allocator.Server, used bool) allocator.Release {
	return allocator.Release{Key: m.request.Key, MatchID: m.request.MatchID, Region: m.request.Region, Server: server, Used: used}
}

// stillHas asks again for a match's server.
func (m *match) stillHas(ctx context.Context, want allocator.Server) error {
	got, err := m.allocate(ctx, false)
	if err != nil {
		return fmt.Errorf("a key that has %+v was refused on a retry: %w", want, err)
	}
	if got != want {
		return fmt.Errorf("a key that has %+v got %+v on a retry", want, got)
	}
	return nil
}

func pause(ctx context.Context) (goOn bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return true
	}
}
