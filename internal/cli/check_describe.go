package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/admission"
	"github.com/lineup-mm/lineup/internal/sim/timetext"
)

// describeConfig says in plain words what a config does, defaults included.
func describeConfig(config *playlist.Config) string {
	var out strings.Builder
	fmt.Fprintf(&out, "The config is valid. It has %s", countInWords(len(config.Playlists), "playlist"))
	if len(config.Regions) == 0 {
		out.WriteString(", and players may report any region.\n")
		if slices.ContainsFunc(config.Playlists, func(p *playlist.Playlist) bool { return p.Rating.HasLeaderboard() }) {
			fmt.Fprintf(&out, "With their own token, in a ranked playlist, they may report only those that its allocators name: %s.\n",
				cmp.Or(strings.Join(config.KnownRegions(), ", "), "none"))
		}
	} else {
		regions := make([]string, len(config.Regions))
		for i, region := range config.Regions {
			regions[i] = region.ID
		}
		fmt.Fprintf(&out, ", and players may report only these regions: %s.\n", strings.Join(regions, ", "))
	}
	for _, a := range config.Attributes {
		source := "the backend"
		if a.From == playlist.FromToken {
			source = "the claim " + a.Claim + " of a player's token, or from the backend"
		}
		fmt.Fprintf(&out, "The attribute %s comes only from %s.\n", a.Name, source)
	}
	if push := config.Push; push != nil {
		fmt.Fprintf(&out, "Events of the kinds %v are pushed to %s. Up to %d may wait past the feed's retention, and then the oldest are dropped.\n",
			push.Kinds, hostOfURL(push.URL), push.MaxBacklog)
	}
	for _, p := range config.Playlists {
		fmt.Fprintf(&out, "\n%s", p.ID)
		words := strings.FieldsFunc(p.Description, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
		if len(words) > 0 {
			fmt.Fprintf(&out, ": %s", strings.Join(words, " "))
		}
		out.WriteString("\n")
		writeTopics(&out, describePlaylist(p, config.AllocatorOf(p.ID)))
	}
	return out.String()
}

func writeTopics(out *strings.Builder, topics []describedTopic) {
	for _, row := range topics {
		if row.words != "" {
			fmt.Fprintf(out, "  %-13s %s\n", row.topic, row.words)
		}
	}
}

// describedTopic is one line about a playlist. It is left out when it has no words.
type describedTopic struct{ topic, words string }

func describePlaylist(p *playlist.Playlist, allocator *playlist.Allocator) []describedTopic {
	teams := []describedTopic{{"Teams", describeTeams(p.Teams)}}
	if p.RuleSet != nil {
		teams = describeRuleSet(p)
	}
	return append(teams, []describedTopic{
		{"Entry", describeEntry(p)},
		{"Open", describeSchedule(p.Schedule, time.Now())},
		{"Roles", describeRoles(p)},
		{"Short-handed", describeShortHanded(p)},
		{"Function", describeFunction(p)},
		{"Skill", describeSkill(p.Skill)},
		{"Latency", describeLatency(p.Latency)},
		{"Quality", describeQuality(p.Quality)},
		{"Parties", describeParties(p.Party)},
		{"Must share", strings.Join(p.MatchOn, ", ")},
		{"Rematches", describeLimit("the same opponents do not meet again for %s", p.NoRematch, "")},
		{"Searching", describeLimit("gives up after %s", p.Timeout, "never gives up") +
			describeLimit("; a player's ticket ends when nobody has watched it for %s", p.AbandonAfter, "")},
		{"Ready check", describeAccept(p.Accept)},
		{"Maps", strings.Join(p.Maps, ", ")},
		{"Servers", describeAllocator(allocator)},
		{"Match", "ends after " + timetext.Days(p.Server.MaxDuration) + " at the latest" +
			describeLimit("; players have %s to join", p.Server.Reservation, "") +
			describeLimit("; a dropped player's seat is held for %s", p.Server.Reconnect, "")},
		{"Backfill", describeBackfill(p)},
		{"Ratings", describeRating(p.Rating)},
	}...)
}

func describeEntry(p *playlist.Playlist) string {
	var parts []string
	if p.BackendOnly {
		parts = append(parts, "through the backend only")
	}
	for _, c := range p.Entry {
		parts = append(parts, admission.Requirement(c))
	}
	return strings.Join(parts, "; ")
}

func describeTeams(groups []playlist.TeamGroup) string {
	parts := make([]string, len(groups))
	for i, group := range groups {
		parts[i] = countInWords(group.Count, "team") + " of " + strconv.Itoa(group.Size)
		if group.Name != "team" {
			parts[i] += " (" + group.Name + ")"
		}
	}
	return strings.Join(parts, " against ")
}

func describeShortHanded(p *playlist.Playlist) string {
	var smallest []playlist.TeamGroup
	for _, group := range p.Teams {
		if group.MinCount > 0 {
			smallest = append(smallest, playlist.TeamGroup{Name: group.Name, Count: group.MinCount, Size: group.MinSize})
		}
	}
	least := cmp.Or(describeTeams(smallest), "1 player")
	if p.ShortHanded.Mode == playlist.Wait || least == describeTeams(p.Teams) {
		return "never: only full matches start"
	}
	words := fmt.Sprintf("after %s, as few as %s may start, ", timetext.Days(p.ShortHanded.After), least)
	switch {
	case p.RuleSet != nil && p.ShortHanded.MaxImbalance >= p.Party.MaxSize:
		words = describeLimit("after %s, ", p.ShortHanded.After, "") + "a match may start with the rule set's minimums"
	case p.ShortHanded.MaxImbalance == 0:
		words += "each as short as the others"
	default:
		words += "none more than " + countInWords(p.ShortHanded.MaxImbalance, "player") + " shorter than another"
	}
	if p.ShortHanded.Mode == playlist.Bots {
		words += "; bots take the empty seats"
	}
	return words
}

func describeFunction(p *playlist.Playlist) string {
	if _, _, outside := p.FunctionAddress(); outside {
		return "the Open Match function at " + p.Function
	}
	if p.Function == "batch" && (p.RuleSet != nil || math.IsInf(p.Skill.Start, 1)) {
		return "batch, which leaves a playlist with a rule set or no skill window to widening"
	}
	return p.Function + ", built in"
}

func describeRoles(p *playlist.Playlist) string {
	if len(p.Roles) == 0 {
		return ""
	}
	seats := make([]string, len(p.Roles))
	for i, role := range p.Roles {
		seats[i] = strconv.Itoa(role.Count) + " " + role.Name
	}
	return strings.Join(seats, ", ") + " on each team" + describeLimit("; after %s a player may be given any", p.AutofillAfter, "")
}

func describeLatency(ceiling playlist.Ramp) string {
	if math.IsInf(ceiling.Start, 1) {
		return "no ceiling of its own"
	}
	return "at most " + describeRamp(ceiling, " ms")
}

func describeQuality(floor playlist.Ramp) string {
	if floor.Start == 0 {
		return "no floor"
	}
	return "at least " + describeRamp(floor, "")
}

func describeSkill(skill playlist.Skill) string {
	if math.IsInf(skill.Start, 1) {
		return "no window of its own"
	}
	window := describeRamp(skill.Ramp, " points")
	if skill.TargetWait > 0 {
		window = "as narrow as the traffic allows, for 95% of tickets to match within " + timetext.Days(skill.TargetWait)
		if !math.IsInf(skill.Limit, 1) {
			window += ", and at most " + numberInWords(skill.Limit) + " points"
		}
	}
	if skill.Policy == playlist.Mutual {
		return "best and worst are within everybody's own window: " + window
	}
	return "everybody is within the longest waiter's window: " + window
}

func describeRamp(r playlist.Ramp, unit string) string {
	start := numberInWords(r.Start) + unit
	switch {
	case r.PerSecond == 0 || r.Start == r.Limit:
		return start + ", however long the wait"
	case math.IsInf(r.Limit, 1):
		return fmt.Sprintf("%s at first, and %s more each second without limit", start, numberInWords(r.PerSecond))
	}
	seconds := math.Abs(r.Limit-r.Start) / r.PerSecond
	wait := "more than a year"
	if seconds <= (365 * 24 * time.Hour).Seconds() {
		wait = timetext.Days(time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond))
	}
	return fmt.Sprintf("%s at first, reaching %s%s after %s", start, numberInWords(r.Limit), unit, wait)
}

func describeParties(party playlist.Party) string {
	if party.MaxSize == 1 {
		return "none: players queue alone"
	}
	words := fmt.Sprintf("up to %d players, rated %.3g%% of the way from their mean to their best, plus %s for each player after the first",
		party.MaxSize, 100*party.Lean, numberInWords(party.Bonus))
	if party.MaxMismatch != nil {
		words += "; the sides' largest parties may differ by " + describeRamp(*party.MaxMismatch, "")
	}
	return words
}

func describeAccept(accept playlist.Accept) string {
	if accept.Timeout == 0 {
		return "none: matches start at once"
	}
	words := timetext.Days(accept.Timeout) + " to accept; "
	if len(accept.Cooldowns) == 0 {
		return words + "no cooldown for those who do not"
	}
	cooldowns := make([]string, len(accept.Cooldowns))
	for i, cooldown := range accept.Cooldowns {
		cooldowns[i] = timetext.Days(cooldown)
	}
	return fmt.Sprintf("%swhoever does not sits out %s; forgiven after %s", words, strings.Join(cooldowns, ", then "), timetext.Days(accept.ForgiveAfter))
}

func describeBackfill(p *playlist.Playlist) string {
	when := "when the game server asks"
	if p.Backfill == playlist.AutoBackfill {
		when = "whenever a seat is empty"
	}
	return when + ", until the server is silent for " + timetext.Days(p.Server.SilentAfter)
}

func describeRating(rating playlist.Rating) string {
	if rating.From != "" {
		return "matches on the ratings of " + rating.From + ", and never moves them"
	}
	if rating.Shares != "" {
		return "shares the ratings of " + rating.Shares + ", and moves them too"
	}
	words := "hidden, with no leaderboard"
	if rating.Ranked {
		words = "ranked, with a place on the leaderboard after " + countInWords(rating.PlacementGames, "game")
	}
	words = fmt.Sprintf("%s (tau %s, period %s)", words, numberInWords(rating.Tau), timetext.Days(rating.Period))
	if rating.Ranked && rating.Ladder != nil {
		words += "; " + describeLadder(rating.Ladder)
	}
	return words
}

func describeLadder(ladder *playlist.Ladder) string {
	tiers := []string{ladder.Tiers[0].Name}
	for i, tier := range ladder.Tiers[1:] {
		words := tier.Name
		if tier.From > ladder.Tiers[i].From {
			words += " from " + numberInWords(tier.From)
		}
		if tier.Top > 0 {
			words += fmt.Sprintf(" for the top %d", tier.Top)
		}
		tiers = append(tiers, words)
	}
	return "tiers " + strings.Join(tiers, ", ") + ", each kept down to " + numberInWords(ladder.Margin) + " points below its start"
}

// describeLimit words a duration that zero turns off.
func describeLimit(format string, limit time.Duration, whenOff string) string {
	if limit == 0 {
		return whenOff
	}
	return fmt.Sprintf(format, timetext.Days(limit))
}

func countInWords(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func numberInWords(n float64) string {
	return strconv.FormatFloat(n, 'f', -1, 64)
}
