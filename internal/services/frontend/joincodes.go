package frontend

import (
	"cmp"
	"context"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

func (s *parties) CreateJoinCode(ctx context.Context, request *lineupv1.CreateJoinCodeRequest) (*lineupv1.Party, error) {
	by, err := optionalActor(ctx, request.PlayerId)
	return s.change(ctx, cmp.Or(err, checkID("id", request.Id)), func(w *lifecycle.World) (*record.Party, error) {
		return w.CreateJoinCode(request.Id, by, request.Renew)
	})
}

func (s *parties) DeleteJoinCode(ctx context.Context, request *lineupv1.DeleteJoinCodeRequest) (*lineupv1.Party, error) {
	by, err := optionalActor(ctx, request.PlayerId)
	return s.change(ctx, cmp.Or(err, checkID("id", request.Id)), func(w *lifecycle.World) (*record.Party, error) {
		return w.DeleteJoinCode(request.Id, by)
	})
}

func (s *parties) JoinPartyByCode(ctx context.Context, request *lineupv1.JoinPartyByCodeRequest) (*lineupv1.Party, error) {
	return s.enter(ctx, checkID("code", request.Code), request.Player, func(w *lifecycle.World, joiner *lineupv1.Player) (*record.Party, error) {
		return w.JoinPartyByCode(request.Code, joiner)
	})
}

// showJoinCode keeps a code from viewers and invitees, since it lets anybody in.
func showJoinCode(caller auth.Caller, party *record.Party) string {
	if caller.Role == auth.Backend || caller.Role == auth.Player && lifecycle.Includes(party.Members, caller.PlayerID) {
		return party.JoinCode
	}
	return ""
}
