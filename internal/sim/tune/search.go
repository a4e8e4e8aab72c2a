package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// The search aims a little under the target, because other seeds will differ, and stops once it is close enough.
	aim, closeEnough = 0.975, 0.015
	maxSteps         = 10
	// worthwhile is the least gain in fairness for which a ramp is changed.
	worthwhile = 1.01
)

// search returns the fairest design that meets the target on the search's own arrivals.
func (t *tuner) search(ctx context.Context) (design, error) {
	best, err := t.bestShape(ctx)
	if err != nil {
		return design{}, err
	}
	if best == nil {
		return loosest, nil
	}
	if p := t.Scenario.Playlist; p.Quality.Start == p.Quality.Limit {
		return best.design, nil
	}
	floors, err := t.narrow(ctx, 0.6, best, design{best.window, best.upfront, 1}, design{best.window, best.upfront, 2})
	if err != nil {
		return design{}, err
	}
	// The first that is nearly as fair as any stays closest to the playlist's own quality ramp.
	floors = append(floors, best)
	most := fairest(floors).unfairness() * worthwhile
	return floors[slices.IndexFunc(floors, func(f *trial) bool { return f != nil && f.unfairness() <= most })].design, nil
}

// bestShape finds how much of the window should be open from the start: it tries the middle, both ends, and a step on from the best.
func (t *tuner) bestShape(ctx context.Context) (*trial, error) {
	const steep, flat, flattest = 0, 0.8, 0.92
	middle, err := t.narrow(ctx, 0.12, nil, t.firstGuess())
	if err != nil {
		return nil, err
	}
	window := cmp.Or(middle[0], &trial{design: t.firstGuess()}).window
	ends, err := t.narrow(ctx, 0.35, middle[0], design{window * 1.1, steep, noFloor}, design{window * 0.9, flat, noFloor})
	best := fairest(append(middle, ends...))
	if err != nil || best == nil {
		return nil, err
	}
	next := best.design
	if next.upfront = 0.25; best.upfront == flat {
		next.upfront = flattest
	}
	further, err := t.narrow(ctx, 0.45, best, next)
	return fairest([]*trial{best, further[0]}), err
}

func (t *tuner) firstGuess() design {
	_, deviation := t.Scenario.Traffic.Skill()
	return design{deviation, 0.5, noFloor}.times(1)
}

func fairest(trials []*trial) (best *trial) {
	for _, candidate := range trials {
		if candidate != nil && (best == nil || candidate.unfairness() < best.unfairness()) {
			best = candidate
		}
	}
	return best
}

// narrow finds, for each design, the narrowest window that meets the target, or nil if none does.
// It gives up on a design that is less fair than the rival while still too narrow.
func (t *tuner) narrow(ctx context.Context, progress float64, rival *trial, designs ...design) ([]*trial, error) {
	return inParallel(ctx, t, progress, designs, func(ctx context.Context, d design) (meets *trial, err error) {
		var misses *trial
		d = d.times(1)
		for range maxSteps {
			latest, err := t.try(ctx, d)
			if err != nil {
				return nil, err
			}
			if load := t.Target.load(latest.Figures); load > aim {
				if misses = latest; rival != nil && misses.unfairness() > rival.unfairness()*worthwhile {
					return nil, nil
				}
			} else if meets = latest; load > aim-closeEnough {
				break
			}
			if d = t.between(misses, meets); math.Abs(math.Log(d.window/latest.window)) < 0.005 {
				break
			}
		}
		return meets, nil
	})
}

// between guesses where the target is just met, taking the load for a power of the window. One of the trials may be nil.
func (t *tuner) between(misses, meets *trial) design {
	const maxStride, shortestStride = 4, 1.08
	excess := func(at *trial) float64 {
		return min(max(t.Target.load(at.Figures)/(aim-closeEnough/2), 0.01), 100)
	}
	switch {
	case meets == nil:
		return misses.times(min(max(math.Pow(excess(misses), 1.5), shortestStride), maxStride))
	case misses == nil:
		return meets.times(1 / min(max(1/excess(meets), shortestStride), maxStride))
	}
	over, under := math.Log(excess(misses)), -math.Log(excess(meets))
	return misses.times(math.Pow(meets.window/misses.window, min(max(over/(over+under), 0.15), 0.85)))
}

// sweep tries the design at other widths, so that the frontier reaches well to each side of the target.
func (t *tuner) sweep(ctx context.Context, d design) error {
	var designs []design
	for _, factor := range []float64{0.45, 0.6, 0.8} {
		designs = append(designs, d.times(factor))
	}
	d.ease = noFloor
	for _, factor := range []float64{1.3, 1.8, 2.7, 4.5, 8, 16} {
		designs = append(designs, d.times(factor))
	}
	_, err := inParallel(ctx, t, 0.78, designs, t.try)
	return err
}

// frontier returns the lower convex hull of the trials' waits and spreads, shortest wait first.
// One that gets within the target's first limit by breaking another is no choice, and is left out.
func frontier(trials []Trial, target Target, first limit) (best []Trial) {
	above := func(before, middle, after Trial) bool {
		return (middle.MeanSpread-before.MeanSpread)*(first.of(after.Figures)-first.of(before.Figures)) >
			(after.MeanSpread-before.MeanSpread)*(first.of(middle.Figures)-first.of(before.Figures))
	}
	for _, candidate := range slices.SortedStableFunc(slices.Values(trials), func(a, b Trial) int { return cmp.Compare(first.of(a.Figures), first.of(b.Figures)) }) {
		cheats := first.of(candidate.Figures) <= first.most && target.load(candidate.Figures) > 1
		if candidate.Matched > 0 && !cheats && (len(best) == 0 || candidate.MeanSpread < best[len(best)-1].MeanSpread) {
			for len(best) > 1 && above(best[len(best)-2], best[len(best)-1], candidate) {
				best = best[:len(best)-1]
			}
			best = append(best, candidate)
		}
	}
	return best
}
