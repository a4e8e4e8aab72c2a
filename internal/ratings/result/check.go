package result

import (
	"fmt"
	"math"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// Check refuses a result that the API must not take, and names the field. It adds the players to a roster.
func (r Result) Check(everybody Roster) error {
	if err := CheckID(r.Mode); err != nil && r.Mode != "" {
		return apierror.Field("mode", "%v", err)
	}
	if err := CheckID(r.MatchID); err != nil {
		return apierror.Field("match_id", "%v", err)
	}
	if len(r.Sides) == 0 {
		return apierror.Field("sides", "is empty")
	}
	for i, side := range r.Sides {
		// A lone side has nobody to be placed against, so it may leave its place out.
		if side.Place < 0 || side.Place == 0 && len(r.Sides) > 1 {
			return apierror.Field(fmt.Sprintf("sides[%d].place", i), "is %d; it must be 1 for the best side, or more", side.Place)
		}
		if len(side.Players) == 0 {
			return apierror.Field(fmt.Sprintf("sides[%d].players", i), "is empty")
		}
		for k, p := range side.Players {
			if field, err := checkPlayer(p, everybody); err != nil {
				return apierror.Field(fmt.Sprintf("sides[%d].players[%d].%s", i, k, field), "%v", err)
			}
		}
	}
	return nil
}

// checkPlayer returns the field that an error is about.
func checkPlayer(p Player, everybody Roster) (field string, err error) {
	if err := everybody.Add(p.ID); err != nil {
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

// Roster is the players that a request has named so far.
type Roster map[string]bool

// Add refuses a bad id, a repeated one, and one too many.
func (r Roster) Add(playerID string) error {
	if err := CheckID(playerID); err != nil {
		return err
	}
	if r[playerID] {
		return fmt.Errorf("names %q a second time", playerID)
	}
	if len(r) == MaxPlayers {
		return fmt.Errorf("is one player too many: the most is %d", MaxPlayers)
	}
	r[playerID] = true
	return nil
}
