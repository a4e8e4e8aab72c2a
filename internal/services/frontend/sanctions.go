package frontend

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/platform/coalesce"
)

const (
	maxCooldown = 366 * 24 * time.Hour
	// maxRefunds is the most matches that the rating service's contract allows in one call.
	maxRefunds = 100
)

// BanPlayer works in an order that a retry can finish: the queue first, then the leaderboards, then the refunds.
func (s *operator) BanPlayer(ctx context.Context, request *lineupv1.BanPlayerRequest) (*lineupv1.BanPlayerResponse, error) {
	if err := s.checkBan(request); err != nil {
		return nil, err
	}
	reply := &lineupv1.BanPlayerResponse{Ban: &lineupv1.Ban{Reason: request.Reason, Until: request.Until}}
	act := &lineupv1.Act{
		Action: lineupv1.Act_BAN_PLAYER, PlayerId: request.PlayerId, Reason: request.Reason,
		Details: timesInWords(map[string]*timestamppb.Timestamp{"until": request.Until, "refund_since": request.RefundSince}),
	}
	err := s.setBan(ctx, act, reply.Ban, request.RefundSince)
	if err == nil && request.RefundSince != nil {
		reply.Refunds, err = s.refundSince(ctx, request.PlayerId, request.RefundSince.AsTime())
	}
	return reply, err
}

func (s *operator) checkBan(request *lineupv1.BanPlayerRequest) error {
	now, since := s.options.Runner.Now(), request.RefundSince
	switch err := cmp.Or(checkID("player_id", request.PlayerId), checkReason(request.Reason)); {
	case err != nil:
		return err
	case request.Until != nil && (!request.Until.IsValid() || !request.Until.AsTime().After(now)):
		return apierror.Field("until", "must be in the future; leave it out for a ban with no end")
	case since == nil:
		return nil
	case !since.IsValid() || since.AsTime().After(now):
		return apierror.Field("refund_since", "must be in the past")
	}
	return s.needArchive()
}

func timesInWords(times map[string]*timestamppb.Timestamp) map[string]string {
	words := map[string]string{}
	for name, at := range times {
		if at != nil {
			words[name] = at.AsTime().Format(time.RFC3339)
		}
	}
	return words
}

func (s *operator) LiftBan(ctx context.Context, request *lineupv1.LiftBanRequest) (*lineupv1.PlayerStatus, error) {
	if err := cmp.Or(checkID("player_id", request.PlayerId), checkOptionalReason(request.Reason)); err != nil {
		return nil, err
	}
	if err := s.setBan(ctx, &lineupv1.Act{Action: lineupv1.Act_LIFT_BAN, PlayerId: request.PlayerId, Reason: request.Reason}, nil, nil); err != nil {
		return nil, err
	}
	return s.statusOf(ctx, request.PlayerId)
}

func (s *operator) setBan(ctx context.Context, act *lineupv1.Act, ban *lineupv1.Ban, refundSince *timestamppb.Timestamp) error {
	err := s.act(ctx, act, func(w *lifecycle.World) error {
		w.SetBan(act.PlayerId, ban, refundSince)
		return nil
	})
	if err == nil {
		_, err = s.options.Ratings.SetBan(ctx, &lineupv1.SetBanRequest{PlayerId: act.PlayerId, Ban: ban})
	}
	return unlessUnimplemented(err)
}

// unlessUnimplemented forgives a studio's own rating authority a call that it need not have.
func unlessUnimplemented(err error) error {
	if status.Code(err) == codes.Unimplemented {
		return nil
	}
	return err
}

// refundSince first empties the backlog, so that the archive has every result up to the ban.
func (f *Frontend) refundSince(ctx context.Context, playerID string, since time.Time) (refunds []*lineupv1.Correction, err error) {
	if err := f.options.Archive.Drain(ctx, f.options.Runner.Partition()); err != nil {
		return nil, err
	}
	matches, err := f.options.Archive.RatedSince(ctx, playerID, since)
	if err != nil {
		return nil, err
	}
	var playlists []string
	byPlaylist := map[string][]string{}
	for _, m := range matches {
		if byPlaylist[m.Playlist] = append(byPlaylist[m.Playlist], m.ID); len(byPlaylist[m.Playlist]) == 1 {
			playlists = append(playlists, m.Playlist)
		}
	}
	for _, id := range playlists {
		for matchIDs := range slices.Chunk(byPlaylist[id], maxRefunds) {
			more, err := f.refund(ctx, &lineupv1.RefundLossesRequest{Playlist: id, PlayerId: playerID, MatchIds: matchIDs})
			if err != nil {
				return nil, err
			}
			refunds = append(refunds, more...)
		}
	}
	return refunds, nil
}

func (f *Frontend) refund(ctx context.Context, request *lineupv1.RefundLossesRequest) ([]*lineupv1.Correction, error) {
	reply, err := f.options.Ratings.RefundLosses(ctx, request)
	if err != nil {
		return nil, err
	}
	return reply.Refunds, coalesce.Each(reply.Refunds, func(refund *lineupv1.Correction) error {
		return f.afterRatingsChange(ctx, func(w *lifecycle.World) []string { return w.Corrected(refund) })
	})
}

func (s *operator) SetCooldown(ctx context.Context, request *lineupv1.SetCooldownRequest) (*lineupv1.PlayerStatus, error) {
	now := s.options.Runner.Now()
	field, until := "duration", now.Add(request.Duration.AsDuration())
	if request.Until != nil {
		field, until = "until", request.Until.AsTime()
	}
	switch err := cmp.Or(checkID("player_id", request.PlayerId), checkReason(request.Reason)); {
	case err != nil:
		return nil, err
	case (request.Duration == nil) == (request.Until == nil):
		return nil, apierror.Field("duration", "give either this or until")
	case !until.After(now) || until.Sub(now) > maxCooldown:
		return nil, apierror.Field(field, "must end the cooldown in the future, and within a year; for longer, ban the player")
	}
	act := &lineupv1.Act{
		Action: lineupv1.Act_SET_COOLDOWN, PlayerId: request.PlayerId, Reason: request.Reason,
		Details: timesInWords(map[string]*timestamppb.Timestamp{"until": timestamppb.New(until)}),
	}
	return s.actOnPlayer(ctx, act, func(w *lifecycle.World) { w.SetCooldown(request.PlayerId, until) })
}

func (s *matchmaking) LiftCooldown(ctx context.Context, request *lineupv1.LiftCooldownRequest) (*lineupv1.PlayerStatus, error) {
	if err := cmp.Or(checkID("player_id", request.PlayerId), checkOptionalReason(request.Reason)); err != nil {
		return nil, err
	}
	act := &lineupv1.Act{Action: lineupv1.Act_LIFT_COOLDOWN, PlayerId: request.PlayerId, Reason: request.Reason}
	return s.actOnPlayer(ctx, act, func(w *lifecycle.World) { w.LiftCooldown(request.PlayerId) })
}

func (f *Frontend) actOnPlayer(ctx context.Context, act *lineupv1.Act, step func(*lifecycle.World)) (*lineupv1.PlayerStatus, error) {
	err := f.act(ctx, act, func(w *lifecycle.World) error {
		step(w)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f.statusOf(ctx, act.PlayerId)
}
