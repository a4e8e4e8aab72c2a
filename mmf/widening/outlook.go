package widening

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/ruleset"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

const (
	// shortestStep is the time between the first passes of a forecast. Later steps grow with the time that has gone by.
	shortestStep = 250 * time.Millisecond
	// farthest is as far ahead as any forecast looks.
	farthest = 365 * 24 * time.Hour
)

// outlook runs the passes that would follow if nobody else came, since the others may well match one another first.
func outlook(ctx context.Context, pass mmf.Pass, own *mmf.Ticket) (Outlook, time.Duration) {
	p := pass.Playlist
	attributes, _ := rules.MatchKey(p, own)
	pass.Tickets = slices.DeleteFunc(slices.Clone(pass.Tickets), func(t *mmf.Ticket) bool {
		other, _ := rules.MatchKey(p, t)
		return other != attributes
	})
	end := horizon(pass)
	// Rules only loosen, so what the widest ones refuse is refused all along.
	if widest := later(pass, end); ownFault(widest, own) != "" || len(match(ctx, widest)) == 0 {
		return NeverMatches, 0
	}
	lifetime := time.Duration(math.MaxInt64)
	if p.Timeout > 0 {
		lifetime = p.Timeout - pass.Now.Sub(own.QueuedAt)
	}
	for last := time.Duration(0); last < end && ctx.Err() == nil; {
		if last >= lifetime {
			return TimesOut, 0
		}
		next := min(last+max(shortestStep, last/16).Truncate(time.Millisecond), lifetime)
		proposals := match(ctx, later(pass, next))
		left, matched := leftBy(proposals, pass.Tickets, own)
		if matched {
			return MatchesLater, firstMatch(ctx, pass, own, last, next)
		}
		pass.Open = stillOpen(proposals, pass.Open)
		pass.Tickets, last = slices.DeleteFunc(left, func(t *mmf.Ticket) bool {
			return t != own && p.Timeout > 0 && pass.Now.Add(next).Sub(t.QueuedAt) >= p.Timeout
		}), next
	}
	return NeverMatches, 0
}

// firstMatch narrows down, to the millisecond, when the ticket first has a match. It has none at early and one at late.
func firstMatch(ctx context.Context, pass mmf.Pass, own *mmf.Ticket, early, late time.Duration) time.Duration {
	for late-early >= 2*time.Millisecond {
		middle := early + ((late - early) / 2).Truncate(time.Millisecond)
		if _, matched := leftBy(match(ctx, later(pass, middle)), nil, own); matched {
			late = middle
		} else {
			early = middle
		}
	}
	return late
}

func later(pass mmf.Pass, by time.Duration) mmf.Pass {
	pass.Now = pass.Now.Add(by)
	return pass
}

// horizon is a time by which every rule is as loose as it can usefully get, for every ticket.
func horizon(pass mmf.Pass) time.Duration {
	p := pass.Playlist
	lowest, highest, headStart := math.Inf(1), math.Inf(-1), 0.0
	for _, t := range pass.Tickets {
		rating := rules.Rating(p, t)
		lowest, highest = min(lowest, rating), max(highest, rating)
		headStart = max(headStart, t.QueuedAt.Sub(pass.Now).Seconds()) // another machine's clock may be ahead
	}
	for _, open := range pass.Open {
		if rating, ok := rules.MatchRating(p, open); ok {
			lowest, highest = min(lowest, rating), max(highest, rating)
		}
	}
	seconds := max(p.ShortHanded.After.Seconds(), p.NoRematch.Seconds(),
		secondsToMove(p.Skill.Ramp, highest-lowest), secondsToMove(p.Latency, math.Inf(1)), secondsToMove(p.Quality, 1))
	if seconds = max(seconds, p.AutofillAfter.Seconds()); p.RuleSet != nil {
		seconds = max(seconds, slices.Max(ruleset.In(p.RuleSet).Stages).Seconds())
	}
	if p.Party.MaxMismatch != nil {
		seconds = max(seconds, secondsToMove(*p.Party.MaxMismatch, float64(p.Party.MaxSize)))
	}
	return time.Duration(min(headStart+seconds+1, farthest.Seconds()) * float64(time.Second))
}

// secondsToMove is how long a ramp takes to move by the distance, or to its limit if that is nearer.
func secondsToMove(r playlist.Ramp, distance float64) float64 {
	if r.PerSecond == 0 || r.Start == r.Limit {
		return 0
	}
	return min(distance, math.Abs(r.Limit-r.Start)) / r.PerSecond
}
