package frontend

import (
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// A party's members give their details long before somebody else queues them. This file keeps track of who vouched for those.

// claimsGrace is the time that a member has to come back with a new token.
const claimsGrace = 5 * time.Minute

// provenanceOf is for details that have passed vouch.
func provenanceOf(ctx context.Context, config *playlist.Config, player *lineupv1.Player) *record.Provenance {
	provenance := &record.Provenance{Backend: callerOf(ctx).Role == auth.Backend}
	for _, name := range slices.Sorted(maps.Keys(player.Attributes)) {
		a := trustedNamed(config, name)
		if a == nil {
			continue
		}
		provenance.Trusted = append(provenance.Trusted, name)
		if a.From == playlist.FromToken && !provenance.Backend {
			provenance.ClaimsUntil = auth.ExpiryOf(auth.AuthorizationOf(ctx)).UnixMicro()
		}
	}
	return provenance
}

// dropUnvouched takes out what a member set before the config made it a trusted attribute.
func dropUnvouched(config *playlist.Config, member *lineupv1.Player, provenance *record.Provenance) {
	maps.DeleteFunc(member.Attributes, func(name string, _ *structpb.Value) bool {
		return trustedNamed(config, name) != nil && !provenance.GetBackend() && !slices.Contains(provenance.GetTrusted(), name)
	})
}

// keepBackendsWord carries what only the backend may say of a member over to their own new details.
func keepBackendsWord(config *playlist.Config, before *record.Party, member *lineupv1.Player) {
	for _, old := range before.Members {
		if old.Id != member.Id {
			continue
		}
		dropUnvouched(config, old, before.Provenance[old.Id])
		for name, value := range old.Attributes {
			if a := trustedNamed(config, name); a != nil && a.From == playlist.FromBackend {
				setAttribute(member, name, value)
			}
		}
	}
}

// dropEchoes takes out of a member's own new details the trusted attributes that their party has already, so that a client
// can send the party's record of them back with one thing changed. Joining gives those again, from their true sources.
func (f *Frontend) dropEchoes(ctx context.Context, partyID string, member *lineupv1.Player) error {
	caller, config := callerOf(ctx), f.options.Config()
	if caller.Role != auth.Player || len(config.Attributes) == 0 || len(member.GetAttributes()) == 0 {
		return nil
	}
	members, err := runner.Get(ctx, f.options.Runner, func(w *lifecycle.World) ([]*lineupv1.Player, error) { return w.Party(partyID).Members, nil })
	for _, kept := range members {
		maps.DeleteFunc(member.Attributes, func(name string, value *structpb.Value) bool {
			return kept.Id == caller.PlayerID && trustedNamed(config, name) != nil && proto.Equal(value, kept.Attributes[name])
		})
	}
	return err
}

// refreshClaims gives a calling member the claims of the token in hand, unless the party has those of a later one.
// A client must come back with a new token to keep its party's stream, so its claims stay fresh unasked.
func refreshClaims(ctx context.Context, config *playlist.Config, party *record.Party) {
	id := callerOf(ctx).PlayerID
	provenance := party.Provenance[id]
	if provenance == nil || provenance.Backend || len(config.Attributes) == 0 || auth.ExpiryOf(auth.AuthorizationOf(ctx)).UnixMicro() < provenance.ClaimsUntil {
		return
	}
	member := party.Members[slices.IndexFunc(party.Members, func(p *lineupv1.Player) bool { return p.Id == id })]
	dropUnvouched(config, member, provenance)
	_ = takeClaims(ctx, config, "", member) // A claim of the wrong type must not fail a read. It is left out.
	party.Provenance[id] = provenanceOf(ctx, config, member)
}

func checkClaimsStand(member *lineupv1.Player, provenance *record.Provenance, now time.Time) *apierror.Error {
	if provenance.ClaimsUntil == 0 || now.Before(time.UnixMicro(provenance.ClaimsUntil).Add(claimsGrace)) {
		return nil
	}
	return notEligible.Errorf("the token that gave player %q their attributes has expired; they renew them by reading the party with a new one", member.Id)
}

// trustedMembers returns a party's members as they would queue now. A calling member has the claims of the token in hand.
func trustedMembers(ctx context.Context, config *playlist.Config, party *record.Party) (members []*lineupv1.Player, fault error) {
	for _, member := range party.Members {
		member = proto.CloneOf(member)
		dropUnvouched(config, member, party.Provenance[member.Id])
		if member.Id == callerOf(ctx).PlayerID {
			fault = takeClaims(ctx, config, "party_id", member)
		}
		members = append(members, member)
	}
	return members, fault
}
