package exportfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// checker follows a file line by line, and refuses whatever the service could not safely read back.
type checker struct {
	begun, ended      bool
	counts            Counts
	playlists, banned map[string]bool

	// The rest is about the playlist being read.
	seasons  *record.Seasons
	players  map[string]bool
	accounts map[uint64]bool
	receipts map[match]bool
	// needed is what the histories point at in each receipt that has yet to come.
	needed map[match][]part
}

type match struct{ sharer, id string }

// part is one player's in a revision, or in one of its corrections.
type part struct {
	revision, correction uint32
	position             int32
}

func (c *checker) check(line *record.Line) error {
	c.counts.add(line)
	switch header := line.GetHeader(); {
	case c.ended:
		return errors.New("there is more after the trailer; import each export on its own")
	case c.begun == (header != nil):
		return errors.New("an export has one header, which is its first line")
	case header != nil && (header.GetLineupRatingsFormat() < 1 || header.GetLineupRatingsFormat() > format):
		return fmt.Errorf("the file has format %d, and this Lineup reads formats 1 to %d", header.GetLineupRatingsFormat(), format)
	case header != nil:
		c.begun, c.playlists, c.banned = true, map[string]bool{}, map[string]bool{}
		return nil
	case line.GetPlaylist() != nil:
		return c.checkPlaylist(line.GetPlaylist())
	case line.GetTrailer() != nil:
		return c.checkTrailer(line.GetTrailer())
	case line.GetBan() != nil:
		return cmp.Or(c.endPlaylist(), named("banned player", line.GetBan().GetPlayerId(), c.checkBan(line.GetBan())))
	case line.GetKind() == nil, c.seasons == nil:
		return errors.New("expected a playlist, and then its players and receipts")
	case line.GetPlayer() != nil:
		return named("player", line.GetPlayer().GetId(), c.checkPlayer(line.GetPlayer()))
	}
	return named("match", line.GetReceipt().GetMatchId(), c.checkReceipt(line.GetReceipt()))
}

func named(kind, id string, err error) error {
	if bad := result.CheckID(id); bad != nil {
		return fmt.Errorf("the %s's id %w", kind, bad)
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", kind, id, err)
	}
	return nil
}

func (c *checker) checkTrailer(trailer *record.Trailer) error {
	c.ended = true
	if promised := (Counts{trailer.GetPlaylists(), trailer.GetPlayers(), trailer.GetReceipts(), trailer.GetBans()}); promised != c.counts {
		return fmt.Errorf("the trailer counts (%v), but the file has (%v)", promised, c.counts)
	}
	return c.endPlaylist()
}

// endPlaylist checks that no history is left without its receipt.
func (c *checker) endPlaylist() error {
	for m := range c.needed {
		return fmt.Errorf("a history in playlist %q names match %q, whose receipt is missing or too short", c.seasons.GetPlaylist(), m.id)
	}
	c.seasons = nil
	return nil
}

func (c *checker) checkPlaylist(head *record.ExportedPlaylist) error {
	if err := c.endPlaylist(); err != nil {
		return err
	}
	c.seasons, c.players, c.accounts, c.receipts, c.needed = head.GetSeasons(), map[string]bool{}, map[uint64]bool{}, map[match]bool{}, map[match][]part{}
	id := c.seasons.GetPlaylist()
	if c.playlists[id] {
		return fmt.Errorf("playlist %q comes twice", id)
	}
	c.playlists[id] = true
	faults := []error{checkSettings(head.GetSettings())}
	for _, reset := range c.seasons.GetResets() {
		faults = append(faults, checkReset(reset))
	}
	if coming := c.seasons.GetComing(); coming != nil {
		faults = append(faults, checkReset(coming))
	}
	for _, other := range c.seasons.GetSharedWith() {
		if other == id || result.CheckID(other) != nil {
			faults = append(faults, fmt.Errorf("shared_with has %q, which is not another playlist's id", other))
		}
	}
	for mode, spreads := range head.GetSpreads() {
		faults = append(faults, checkSpreads(mode, spreads))
	}
	return named("playlist", id, errors.Join(faults...))
}

func checkReset(reset *record.SoftReset) error {
	return errors.Join(
		checkSettings(reset.GetEndedWith()),
		checkTime("at", reset.GetAt()),
		checkRange("keep", reset.GetKeep(), 0, 1),
		checkRange("min_deviation", reset.GetMinDeviation(), 0, glicko2.InitialDeviation))
}

func (c *checker) checkBan(exported *record.ExportedBan) error {
	if c.banned[exported.GetPlayerId()] {
		return errors.New("comes twice")
	}
	if c.banned[exported.GetPlayerId()] = true; exported.GetBan() == nil {
		return errors.New("has no ban")
	}
	return checkTime("until", exported.GetBan().GetUntil())
}

func checkSpreads(mode string, s *record.Spreads) error {
	if len(mode) > result.MaxIDBytes {
		return fmt.Errorf("a mode %w", result.CheckID(mode))
	}
	return errors.Join(
		checkRange("player_squares", s.GetPlayerSquares(), 0, 1e100), checkRange("player_samples", s.GetPlayerSamples(), 0, 1e9),
		checkRange("side_squares", s.GetSideSquares(), 0, 1e100), checkRange("side_samples", s.GetSideSamples(), 0, 1e9))
}

func checkSettings(s *record.Settings) error {
	if s.GetPeriodNanos() <= 0 || s.GetPlacementGames() < 0 {
		return errors.New("its settings need a period_nanos above 0, and placement_games of 0 or more")
	}
	faults := []error{checkRange("tau", s.GetTau(), 0.001, 100), checkRange("tier_margin", s.GetTierMargin(), 0, 1e9)}
	lowest, mostPlaces := -1e9, 0.0
	for _, tier := range s.GetTiers() {
		faults = append(faults, checkRange("a tier's from", tier.GetFrom(), lowest, 1e9), checkRange("a tier's top", float64(tier.GetTop()), 0, mostPlaces))
		lowest, mostPlaces = tier.GetFrom(), 1e6
	}
	return errors.Join(faults...)
}

func (c *checker) checkPlayer(p *record.ExportedPlayer) error {
	if c.players[p.GetId()] {
		return errors.New("comes twice")
	}
	c.players[p.GetId()] = true
	if len(p.GetStandings()) == 0 {
		return errors.New("has no standings")
	}
	if number := p.GetAccount(); number != 0 && c.accounts[number] {
		return errors.New("has the account of another player")
	}
	c.accounts[p.GetAccount()] = true
	var previous int32
	for _, s := range p.GetStandings() {
		err := errors.Join(
			checkRange("season", float64(s.GetSeason()), float64(previous+1), float64(c.seasons.Current())),
			checkRange("games", float64(s.GetGames()), 0, math.MaxInt32),
			checkRange("streak", float64(s.GetStreak()), -1e9, 1e9),
			checkTime("as_of", s.GetAsOf()),
			checkTime("last_played_at", s.GetLastPlayedAt()),
			checkRange("widen_to", s.GetWidenTo(), 0, glicko2.InitialDeviation),
			checkRange("the habit's mean", s.GetHabit().GetMean(), -1e9, 1e9),
			checkSkill(s.GetSkill()))
		if err != nil {
			return err
		}
		if skill := s.Plain(); !skill.Habit.Sound(skill.Deviation) {
			return errors.New("its habit's learned and covariance do not fit its deviation")
		}
		previous = s.GetSeason()
	}
	for _, a := range p.GetHistory() {
		err := errors.Join(checkRange("position", float64(a.GetPosition()), 0, result.MaxPlayers-1), checkRange("outcome", float64(a.GetOutcome()), -1, 1), checkPrior(a.GetPrior()))
		if err != nil {
			return err
		}
		m := match{a.GetSharer(), a.GetMatchId()}
		c.needed[m] = append(c.needed[m], part{a.GetRevision(), a.GetCorrection(), a.GetPosition()})
	}
	return checkRange("streak_before", float64(p.GetStreakBefore()), -1e9, 1e9)
}

func checkPrior(p *record.Prior) error {
	return errors.Join(checkTime("last_played_at", p.GetLastPlayedAt()), checkRange("shown_offset", p.GetShownOffset(), -1e9, 1e9))
}

func (c *checker) checkReceipt(exported *record.ExportedReceipt) error {
	m, revisions := match{exported.GetSharer(), exported.GetMatchId()}, exported.GetReceipt().Revisions()
	switch {
	case c.receipts[m]:
		return errors.New("comes twice")
	case len(revisions) == 0:
		return errors.New("has no receipt")
	case len(m.sharer) > result.MaxIDBytes || strings.Contains(m.sharer, "/") || m.sharer == c.seasons.GetPlaylist():
		return fmt.Errorf("its sharer is %q, which is not another playlist's id", m.sharer)
	}
	c.receipts[m] = true
	for i, r := range revisions {
		if i < len(revisions)-1 && (r.Void() == nil || len(r.GetEarlier()) > 0) {
			return fmt.Errorf("revision %d is not the latest, so it must have been voided, and have no earlier ones of its own", i)
		}
		if err := errors.Join(c.checkRevision(r), c.checkCorrections(r)); err != nil {
			return err
		}
	}
	for _, needed := range c.needed[m] {
		if !needed.isIn(revisions) {
			return errors.New("a history names a player, a revision or a correction that its receipt lacks")
		}
	}
	delete(c.needed, m)
	return nil
}

func (p part) isIn(revisions []*record.Receipt) bool {
	if int(p.revision) >= len(revisions) {
		return false
	}
	r := revisions[p.revision]
	if p.correction == 0 {
		return int(p.position) < len(r.GetChanges())
	}
	return int(p.correction) <= len(r.GetCorrections()) && r.GetCorrections()[p.correction-1].Of(p.position) != nil
}

func (c *checker) checkRevision(r *record.Receipt) error {
	if len(r.GetDigest()) != result.DigestSize {
		return errors.New("its digest is missing or damaged")
	}
	for _, change := range r.GetChanges() {
		err := errors.Join(
			checkSkill(change.GetBefore()), checkSkill(change.GetAfter()), checkPrior(change.GetPrior()),
			checkRange("score", change.GetScore(), 0, 1), checkRange("participation", change.GetParticipation(), 0, 1),
			checkRange("side", float64(change.GetSide()), 0, float64(r.GetSides())),
			checkHabit(change.GetHabitBefore()), checkHabit(change.GetHabitAfter()), checkTier(change.GetTierBefore()), checkTier(change.GetTierAfter()))
		if err != nil {
			return err
		}
		if change.GetAccount() != 0 && change.GetPrior() == nil {
			return errors.New("a change has an account and no prior")
		}
	}
	return errors.Join(checkTime("played_at", r.GetPlayedAt()), checkRange("season", float64(r.GetSeason()), 1, float64(c.seasons.Current())))
}

func (c *checker) checkCorrections(r *record.Receipt) error {
	var faults []error
	for i, correction := range r.GetCorrections() {
		if correction.GetVoidReason() != "" && i < len(r.GetCorrections())-1 {
			return errors.New("it has a correction after its void")
		}
		faults = append(faults, checkTime("at", correction.GetAt()), checkRange("season", float64(correction.GetSeason()), 1, float64(c.seasons.Current())))
		for _, a := range correction.GetAdjustments() {
			faults = append(faults, checkRange("position", float64(a.GetPosition()), 0, float64(len(r.GetChanges())-1)),
				checkSkill(a.GetBefore()), checkSkill(a.GetAfter()), checkTier(a.GetTierBefore()), checkTier(a.GetTierAfter()))
		}
	}
	return cmp.Or(faults...)
}

func checkHabit(h *record.Habit) error {
	return errors.Join(
		checkRange("the habit's mean", h.GetMean(), -1e9, 1e9), checkRange("learned", h.GetLearned(), 0, 1e9), checkRange("covariance", h.GetCovariance(), -1e9, 1e9))
}

func checkTier(t *record.Tier) error {
	if t == nil {
		return nil
	}
	return errors.Join(checkRange("a tier's number", float64(t.GetNumber()), 1, 1e6), checkRange("progress", t.GetProgress(), 0, 1))
}

func checkSkill(s *record.Skill) error {
	if s.GetDeviation() == 0 || s.GetVolatility() == 0 {
		return errors.New("a deviation or volatility is 0 or missing")
	}
	return errors.Join(
		checkRange("rating", s.GetRating(), -1e9, 1e9),
		checkRange("shown_offset", s.GetShownOffset(), -1e9, 1e9),
		checkRange("deviation", s.GetDeviation(), 0, glicko2.InitialDeviation),
		checkRange("volatility", s.GetVolatility(), 0, glicko2.MaxVolatility))
}

// checkTime allows the years 1 to 9999, which are those that the API can show.
func checkTime(name string, unixMilli int64) error {
	return checkRange(name, float64(unixMilli), -62_135_596_800_000, 253_402_300_799_999)
}

func checkRange(name string, value, lowest, highest float64) error {
	if value >= lowest && value <= highest {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from %v to %v", name, value, lowest, highest)
}
