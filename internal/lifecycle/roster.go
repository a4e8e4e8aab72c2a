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
	// sides are the result's, and then those that have only founders whom it leaves out.
	sides [][]*participant
}

// participant is a seat, and what the result says of its player.
type participant struct {
	*record.Seat
	// present is the share of the match that they played. It is 0 if they are left out, or marked and given none.
	present float64
	// marked is the result's own word that they are a leaver.
	marked, leftOut bool
}

func newRoster(m *record.Match, request *lineupv1.RateResultRequest) (*roster, error) {
	unnamed := make(map[string]*record.Seat, len(m.Seats))
	for _, seat := range m.Seats {
		unnamed[seat.PlayerId] = seat
	}
	seats := maps.Clone(unnamed)
	r := &roster{match: m, sides: make([][]*participant, len(request.Sides))}
	for s, side := range request.Sides {
		for p, player := range side.GetPlayers() {
			seat := seats[player.GetId()]
			if seat == nil || !WasSent(seat) {
				return nil, wrongPlayers(fmt.Sprintf("sides[%d].players[%d].id", s, p), "%q did not play in match %q", player.GetId(), m.Id)
			}
			delete(unnamed, seat.PlayerId)
			own := &participant{Seat: seat, present: player.GetParticipation(), marked: player.GetLeaver()}
			if player.Participation == nil && !own.marked {
				own.present = 1
			}
			r.sides[s] = append(r.sides[s], own)
		}
	}
	// A game that is given one team makes its own sides.
	if !request.PlayersMoved && len(m.Sides) > 1 {
		if err := r.checkSides(); err != nil {
			return nil, err
		}
	}
	for _, seat := range m.Seats {
		switch {
		case unnamed[seat.PlayerId] == nil:
		// The server has said that they are there, or else nothing shows which side they would be missing from.
		case !gone(seat) && !seat.Attendance.GetTooLate() && (seat.Came || request.PlayersMoved && played(m, seat)):
			return nil, wrongPlayers("sides", "%q played in match %q and is left out; name one who left early with \"leaver\": true", seat.PlayerId, m.Id)
		case founder(seat):
			r.seatLeftOut(seat)
		}
	}
	return r, nil
}

// seatLeftOut puts a player with those who were sent to their side, if the result has those together, or else alone.
func (r *roster) seatLeftOut(seat *record.Seat) {
	var homes []int
	for s, side := range r.sides {
		if slices.ContainsFunc(side, func(other *participant) bool { return other.Side == seat.Side }) {
			homes = append(homes, s)
		}
	}
	if own := (&participant{Seat: seat, leftOut: true}); len(homes) == 1 {
		r.sides[homes[0]] = append(r.sides[homes[0]], own)
	} else {
		r.sides = append(r.sides, []*participant{own})
	}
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

// unratedReason goes by how much of each team people played, so backfill mends a short start only if it came in time.
func (r *roster) unratedReason() string {
	m := r.match
	if len(m.Sides) == 1 && len(r.sides) > 2 {
		return ""
	}
	joined := make([]float64, len(m.Sides))
	for _, player := range slices.Concat(r.sides...) {
		if !founder(player.Seat) {
			joined[sideIndex(m, player.Side)] += player.present
		}
	}
	var teams []result.Turnout
	for i, founders := range headcounts(m, m.Seats, founder) {
		// A leaver's seat still counts, or leaving would void a match. A joiner who took that seat adds nothing.
		side := m.Sides[i]
		people := max(founders, min(int(side.Peak), founders+int(math.Round(joined[i]))))
		if bots := side.Bots > 0 || side.ReplacedBots; bots || founders > 0 || joined[i] > 0 {
			teams = append(teams, result.Turnout{Seats: int(side.Size), People: people, Bots: bots})
		}
	}
	return result.UnratedReason(teams)
}

func founder(seat *record.Seat) bool { return !seat.Backfilled }
