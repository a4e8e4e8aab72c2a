package allocatortest

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/director/allocator"
)

// rack is a sound allocator, unless it is given a flaw.
type rack struct {
	flaw    string
	stopped <-chan struct{}

	mutex sync.Mutex
	keys  [3]string
	// lookedUp holds the first two overlapping calls between their look and their booking.
	lookedUp sync.WaitGroup
	looks    int
}

func (r *rack) Allocate(ctx context.Context, request allocator.Request) (allocator.Server, error) {
	switch {
	case ctx.Err() == nil:
	case r.flaw == "ignores a cancelled context":
		<-r.stopped
	case r.flaw == "hides a cancelled context":
		return allocator.Server{}, errors.New("stopped")
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	at := slices.Index(r.keys[:], request.Key)
	if r.looks++; r.flaw == "books some time after it looks" && r.looks <= 2 {
		r.mutex.Unlock()
		r.lookedUp.Done()
		r.lookedUp.Wait()
		r.mutex.Lock()
	}
	if at < 0 || r.flaw == "forgets keys" {
		at = slices.Index(r.keys[:], "")
	}
	switch {
	case at >= 0:
	case r.flaw == "overbooks":
		at = 0
	case r.flaw == "hides ErrNoneFree":
		return allocator.Server{}, errors.New("full")
	default:
		return allocator.Server{}, allocator.ErrNoneFree
	}
	r.keys[at] = request.Key
	if r.flaw == "gives everybody one server" {
		at = 0
	}
	return allocator.Server{ID: strconv.Itoa(at), Connection: "game:777" + strconv.Itoa(at)}, nil
}

func (r *rack) Release(_ context.Context, release allocator.Release) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	at := slices.Index(r.keys[:], release.Key)
	switch named, err := strconv.Atoi(release.Server.ID); {
	case r.flaw == "never frees", r.flaw == "frees only a named server" && err != nil:
		return nil
	case r.flaw == "frees by server, whoever has it" && err == nil:
		at = named
	case r.flaw == "frees everything":
		clear(r.keys[:])
	case r.flaw == "refuses an unknown key" && at < 0:
		return errors.New("unknown key")
	}
	if at >= 0 {
		r.keys[at] = ""
	}
	return nil
}

func hostWith(t *testing.T, flaw string) Host {
	t.Helper()
	shared := &rack{flaw: flaw, stopped: t.Context().Done()}
	shared.lookedUp.Add(2)
	return Host{Servers: len(shared.keys), New: func() allocator.Allocator {
		if flaw == "shares nothing between directors" {
			return &rack{}
		}
		return shared
	}}
}

func TestASoundAllocatorPasses(t *testing.T) {
	Run(t, func(t *testing.T) Host {
		t.Helper()
		return hostWith(t, "")
	})
}

func TestEachFlawFailsItsCheck(t *testing.T) {
	for flaw, run := range map[string]func(*trial, context.Context) error{
		"forgets keys":                     (*trial).retry,
		"shares nothing between directors": (*trial).retry,
		"books some time after it looks":   (*trial).overlap,
		"overbooks":                        (*trial).fillUp,
		"gives everybody one server":       (*trial).fillUp,
		"hides ErrNoneFree":                (*trial).fillUp,
		"never frees":                      (*trial).releaseOne,
		"frees only a named server":        (*trial).releaseOne,
		"frees by server, whoever has it":  (*trial).releaseOne,
		"frees everything":                 (*trial).releaseOne,
		"refuses an unknown key":           (*trial).releaseIdly,
		"ignores a cancelled context":      (*trial).cancelled,
		"hides a cancelled context":        (*trial).cancelled,
	} {
		t.Run(flaw, func(t *testing.T) {
			host := hostWith(t, flaw)
			host.Patience = 100 * time.Millisecond
			if err := run(newTrial(host), t.Context()); err == nil {
				t.Error("the check passed")
			} else {
				t.Log(err)
			}
		})
	}
}
