package frontend

import (
	"context"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
)

// givenTiers is a rating authority that has tiers of its own, by player.
type givenTiers struct {
	lineupv1.RatingServiceClient
	sync.Map
}

func (g *givenTiers) GetRatings(ctx context.Context, in *lineupv1.GetRatingsRequest, options ...grpc.CallOption) (*lineupv1.GetRatingsResponse, error) {
	reply, err := g.RatingServiceClient.GetRatings(ctx, in, options...)
	for i, rating := range reply.GetRatings() {
		if tier, has := g.Load(in.PlayerIds[i]); has {
			rating.Tier = tier.(*lineupv1.Tier)
		}
	}
	return reply, err
}

func TestRulesAndEntryConditionsUseTheTier(t *testing.T) {
	t.Parallel()
	tiers := &givenTiers{}
	r := newRig(t, func(f *Frontend) { tiers.RatingServiceClient, f.rater.service = f.rater.service, tiers })
	r.configure(`
playlists:
  - {id: elite, teams: {count: 2, size: 1}, entry: [{attribute: lineup.tier, min: 3}]}
  - {id: hidden, teams: {count: 2, size: 1}, rating: {ranked: false}, entry: [{attribute: lineup.tier, min: 3}]}
  - id: peers
    ruleset:
      playerAttributes: [{name: lineup.tier, type: number}]
      teams: [{name: side, quantity: 2, minPlayers: 1, maxPlayers: 1}]
      rules: [{name: SameTier, type: comparison, operation: "=", measurements: "flatten(teams[*].players.attributes[lineup.tier])"}]
regions: [{id: eu}]`)
	gold, silver := &lineupv1.Tier{Name: "Gold", Number: 3}, &lineupv1.Tier{Name: "Silver", Number: 2}
	tiers.Store("ada", gold)
	tiers.Store("bo", silver)
	tiers.Store("cy", gold)

	refusal := func(playlist, id string) string {
		return r.refused(r.http, r.token(id), ticketFor(playlist, id), "NOT_ELIGIBLE").Message
	}
	same(r, "a lower tier", refusal("elite", "bo"), `playlist "elite" needs lineup.tier at least 3, and player "bo" has 2`)
	same(r, "no tier", strings.HasSuffix(refusal("elite", "newcomer"), "has 0"), true)
	same(r, "where ratings are hidden", refusal("hidden", "bo"), `playlist "hidden" needs lineup.tier at least 3`)
	r.queue("elite", "cy")

	ada, bo := r.queue("peers", "ada"), r.queue("peers", "bo")
	same(r, "two tiers are refused", r.propose("peers", ada, bo).Illegal != nil, true)
	epoch := r.stored(bo).Epoch
	tiers.Store("bo", gold)
	r.check(r.afterRatingsChange(r.Context(), func(w *lifecycle.World) []string { return w.RatingsChanged("bo") }))
	same(r, "a promotion alone voids his copy", r.stored(bo).Epoch > epoch, true)
	same(r, "his tier", r.stored(bo).Queues[0].Standings[0].Tier, "Gold")
	r.pass(lifecycle.LeaseTime, lifecycle.TicketKey(ada), lifecycle.TicketKey(bo))
	r.claim("peers", ada, bo)
}
