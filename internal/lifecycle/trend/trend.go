// Package trend keeps each queue's recent past: its depth, its waits and the quality of its matches.
//
// The leading director samples every queue into a log in the store, so all frontends tell the same story, and one
// that has just started knows it too. A sample is made from what the life cycle writes anyway.
package trend

import (
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

const (
	// Interval is the time between samples.
	Interval = 5 * time.Second
	// Span is how far back they go.
	Span = 6 * time.Hour
	// Kept is how many entries of a Log are worth keeping.
	Kept = uint64(Span / Interval)

	maxSteps = 120
	// firstReach is how far back a playlist's first sample counts.
	firstReach = 3 * Interval
)

// Log has a record.Sample for each Interval of a playlist.
func Log(playlist string) string { return "trend/" + playlist }

// Waits are counted in bands, each this much wider than the last. Unlike percentiles, counts can be added up.
// The bands are part of the stored format.
const (
	bandGrowth = 1.05
	firstBand  = time.Millisecond
)

func bandOf(wait time.Duration) uint32 {
	return uint32(math.Round(math.Log(float64(max(wait, firstBand))/float64(firstBand)) / math.Log(bandGrowth)))
}

func middleOf(band uint32) time.Duration {
	return time.Duration(float64(firstBand) * math.Pow(bandGrowth, float64(band))).Round(time.Millisecond)
}

// count sums up some offers, each of which stands for weight of them.
func count(offers []*record.Waits, weight float64) *record.Sample {
	sample := &record.Sample{Waits: map[uint32]float32{}}
	for _, offer := range offers {
		for _, wait := range offer.Waits {
			sample.Waits[bandOf(time.Duration(wait.Waited)*time.Microsecond)] += float32(weight)
		}
		if !offer.Joining {
			addMatches(sample, weight, offer.Quality, offer.Quality)
		}
	}
	return sample
}

func addMatches(to *record.Sample, matches, meanQuality, lowestQuality float64) {
	if matches == 0 {
		return
	}
	if to.Matches == 0 || lowestQuality < to.LowestQuality {
		to.LowestQuality = lowestQuality
	}
	to.Matches += matches
	to.MeanQuality += (meanQuality - to.MeanQuality) * matches / to.Matches
}

// Show returns a queue with the periods of the samples since a time. Periods start at multiples of their length,
// so that those which are over look the same from one call to the next.
func Show(samples []*record.Sample, since time.Time) *lineupv1.Queue {
	first := slices.IndexFunc(samples, func(s *record.Sample) bool { return s.At > since.UnixMicro() })
	if first < 0 {
		return &lineupv1.Queue{Step: durationpb.New(Interval)}
	}
	samples = samples[first:]
	extent := time.Duration(samples[len(samples)-1].At-samples[0].At) * time.Microsecond
	step := Interval + (max(extent, 0) / maxSteps).Truncate(Interval)
	startOf := func(s *record.Sample) int64 { return s.At - s.At%step.Microseconds() }

	queue := &lineupv1.Queue{Step: durationpb.New(step), Overall: period(samples[0].At, samples)}
	for len(samples) > 0 {
		start, size := startOf(samples[0]), 1
		for size < len(samples) && startOf(samples[size]) <= start {
			size++
		}
		queue.Periods, samples = append(queue.Periods, period(start, samples[:size])), samples[size:]
	}
	return queue
}

func period(start int64, samples []*record.Sample) *lineupv1.QueuePeriod {
	shown := &lineupv1.QueuePeriod{Start: lifecycle.Timestamp(start)}
	all, waits := &record.Sample{}, map[uint32]float64{}
	for _, sample := range samples {
		shown.PlayersWaiting = max(shown.PlayersWaiting, sample.PlayersWaiting)
		addMatches(all, sample.Matches, sample.MeanQuality, sample.LowestQuality)
		for band, tickets := range sample.Waits {
			waits[band] += float64(tickets)
		}
	}
	shown.MatchesPerMinute = all.Matches / (float64(len(samples)) * Interval.Minutes())
	shown.MedianWait, shown.P95Wait = percentile(waits, 0.5), percentile(waits, 0.95)
	if all.Matches > 0 {
		shown.MeanQuality, shown.LowestQuality = &all.MeanQuality, &all.LowestQuality
	}
	return shown
}

// percentile returns nil if there are no waits.
func percentile(waits map[uint32]float64, share float64) *durationpb.Duration {
	var total, below float64
	bands := slices.Sorted(maps.Keys(waits))
	for _, band := range bands {
		total += waits[band]
	}
	for _, band := range bands {
		if below += waits[band]; below >= share*total {
			return durationpb.New(middleOf(band))
		}
	}
	return nil
}
