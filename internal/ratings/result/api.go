package result

import (
	"cmp"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// Sent returns what the API was sent, in its order and with its defaults. It checks nothing.
func Sent(matchID, mode string, sides []*lineupv1.ResultSide) Result {
	r := Result{MatchID: matchID, Mode: mode, Sides: make([]Side, len(sides))}
	for i, side := range sides {
		r.Sides[i].Place = int(side.GetPlace())
		for _, p := range side.GetPlayers() {
			player := Player{ID: p.Id, Participation: *cmp.Or(p.Participation, new(1.0)), Leaver: p.Leaver, Score: p.Score}
			r.Sides[i].Players = append(r.Sides[i].Players, player)
		}
	}
	return r
}

// Rated returns a result as it was rated: with the leavers whom Lineup knew of, and the sender did not mark.
func Rated(filed *lineupv1.MatchResult) Result {
	leavers := map[string]bool{}
	for _, change := range filed.Outcome.Players {
		leavers[change.PlayerId] = change.Leaver
	}
	r := Sent(filed.Outcome.MatchId, filed.Mode, filed.Sides)
	for _, side := range r.Sides {
		for i, p := range side.Players {
			side.Players[i].Leaver = p.Leaver || leavers[p.ID]
		}
	}
	return r
}
