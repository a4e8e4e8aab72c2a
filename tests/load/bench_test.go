package load

import (
	"flag"
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/client"
	"github.com/lineup-mm/lineup/internal/archive/archivetest"
	"github.com/lineup-mm/lineup/internal/cli/load"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

var (
	stepTime  = flag.Duration("step", 10*time.Second, "how long BenchmarkLoad holds each rate")
	firstRate = flag.Float64("first-rate", 2000, "the rate at which BenchmarkLoad starts the bare loop; Lineup starts at 40% of what that held")
)

func TestMain(m *testing.M) { rig.Main(m) }

const loadConfig = `playlists: [{id: duel, teams: {count: 2, size: 1}, accept: {timeout: 0s}}]`

// slowestP99 is the limit for a rate to count as held.
const slowestP99 = 2.0

// BenchmarkLoad finds the highest rate that the bare loop holds, and then Lineup's on the same core.
// Lineup runs as five processes on Redis, and each of its players has a stream of their own.
func BenchmarkLoad(b *testing.B) {
	d := rig.Start(b, rig.Options{Setup: rig.Services, Config: loadConfig, Flags: map[string]string{"cycle": "250ms", "log-level": "info"}})
	c, err := client.New(d.Process("frontend").GRPC, client.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer c.Close()
	for b.Loop() {
		// The bare loop has the core's cycles to itself.
		d.Process("director").Stop()
		play, stop := startBareLoop(b, d.OpenMatch)
		bare, bareP99 := highestRate(b, "bare", *firstRate, coarse, func() load.Player { return play })
		stop()
		d.Process("director").Restart()

		lineup, lineupP99 := highestRate(b, "lineup", 0.4*bare, coarse, func() load.Player { return load.Solo(c, "duel", "eu") })
		b.ReportMetric(bare, "bare-tickets/s")
		b.ReportMetric(bareP99, "bare-p99-s")
		b.ReportMetric(lineup, "lineup-tickets/s")
		b.ReportMetric(lineupP99, "lineup-p99-s")
		b.ReportMetric(lineup/bare, "lineup/bare")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkArchive finds the highest rate that Lineup holds with no archive, and then with PostgreSQL on the same machine.
// Its matches end at once, so each is written while the load runs.
func BenchmarkArchive(b *testing.B) {
	rates := map[string]float64{}
	for _, name := range []string{"none", "postgres"} {
		b.Run(name, func(b *testing.B) {
			url := name
			if name == "postgres" {
				url = archivetest.StartPostgres(b).URL
			}
			d := rig.Start(b, rig.Options{Setup: rig.Services, Config: loadConfig, Flags: map[string]string{"cycle": "250ms", "log-level": "info", "archive": url}})
			c, err := client.New(d.Process("frontend").GRPC, client.Options{})
			if err != nil {
				b.Fatal(err)
			}
			defer c.Close()
			// A writer that fell behind would flatter the rate, so this is asked after each step.
			keptUp := func() {
				if lag := d.Process("director").Metric("lineup_archive_lag_seconds"); lag > slowestP99 {
					b.Errorf("the archive is %.1f s behind", lag)
				}
			}
			for b.Loop() {
				rates[name], _ = highestRate(b, name, 0.4**firstRate, fine, func() load.Player {
					keptUp()
					return load.Solo(c, "duel", "eu")
				})
			}
			keptUp()
			b.ReportMetric(rates[name], "tickets/s")
			b.ReportMetric(0, "ns/op")
			if name == "postgres" {
				b.ReportMetric(rates[name]/rates["none"], "×none")
				b.Log("matches archived:", archivetest.Rows(b, archivetest.Connect(b, url), `SELECT count(*) FROM matches`))
			}
		})
	}
}

// The steps between the rates that are tried.
const coarse, fine = 7.0 / 6, 1.04

// highestRate steps up until a rate is not held, or else down until one is.
func highestRate(b *testing.B, name string, rate, step float64, players func() load.Player) (held, p99 float64) {
	b.Helper()
	const maxSteps = 12
	failed := false
	for range maxSteps {
		// An even count leaves nobody without an opponent.
		rate = 2 * float64(int(rate/2))
		report := load.Run(b.Context(), load.Plan{Rate: rate, Duration: *stepTime, Patience: time.Minute}, players())
		b.Logf("%s at %.0f a second: %+v", name, rate, report)
		holds := report.Assigned == report.Made && report.P99 < slowestP99
		if holds {
			held, p99, rate = rate, report.P99, rate*step
		} else {
			failed, rate = true, rate/step
		}
		if failed && held > 0 {
			return held, p99
		}
	}
	b.Fatalf("%s's limit was not found in %d steps; try another -first-rate", name, maxSteps)
	return 0, 0
}
