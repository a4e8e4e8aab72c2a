package servers

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// scenario is one case. Its id is also that of its own playlist, and is no prefix of another's.
type scenario struct {
	id string
	// keys are its playlist's. Unless they say otherwise, it has no ready check and a fleet of its own.
	keys string
	run  func(*scene)
}

const (
	duel  = "teams: {count: 2, size: 1}"
	twos  = "teams: {count: 2, size: 2}"
	short = "short_handed: {mode: partial, after: 0s}"
	// upToThrees starts as soon as it has a 1v1.
	upToThrees = "teams: [{name: red, size: 3}, {name: blue, size: 3}], " + short
	hundred    = "teams: {size: 100}, " + short
	auto       = ", backfill: auto"
	asking     = ", accept: {timeout: 10m}"
)

// stage is a deployment that some scenarios share.
type stage struct {
	*rig.Deployment
	// proxy is nil unless the stage was asked to have one.
	proxy          *proxy
	fleets         map[string]*fleet
	pendingTimeout time.Duration
}

type stageOptions struct {
	proxied   bool
	directors int
	// pendingTimeout is for a local core. The default is longer than any wait, so nothing comes right by expiry.
	pendingTimeout time.Duration
}

func newStage(t rig.T, options stageOptions, scenarios []scenario) *stage {
	t.Helper()
	st := &stage{fleets: map[string]*fleet{}, pendingTimeout: cmp.Or(options.pendingTimeout, time.Minute)}
	if rig.OutsideCore() != "" {
		var err error
		if st.pendingTimeout, err = time.ParseDuration(cmp.Or(os.Getenv("LINEUP_TEST_PENDING_TIMEOUT"), "1m")); err != nil {
			t.Fatalf("LINEUP_TEST_PENDING_TIMEOUT: %v", err)
		}
	}
	config := rig.Metronome
	for _, c := range scenarios {
		st.fleets[c.id] = startFleet(t)
		if c.id == "dry-map" {
			st.fleets[c.id].config = strings.Replace(st.fleets[c.id].config, ", timeout: 10m", ", timeout: 1s", 1)
		}
		config += fmt.Sprintf("  - {<<: {accept: {timeout: 0s}, allocator: %s}, id: %s, %s}\n", st.fleets[c.id].config, c.id, c.keys)
	}
	deployment := rig.Options{Config: config, Directors: options.directors, Flags: map[string]string{
		"cycle": "200ms", "pending-timeout": st.pendingTimeout.String(), "backfill-refresh": (st.pendingTimeout / 8).String(),
	}}
	if options.proxied {
		deployment.Proxy = func(core string) string {
			st.proxy = startProxy(t, core)
			return st.proxy.address
		}
	}
	st.Deployment = t.Start(deployment)
	return st
}

// sideBySide runs the scenarios at once, on one stage.
func sideBySide(options stageOptions, scenarios ...scenario) func(rig.T) {
	return func(t rig.T) {
		st := newStage(t, options, scenarios)
		for _, c := range scenarios {
			t.Run(c.id, func(t *testing.T) {
				t.Parallel()
				c.run(newScene(t, st, c.id))
			})
		}
	}
}

// slowScenarios take many cycles or seconds, and most have a call to make before a real deadline.
// In the crowd that call would queue behind the others', and every playlist would be passed over while they wait.
var slowScenarios = []scenario{
	{"reservation", duel + auto + ", server: {reservation: 4s}", aNoShowLosesTheirSeat},
	{"no-answer", duel + confirming("no-answer", "3s"), aSilentServerIsSetAside},
	{"host-silent", "teams: {size: 3}" + listening("3s"), aSilentHostIsPassedOver},
	{"crash", hundred + auto + ", server: {silent_after: 3s}", aCrashedServerGetsNoMorePlayers},
	{"none-free", duel + asking, aMatchWaitsForAServer},
	{"starting", duel, serversThatAreStartingHoldUpNoOther},
	{"dry-map", duel + ", maps: [dry, wet]", aMapWithNoServersHoldsUpNoMatch},
	{"refused-once", duel + `, allocator: {type: static, confirm: true, timeout: 10m, set_aside: 1s, answer_timeout: 10m, servers: [{address: "refused-once.first:7777"}]}`, anOnlyServerThatRefusedIsAskedAgain},
	{"trickle", hundred + auto, aTrickleMakesOneMatch},
}

func TestCrowdOfScenarios(t *testing.T) {
	crowd := slices.Concat(allocationScenarios, hostScenarios, seatScenarios, tableScenarios, backfillScenarios, ruleScenarios)
	// The group ends before the package's other tests go on. Those that wait for room would otherwise use up -parallel.
	t.Run("on", func(t *testing.T) { rig.Each(t, sideBySide(stageOptions{}, crowd...)) })
}

// These cases have deadlines to meet, so they share the machine with none of the heavy ones.
func TestTimedScenarios(t *testing.T) {
	t.Run("plain", func(t *testing.T) { rig.EachLight(t, sideBySide(stageOptions{}, slowScenarios...)) })
	t.Run("proxied", func(t *testing.T) {
		rig.EachLight(t, sideBySide(stageOptions{proxied: true, pendingTimeout: 3 * time.Second}, coreScenarios...))
	})
}
