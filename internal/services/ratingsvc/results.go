package ratingsvc

import (
	"context"
	"fmt"
	"math"
	"time"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/internal/ratings/ratingstore"
	"github.com/lineup-mm/lineup/internal/ratings/result"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// RateResult rates a match exactly once.
func (s *Service) RateResult(ctx context.Context, req *lineupv1.RateResultRequest) (*lineupv1.RateResultResponse, error) {
	b, err := s.bookOfResult(ctx, req)
	if err != nil {
		return nil, err
	}
	now, everybody := s.clock.Now(), roster{}
	r, err := parseResult(req, now, everybody)
	if err != nil {
		return nil, err
	}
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

func parseFacts(given *lineupv1.MatchFacts, everybody roster) (ratingstore.Facts, error) {
	facts := ratingstore.Facts{
		UnratedReason: given.GetUnratedReason(), Leavers: given.GetLeavers(), Spared: given.GetSpared(),
		FullSizes: given.GetFullSizes(), RepeatOnly: given.GetRepeatOnly(), Erased: given.GetErased(),
	}
	var err error
	if facts.FirstSentAt, err = parseTime("facts.first_sent_at", given.GetFirstSentAt()); err != nil {
		return facts, err
	}
	for i, absentee := range given.GetAbsentees() {
		if err := everybody.add(absentee.GetPlayerId()); err != nil {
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

func parseResult(req *lineupv1.RateResultRequest, now time.Time, everybody roster) (result.Result, error) {
	r := result.Sent(req.GetMatchId(), req.GetMode(), req.GetSides())
	r.PlayedAt = now
	if err := checkID("mode", r.Mode); err != nil && r.Mode != "" {
		return r, err
	}
	if err := checkID("match_id", r.MatchID); err != nil {
		return r, err
	}
	if len(r.Sides) == 0 {
		return r, apierror.Field("sides", "is empty")
	}
	for i, side := range r.Sides {
		// A lone side has nobody to be placed against, so it may leave its place out.
		if side.Place < 0 || side.Place == 0 && len(r.Sides) > 1 {
			return r, apierror.Field(fmt.Sprintf("sides[%d].place", i), "is %d; it must be 1 for the best side, or more", side.Place)
		}
		if len(side.Players) == 0 {
			return r, apierror.Field(fmt.Sprintf("sides[%d].players", i), "is empty")
		}
		for k, p := range side.Players {
			if field, err := checkPlayer(p, everybody); err != nil {
				return r, apierror.Field(fmt.Sprintf("sides[%d].players[%d].%s", i, k, field), "%v", err)
			}
		}
	}
	r.Sort()
	return r, nil
}

// checkPlayer returns the field that an error is about.
func checkPlayer(p result.Player, everybody roster) (field string, err error) {
	if err := everybody.add(p.ID); err != nil {
		return "id", err
	}
	if inRange := p.Participation >= 0 && p.Participation <= 1; !inRange {
		return "participation", fmt.Errorf("is %v; it must be from 0 to 1", p.Participation)
	}
	if inRange := p.Score == nil || math.Abs(*p.Score) <= glicko2.MaxScore; !inRange {
		return "score", fmt.Errorf("is %v; it must be from %v to %v", *p.Score, -glicko2.MaxScore, glicko2.MaxScore)
	}
	return "", nil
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
