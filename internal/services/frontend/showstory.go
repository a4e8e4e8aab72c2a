package frontend

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/auth"
)

// showWholeMatch adds to showMatch what the match was made from, and what came of it.
func showWholeMatch(caller auth.Caller, config *playlist.Config, m *record.Match) *lineupv1.Match {
	shown, a := showMatch(caller, m), audienceOf(caller, m)
	if a.outside {
		return shown
	}
	shown.InitialQuality, shown.Results = m.InitialQuality, m.Results
	for _, filed := range shown.Results {
		filed.Outcome.Voided = lifecycle.Voided(filed)
	}
	for _, seat := range m.Seats {
		if lifecycle.Vacated(seat) {
			shown.Departed = append(shown.Departed, a.showSeat(lifecycle.ShowSeat(seat)))
		}
	}
	ratings, chances := showsRatings(caller, config, m), map[string]float64{}
	if ratings {
		chances = lifecycle.WinChances(m)
	} else {
		for _, filed := range shown.Results {
			filed.Outcome.Players = nil
			for _, correction := range filed.Corrections {
				correction.Players = nil
			}
		}
	}
	a.addOrigins(shown.Departed, ratings)
	for _, side := range shown.Sides {
		if chance, known := chances[side.Name]; known {
			side.WinChance = &chance
		}
		a.addOrigins(side.Players, ratings)
	}
	return shown
}

// showsRatings keeps them from a player until the end, since a side that knows itself beaten gives up.
// They must have been public when the match was made, and be so still.
func showsRatings(caller auth.Caller, config *playlist.Config, m *record.Match) bool {
	if caller.Role != auth.Player {
		return true
	}
	wasPublic := m.Rules.GetRanked() || m.Rules == nil && config.Playlist(m.Playlist) != nil
	return m.EndedAt != 0 && wasPublic && !hidden(caller, config, m.Playlist)
}

func (a audience) addOrigins(seats []*lineupv1.Seat, ratings bool) {
	for _, shown := range seats {
		seat := a.seats[shown.Id]
		if ratings && seat.Deviation > 0 {
			shown.Rating, shown.Deviation, shown.Tier = &seat.Rating, &seat.Deviation, seat.Tier
		}
		if seat.Waited > 0 && (a.caller.Role != auth.Player || seat == a.own) {
			shown.Waited = durationpb.New((time.Duration(seat.Waited) * time.Microsecond).Round(time.Millisecond))
		}
	}
}
