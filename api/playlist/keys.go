package playlist

import "github.com/lineup-mm/lineup/internal/config/document"

// This file is the config's schema. A line here reads, checks and encodes its key; its default is in New.
// Rules that span several keys are in rules.go, the allocator is in allocator_keys.go, a rule set in ruleset_*.go,
// a schedule in schedule_keys.go, and trusted attributes and entry conditions in trust.go.

const (
	maxPlaylists = 1000
	maxRegions   = 1000
	maxServers   = 10_000
	maxTeams     = 1000
	maxTeamSize  = 1000
	maxSeats     = 2000
	maxNumber    = 1_000_000_000
)

func (c *Config) codec() codec {
	return block([]field{
		{"playlists", required(list(&c.Playlists, maxPlaylists, newPlaylistCodec).distinct("id"))},
		{"regions", list(&c.Regions, maxRegions, (*Region).codec).distinct("id")},
		{"attributes", list(&c.Attributes, maxTrusted, (*TrustedAttribute).codec).distinct("name")},
		{"allocator", c.Allocator.codec()},
		{"push", optional(&c.Push, (*Push).codec)},
	}).then(c.checkReferences).then(c.checkTrust).then(c.warnOfDeadSettings)
}

// newPlaylistCodec reads a playlist of a config file, where it may have an allocator.
func newPlaylistCodec(target **Playlist) codec {
	p := New("")
	*target = p
	return p.codec(field{"allocator", optional(&p.Allocator, (*Allocator).codec)})
}

func (p *Playlist) codec(extra ...field) codec {
	return block(append([]field{
		{"id", required(id(&p.ID))},
		{"description", prose(&p.Description, 1000)},
		{"function", function(&p.Function)},
		{"backend_only", boolean(&p.BackendOnly)},
		{"entry", list(&p.Entry, maxConditions, (*Condition).codec)},
		{"schedule", optional(&p.Schedule, (*Schedule).codec)},
		{"ruleset", p.ruleSetCodec()},
		{"rating_attribute", label(maxNameLength)(&p.RatingAttribute)},
		{"short_handed", block([]field{
			{"mode", choice(&p.ShortHanded.Mode, Wait, Partial, Bots)},
			{"after", duration(&p.ShortHanded.After)},
			{"max_imbalance", integer(&p.ShortHanded.MaxImbalance, 0, maxTeamSize)},
		})},
		{"teams", p.unlessRuleSet(p.teamsCodec().then(p.settleTeams))},
		{"roles", p.rolesCodec()},
		{"autofill_after", unlessZero(&p.AutofillAfter, positiveDuration)},
		{"skill", block([]field{
			{"target_wait", unlessZero(&p.Skill.TargetWait, targetWait)},
			{"start", p.Skill.unlessTarget(numberOrNone(&p.Skill.Start))},
			{"per_second", p.Skill.unlessTarget(number(&p.Skill.PerSecond, 0, maxNumber))},
			{"limit", numberOrNone(&p.Skill.Limit)},
			{"policy", choice(&p.Skill.Policy, Anchor, Mutual)},
		}).then(p.settleSkill)},
		{"latency", block([]field{
			{"start", numberOrNone(&p.Latency.Start)},
			{"per_second", number(&p.Latency.PerSecond, 0, maxNumber)},
			{"limit", numberOrNone(&p.Latency.Limit)},
		}).then(p.Latency.settle(rising))},
		{"quality", p.Quality.codec(falling, 1)},
		{"party", block([]field{
			{"max_size", integer(&p.Party.MaxSize, 1, maxTeamSize)},
			{"lean", number(&p.Party.Lean, 0, 1)},
			{"bonus", number(&p.Party.Bonus, 0, 10_000)},
			{"max_mismatch", optional(&p.Party.MaxMismatch, p.mismatchCodec)},
		})},
		{"accept", block([]field{
			{"timeout", duration(&p.Accept.Timeout)},
			{"cooldowns", list(&p.Accept.Cooldowns, 100, duration)},
			{"forgive_after", duration(&p.Accept.ForgiveAfter)},
		})},
		{"timeout", duration(&p.Timeout)},
		{"abandon_after", duration(&p.AbandonAfter)},
		{"match_on", list(&p.MatchOn, 32, label(maxNameLength)).distinct("")},
		{"no_rematch", duration(&p.NoRematch)},
		{"maps", list(&p.Maps, 1000, label(256)).distinct("")},
		{"backfill", choice(&p.Backfill, ManualBackfill, AutoBackfill)},
		{"server", block([]field{
			{"reservation", duration(&p.Server.Reservation)},
			{"reconnect", duration(&p.Server.Reconnect)},
			{"silent_after", positiveDuration(&p.Server.SilentAfter)},
			{"max_duration", positiveDuration(&p.Server.MaxDuration)},
		})},
		{"rating", block([]field{
			{"ranked", boolean(&p.Rating.Ranked)},
			{"tau", number(&p.Rating.Tau, 0.01, 5)},
			{"period", positiveDuration(&p.Rating.Period)},
			{"placement_games", integer(&p.Rating.PlacementGames, 0, 10_000)},
			{"scores", boolean(&p.Rating.Scores)},
			{"tiers", p.Rating.tiersCodec()},
			{"tier_margin", p.Rating.tierMarginCodec()},
			{"from", reference(&p.Rating.From)},
			{"shares", unlessZero(&p.Rating.Shares, reference)},
		})},
	}, extra...)).then(p.check)
}

// teamsCodec takes one group or a list of them.
func (p *Playlist) teamsCodec() codec {
	groups := list(&p.Teams, maxTeams, (*TeamGroup).codec)
	return codec{form: either(groups.form, new(TeamGroup).codec().form), write: groups.write, read: func(v value) {
		if v.node.Kind == document.List {
			groups.read(v)
			return
		}
		p.Teams = make([]TeamGroup, 1)
		p.Teams[0].codec().read(v)
	}}
}

func (g *TeamGroup) codec() codec {
	return block([]field{
		{"name", label(maxNameLength)(&g.Name)},
		{"count", integer(&g.Count, 1, maxTeams)},
		{"size", required(integer(&g.Size, 1, maxTeamSize))},
		{"min_count", integer(&g.MinCount, 1, maxTeams)},
		{"min_size", integer(&g.MinSize, 1, maxTeamSize)},
	})
}

func (r *Ramp) codec(way direction, most float64) codec {
	return block([]field{
		{"start", number(&r.Start, 0, most)},
		{"per_second", number(&r.PerSecond, 0, most)},
		{"limit", number(&r.Limit, 0, most)},
	}).then(r.settle(way))
}

// mismatchCodec takes a ramp, or a plain number for one that never moves.
func (p *Playlist) mismatchCodec(r *Ramp) codec {
	ramp := r.codec(rising, maxTeamSize)
	return codec{form: either(ramp.form, number(&r.Start, 0, maxTeamSize).form), write: ramp.write, read: func(v value) {
		if v.node.Kind == document.Scalar {
			number(&r.Start, 0, maxTeamSize).read(v)
			r.Limit = r.Start
			return
		}
		r.Limit = float64(p.largestTeam())
		ramp.read(v)
	}}
}

func (r *Region) codec() codec {
	return block([]field{
		{"id", required(id(&r.ID))},
		{"ping", mayBeBlank(address(&r.Ping))},
	})
}
