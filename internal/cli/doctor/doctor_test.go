package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/openmatch"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/evaluator"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/openmatch/wire"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/fifo"
	"github.com/lineup-mm/lineup/mmf/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// patient describes a deployment, which is sound until a case changes it.
type patient struct {
	t *testing.T
	// secondFunction, unless nil, is the outside function of the second playlist.
	secondFunction           func(grpc.ServiceRegistrar)
	evaluator                func(grpc.ServiceRegistrar)
	noDirector, noFrontend   bool
	warnings                 []string
	trouble                  error
	functionQueriesElsewhere bool
	spoil                    func(*Options)
}

type warningStore struct {
	store.Store
	warnings []string
	trouble  error
}

func (s warningStore) Warnings(context.Context) []string { return s.warnings }
func (s warningStore) Ping(context.Context) error        { return s.trouble }
func (warningStore) Close() error                        { return nil }

func nothing(grpc.ServiceRegistrar) {}

func connsOf(conn *grpc.ClientConn) omclient.Conns {
	return omclient.Conns{Frontend: conn, Backend: conn, Query: conn}
}

// examine returns the doctor's lines, and checks that it left the pool as it was.
func (p patient) examine() (findings []Finding) {
	t, log := p.t, coretest.Quiet()
	if p.evaluator == nil {
		p.evaluator = func(r grpc.ServiceRegistrar) { evaluator.Register(r, log) }
	}
	core := coretest.Start(t, localcore.Options{Evaluator: coretest.Serve(t, p.evaluator), Log: log})
	query, second := core, "fifo"
	if p.functionQueriesElsewhere {
		query = coretest.Start(t, localcore.Options{Log: log})
	}
	if p.secondFunction != nil {
		second = coretest.Serve(t, p.secondFunction)
	}
	config := must(playlist.Parse("config", fmt.Appendf(nil, "playlists: [{id: solo, teams: {size: 1}}, {id: other, teams: {size: 1}, function: %q}]", second)))
	s := storetest.Bolt(t)
	p.giveHeartbeats(s)
	ratings := ratingsvc.New(ratingsvc.Options{Store: s, Config: func() *playlist.Config { return config }, Clock: clockwork.NewRealClock(), Log: log})
	options := Options{
		Config:          func() (*playlist.Config, error) { return config, nil },
		AllocatorFaults: func(*playlist.Config) []error { return nil },
		OpenStore:       func(context.Context) (Store, error) { return warningStore{s, p.warnings, p.trouble}, nil },
		OpenMatch:       connsOf(core), Budget: 20 * time.Second, Timeout: time.Minute,
		Function: coretest.Serve(t, func(r grpc.ServiceRegistrar) {
			server.Register(r, server.Options{Functions: map[string]mmf.Function{"": fifo.New()}, Query: query, Log: log})
		}),
		Ratings: lineupv1.NewRatingServiceClient(coretest.Dial(t, coretest.Serve(t, func(r grpc.ServiceRegistrar) {
			lineupv1.RegisterRatingServiceServer(r, ratings)
		}))),
	}
	if p.spoil != nil {
		p.spoil(&options)
	}

	// Any pass that saw this ticket would match it, and so hide it.
	waiting := &mmf.Ticket{ID: "real", QueuedAt: time.Now(), Players: []mmf.Player{{ID: "ada", Rating: 1500, Deviation: 350}}}
	realID := must(omclient.New(connsOf(core), "default").CreateCopy(t.Context(), omclient.Copy{Views: []omclient.View{{Playlist: config.Playlists[0], Ticket: waiting}}}))
	pool := func() (ids []string) {
		stream := must(openmatch.NewQueryServiceClient(core).QueryTicketIds(t.Context(), &openmatch.QueryTicketIdsRequest{Pool: &openmatch.Pool{}}))
		_ = wire.Receive(stream, func(page *openmatch.QueryTicketIdsResponse) { ids = append(ids, page.Ids...) }) // A short list fails below.
		return ids
	}
	Run(t.Context(), options, func(f Finding) { findings = append(findings, f) })
	visible := pool()
	must(openmatch.NewBackendServiceClient(core).ReleaseAllTickets(t.Context(), &openmatch.ReleaseAllTicketsRequest{}))
	if all := pool(); len(visible) != 1 || len(all) != 1 || all[0] != realID {
		t.Errorf("the pool shows %q and holds %q, want only %q", visible, all, realID)
	}
	return findings
}

// giveHeartbeats stands in for a director and a frontend, whose clocks are a day out. One that is dead gave a single sign.
func (p patient) giveHeartbeats(s store.Store) {
	clock := clockwork.NewFakeClockAt(time.Now().Add(-24 * time.Hour))
	l := runner.Open(s, clock, time.Minute)
	p.t.Cleanup(l.Close)
	give := func(lead, beat bool) error {
		clock.Advance(time.Second)
		return l.Apply(p.t.Context(), func(w *lifecycle.World) {
			if lead {
				w.Lead("director")
			}
			if beat {
				w.Heartbeat(false)
			}
		})
	}
	must(0, give(true, true))
	var giving sync.WaitGroup
	p.t.Cleanup(giving.Wait)
	giving.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); give(!p.noDirector, !p.noFrontend) == nil; {
			<-tick
		}
	})
}

// passing is an evaluator that passes every match, as the stock one does those that share no ticket, or none.
type passing struct {
	openmatch.UnimplementedEvaluatorServer
	all bool
}

func (p passing) register(r grpc.ServiceRegistrar) { openmatch.RegisterEvaluatorServer(r, p) }

func (p passing) Evaluate(stream grpc.BidiStreamingServer[openmatch.EvaluateRequest, openmatch.EvaluateResponse]) error {
	return wire.Receive(stream, func(request *openmatch.EvaluateRequest) {
		if p.all {
			_ = stream.Send(&openmatch.EvaluateResponse{MatchId: request.Match.MatchId}) // The next Recv fails too.
		}
	})
}

// inventing is a function that proposes a match whatever its pool.
type inventing struct {
	openmatch.UnimplementedMatchFunctionServer
}

func (inventing) Run(_ *openmatch.RunRequest, stream grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	return stream.Send(&openmatch.RunResponse{Proposal: &openmatch.Match{MatchId: "invented"}})
}

func TestEachFaultIsFoundAndNoOther(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		patient
		// want has the checks that do not pass, and says is in one of their lines.
		want, says string
	}{
		"sound": {},
		"a bad config": {
			patient{spoil: func(o *Options) {
				o.Config = func() (*playlist.Config, error) { return nil, errors.New("line 1\nline 2") }
			}},
			"FAULT config, skip allocators, skip ratings, skip function", "line 1; line 2. Mend:",
		},
		"a missing secret": {
			patient{spoil: func(o *Options) {
				o.AllocatorFaults = func(*playlist.Config) []error { return []error{errors.New("no such file")} }
			}},
			"FAULT allocators", "no such file",
		},
		"Redis down": {
			patient{spoil: func(o *Options) {
				o.OpenStore = func(context.Context) (Store, error) { return nil, errors.New("refused") }
			}},
			"FAULT redis, skip director, skip frontend, skip backlog", "--redis",
		},
		"Redis may forget": {patient{warnings: []string{"Set appendonly to yes."}}, "FAULT redis", "appendonly"},
		"Redis is full":    {patient{trouble: store.ErrMemoryFull}, "FAULT redis, skip director, skip frontend, skip backlog", "refuses writes. Mend: raise its maxmemory"},
		"a file's disk is full": {
			patient{spoil: func(o *Options) { o.CheckRoom = func() error { return store.ErrDiskFull } }},
			"FAULT disk", "Mend: make room",
		},
		"no director": {patient{noDirector: true}, "FAULT director", "run 'lineup director'"},
		"no frontend": {patient{noFrontend: true}, "FAULT frontend", "run 'lineup frontend'"},
		"no rating service": {
			patient{spoil: func(o *Options) {
				o.Ratings = lineupv1.NewRatingServiceClient(coretest.Dial(t, coretest.Serve(t, nothing)))
			}},
			"FAULT ratings", "--ratings",
		},
		"no query service": {
			patient{spoil: func(o *Options) { o.OpenMatch.Query = coretest.Dial(t, coretest.Serve(t, nothing)) }},
			"FAULT open match, skip function, skip evaluator", "unknown service openmatch.QueryService",
		},
		"no built-in function": {
			patient{spoil: func(o *Options) { o.Function = coretest.Serve(t, nothing) }},
			"FAULT function, FAULT evaluator", "correct --mmf",
		},
		"no outside function": {patient{secondFunction: nothing}, "FAULT function", "for other"},
		"a function that ignores its pool": {
			patient{secondFunction: func(r grpc.ServiceRegistrar) { openmatch.RegisterMatchFunctionServer(r, inventing{}) }},
			"FAULT function", "from an empty pool",
		},
		"a function on another core":  {patient{functionQueriesElsewhere: true}, "FAULT evaluator", "queries this Open Match"},
		"no evaluator":                {patient{evaluator: nothing}, "skip function, FAULT evaluator", "cannot call its evaluator"},
		"the stock evaluator":         {patient{evaluator: passing{all: true}.register}, "FAULT evaluator", "such as its stock one"},
		"an evaluator that says none": {patient{evaluator: passing{}.register}, "FAULT evaluator", "0 of 3"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "sound" {
				t.Skip("starts a deployment for each fault")
			}
			t.Parallel()
			c.t = t
			var got []string
			var lines strings.Builder
			for _, f := range c.examine() {
				if fmt.Fprintln(&lines, f); f.Verdict != OK {
					got = append(got, fmt.Sprint(f.Verdict, " ", f.Check))
				}
			}
			if strings.Join(got, ", ") != c.want || !strings.Contains(lines.String(), c.says) {
				t.Errorf("want %q, with the words %q, and got:\n%s", c.want, c.says, &lines)
			}
		})
	}
}

type hanging struct {
	openmatch.UnimplementedMatchFunctionServer
}

func (hanging) Run(_ *openmatch.RunRequest, stream grpc.ServerStreamingServer[openmatch.RunResponse]) error {
	<-stream.Context().Done()
	return nil
}

func TestNothingThatHangsHangsTheDoctor(t *testing.T) {
	if testing.Short() {
		t.Skip("mostly waits")
	}
	t.Parallel()
	// It never accepts, so a connection is made and hears nothing.
	mute := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer mute.Close()
	for _, hang := range []func(*Options){
		func(o *Options) {
			o.Config = func() (*playlist.Config, error) { <-t.Context().Done(); return nil, t.Context().Err() }
			o.OpenMatch = connsOf(coretest.Dial(t, mute.Addr().String()))
		},
		func(o *Options) {
			o.Ratings = lineupv1.NewRatingServiceClient(coretest.Dial(t, mute.Addr().String()))
			o.Function = coretest.Serve(t, func(r grpc.ServiceRegistrar) { openmatch.RegisterMatchFunctionServer(r, hanging{}) })
		},
	} {
		findings := patient{t: t, spoil: func(o *Options) {
			o.Timeout = 500 * time.Millisecond
			o.OpenStore = func(context.Context) (Store, error) { <-t.Context().Done(); return nil, t.Context().Err() }
			hang(o)
		}}.examine()
		for _, f := range findings[2:] {
			if f.Verdict == OK && f.Check != "open match" && f.Check != "archive" {
				t.Errorf("a check passed: %v", f)
			}
		}
		if len(findings) != 11 {
			t.Errorf("want 11 checks, and got %v", findings)
		}
	}
}
