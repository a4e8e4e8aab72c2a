package ratingsvc

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

const maxRefundedMatches = 100

// VoidResult takes a match's change back from everybody, once.
func (s *Service) VoidResult(ctx context.Context, req *lineupv1.VoidResultRequest) (*lineupv1.Correction, error) {
	if err := checkID("match_id", req.GetMatchId()); err != nil {
		return nil, err
	}
	b, err := s.own(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	voided, err := b.Void(ctx, s.clock.Now(), req.GetMatchId(), req.GetReason(), req.Revision)
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return newCorrection(req.GetPlaylist(), voided), nil
}

// RefundLosses gives a player's opponents back what they lost to them, once. Each match is a commit of its own.
func (s *Service) RefundLosses(ctx context.Context, req *lineupv1.RefundLossesRequest) (*lineupv1.RefundLossesResponse, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	matchIDs := req.GetMatchIds()
	if len(matchIDs) > maxRefundedMatches {
		return nil, apierror.Field("match_ids", "has %d ids, and the most is %d", len(matchIDs), maxRefundedMatches)
	}
	for i, id := range matchIDs {
		if err := checkID(fmt.Sprintf("match_ids[%d]", i), id); err != nil {
			return nil, err
		}
	}
	b, err := s.own(ctx, req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	reply := &lineupv1.RefundLossesResponse{}
	for i, id := range matchIDs {
		if slices.Contains(matchIDs[:i], id) {
			continue
		}
		refunds, err := b.Refund(ctx, s.clock.Now(), id, req.GetPlayerId())
		if err != nil {
			return nil, s.failed(ctx, err)
		}
		for _, refunded := range refunds {
			reply.Refunds = append(reply.Refunds, newCorrection(req.GetPlaylist(), refunded))
		}
	}
	return reply, nil
}

// SetBan takes a player off every leaderboard, or puts them back.
func (s *Service) SetBan(ctx context.Context, req *lineupv1.SetBanRequest) (*lineupv1.SetBanResponse, error) {
	if err := checkID("player_id", req.GetPlayerId()); err != nil {
		return nil, err
	}
	until, err := parseTime("ban.until", req.GetBan().GetUntil())
	if err != nil {
		return nil, err
	}
	if req.GetBan() == nil {
		err = s.deployment().LiftBan(ctx, s.clock.Now(), req.GetPlayerId())
	} else {
		err = s.deployment().Ban(ctx, s.clock.Now(), req.GetPlayerId(), record.NewBan(until))
	}
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	return &lineupv1.SetBanResponse{}, nil
}

// noteBans takes in the bans that a result brings word of, so that it puts nobody on a leaderboard before SetBan comes.
func (s *Service) noteBans(ctx context.Context, facts *lineupv1.MatchFacts, everybody result.Roster) error {
	for id, ban := range facts.GetBans() {
		if !everybody[id] || slices.Contains(facts.GetErased(), id) {
			continue
		}
		until, err := parseTime("facts.bans", ban.GetUntil())
		if err == nil {
			err = s.deployment().NoteBan(ctx, s.clock.Now(), id, record.NewBan(until))
		}
		if err != nil {
			return s.failed(ctx, err)
		}
	}
	return nil
}

// parseTime returns zero for a time that is unset.
func parseTime(field string, given *timestamppb.Timestamp) (time.Time, error) {
	switch {
	case given == nil:
		return time.Time{}, nil
	case !given.IsValid() || given.AsTime().IsZero():
		return time.Time{}, apierror.Field(field, "is not a time between the years 1 and 9999")
	}
	return given.AsTime(), nil
}

func newCorrection(playlistID string, c ratingstore.Corrected) *lineupv1.Correction {
	correction := &lineupv1.Correction{
		Kind: kindOf(c.Correction), Playlist: playlistID, MatchId: c.MatchID, Revision: c.Revision,
		At: timestamp(c.GetAt()), Reason: c.GetVoidReason(), Season: c.GetSeason(),
	}
	for _, adjustment := range c.GetAdjustments() {
		if id := c.PlayerIDs[adjustment.GetPosition()]; id != "" {
			correction.Players = append(correction.Players, newChange(id, adjustment))
		}
	}
	sortByID(correction.Players)
	return correction
}

func kindOf(c *record.Correction) lineupv1.Correction_Kind {
	if c.GetVoidReason() != "" {
		return lineupv1.Correction_VOID
	}
	return lineupv1.Correction_REFUND
}
