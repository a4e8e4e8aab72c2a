package lifecycle

import (
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// Each player keeps their own share of their latest result. It names nobody else, and needs no match to be read.

// tellResult leaves a result with each of its players, but for those who have been erased.
func (w *World) tellResult(filing Filing, reply *lineupv1.RateResultResponse, erased []string) {
	request, placed := filing.Request, slices.Concat(filing.Request.Sides, filing.botSides)
	id, changes := w.newID(), map[string]*lineupv1.RatingChange{}
	for _, change := range reply.Players {
		changes[change.PlayerId] = change
	}
	_, leavers := playersOf(request)
	tell := func(playerID string, place int32, outcome lineupv1.PlayerResult_Outcome) {
		if slices.Contains(erased, playerID) {
			return
		}
		if slices.Contains(leavers, playerID) {
			outcome = lineupv1.PlayerResult_LOST
		}
		player := w.Player(playerID)
		player.ResultsUntil = w.after(w.inputs.Retention)
		player.Result = &lineupv1.PlayerResult{
			Id: id, MatchId: reply.MatchId, Playlist: reply.Playlist, At: Timestamp(w.now), Outcome: outcome, Place: place,
			Rated: reply.Rated, Reason: reply.Reason, RatingChange: changes[playerID],
		}
	}
	for _, side := range request.Sides {
		outcome := outcomeOf(side, placed)
		for _, player := range side.GetPlayers() {
			tell(player.GetId(), side.Place, outcome)
		}
	}
	for _, absentee := range request.Facts.GetAbsentees() {
		tell(absentee.PlayerId, 0, lineupv1.PlayerResult_LOST)
	}
}

func outcomeOf(own *lineupv1.ResultSide, sides []*lineupv1.ResultSide) (outcome lineupv1.PlayerResult_Outcome) {
	for _, other := range sides {
		switch {
		case other == own:
		case other.GetPlace() < own.GetPlace():
			return lineupv1.PlayerResult_LOST
		case other.GetPlace() == own.GetPlace():
			outcome = lineupv1.PlayerResult_DREW
		case outcome != lineupv1.PlayerResult_DREW:
			outcome = lineupv1.PlayerResult_WON
		}
	}
	return outcome
}

// tellCorrection leaves a void or a refund with some of the players whose ratings it moved.
func (w *World) tellCorrection(correction *lineupv1.Correction, playerIDs []string) {
	id := w.newID()
	for _, change := range correction.Players {
		if !slices.Contains(playerIDs, change.PlayerId) {
			continue
		}
		player := w.Player(change.PlayerId)
		player.ResultsUntil = w.after(w.inputs.Retention)
		player.Correction = &lineupv1.PlayerCorrection{
			Id: id, MatchId: correction.MatchId, Playlist: correction.Playlist, At: Timestamp(w.now),
			Kind: correction.Kind, Reason: correction.Reason, RatingChange: change,
		}
		if own := player.Result; correction.Kind == lineupv1.Correction_VOID && own.GetMatchId() == correction.MatchId && own.GetPlaylist() == correction.Playlist {
			own.Voided = true
		}
	}
}
