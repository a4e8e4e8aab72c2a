package rig

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/lineup-mm/lineup/internal/store/redistest"
)

// Options describe a deployment.
type Options struct {
	// Setup defaults to OneProcess.
	Setup Setup
	// Config is the text of the config file. With none, Lineup uses its built-in example.
	Config string
	// Flags, by name without the dashes, reach every process that has such a flag, and replace the rig's own.
	Flags map[string]string
	// Frontends and Directors default to one each. They and Redis count only for Services.
	Frontends, Directors int
	Redis                []redistest.Option
	// Proxy is given the core's address, and returns the one at which Lineup is to reach it.
	// With OneProcess, the local core is then a process of its own.
	Proxy func(core string) string
}

// Deployment is a running Lineup, which ends with the test that started it.
type Deployment struct {
	// Name is its --deployment.
	Name string
	// OpenMatch is the address of its core, local or outside.
	OpenMatch string
	// ConfigFile is empty when it runs on the built-in example.
	ConfigFile string
	// Redis is nil for OneProcess, and when Flags name another.
	Redis *redistest.Server
	// Processes lists frontends first, then directors, then what they rely on.
	Processes []*Process

	t       testing.TB
	options Options
}

// outsideTurn is held by the deployment whose evaluator the outside core calls.
var outsideTurn sync.Mutex

// Start starts a deployment, and waits until all of it is ready. On an outside core a test can have only one at a time.
func Start(tb testing.TB, options Options) *Deployment {
	tb.Helper()
	if testing.Short() {
		tb.Skip("starts a deployment")
	}
	d := &Deployment{Name: "test-" + strings.ToLower(rand.Text()[:10]), OpenMatch: OutsideCore(), t: tb, options: options}
	evaluator := calledEvaluator()
	if OutsideCore() == "" {
		d.OpenMatch, evaluator = Address(tb), Address(tb)
	} else {
		outsideTurn.Lock()
		tb.Cleanup(outsideTurn.Unlock)
	}
	if OutsideEvaluator() {
		evaluator = Address(tb) // `lineup serve` always has one, so it gets a port that nobody calls.
	}
	if options.Config != "" {
		d.ConfigFile = filepath.Join(tb.TempDir(), "lineup.yaml")
		d.WriteConfig(options.Config)
	}
	core := d.OpenMatch
	if options.Proxy != nil {
		core = options.Proxy(core)
	}
	if options.Setup == Services {
		d.addServices(core, evaluator)
	} else {
		d.addServe(core, evaluator)
	}
	for _, p := range slices.Backward(d.Processes) {
		p.launch()
	}
	for _, p := range d.Processes {
		p.awaitStart()
	}
	for _, p := range d.Processes {
		Await(tb, p.Name+" to be ready", func() bool { return p.Probe("/readyz") == http.StatusOK })
	}
	return d
}

type flags = map[string]string

// cycle is short enough for quick tests, and long enough that idle deployments leave the machine to busy ones.
func cycle() string {
	if Race() {
		return "250ms"
	}
	return "100ms"
}

func (d *Deployment) addServe(core, evaluator string) {
	own := flags{
		"http": Address(d.t), "grpc": Address(d.t), "metrics": Address(d.t), "mmf-listen": Address(d.t), "evaluator-listen": evaluator,
		"config": d.ConfigFile, "data": d.t.TempDir(), "deployment": d.Name, "cycle": cycle(),
	}
	if OutsideCore() == "" && d.options.Proxy == nil {
		own["core-listen"] = core
		d.add("serve", 1, own)
		return
	}
	own["open-match"] = core
	d.add("serve", 1, own)
	d.addCore(evaluator)
}

func (d *Deployment) addServices(core, evaluator string) {
	redis := d.options.Flags["redis"]
	if redis == "" {
		d.Redis = redistest.Start(d.t, d.options.Redis...)
		redis = d.Redis.URL
	}
	stored := func(own flags) flags {
		maps.Copy(own, flags{"config": d.ConfigFile, "redis": redis, "deployment": d.Name})
		return own
	}
	function, ratings := Address(d.t), Address(d.t)
	for i := range cmp.Or(d.options.Frontends, 1) {
		d.add("frontend", i+1, stored(flags{
			"http": Address(d.t), "grpc": Address(d.t), "metrics": Address(d.t), "open-match": core, "ratings": ratings,
		}))
	}
	for i := range cmp.Or(d.options.Directors, 1) {
		d.add("director", i+1, stored(flags{"http": Address(d.t), "open-match": core, "mmf": function}))
	}
	d.add("ratingsvc", 1, stored(flags{"http": Address(d.t), "grpc": ratings}))
	d.add("mmf", 1, flags{"http": Address(d.t), "grpc": function, "open-match": core})
	if !OutsideEvaluator() {
		d.add("evaluator", 1, flags{"http": Address(d.t), "grpc": evaluator})
	}
	d.addCore(evaluator)
}

func (d *Deployment) addCore(evaluator string) {
	if OutsideCore() == "" {
		d.add("core", 1, flags{"http": Address(d.t), "grpc": d.OpenMatch, "evaluator": evaluator, "cycle": cycle()})
	}
}

func (d *Deployment) add(service string, replica int, own flags) {
	// The HTTP server reports a panic at the debug level.
	command := Command{Args: []string{service}, Env: []string{"LINEUP_LOG_LEVEL=debug"}}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if _, replaced := d.options.Flags[name]; !replaced && own[name] != "" {
			command.Args = append(command.Args, "--"+name+"="+own[name])
		}
	}
	// A process ignores the variable of a flag that it does not have.
	for name, value := range d.options.Flags {
		command.Env = append(command.Env, "LINEUP_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"="+value)
	}
	if replica > 1 {
		service += strconv.Itoa(replica)
	}
	p := newProcess(d.t, service, command)
	p.GRPC, p.Status = own["grpc"], own["http"]
	if own["metrics"] != "" {
		p.HTTP, p.Status = own["http"], own["metrics"]
	}
	d.Processes = append(d.Processes, p)
}

// Process returns frontend, director, mmf, evaluator, ratingsvc or core, or a further replica such as director2.
// With OneProcess, every name gives that one.
func (d *Deployment) Process(name string) *Process {
	d.t.Helper()
	if d.options.Setup != Services {
		return d.Processes[0]
	}
	at := slices.IndexFunc(d.Processes, func(p *Process) bool { return p.Name == name })
	if at < 0 {
		d.t.Fatalf("this deployment has no process %q", name)
	}
	return d.Processes[at]
}

// Client returns a client of the first frontend, whose failures are those of tb.
func (d *Deployment) Client(tb testing.TB) *Client {
	tb.Helper()
	return d.Process("frontend").Client(tb)
}

// WriteConfig replaces the config file in one step, and does not wait for anybody to read it.
func (d *Deployment) WriteConfig(text string) {
	d.t.Helper()
	if d.ConfigFile == "" {
		d.t.Fatal("a deployment on the built-in config has no file to write")
	}
	check(d.t, os.WriteFile(d.ConfigFile+".new", []byte(text), 0o600))
	check(d.t, os.Rename(d.ConfigFile+".new", d.ConfigFile))
}

// SetConfig writes a config that changes a setting, and waits until every running process that reads it has taken it.
func (d *Deployment) SetConfig(text string) {
	d.t.Helper()
	const reloaded = "Reloaded the config file"
	before := map[*Process]int{}
	for _, p := range d.ConfigReaders() {
		before[p] = p.Logged(reloaded)
	}
	d.WriteConfig(text)
	for p, times := range before {
		p.awaitLogged(reloaded, times+1)
	}
}

// ConfigReaders returns the running processes that follow the config file.
func (d *Deployment) ConfigReaders() []*Process {
	return slices.DeleteFunc(slices.Clone(d.Processes), func(p *Process) bool {
		return !p.Running() || !slices.Contains(p.command.Args, "--config="+d.ConfigFile)
	})
}
