// Package doctor checks a running deployment from outside, and says how to mend each fault.
//
// It touches no real ticket. What it needs in Open Match it makes under a deployment name of its own, and deletes.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/store"
)

// Verdict is how a check came out.
type Verdict string

const (
	// OK is a check that passed.
	OK Verdict = "ok"
	// Fault is a check that failed.
	Fault Verdict = "FAULT"
	// Skipped is a check that another fault stands in the way of.
	Skipped Verdict = "skip"
)

// Finding is the outcome of one check.
type Finding struct {
	Check   string
	Verdict Verdict
	// Detail says what was seen, and Remedy what to do about a fault.
	Detail, Remedy string
}

// String is one line, whatever an error's text holds.
func (f Finding) String() string {
	text := f.Detail
	if f.Remedy != "" {
		text = strings.TrimRight(text, ". \n") + ". Mend: " + f.Remedy
	}
	return fmt.Sprintf("%-5s  %-10s  %s", f.Verdict, f.Check, strings.Join(strings.Fields(text), " "))
}

func ok(format string, args ...any) Finding {
	return Finding{Verdict: OK, Detail: fmt.Sprintf(format, args...)}
}

func fault(detail, remedy string) Finding {
	return Finding{Verdict: Fault, Detail: detail, Remedy: remedy}
}

func skipped(needs string) Finding { return Finding{Verdict: Skipped, Detail: "needs " + needs} }

// Store is a store that can say how its settings could lose data.
type Store interface {
	store.Store
	Warnings(context.Context) []string
}

// Options say how to reach a deployment. All but CheckRoom and Archive are required.
type Options struct {
	Config          func() (*playlist.Config, error)
	AllocatorFaults func(*playlist.Config) []error
	OpenStore       func(context.Context) (Store, error)
	OpenMatch       omclient.Conns
	// Function is the host:port at which Open Match reaches the built-in functions.
	Function string
	// Budget is how long a function may take over one pass.
	Budget  time.Duration
	Ratings lineupv1.RatingServiceClient
	// Archive is its URL, or empty if the flags name none. It must be Deployment's.
	Archive, Deployment string
	// Timeout bounds each check.
	Timeout time.Duration
	// CheckRoom is set for a store in a file. The one process that uses it has all the other parts inside, out of reach.
	CheckRoom func() error
}

// examination is one run. A field is set once the check that it comes from has passed.
type examination struct {
	Options
	report func(Finding)

	config    *playlist.Config
	store     Store
	openMatch *omclient.Client
}

// Run makes every check in turn, and reports each as it ends. It stops early only if ctx ends.
func Run(ctx context.Context, options Options, report func(Finding)) {
	e := &examination{Options: options, report: report}
	e.check(ctx, "config", e.checkConfig)
	e.check(ctx, "allocators", e.checkAllocators)
	if e.CheckRoom != nil {
		e.check(ctx, "disk", e.checkDisk)
		e.check(ctx, "archive", e.checkArchive)
		return
	}
	e.check(ctx, "redis", e.checkRedis)
	e.check(ctx, "director", e.checkDirector)
	e.check(ctx, "frontend", e.checkFrontend)
	e.check(ctx, "archive", e.checkArchive)
	e.check(ctx, "backlog", e.checkBacklog)
	if e.store != nil {
		_ = e.store.Close() // Nothing was written that could be lost.
	}
	e.check(ctx, "ratings", e.checkRatings)
	e.check(ctx, "open match", e.checkOpenMatch)
	e.checkPlugins(ctx)
}

func (e *examination) check(ctx context.Context, name string, run func(context.Context) Finding) {
	if ctx.Err() != nil {
		return
	}
	bounded, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	if finding := run(bounded); ctx.Err() == nil {
		finding.Check = name
		e.report(finding)
	}
}

// within gives up on work that may not heed a context, such as reading a file or dialling a server that never answers.
func within[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := work()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		var none T
		return none, errors.New("no answer within --timeout")
	}
}

func (e *examination) checkConfig(ctx context.Context) Finding {
	config, err := within(ctx, e.Config)
	if err != nil {
		return fault(joinLines(err), "give the director's file as --config, and correct it until 'lineup check' passes.")
	}
	e.config = config
	return ok("valid, with %s", name(config.Playlists))
}

func (e *examination) checkAllocators(ctx context.Context) Finding {
	if e.config == nil {
		return skipped("the config")
	}
	faults, err := within(ctx, func() ([]error, error) { return e.AllocatorFaults(e.config), nil })
	if err = errors.Join(append(faults, err)...); err != nil {
		return fault(joinLines(err), "put the certificates and secrets where the config says, and run the doctor where the director runs.")
	}
	return ok("no certificate or secret is missing")
}

func (e *examination) checkRatings(ctx context.Context) Finding {
	if e.config == nil {
		return skipped("the config")
	}
	for _, p := range e.config.Playlists {
		reply, err := e.Ratings.GetRatings(ctx, &lineupv1.GetRatingsRequest{Playlist: p.ID, PlayerIds: []string{"lineup-doctor"}})
		if err == nil && len(reply.Ratings) != 1 {
			err = fmt.Errorf("it gave %d ratings for one player", len(reply.Ratings))
		}
		if err != nil {
			return fault(fmt.Sprintf("cannot read a rating in playlist %q: %v", p.ID, err),
				"run 'lineup ratingsvc' with the same config and Redis, and give its address as --ratings and its key as --ratings-key. "+tlsHint)
		}
	}
	return ok("the rating service answers for every playlist")
}

const tlsHint = "If it speaks TLS, give --internal-tls-ca."

func joinLines(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// name lists playlists, as far as they fit in a line.
func name(playlists []*playlist.Playlist) string {
	const most = 5
	var ids []string
	for _, p := range playlists[:min(len(playlists), most)] {
		ids = append(ids, p.ID)
	}
	if len(playlists) > most {
		ids = append(ids, fmt.Sprintf("%d more", len(playlists)-most))
	}
	return strings.Join(ids, ", ")
}
