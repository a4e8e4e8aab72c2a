package frontend

import (
	"cmp"
	"context"
	"fmt"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/runner"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// RateResult may fail at any point. The caller then sends the result again, which changes no rating and does the rest.
func (s *ratings) RateResult(ctx context.Context, result *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
	if err := checkResult(result); err != nil {
		return nil, err
	}
	if result.Revision > 0 && callerOf(ctx).Role != auth.Backend {
		return nil, forbidden.Errorf("revision: only the backend may undo a void").With("field", "revision")
	}
	filing, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (lifecycle.Filing, error) {
		m, err := visibleMatch(w, callerOf(ctx), "match_id", result.MatchId)
		if err != nil {
			return lifecycle.Filing{}, err
		}
		return w.File(m, result)
	})
	if lifecycle.UnknownMatch.Matches(err) {
		filing, err = s.fileForgotten(ctx, result)
	}
	if err != nil || filing.Repeats != nil {
		return filing.Repeats, err
	}
	// A void may be the verdict on that very server, whose credential never expires.
	if callerOf(ctx).Scope != "" && filing.Follows {
		filing.Request.Facts.RepeatOnly = true
	}
	reply, err := s.options.Ratings.RateResult(ctx, filing.Request)
	if err != nil {
		return nil, err
	}
	reply.Playlist, reply.MatchId = filing.Request.Playlist, result.MatchId

	var after lifecycle.Aftermath
	err = s.afterRatingsChange(ctx, func(w *lifecycle.World) []string {
		after = w.Rated(filing, reply)
		return after.StaleTickets
	})
	for i := 0; err == nil && i < len(after.EraseAgain); i++ {
		_, err = s.eraseRatings(context.WithoutCancel(ctx), after.EraseAgain[i])
	}
	for i := 0; err == nil && i < len(after.RefundFor); i++ {
		_, err = s.refund(ctx, &lineupv1.RefundLossesRequest{Playlist: reply.Playlist, PlayerId: after.RefundFor[i], MatchIds: []string{reply.MatchId}})
	}
	return reply, unlessUnimplemented(err)
}

// fileForgotten readies a result for a match that is not in the store.
func (s *ratings) fileForgotten(ctx context.Context, result *lineupv1.RateResultRequest) (lifecycle.Filing, error) {
	role := callerOf(ctx).Role
	if role == auth.Backend {
		if err := s.catchUpForErased(ctx, result); err != nil {
			return lifecycle.Filing{}, err
		}
	}
	m, err := s.archivedMatch(ctx, result.MatchId, result.Playlist)
	switch unknown := lifecycle.UnknownMatch.Matches(err); {
	case m.GetCreatedAt() != 0:
		return runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (lifecycle.Filing, error) { return w.FileArchived(m, result) })
	case role == auth.MatchServer, err != nil && !unknown && (role != auth.Backend || lifecycle.IsID(result.MatchId)):
		// While the archive is down, only a result for a match that cannot be Lineup's own goes on unchecked.
		return lifecycle.Filing{}, err
	case lifecycle.BySide(result):
		return lifecycle.Filing{}, lifecycle.UnknownMatch.Errorf("Lineup does not know match %q, or has forgotten it, and so cannot say who was on its sides", result.MatchId)
	case result.Playlist == "":
		return lifecycle.Filing{}, apierror.Field("playlist", "is needed, since Lineup does not know match %q, or has forgotten it", result.MatchId)
	}
	// A server reports only on matches that Lineup made, but may repeat itself after Lineup has forgotten one.
	return runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) (lifecycle.Filing, error) {
		return w.FileUnknown(m, result, role != auth.Backend), nil
	})
}

// catchUpForErased empties the backlog if a result names an erased player. Whether they are rated depends on what the archive
// has of the match, which may be only a void that was made a moment ago.
func (s *ratings) catchUpForErased(ctx context.Context, result *lineupv1.RateResultRequest) error {
	if s.options.Archive == nil {
		return nil
	}
	erased, err := runner.Get(ctx, s.options.Runner, func(w *lifecycle.World) ([]string, error) { return w.ErasedSince(0, result), nil })
	if len(erased) == 0 {
		return err
	}
	return s.options.Archive.Drain(ctx, s.options.Runner.Partition())
}

// checkResult does not leave it to the rating service, which may be a studio's own, to bound the text that the archive keeps.
func checkResult(result *lineupv1.RateResultRequest) error {
	if result.Facts != nil {
		return apierror.Field("facts", "is set by Lineup alone")
	}
	for s, side := range result.Sides {
		for p, player := range side.Players {
			if len(player.Id) > maxIDLength {
				return checkID(fmt.Sprintf("sides[%d].players[%d].id", s, p), player.Id)
			}
		}
	}
	return cmp.Or(checkOptionalID("playlist", result.Playlist), checkOptionalID("mode", result.Mode))
}

func (s *ratings) VoidResult(ctx context.Context, request *lineupv1.VoidResultRequest) (*lineupv1.Correction, error) {
	if err := cmp.Or(checkID("playlist", request.Playlist), checkID("match_id", request.MatchId), checkReason(request.Reason)); err != nil {
		return nil, err
	}
	void, err := s.options.Ratings.VoidResult(ctx, request)
	if err != nil {
		return nil, err
	}
	act := &lineupv1.Act{Action: lineupv1.Act_VOID_RESULT, Playlist: request.Playlist, MatchId: request.MatchId, Reason: request.Reason}
	act.Details = map[string]string{"revision": fmt.Sprint(void.Revision)}
	return void, s.actOnRatings(ctx, act, func(w *lifecycle.World) []string { return w.Corrected(void) })
}
