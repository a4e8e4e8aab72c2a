package ratingstore

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// reasonOneSide is why a co-operative match is not rated.
const reasonOneSide = "ONE_SIDE"

// Facts is what is known of a match beyond its result. It plays no part in telling two results apart.
type Facts struct {
	// UnratedReason, when set, records the result without moving a rating.
	UnratedReason string
	// Leavers are treated as leavers as well as those whom the result marks.
	Leavers []string
	// Absentees are leavers whom the result leaves out.
	Absentees []Absentee
	// Spared is the share of a loss that does not count, by player.
	Spared map[string]float64
	// FullSizes has the size in full of each side that was short, by one of its players.
	FullSizes map[string]int32
	// RepeatOnly refuses a match that has no receipt yet.
	RepeatOnly bool
	// Erased are players who count as newcomers, and of whom nothing is kept.
	Erased []string
	// FirstSentAt, unless zero, is a time before which no result for the match was sent.
	FirstSentAt time.Time
	// Revision, unless zero, is the one that the result is meant to be, even if it is the same as a voided one.
	Revision uint32
}

// Absentee is a player who never came to a match, or had gone from it.
type Absentee struct {
	ID string
	// Teammate is a player of the result, or an earlier absentee. With none, the absentee's side came last.
	Teammate string
}

// playerIDs returns whom a receipt's changes are for, in their order.
func (f Facts) playerIDs(r result.Result) []string {
	absent := make([]string, len(f.Absentees))
	for i, absentee := range f.Absentees {
		absent[i] = absentee.ID
	}
	slices.Sort(absent)
	return append(r.PlayerIDs(), absent...)
}

// Rated is what became of a result.
type Rated struct {
	// Receipt is that of the result's revision.
	*record.Receipt
	Revision uint32
	// PlayerIDs are by position in the receipt. A player who is not to be named has none.
	PlayerIDs []string
}

// Rate rates a sorted result exactly once. It takes two round trips when nobody contends and nobody is new.
func (b *Store) Rate(ctx context.Context, now time.Time, r result.Result, facts Facts) (rated Rated, err error) {
	if !b.settings.Ranked {
		facts.Absentees, facts.Spared = nil, nil
	}
	kept := slices.DeleteFunc(facts.playerIDs(r), facts.erased)
	err = retry(ctx, func() error {
		d, err := b.begin(ctx, now.UnixMilli(), kept, b.receiptKeys(r.MatchID), b.scoredModes(r)...)
		if err != nil {
			return err
		}
		elsewhere, err := d.findReceipts(ctx, facts.FirstSentAt, r.MatchID)
		if err != nil {
			return err
		}
		if other := elsewhere[r.MatchID]; other != nil {
			holder, _, err := b.all.Own(ctx, other.ratings.playlist)
			if err == nil {
				rated, err = holder.usedBy(b.name()).Rate(ctx, now, r, facts)
			}
			return err
		}
		revisions := d.receipt(r.MatchID).Revisions()
		revision, err := b.revisionOf(r, facts, revisions)
		if err != nil {
			return err
		}
		if revision < len(revisions) {
			rated, err = b.repeat(ctx, r, facts, revisions[revision])
		} else if err = d.rate(ctx, r, facts); err == nil {
			rated, err = Rated{Receipt: d.receipt(r.MatchID), PlayerIDs: facts.playerIDs(r)}, d.commit(ctx)
		}
		rated.Revision = uint32(revision)
		return err
	})
	for i, id := range rated.PlayerIDs {
		if facts.erased(id) || rated.GetChanges() == nil || rated.GetChanges()[i].GetErased() {
			rated.PlayerIDs[i] = ""
		}
	}
	return rated, err
}

func (f Facts) erased(playerID string) bool { return slices.Contains(f.Erased, playerID) }

// revisionOf returns which of a match's revisions a result is: one that it has had, or the next.
func (b *Store) revisionOf(r result.Result, facts Facts, revisions []*record.Receipt) (int, error) {
	next, meant := len(revisions), int(facts.Revision)
	switch same := repeated(r, revisions); {
	case meant == 0 && same >= 0:
		return same, nil
	case meant > 0 && meant < next && r.Repeats(revisions[meant].GetDigest(), revisions[meant].GetScoresDigest()):
		return meant, nil
	case next == 0 && (facts.RepeatOnly || meant > 0):
		return 0, b.unknownResult(r.MatchID)
	case next == 0:
		return 0, nil
	case meant >= next && revisions[next-1].Void() == nil:
		return 0, ResultConflict.Errorf("revision %d of match %q still counts; void it before filing another", next-1, r.MatchID).With("match_id", r.MatchID)
	case meant > next:
		return 0, apierror.Field("revision", "is %d, and the match's next is %d", meant, next)
	case meant > 0 && meant < next, revisions[next-1].Void() == nil, facts.RepeatOnly:
		return 0, b.conflict(r.MatchID)
	}
	return next, nil
}

// repeated returns the latest revision that a result is the same as, or -1.
func repeated(r result.Result, revisions []*record.Receipt) int {
	for i, receipt := range slices.Backward(revisions) {
		if r.Repeats(receipt.GetDigest(), receipt.GetScoresDigest()) {
			return i
		}
	}
	return -1
}

// repeat names a receipt's players again. The result brings its own, and absentees are found by their numbers.
func (b *Store) repeat(ctx context.Context, r result.Result, facts Facts, receipt *record.Receipt) (Rated, error) {
	ids, changes := r.PlayerIDs(), receipt.GetChanges()
	ids = ids[:min(len(ids), len(changes))]
	absent, err := b.playersOf(ctx, changes[len(ids):])
	if err != nil {
		return Rated{}, err
	}
	if named := facts.playerIDs(r); isOfFormat1(receipt) && len(named) == len(changes) {
		absent = named[len(ids):]
	}
	return Rated{Receipt: receipt, PlayerIDs: append(ids, absent...)}, b.confirm(ctx)
}

// scoredModes returns the modes whose spreads some results need.
func (b *Store) scoredModes(results ...result.Result) (modes []string) {
	for _, r := range results {
		if b.settings.Scores && !slices.Contains(modes, r.Mode) && r.ScoresDigest() != nil {
			modes = append(modes, r.Mode)
		}
	}
	return modes
}

func (b *Store) conflict(matchID string) error {
	return ResultConflict.Errorf("match %q already has a different result in playlist %q", matchID, b.name()).With("match_id", matchID)
}

func (b *Store) unknownResult(matchID string) error {
	return UnknownResult.Errorf("match %q has no result in playlist %q", matchID, b.name())
}

// rate applies a result to the draft's players, and saves its receipt as the match's next revision.
func (d *draft) rate(ctx context.Context, r result.Result, facts Facts) error {
	whole := withAbsentees(r.Sides, facts.Absentees)
	receipt := &record.Receipt{
		Digest: r.Digest(), PlayedAt: r.PlayedAt.UnixMilli(), Season: d.seasons.Current(), Sides: int32(len(whole)),
		Earlier: d.receipt(r.MatchID).Revisions(),
	}
	if latest := d.receipt(r.MatchID); latest != nil {
		latest.Earlier = nil
	}
	switch {
	case d.ratings.settings.From != "":
		receipt.UnratedReason = Borrowed.Reason
	case len(whole) < 2:
		receipt.UnratedReason = reasonOneSide
	default:
		receipt.UnratedReason = facts.UnratedReason
	}
	if receipt.GetUnratedReason() == "" {
		ids := facts.playerIDs(r)
		before, err := d.tiers(ctx, ids, receipt.GetPlayedAt())
		if err != nil {
			return err
		}
		d.update(receipt, r, whole, facts)
		after, err := d.tiers(ctx, ids, receipt.GetPlayedAt())
		if err != nil {
			return err
		}
		for i, change := range receipt.GetChanges() {
			change.TierBefore, change.TierAfter = before[i], after[i]
		}
	}
	d.saveReceipt(r.MatchID, receipt, facts.FirstSentAt)
	return nil
}

// update moves the players of a result that counts, and notes their changes in its receipt. The draft has no account for an erased one.
func (d *draft) update(receipt *record.Receipt, r result.Result, whole []result.Side, facts Facts) {
	settings, at := d.ratings.settings, receipt.GetPlayedAt()
	sides := make([]glicko2.Side, len(whole))
	for i, side := range whole {
		sides[i].Place = side.Place
		for _, p := range side.Players {
			skill := glicko2.Newcomer()
			if d.accounts[p.ID] != nil {
				skill = d.skill(p.ID, at)
			}
			sides[i].FullSize = max(sides[i].FullSize, int(facts.FullSizes[p.ID]))
			sides[i].Players = append(sides[i].Players, glicko2.Player{
				Skill:         skill,
				Participation: p.Participation,
				Leaver:        settings.Ranked && (p.Leaver || slices.Contains(facts.Leavers, p.ID)),
				Spared:        facts.Spared[p.ID],
				Score:         p.Score,
			})
		}
	}
	var after [][]glicko2.Skill
	if scores := r.ScoresDigest(); settings.Scores && scores != nil {
		spreads := d.spreads[r.Mode].Plain()
		after = glicko2.RateWithScores(sides, settings.Tau, &spreads)
		d.spreads[r.Mode], receipt.ScoresDigest = record.NewSpreads(spreads), scores
	} else {
		after = glicko2.Rate(sides, settings.Tau)
	}

	positions := map[string]int{}
	for position, id := range facts.playerIDs(r) {
		positions[id] = position
	}
	receipt.Changes = make([]*record.Change, len(positions))
	for i, side := range sides {
		beaten := result.ShareBeaten(sides, i)
		for k, p := range side.Players {
			id := whole[i].Players[k].ID
			change := newChange(p, after[i][k], side.Place, beaten)
			change.Side, change.Erased, receipt.Changes[positions[id]] = int32(i+1), d.accounts[id] == nil, change
			if p.Counts() && !change.GetErased() {
				d.played(id, at, change)
				d.accounts[id].appear(&record.Appearance{
					MatchId: r.MatchID, Sharer: d.ratings.sharer, Revision: uint32(len(receipt.GetEarlier())), Position: int32(positions[id]),
					Season: receipt.GetSeason(), Outcome: result.Streak(0, change.GetScore()),
				})
			}
		}
	}
}

// withAbsentees returns the sides with their absentees, as leavers who took no part.
func withAbsentees(sides []result.Side, absentees []Absentee) []result.Side {
	sides = slices.Clone(sides)
	worst := slices.MaxFunc(sides, func(a, b result.Side) int { return cmp.Compare(a.Place, b.Place) }).Place
	for _, absentee := range absentees {
		i := slices.IndexFunc(sides, func(side result.Side) bool {
			return slices.ContainsFunc(side.Players, func(p result.Player) bool { return p.ID == absentee.Teammate })
		})
		if i < 0 {
			i, sides = len(sides), append(sides, result.Side{Place: min(worst+1, math.MaxInt32)})
		}
		sides[i].Players = append(slices.Clip(sides[i].Players), result.Player{ID: absentee.ID, Leaver: true})
	}
	return sides
}

func newChange(p glicko2.Player, after glicko2.Skill, place int, score float64) *record.Change {
	change := &record.Change{
		Before: record.NewSkill(p.Skill), After: record.NewSkill(after), Place: int32(place), Leaver: p.Leaver,
		HabitBefore: record.NewHabit(p.Habit), HabitAfter: record.NewHabit(after.Habit),
	}
	if !p.Leaver {
		change.Score = score
	}
	if p.Participation != 1 {
		change.Participation = new(p.Participation)
	}
	return change
}

func (d *draft) played(playerID string, at int64, change *record.Change) {
	standing := d.standing(playerID, at)
	// Absence may have cost them their tier, and the margin must not give it back.
	standing.HeldTier = heldTier(d.ratings.settings, standing, change.GetBefore().Plain().Shown())
	change.Account, change.Prior = d.number(playerID), &record.Prior{
		LastPlayedAt: standing.LastPlayedAt, HeldTier: standing.GetHeldTier(),
		ShownOffset: standing.GetSkill().GetShownOffset(), Overrides: standing.GetOverrides().GetCount(),
	}
	standing.Keep(change.GetAfter().With(change.GetHabitAfter()))
	standing.Games++
	standing.Streak = result.Streak(standing.GetStreak(), change.GetScore())
	standing.AsOf = d.latest(standing.GetAsOf(), at)
	if standing.LastPlayedAt != nil {
		at = d.latest(standing.GetLastPlayedAt(), at)
	}
	standing.LastPlayedAt = &at
	d.save(playerID, standing)
}

// latest moves a stored time on to a game's. An old game that is replayed late does not turn it back,
// or the same absence would count twice; a stored time in the future is a mistake, and gives way.
func (d *draft) latest(stored, game int64) int64 {
	if stored > d.now {
		return game
	}
	return max(stored, game)
}
