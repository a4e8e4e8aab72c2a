package lifecycle

import (
	"fmt"
	"maps"
	"math"
	"slices"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/ratings/result"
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

func newRoster(m *record.Match, request *lineupv1.RateResultRequest) (*roster, error) {
	unnamed := make(map[string]*record.Seat, len(m.Seats))
	for _, seat := range m.Seats {
		unnamed[seat.PlayerId] = seat
	}
	seats := maps.Clone(unnamed)
	r := &roster{match: m, sides: make([][]*participant, len(request.Sides))}
	for s, side := range request.Sides {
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
	if request.PlayersMoved || len(m.Sides) == 1 || len(request.Sides) == 1 {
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

// turnout counts who played on each team, so that backfill can mend a start that was short.
func (r *roster) turnout() []result.Turnout {
	m := r.match
	presence := make([]float64, len(m.Sides))
	for _, player := range slices.Concat(r.sides...) {
		presence[sideIndex(m, player.Side)] += player.present
	}
	teams := make([]result.Turnout, len(m.Sides))
	for i, founders := range headcounts(m, m.Seats, founder) {
		// A leaver's seat still counts, or leaving would void a match. A joiner who took that seat adds nothing.
		const rounding = 1e-9
		side, present := m.Sides[i], int(math.Ceil(presence[i]-rounding))
		teams[i] = result.Turnout{Seats: int(side.Size), People: max(founders, min(int(side.Peak), present)), Bots: side.Bots > 0}
	}
	return teams
}

func founder(seat *record.Seat) bool { return !seat.Backfilled }
