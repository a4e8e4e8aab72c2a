package ratingsvc

import (
	"context"
	"fmt"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// RateResult rates a match exactly once.
func (s *Service) RateResult(ctx context.Context, req *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
	b, err := s.bookOfResult(ctx, req)
	if err != nil {
		return nil, err
	}
	now, everybody := s.clock.Now(), result.Roster{}
	r := result.Sent(req.GetMatchId(), req.GetMode(), req.GetSides())
	if err := r.Check(everybody); err != nil {
		return nil, err
	}
	r.PlayedAt = now
	r.Sort()
	facts, err := parseFacts(req.GetFacts(), everybody)
	if err != nil {
		return nil, err
	}
	facts.Revision = req.GetRevision()
	if err := s.noteBans(ctx, req.GetFacts(), everybody); err != nil {
		return nil, err
	}
	receipt, err := b.Rate(ctx, now, r, facts)
	if err != nil {
		return nil, s.failed(ctx, err)
	}

	// A first answer and a repeat are both made from the receipt, so they cannot differ.
	answer := &lineupv1.RateResultResponse{
		Playlist: req.GetPlaylist(),
		MatchId:  r.MatchID,
		Rated:    receipt.GetUnratedReason() == "",
		Reason:   receipt.GetUnratedReason(),
		RatedAt:  timestamp(receipt.GetPlayedAt()),
		Season:   receipt.GetSeason(),
		Revision: receipt.Revision,
		Voided:   receipt.Void() != nil,
	}
	for i, change := range receipt.GetChanges() {
		if id := receipt.PlayerIDs[i]; id != "" {
			moved := newChange(id, change)
			moved.Leaver = change.GetLeaver()
			answer.Players = append(answer.Players, moved)
		}
	}
	sortByID(answer.Players)
	return answer, nil
}

// bookOfResult takes the frontend's word for a playlist that came and went before this service saw it.
func (s *Service) bookOfResult(ctx context.Context, req *lineupv1.RateResultRequest) (*ratingstore.Store, error) {
	b, err := s.own(ctx, req.GetPlaylist())
	if facts := req.GetFacts(); apierror.UnknownPlaylist.Matches(err) && facts != nil && facts.Ranked != nil {
		settings := playlist.New(req.GetPlaylist()).Rating
		settings.Ranked = facts.GetRanked()
		// That keeps the settings, for this call and later ones.
		if err := ratingstore.Open(s.store, req.GetPlaylist(), settings).Upkeep(ctx, s.clock); err != nil {
			return nil, s.failed(ctx, err)
		}
		return s.own(ctx, req.GetPlaylist())
	}
	return b, err
}

func parseFacts(given *lineupv1.MatchFacts, everybody result.Roster) (ratingstore.Facts, error) {
	facts := ratingstore.Facts{
		UnratedReason: given.GetUnratedReason(), Leavers: given.GetLeavers(), Spared: given.GetSpared(),
		FullSizes: given.GetFullSizes(), RepeatOnly: given.GetRepeatOnly(), Erased: given.GetErased(),
	}
	var err error
	if facts.FirstSentAt, err = parseTime("facts.first_sent_at", given.GetFirstSentAt()); err != nil {
		return facts, err
	}
	for i, absentee := range given.GetAbsentees() {
		if err := everybody.Add(absentee.GetPlayerId()); err != nil {
			return facts, apierror.Field(fmt.Sprintf("facts.absentees[%d].player_id", i), "%v", err)
		}
		facts.Absentees = append(facts.Absentees, ratingstore.Absentee{ID: absentee.GetPlayerId(), Teammate: absentee.GetTeammateId()})
	}
	for _, share := range facts.Spared {
		if inRange := share >= 0 && share <= 1; !inRange {
			return facts, apierror.Field("facts.spared", "has %v; each must be from 0 to 1", share)
		}
	}
	for _, size := range facts.FullSizes {
		if size > result.MaxPlayers {
			return facts, apierror.Field("facts.full_sizes", "has %d, and the most is %d", size, result.MaxPlayers)
		}
	}
	return facts, nil
}
