package archive

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// A reported match is one that the archive knows only from its results and corrections. Each of those may name other
// players, so its record has no seats, and they are worked out when it is read.

// addReported gives a match to those whom a result or a correction names. If the archive has the match already, as it has
// every one that Lineup made, its own rows stay.
func (b batch) addReported(key Key, at instant, report proto.Message) {
	m := &record.Match{Id: key.ID, Playlist: key.Playlist, State: lineupv1.Match_ENDED, EndedAt: int64(at)}
	m.Events = []*lineupv1.MatchEvent{{
		Number: 1, At: lifecycle.Timestamp(m.EndedAt), MatchId: m.Id, State: m.State, Step: lineupv1.MatchEvent_ENDED, Reason: lineupv1.Reason_RESULT_REPORTED,
	}}
	b.addMatch(m)
	for _, id := range lifecycle.PlayersIn(report) {
		b.addSeat(m, &record.Seat{PlayerId: id}, nil)
	}
}

// seatReported gives a reported match the sides of its latest result. Whoever else it has named has left.
func seatReported(m *record.Match) {
	sideOf := map[string]string{}
	for _, filed := range slices.Backward(m.Results) {
		if len(m.Sides) > 0 {
			break
		}
		for i, side := range filed.Sides {
			m.Sides = append(m.Sides, &record.Side{Name: strconv.Itoa(i + 1), Size: uint32(len(side.Players))})
			for _, player := range side.Players {
				sideOf[player.Id] = m.Sides[i].Name
			}
		}
	}
	for _, id := range lifecycle.PlayersIn(m) {
		seat := &record.Seat{PlayerId: id, Side: sideOf[id], State: lineupv1.Seat_JOINED, Erased: lifecycle.IsAlias(id)}
		if seat.Side == "" {
			seat.State = lineupv1.Seat_LEFT
		}
		m.Seats = append(m.Seats, seat)
	}
}

// addLostResult stands in for a result that the archive lacks, and has a correction of: it was pruned, or imported.
func addLostResult(m *record.Match, revision uint32) *lineupv1.MatchResult {
	lost := &lineupv1.MatchResult{Outcome: &lineupv1.RateResultResponse{Playlist: m.Playlist, MatchId: m.Id, Revision: revision}}
	m.Results = append(m.Results, lost)
	slices.SortFunc(m.Results, func(a, b *lineupv1.MatchResult) int { return int(a.Outcome.Revision) - int(b.Outcome.Revision) })
	return lost
}
