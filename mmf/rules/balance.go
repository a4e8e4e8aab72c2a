package rules

import (
	"errors"
	"fmt"
	"math"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/internal/sizes"
)

// Headcount is how many players hold a side's seats.
func Headcount(side mmf.OpenSide) int {
	players := 0
	for _, t := range side.Tickets {
		players += len(t.Players)
	}
	return players
}

// CheckBalance returns nil if an open match may take so many more players on each of its sides.
// It may if its sides end within its MaxImbalance. It also may if no side passes the fullest one,
// so that a match that leavers have made uneven can be mended one player at a time.
func CheckBalance(open *mmf.OpenMatch, joining []int) error {
	fewestBefore, fewest, most, fewestJoined, mostOpened := math.MaxInt, math.MaxInt, 0, math.MaxInt, 0
	for i, side := range open.Sides {
		present := Headcount(side)
		wanted, unused := max(min(side.Wanted, side.Size-present), 0), side.Optional && len(side.Tickets) == 0
		switch {
		case joining[i] > wanted:
			return fmt.Errorf("side %q wants %d more players, not %d", side.Name, wanted, joining[i])
		case unused && joining[i] == 0:
			continue
		case unused && joining[i] < side.MinSize:
			return fmt.Errorf("side %q needs at least %d players and has %d", side.Name, side.MinSize, joining[i])
		}
		empty := side.Size - present - joining[i]
		fewest, most = min(fewest, empty), max(most, empty)
		if joining[i] > 0 {
			fewestJoined = min(fewestJoined, empty)
		}
		if unused {
			mostOpened = max(mostOpened, empty)
		} else {
			fewestBefore = min(fewestBefore, side.Size-present)
		}
	}
	if fewestJoined == math.MaxInt {
		return errors.New("nobody joins the match")
	}
	// Bringing a team into play mends nothing, so it must be as full as a new match would have it.
	levels := fewestJoined >= fewestBefore && mostOpened-fewest <= open.MaxImbalance
	if gap := most - fewest; gap > open.MaxImbalance && !levels {
		return fmt.Errorf("the sides' empty seats would differ by %d, and the most allowed is %d", gap, open.MaxImbalance)
	}
	return nil
}

// CanGrow reports whether any players at all could join an open match without upsetting its balance.
func CanGrow(open *mmf.OpenMatch) bool { return sizes.Vacant(open).Most > 0 }
