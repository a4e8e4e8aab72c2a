// Package playlist reads Lineup's config file: its playlists, regions and allocators.
package playlist

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// Config is a whole config file with every default filled in. It is shared once read, so never change one.
type Config struct {
	Playlists []*Playlist
	// Regions, when there are any, are the only ones that players may report.
	Regions []Region
	// Attributes are those that no player may set, in any playlist.
	Attributes []TrustedAttribute
	// Allocator serves the playlists that have none of their own.
	Allocator Allocator
	// Push, unless nil, sends the feed's events to a URL.
	Push *Push
}

// Playlist returns the playlist with the given id, or nil.
func (c *Config) Playlist(id string) *Playlist {
	for _, p := range c.Playlists {
		if p.ID == id {
			return p
		}
	}
	return nil
}

// KnownRegions returns the regions that the config lists or, if it lists none, those that its allocators name.
func (c *Config) KnownRegions() (ids []string) {
	for _, region := range c.Regions {
		ids = append(ids, region.ID)
	}
	if len(ids) > 0 {
		return ids
	}
	named, seen := map[string]bool{}, map[*Allocator]bool{}
	for _, p := range c.Playlists {
		a := cmp.Or(p.Allocator, &c.Allocator)
		if seen[a] {
			continue
		}
		seen[a] = true
		for _, server := range a.Servers {
			named[server.Region] = true
		}
		for _, cluster := range a.Agones.Regions {
			named[cluster.Region] = true
		}
	}
	delete(named, "")
	return slices.Sorted(maps.Keys(named))
}

// Region is a place where servers run.
type Region struct {
	ID string
	// Ping is where a client measures its latency to the region.
	Ping string
}

// Playlist is one queue and the rules of its matches.
type Playlist struct {
	ID          string
	Description string
	// Function is the name of a built-in match function, or the host:port of any Open Match function.
	Function string
	// BackendOnly refuses a ticket that comes with a player's token.
	BackendOnly bool
	// Entry has the conditions that a ticket must meet when it queues.
	Entry []Condition
	// Schedule, unless nil, says when the playlist is open. The director holds matches to it, so a function need not.
	Schedule *Schedule
	// RuleSet, unless nil, binds every match. Teams are then its teams, with the loosest sizes that it ever allows.
	RuleSet *RuleSet
	// RatingAttribute, unless empty, names the attribute of the rule set that is each player's rating.
	RatingAttribute string
	Teams           []TeamGroup
	// Roles, when there are any, make up each team.
	Roles []Role
	// AutofillAfter is the wait after which a player may be given any role. Zero never allows that.
	AutofillAfter time.Duration
	ShortHanded   ShortHanded
	Skill         Skill
	// Latency is the ceiling in milliseconds. Its limit is a hard rule. +Inf is "none".
	Latency Ramp
	// Quality is the floor, from 0 to 1.
	Quality Ramp
	Party   Party
	Accept  Accept
	// Timeout ends a search that has lasted this long. Zero never does.
	Timeout time.Duration
	// AbandonAfter ends a player's ticket that nobody has watched or polled for this long. Zero never does.
	AbandonAfter time.Duration
	// MatchOn names the attributes that everybody in a match must share.
	MatchOn []string
	// NoRematch is how long opponents are kept from being opponents again.
	NoRematch time.Duration
	Maps      []string
	Backfill  BackfillMode
	Server    Server
	Rating    Rating
	// Allocator is nil when the playlist uses the config's.
	Allocator *Allocator
}

const defaultFunction = "widening"

// New returns a playlist with the given teams and the default of every other setting.
func New(id string, teams ...TeamGroup) *Playlist {
	p := &Playlist{
		ID:           id,
		Function:     defaultFunction,
		ShortHanded:  ShortHanded{Mode: Wait, After: time.Minute},
		Skill:        Skill{Ramp: Ramp{Start: 100, PerSecond: 5, Limit: math.Inf(1)}, Policy: Anchor},
		Latency:      Ramp{Start: 80, PerSecond: 2, Limit: 180},
		Quality:      Ramp{Start: 0.6, PerSecond: 0.004, Limit: 0},
		Party:        Party{Lean: 0.5, Bonus: 20},
		Accept:       Accept{Timeout: 20 * time.Second, Cooldowns: []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute}, ForgiveAfter: time.Hour},
		AbandonAfter: 2 * time.Minute,
		Backfill:     ManualBackfill,
		Server:       Server{SilentAfter: 2 * time.Minute, MaxDuration: 2 * time.Hour},
		Rating:       Rating{Ranked: true, Tau: 0.5, Period: 14 * 24 * time.Hour, PlacementGames: 10},
	}
	for _, group := range teams {
		p.Teams = append(p.Teams, group.withDefaults())
		p.Party.MaxSize = max(p.Party.MaxSize, group.Size)
	}
	return p
}

// ShortHanded says whether a match may start with empty seats.
type ShortHanded struct {
	Mode ShortMode
	// After is how long the anchor waits for a full match first.
	After time.Duration
	// MaxImbalance is how many more empty seats one side may have than another.
	MaxImbalance int
}

// ShortMode is what happens to the seats that a match could not fill.
type ShortMode string

// The ways to treat empty seats.
const (
	Wait    ShortMode = "wait"    // never start short
	Partial ShortMode = "partial" // start the largest legal match
	Bots    ShortMode = "bots"    // the same, and report the empty seats for bots
)

// Skill is the window of ratings that a ticket may be matched with. +Inf is "none".
type Skill struct {
	Ramp
	Policy SkillPolicy
	// TargetWait, unless zero, is the wait within which 95% of tickets should be matched. Each ticket then has a window
	// of its own, which mmf.Pass.Window gives. Start and PerSecond are only a stand-in for code that does not ask it.
	TargetWait time.Duration
}

// SkillPolicy says whose window a match must fit.
type SkillPolicy string

// The skill policies.
const (
	Anchor SkillPolicy = "anchor" // everybody is within the longest waiter's window
	Mutual SkillPolicy = "mutual" // the whole spread is within everybody's window
)

// Party holds the rules for tickets of several players.
type Party struct {
	MaxSize int
	// Lean moves a party's rating from its mean (0) towards its best player (1).
	Lean float64
	// Bonus is added to a party's rating for each player after the first.
	Bonus float64
	// MaxMismatch bounds the difference between the sides' largest parties. Nil allows any.
	MaxMismatch *Ramp
}

// Accept holds the rules of the ready check.
type Accept struct {
	// Timeout is how long players have to accept. Zero skips the step.
	Timeout time.Duration
	// Cooldowns are the penalties for a first, second and later offence. The last one repeats.
	Cooldowns []time.Duration
	// ForgiveAfter is how long after an offence the count starts again.
	ForgiveAfter time.Duration
}

// BackfillMode says who starts the refilling of a running match.
type BackfillMode string

// The backfill modes.
const (
	ManualBackfill BackfillMode = "manual" // the game server asks
	AutoBackfill   BackfillMode = "auto"   // every match has one from its start
)

// Server holds the time limits of a running match.
type Server struct {
	// Reservation is how long a seat waits for its player to join. Zero waits for ever.
	Reservation time.Duration
	// Reconnect is how long a dropped player's seat is held.
	Reconnect time.Duration
	// SilentAfter is how long a server with a live backfill may give no sign of life.
	SilentAfter time.Duration
	// MaxDuration ends a match that nobody ended.
	MaxDuration time.Duration
}

// Rating holds a playlist's Glicko-2 settings.
type Rating struct {
	// Ranked playlists have a leaderboard and the leaver rule. The others keep hidden ratings.
	Ranked bool
	// Tau bounds how fast volatility changes.
	Tau float64
	// Period is the absence that grows a deviation by one volatility.
	Period time.Duration
	// PlacementGames is how many games put a player on the leaderboard.
	PlacementGames int
	// Scores makes ratings learn from the players' scores as well as from results.
	Scores bool
	// From names the playlist whose ratings this one matches on and never moves. Empty means its own.
	From string
	// Shares names the playlist whose ratings this one matches on and moves too. In a Config, its other settings are that playlist's.
	Shares string
	// Ladder is nil if the playlist has no tiers.
	Ladder *Ladder
}

// Source names the other playlist that keeps this one's ratings. Empty means that it has its own.
func (r Rating) Source() string { return cmp.Or(r.From, r.Shares) }

// HasLeaderboard reports whether the playlist's matches move ratings that its players see. One that borrows its ratings moves none.
func (r Rating) HasLeaderboard() bool { return r.Ranked && r.From == "" }
