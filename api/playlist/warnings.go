package playlist

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A warning is about a setting that is valid and can never take effect. This file has the mechanism, and the settings of
// a match once it is found. Those of the search are in warnings_search.go, and the others in the files beside it.

// WithWarnings calls warn for each setting of a valid config that can never take effect, in the order of the file.
// A warning has the form of a fault: "name:line: key: why it does nothing".
func WithWarnings(warn func(warning string)) Option {
	return func(r *reading) { r.warn = warn }
}

// warnf does nothing if the file leaves v out, since a default that does nothing is nobody's mistake.
func (v value) warnf(format string, args ...any) {
	if v.given() {
		v.reading.warnings = append(v.reading.warnings, fault{line: v.line, path: v.path, message: fmt.Sprintf(format, args...)})
	}
}

// ignored warns of those of the block's keys that the file gives.
func (v value) ignored(because string, keys ...string) {
	for _, key := range keys {
		v.get(key).warnf("has no effect, because %s", because)
	}
}

// or returns the other value if the file leaves v out.
func (v value) or(other value) value {
	if v.given() {
		return v
	}
	return other
}

// warnOfDeadSettings is the last step of reading a config.
func (c *Config) warnOfDeadSettings(v value) {
	r := v.reading
	if r.warn == nil || len(r.faults) > 0 {
		return
	}
	for i, item := range v.get("playlists").items() {
		p := c.Playlists[i]
		s := search{Playlist: p, v: item, tooLate: c.tooLateFor(p, item)}
		s.warnOfWaits()
		s.warnOfShape()
		s.warnOfRamps()
		s.warnOfParties()
		s.warnOfRuleSet()
		c.warnOfCooldowns(p.Accept, item.get("accept"))
		p.Server.warn(item.get("server"))
		p.warnOfRatings(item.get("rating"))
		if p.Allocator != nil {
			p.Allocator.warn(item.get("allocator"))
		}
	}
	if slices.ContainsFunc(c.Playlists, func(p *Playlist) bool { return p.Allocator == nil }) {
		c.Allocator.warn(v.get("allocator"))
	} else {
		v.ignored("every playlist has an allocator of its own", "allocator")
	}
	slices.SortStableFunc(r.warnings, func(a, b fault) int { return cmp.Compare(a.line, b.line) })
	for _, w := range r.warnings {
		r.warn(fmt.Sprintf("%s:%d: %s: %s", r.file, w.line, w.path, w.message))
	}
}

// warnOfCooldowns leaves a playlist with no ready check alone, since leavers and no-shows get cooldowns too.
func (c *Config) warnOfCooldowns(a Accept, v value) {
	// A player has one count of offences, so it matters as long as any playlist reads it.
	counted := slices.ContainsFunc(c.Playlists, func(p *Playlist) bool { return varies(p.Accept.Cooldowns) })
	switch {
	case len(a.Cooldowns) == 0:
		v.ignored("there are no cooldowns", "forgive_after")
	case !counted:
		v.ignored("every offence has the same cooldown", "forgive_after")
	}
	last := slices.IndexFunc(a.Cooldowns, func(cooldown time.Duration) bool { return cooldown >= a.ForgiveAfter })
	if last >= 0 && varies(a.Cooldowns[last:]) {
		v.get("cooldowns").or(v.get("forgive_after")).warnf("the cooldowns after %v are never reached, because forgive_after (%v) has passed when that one ends",
			a.Cooldowns[last], a.ForgiveAfter)
	}
}

func varies(cooldowns []time.Duration) bool {
	return slices.ContainsFunc(cooldowns, func(cooldown time.Duration) bool { return cooldown != cooldowns[0] })
}

// warn lets a limit equal max_duration, which is how a file says "for the whole match".
func (s Server) warn(v value) {
	for _, limit := range []struct {
		key    string
		length time.Duration
	}{{"reservation", s.Reservation}, {"reconnect", s.Reconnect}, {"silent_after", s.SilentAfter}} {
		if limit.length > s.MaxDuration {
			v.get(limit.key).warnf("never runs out, because a match ends at max_duration (%v)", s.MaxDuration)
		}
	}
}

func (p *Playlist) warnOfRatings(v value) {
	learning := []string{"tau"}
	if p.Rating.Scores {
		learning = append(learning, "scores")
	}
	if p.Rating.Shares != "" {
		v.ignored("the playlist shares the ratings of "+p.Rating.Shares+", and their settings", "ranked", "tau", "period", "placement_games", "scores", "tiers", "tier_margin")
		return
	}
	if p.Rating.From != "" {
		v.ignored("the playlist takes its ratings from "+p.Rating.From, append(learning, "period", "placement_games", "tiers", "tier_margin")...)
		return
	}
	if len(p.Sides()) == 1 {
		v.ignored("a match of one side is not rated", learning...)
	}
	if !p.Rating.Ranked && p.Rating.PlacementGames > 0 {
		v.ignored("an unranked playlist has no leaderboard", "placement_games")
	}
	if !p.Rating.Ranked {
		v.ignored("nobody is placed in an unranked playlist", "tiers", "tier_margin")
	}
}
