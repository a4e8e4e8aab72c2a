package result

import "slices"

// Turnout is who played on one team of a match.
type Turnout struct {
	Seats, People int
	// Bots says that they had the seats that people did not.
	Bots bool
}

// UnratedReason says why a match was no fair test of skill, or is empty if it was one. It takes the teams that played.
//
// Teams that are unequal by design are even when they lack the same number of people. Among more than two sides,
// one that is short or has bots hardly matters to the rest, so people are rated against people.
func UnratedReason(teams []Turnout) string {
	var emptySeats []int
	withBots := false
	for _, team := range teams {
		emptySeats = append(emptySeats, team.Seats-team.People)
		withBots = withBots || team.Bots && team.People < team.Seats
	}
	switch {
	case len(emptySeats) > 2:
		return ""
	case withBots:
		return "STARTED_WITH_BOTS"
	case len(slices.Compact(emptySeats)) > 1:
		return "STARTED_UNEVEN"
	}
	return ""
}
