package glicko2_test

import (
	"fmt"

	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

func Example() {
	veteran := glicko2.Skill{Rating: 1700, Deviation: 60, Volatility: 0.06}
	sides := []glicko2.Side{
		{Place: 1, Players: []glicko2.Player{{Skill: glicko2.Newcomer(), Participation: 1}}},
		{Place: 2, Players: []glicko2.Player{{Skill: veteran.AfterAbsence(2), Participation: 1}}},
	}
	fmt.Printf("the newcomer's chance was %.2f\n", glicko2.WinChance(sides[0].Strength(), sides[1].Strength()))
	for _, side := range glicko2.Rate(sides, 0.5) {
		fmt.Printf("%.0f ± %.0f\n", side[0].Rating, side[0].Deviation)
	}
	// Output:
	// the newcomer's chance was 0.32
	// 1804 ± 267
	// 1690 ± 62
}
