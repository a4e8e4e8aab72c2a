package trend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/store"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

var dawn = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func offer(quality float64, waits ...time.Duration) *record.Waits {
	made := &record.Waits{At: dawn.UnixMicro(), Quality: quality}
	for _, wait := range waits {
		made.Waits = append(made.Waits, &record.Waits_Wait{Waited: wait.Microseconds()})
	}
	return made
}

func TestPercentilesAreWithinThreePerCent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, mean := range []time.Duration{time.Second, 40 * time.Second, time.Hour} {
		var samples []*record.Sample
		var waits []time.Duration
		for i := range 100 {
			for range 10 {
				waits = append(waits, time.Duration(random.ExpFloat64()*float64(mean)))
			}
			samples = append(samples, count([]*record.Waits{offer(1, waits[10*i:]...)}, 1))
			samples[i].At = dawn.Add(time.Duration(i+1) * Interval).UnixMicro()
		}
		slices.Sort(waits)
		overall := Show(samples, dawn).Overall
		for want, got := range map[time.Duration]time.Duration{waits[499]: overall.MedianWait.AsDuration(), waits[949]: overall.P95Wait.AsDuration()} {
			if math.Abs(float64(got)/float64(want)-1) > 0.03 {
				t.Errorf("around a mean of %v, a percentile is %v, want %v", mean, got, want)
			}
		}
	}
}

func TestAJoinerIsAWaitButNoMatch(t *testing.T) {
	joiner := offer(0.1, time.Minute)
	joiner.Joining = true
	sample := count([]*record.Waits{offer(0.9, time.Second), offer(0.5, time.Second), joiner}, 1)
	sample.At = dawn.Add(Interval).UnixMicro()
	got := Show([]*record.Sample{sample}, dawn).Overall
	if got.MatchesPerMinute != 24 || math.Abs(got.GetMeanQuality()-0.7) > 1e-9 || got.GetLowestQuality() != 0.5 || got.P95Wait.AsDuration() < 58*time.Second {
		t.Errorf("got {%v}", got)
	}
}

func TestPeriodsAreFewAndHoldStill(t *testing.T) {
	var samples []*record.Sample
	for i := range Kept + 10 {
		samples = append(samples, &record.Sample{At: dawn.Add(time.Duration(i) * Interval).UnixMicro(), PlayersWaiting: uint32(i)})
	}
	for _, span := range []time.Duration{time.Minute, 10 * time.Minute, 15 * time.Minute, time.Hour, Span} {
		show := func(newest uint64) *lineupv1.Queue {
			return Show(samples[:newest+1], time.UnixMicro(samples[newest].At).Add(-span))
		}
		before, after := show(Kept), show(Kept+1)
		if len(before.Periods) > 121 || before.Overall.PlayersWaiting != uint32(Kept) || before.Overall.MedianWait != nil || before.Overall.MeanQuality != nil {
			t.Errorf("%v has %d periods, and overall {%v}", span, len(before.Periods), before.Overall)
		}
		middle := before.Periods[len(before.Periods)/2]
		if !slices.ContainsFunc(after.Periods, func(p *lineupv1.QueuePeriod) bool { return proto.Equal(p, middle) }) {
			t.Errorf("over %v, the period {%v} changed with the next sample", span, middle)
		}
	}
}

func TestEachMatchIsCountedOnceWhoeverLeads(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		clock := clockwork.NewFakeClockAt(dawn)
		sent := []int{3, 0, 7, 2 * lifecycle.KeptWaits, 1}
		var l *runner.Runner
		for _, matches := range sent {
			l = runner.Open(s, clock, time.Minute)
			t.Cleanup(l.Close)
			encoded, _ := proto.Marshal(offer(1, time.Second))
			entries := slices.Repeat([]store.Append{{Log: lifecycle.WaitsLog("duel"), Value: encoded}}, matches)
			if _, err := l.Partition().Commit(t.Context(), store.Txn{Version: store.NewVersion(), Append: entries}); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				if err := Record(t.Context(), l, "duel"); err != nil {
					t.Fatal(err)
				}
			}
			clock.Advance(Interval)
		}
		samples, _, err := runner.Newest[record.Sample](t.Context(), l, Log("duel"), 0, 100)
		var counted []int
		for _, sample := range samples {
			counted = append(counted, int(sample.Matches))
		}
		if err != nil || !slices.Equal(counted, sent) {
			t.Errorf("counted %v, %v; want %v", counted, err, sent)
		}
	})
}

func TestAQuietPlaylistIsSampledWithoutBeingRead(t *testing.T) {
	clock, meter := clockwork.NewFakeClockAt(dawn), &storetest.Meter{Store: storetest.Bolt(t)}
	l := runner.Open(meter, clock, time.Minute)
	t.Cleanup(l.Close)
	var sampler Sampler
	sent := []int{2, 0, 0, 3}
	for _, matches := range sent {
		encoded, _ := proto.Marshal(offer(1, time.Second))
		entries := slices.Repeat([]store.Append{{Log: lifecycle.WaitsLog("duel"), Value: encoded}}, matches)
		if _, err := l.Partition().Commit(t.Context(), store.Txn{Version: store.NewVersion(), Append: entries}); err != nil {
			t.Fatal(err)
		}
		before := meter.Read.Load()
		if err := sampler.Record(t.Context(), l, map[string]bool{"duel": matches > 0}); err != nil {
			t.Fatal(err)
		}
		if read := meter.Read.Load() - before; matches == 0 && read > 0 {
			t.Errorf("a quiet sample read %d entries", read)
		}
		clock.Advance(Interval)
	}
	samples, _, err := runner.Newest[record.Sample](t.Context(), l, Log("duel"), 0, 100)
	var counted []int
	for _, sample := range samples {
		counted = append(counted, int(sample.Matches))
	}
	if err != nil || !slices.Equal(counted, sent) {
		t.Errorf("counted %v, %v; want %v", counted, err, sent)
	}
}

func TestAFirstSampleLeavesOutOldMatches(t *testing.T) {
	l := runner.Open(storetest.Bolt(t), clockwork.NewFakeClockAt(dawn), time.Minute)
	t.Cleanup(l.Close)
	txn := store.Txn{Version: store.NewVersion()}
	for _, ago := range []time.Duration{time.Hour, time.Second} {
		encoded, _ := proto.Marshal(&record.Waits{At: dawn.Add(-ago).UnixMicro()})
		txn.Append = append(txn.Append, store.Append{Log: lifecycle.WaitsLog("duel"), Value: encoded})
	}
	if _, err := l.Partition().Commit(t.Context(), txn); err != nil {
		t.Fatal(err)
	}
	if sample, err := recordQueue(t.Context(), l, "duel", 0); err != nil || sample.Matches != 1 || sample.CountedThrough != 2 {
		t.Errorf("got {%v}, %v", sample, err)
	}
}
