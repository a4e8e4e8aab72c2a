package ratingsvc_test

import (
	"testing"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

func withTiers(settings *playlist.Rating) {
	settings.Ladder = &playlist.Ladder{Margin: 25, Tiers: []playlist.Tier{
		{Name: "Bronze"}, {Name: "Silver", From: 1100}, {Name: "Gold", From: 1400}, {Name: "Champion", From: 1800, Top: 2},
	}}
}

// show places a player with a shown rating, and a deviation at which an even game is worth about 11 points.
func (r *rig) show(playerID string, shown float64) { r.set(playerID, shown+120, 60) }

func (r *rig) tier(playerID string) string { return r.rating("ranked", playerID).GetTier().GetName() }

func TestATierGoesByShownRatingOncePlaced(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.configure(withTiers)
	same(t, "a newcomer's tier", r.rating("ranked", "ada").GetTier(), nil)
	for shown, want := range map[float64]*lineupv1.Tier{
		-50: {Name: "Bronze", Number: 1}, 550: {Name: "Bronze", Number: 1, Progress: 0.5}, 1100: {Name: "Silver", Number: 2},
		1325: {Name: "Silver", Number: 2, Progress: 0.75}, 1900: {Name: "Champion", Number: 4, Progress: 1},
	} {
		r.show("ada", shown)
		same(t, "the tier", r.rating("ranked", "ada").GetTier(), want)
		same(t, "the tier on the leaderboard", r.board(0).GetEntries()[0].GetTier(), want)
		same(t, "the tier where the ratings are borrowed", r.rating("event", "ada").GetTier(), want)
	}
	first := r.play("bo", "cy").GetPlayers()[0]
	same(t, "a first tier", []any{first.GetBefore().GetTier() == nil, first.GetAfter().GetTier().GetName(), first.GetPromoted()}, []any{true, "Bronze", false})

	r.show("ada", 1900)
	r.startSeason(2)
	same(t, "the tier after a reset", r.tier("ada"), "")
	r.configure(func(*playlist.Rating) {})
	same(t, "the tier that the old season ended with", r.board(1).GetEntries()[0].GetTier().GetName(), "Champion")
}

func TestTheMarginStopsBouncing(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.configure(withTiers)
	game := func(sides ...string) *lineupv1.RatingChange {
		r.show("bo", r.rating("ranked", "ada").GetShown())
		req := r.result("ranked", sides...)
		answer := r.rate(req)
		same(t, "a repeat", r.rate(req), answer)
		change, latest := answer.GetPlayers()[0], r.history("ada")[0]
		same(t, "the history", []any{latest.GetAfter(), latest.GetPromoted(), latest.GetDemoted()}, []any{change.GetAfter(), change.GetPromoted(), change.GetDemoted()})
		return change
	}
	r.show("ada", 1395)
	same(t, "promoted", game("ada", "bo").GetPromoted(), true)
	for change := game("bo", "ada"); ; change = game("bo", "ada") {
		below := change.GetAfter().GetShown() < 1375
		same(t, "demoted", []bool{change.GetDemoted(), r.tier("ada") == "Silver"}, []bool{below, below})
		if below {
			break
		}
	}
	back := game("ada", "bo")
	same(t, "within the margin from below", []any{back.GetAfter().GetShown() > 1375, back.GetPromoted(), r.tier("ada")}, []any{true, false, "Silver"})

	r.show("ada", 1401)
	r.show("ada", 1399)
	same(t, "set just below", r.tier("ada"), "Silver")

	r.show("ada", 1401)
	r.clock.Advance(2 * period)
	same(t, "after a short absence", []any{r.rating("ranked", "ada").GetShown() < 1400, r.tier("ada")}, []any{true, "Gold"})
	r.clock.Advance(15 * period)
	same(t, "after a long one", r.tier("ada"), "Silver")
	back = game("ada", "bo")
	same(t, "back within the margin", []any{back.GetAfter().GetShown() > 1375, back.GetAfter().GetShown() < 1400, r.tier("ada")}, []any{true, true, "Silver"})

	r.configure(func(settings *playlist.Rating) {
		settings.Ladder = &playlist.Ladder{Tiers: []playlist.Tier{{Name: "Low"}, {Name: "High", From: 1300}}}
	})
	same(t, "under another config", r.tier("ada"), "High")
}

func TestTheTopTierGoesByPlace(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.configure(withTiers)
		all := func() []string { return []string{r.tier("ada"), r.tier("bo"), r.tier("cy")} }
		r.show("ada", 2000)
		r.show("bo", 1900)
		r.show("cy", 1895)
		same(r.t, "tiers", all(), []string{"Champion", "Champion", "Gold"})

		changes := r.play("cy", "bo").GetPlayers()
		same(r.t, "bo is demoted and cy promoted", []bool{changes[0].GetDemoted(), changes[1].GetPromoted()}, []bool{true, true})
		r.show("dee", 2100)
		same(r.t, "once another has passed", all(), []string{"Champion", "Gold", "Gold"})
		r.ban("ada", nil)
		same(r.t, "once one is banned", all(), []string{"Gold", "Gold", "Champion"})
		same(r.t, "third on the leaderboard", r.board(0).GetEntries()[2].GetTier().GetName(), "Gold")
	})
}

func TestOnlyACandidateForTheTopTierCostsAnotherRead(t *testing.T) {
	meter := &storetest.Meter{Store: storetest.Bolt(t)}
	r := newRig(t, meter)
	r.configure(withTiers)
	r.show("ada", 2000)
	r.show("bo", 1700)
	for id, want := range map[string]int64{"bo": 2, "ada": 4} {
		meter.Read.Store(0)
		r.tier(id)
		same(t, "records and entries read for "+id, meter.Read.Load(), want)
	}
}

func TestARefundGivesBackTheTierThatTheLossCost(t *testing.T) {
	r := newRig(t, storetest.Bolt(t))
	r.configure(withTiers)
	r.show("ada", 1401)
	var loss *lineupv1.RateResultResponse
	for r.tier("ada") == "Gold" {
		r.show("eve", 1400)
		loss = r.play("eve", "ada")
	}
	back := r.refund("ranked", "eve", loss.GetMatchId())[0].GetPlayers()[0]
	same(t, "within the margin again", []any{back.GetAfter().GetShown() < 1400, back.GetPromoted(), r.tier("ada")}, []any{true, true, "Gold"})
}
