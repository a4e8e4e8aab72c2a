package lifecycle

import (
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf/seating"
	"github.com/lineup-mm/lineup/ratingsvc/glicko2"
)

// updateQuality measures a running match by the players who have been sent to it and still hold their seats.
func (w *World) updateQuality(m *record.Match) {
	p := w.playlistOf(m)
	if p == nil {
		// A match can outlive its playlist. Only the party's lean and bonus are needed, so the defaults will do.
		p = playlist.New(m.Playlist)
	}
	present := slices.DeleteFunc(slices.Clone(m.Seats), func(seat *record.Seat) bool { return !Occupied(seat) })
	m.Quality = seating.Quality(p, viewSeats(m, present))
}

// WinChances returns each side's chance of coming first, by the ratings that the match was made from.
// It is empty unless two sides had players with ratings.
func WinChances(m *record.Match) map[string]float64 {
	var names []string
	var strengths []glicko2.Strength
	for _, side := range m.Sides {
		var team glicko2.Side
		for _, seat := range m.Seats {
			if seat.Side == side.Name && founder(seat) && seat.Deviation > 0 {
				team.Players = append(team.Players, glicko2.Player{Skill: glicko2.Skill{Rating: seat.Rating, Deviation: seat.Deviation}, Participation: 1})
			}
		}
		if len(team.Players) > 0 {
			names, strengths = append(names, side.Name), append(strengths, team.Strength())
		}
	}
	if len(names) < 2 {
		return nil
	}
	chances := make(map[string]float64, len(names))
	for i, chance := range glicko2.ChancesOfFirst(strengths) {
		chances[names[i]] = chance
	}
	return chances
}
