package ratingsvc

import (
	"context"
	"fmt"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/ratings/book"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/internal/refusal"
)

// RateResult rates a match exactly once.
func (s *Service) RateResult(ctx context.Context, req *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
	b, err := s.own(req.GetPlaylist())
	if err != nil {
		return nil, err
	}
	now := s.clock.Now()
	r, err := parseResult(req, now)
	if err != nil {
		return nil, err
	}
	facts := req.GetFacts()
	receipt, err := b.Rate(ctx, now, r, book.Facts{
		UnratedReason: facts.GetUnratedReason(),
		Leavers:       facts.GetLeavers(),
		RepeatOnly:    facts.GetRepeatOnly(),
	})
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
	}
	for i, id := range r.PlayerIDs() {
		if changes := receipt.GetChanges(); i < len(changes) {
			answer.Players = append(answer.Players, &lineupv1.RatingChange{
				PlayerId: id,
				Before:   newValues(changes[i].GetBefore()),
				After:    newValues(changes[i].GetAfter()),
				Leaver:   changes[i].GetLeaver(),
			})
		}
	}
	return answer, nil
}

func parseResult(req *lineupv1.RateResultRequest, now time.Time) (result.Result, error) {
	r := result.Result{MatchID: req.GetMatchId(), PlayedAt: now}
	if err := checkID("match_id", r.MatchID); err != nil {
		return r, err
	}
	if len(req.GetSides()) == 0 {
		return r, refusal.Field("sides", "is empty")
	}
	everybody := roster{}
	for i, given := range req.GetSides() {
		side := result.Side{Place: int(given.GetPlace())}
		// A lone side has nobody to be placed against, so it may leave its place out.
		if side.Place < 0 || side.Place == 0 && len(req.GetSides()) > 1 {
			return r, refusal.Field(fmt.Sprintf("sides[%d].place", i), "is %d; it must be 1 for the best side, or more", side.Place)
		}
		if len(given.GetPlayers()) == 0 {
			return r, refusal.Field(fmt.Sprintf("sides[%d].players", i), "is empty")
		}
		for k, p := range given.GetPlayers() {
			if err := everybody.add(p.GetId()); err != nil {
				return r, refusal.Field(fmt.Sprintf("sides[%d].players[%d].id", i, k), "%v", err)
			}
			share := valueOr(p.Participation, 1)
			if inRange := share >= 0 && share <= 1; !inRange {
				return r, refusal.Field(fmt.Sprintf("sides[%d].players[%d].participation", i, k), "is %v; it must be from 0 to 1", share)
			}
			side.Players = append(side.Players, result.Player{ID: p.GetId(), Participation: share, Leaver: p.GetLeaver()})
		}
		r.Sides = append(r.Sides, side)
	}
	r.Sort()
	return r, nil
}

// roster is the players that a request has named so far.
type roster map[string]bool

func (r roster) add(playerID string) error {
	if err := result.CheckID(playerID); err != nil {
		return err
	}
	if r[playerID] {
		return fmt.Errorf("names %q a second time", playerID)
	}
	if len(r) == result.MaxPlayers {
		return fmt.Errorf("is one player too many: the most is %d", result.MaxPlayers)
	}
	r[playerID] = true
	return nil
}
