package tune

import (
	"context"
	"math"

	"github.com/lineup-mm/lineup/internal/sim/traffic"
)

const freshSeeds, maxAttempts = 5, 5

// confirm measures a design on arrivals that the search never saw, and widens it until it meets the target on every one.
// Each attempt has new seeds, and the last has the loosest ramps.
func (t *tuner) confirm(ctx context.Context, d design, outcome *Outcome) error {
	var fresh []traffic.Traffic
	var tuned []Figures
	var err error
	for attempt := 0; ; attempt++ {
		fresh = t.fresh(attempt)
		if tuned, err = t.measureAll(ctx, 0.9, t.ramps(d), fresh); err != nil {
			return err
		}
		load := t.Target.load(tuned...)
		if load <= 1 || d == loosest {
			break
		}
		if d = d.times(math.Pow(min(load/aim, 2), 1+float64(attempt)/2)); attempt >= maxAttempts/2 {
			d.ease = noFloor
		}
		if attempt == maxAttempts-1 {
			d = loosest
		}
	}
	outcome.Current.Ramps = rampsOf(t.Scenario.Playlist)
	current, err := t.measureAll(ctx, 1, outcome.Current.Ramps, fresh)
	if err != nil {
		return err
	}
	outcome.Current.Figures, outcome.Tuned = mean(current), Trial{t.ramps(d), mean(tuned)}
	if t.Target.load(current...) <= 1 && (t.Target.load(tuned...) > 1 || outcome.Current.unfairness() <= outcome.Tuned.unfairness()*worthwhile) {
		outcome.Tuned, tuned = outcome.Current, current
	}
	outcome.Met = t.Target.load(tuned...) <= 1
	for i, arrivals := range fresh {
		outcome.Confirmations = append(outcome.Confirmations, Confirmation{arrivals.Seed, tuned[i]})
	}
	return nil
}

// fresh returns an attempt's arrivals. A recording has only its later half to offer.
func (t *tuner) fresh(attempt int) (all []traffic.Traffic) {
	whole := t.Scenario.Traffic
	if whole.Recording != nil {
		_, later := whole.Halves()
		return []traffic.Traffic{later}
	}
	for i := range freshSeeds {
		all = append(all, whole)
		all[i].Seed += uint64(1 + attempt*freshSeeds + i)
	}
	return all
}

func (t *tuner) measureAll(ctx context.Context, progress float64, r Ramps, arrivals []traffic.Traffic) ([]Figures, error) {
	return inParallel(ctx, t, progress, arrivals, func(ctx context.Context, own traffic.Traffic) (Figures, error) {
		return t.measure(ctx, r.Apply(t.Scenario.Playlist), own)
	})
}

// remedy finds what besides the searched ramps would meet a target that they cannot.
func (t *tuner) remedy(ctx context.Context, outcome *Outcome) error {
	const maxTimes, maxTickets = 32, 1_000_000
	open := t.ramps(loosest).Apply(t.Scenario.Playlist)
	if far := *open; far.Latency.Start < far.Latency.Limit {
		far.Latency.Start = far.Latency.Limit
		figures, err := t.measure(ctx, &far, t.searched)
		if err != nil {
			return err
		}
		outcome.MetWithLatencyOpen = t.Target.load(figures) <= aim
	}
	busier := t.searched
	for times := 2.0; times <= maxTimes && busier.Recording == nil; times *= 2 {
		busier.Rate = times * t.searched.Rate
		if len(busier.Population.Daily) == 0 || busier.Squeezed {
			busier.Duration = max(busier.Duration/2, t.Target.shortestRun())
		}
		if busier.Count() > maxTickets {
			break
		}
		figures, err := t.measure(ctx, open, busier)
		if err != nil {
			return err
		}
		if t.Target.load(figures) <= aim {
			outcome.MetAtRate = busier.Rate
			break
		}
	}
	return nil
}
