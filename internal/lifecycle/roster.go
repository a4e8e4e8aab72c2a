package lifecycle

import (
	"fmt"
	"maps"
	"math"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
)

// roster is a result laid over its match's seats.
type roster struct {
	match *record.Match
	// sides are the result's, and then those that have only absentees.
	sides [][]*participant
	// places has one for each of the result's sides.
	places []int32
}

// participant is a seat, and what the result says of its player.
type participant struct {
	*record.Seat
	// present is the share of the match that they played. A leaver for whom the result gives none has 0.
	present float64
	leaver  bool
}

func newRoster(m *record.Match, result *lineupv1.RateResultRequest) (*roster, error) {
	unnamed := make(map[string]*record.Seat, len(m.Seats))
	for _, seat := range m.Seats {
		unnamed[seat.PlayerId] = seat
	}
	seats := maps.Clone(unnamed)
	r := &roster{match: m, sides: make([][]*participant, len(result.Sides))}
	for s, side := range result.Sides {
		r.places = append(r.places, side.GetPlace())
		for p, player := range side.GetPlayers() {
			seat := seats[player.GetId()]
			if seat == nil || !wasSent(seat) {
				return nil, wrongPlayers(fmt.Sprintf("sides[%d].players[%d].id", s, p), "%q did not play in match %q", player.GetId(), m.Id)
			}
			delete(unnamed, seat.PlayerId)
			own := &participant{Seat: seat, present: player.GetParticipation(), leaver: player.GetLeaver()}
			if player.Participation == nil && !own.leaver {
				own.present = 1
			}
			r.sides[s] = append(r.sides[s], own)
		}
	}
	for _, seat := range m.Seats {
		if unnamed[seat.PlayerId] != nil && played(m, seat) && (!gone(seat) || seat.Displaced) {
			return nil, wrongPlayers("sides", "%q played in match %q and is left out; name one who left early with \"leaver\": true", seat.PlayerId, m.Id)
		}
	}
	// A game that is given one team makes its own sides, and a result of one side moves no rating.
	if result.PlayersMoved || len(m.Sides) == 1 || len(result.Sides) == 1 {
		return r, nil
	}
	return r, r.checkSides()
}

// checkSides wants those who were sent as team-mates on one side of the result, and nobody else with them.
func (r *roster) checkSides() error {
	const remedy = `if the game moved players, send "players_moved": true`
	sideOf := map[string]int{}
	for s, side := range r.sides {
		for p, player := range side {
			field := fmt.Sprintf("sides[%d].players[%d].id", s, p)
			if player.Side != side[0].Side {
				return wrongPlayers(field, "%q was on %s and %q on %s; %s", player.PlayerId, player.Side, side[0].PlayerId, side[0].Side, remedy)
			}
			if earlier, seen := sideOf[player.Side]; seen && earlier != s {
				return wrongPlayers(field, "%q was on %s with %q; %s", player.PlayerId, player.Side, r.sides[earlier][0].PlayerId, remedy)
			}
			sideOf[player.Side] = s
		}
	}
	return nil
}

func wrongPlayers(field, format string, args ...any) error {
	return WrongPlayers.Errorf("%s: %s", field, fmt.Sprintf(format, args...)).With("field", field)
}

// unratedReason says why the match was no fair test of skill, if it was not. It goes by who played: backfill can mend
// a start that was short. Teams that are unequal by design are even when they lack the same number of players.
// Among more than two sides, one that is short or has bots hardly matters to the rest, so people are rated against people.
func (r *roster) unratedReason() string {
	m := r.match
	presence := make([]float64, len(m.Sides))
	for _, player := range slices.Concat(r.sides...) {
		presence[sideIndex(m, player.Side)] += player.present
	}
	var emptySeats []int
	inPlay, withBots := 0, false
	for i, founders := range headcounts(m, m.Seats, founder) {
		side := m.Sides[i]
		// A leaver's seat still counts, or leaving would void a match. A joiner who took that seat adds nothing.
		const rounding = 1e-9
		heads := max(founders, min(int(side.Peak), int(math.Ceil(presence[i]-rounding))))
		if heads > 0 || side.Bots > 0 {
			inPlay++
			emptySeats = append(emptySeats, int(side.Size)-heads)
			withBots = withBots || side.Bots > 0 && heads < int(side.Size)
		}
	}
	switch {
	case inPlay > 2:
		return ""
	case withBots:
		return "STARTED_WITH_BOTS"
	case len(slices.Compact(emptySeats)) > 1:
		return "STARTED_UNEVEN"
	}
	return ""
}

func founder(seat *record.Seat) bool { return !seat.Backfilled }
