package lifecycle

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const (
	// loadingTime is how long after the first player the others may come and have missed nothing.
	loadingTime = 2 * time.Minute
	// A player who was gone for no more than half the game, within these bounds, has missed only its score screen.
	minScoreScreen, maxScoreScreen = 5 * time.Second, time.Minute
)

// BySide reports whether a result leaves it to Lineup to say who played.
func BySide(result *lineupv1.RateResultRequest) bool {
	return slices.ContainsFunc(result.Sides, func(side *lineupv1.ResultSide) bool { return side.GetName() != "" })
}

// fillResult returns a result's sides with everybody who played on the named ones, and for how long. What the result says
// of a player stands. The match must have ended or have its FirstResultAt, and then the answer never changes.
func fillResult(m *record.Match, result *lineupv1.RateResultRequest) ([]*lineupv1.ResultSide, error) {
	switch {
	case !BySide(result):
		return result.Sides, nil
	case m.StartedAt == 0, m.Aborted:
		return nil, wrongState(m, "take a result")
	}
	listed, placed := map[string]bool{}, map[string]bool{}
	for s, side := range result.Sides {
		field, name := fmt.Sprintf("sides[%d]", s), side.GetName()
		switch {
		case side.GetPlace() < 1:
			return nil, apierror.Field(field+".place", "is %d; it must be 1 or more", side.GetPlace())
		case name != "" && sideIndex(m, name) < 0:
			return nil, wrongPlayers(field+".name", "match %q has no side %.130q; it has %.500s", m.Id, name, sideNames(m))
		case name != "" && placed[name]:
			return nil, wrongPlayers(field+".name", "%q is listed twice", name)
		}
		placed[name] = true
		for _, player := range side.Players {
			listed[player.GetId()] = true
		}
	}

	shares, unlisted := sharesOf(m), map[string][]*lineupv1.ResultPlayer{}
	for _, seat := range m.Seats {
		switch share, counts := shares[seat.PlayerId]; {
		case !counts, listed[seat.PlayerId]:
		case placed[seat.Side]:
			unlisted[seat.Side] = append(unlisted[seat.Side], &lineupv1.ResultPlayer{Id: seat.PlayerId})
		case share > 0:
			return nil, wrongPlayers("sides", "side %q played in match %q and has no place", seat.Side, m.Id)
		}
	}
	var sides []*lineupv1.ResultSide
	for _, side := range result.Sides {
		if side = proto.CloneOf(side); side.Name != "" {
			fillSide(side, unlisted[side.Name], shares)
		}
		// A named side with no players had only bots, or nobody.
		if side.Name == "" || len(side.Players) > 0 {
			sides = append(sides, side)
		}
	}
	return sides, nil
}

func sideNames(m *record.Match) string {
	names := make([]string, len(m.Sides))
	for i, side := range m.Sides {
		names[i] = strconv.Quote(side.Name)
	}
	return strings.Join(names, ", ")
}

func fillSide(side *lineupv1.ResultSide, unlisted []*lineupv1.ResultPlayer, shares map[string]float64) {
	// Seats move as they are given up, so their order would differ between repeats.
	slices.SortFunc(unlisted, func(a, b *lineupv1.ResultPlayer) int { return cmp.Compare(a.Id, b.Id) })
	side.Players = append(side.Players, unlisted...)
	for _, player := range side.Players {
		// A player whom the server names was there, and one whom it marks as a leaver was not there throughout.
		share, named := shares[player.Id], !slices.Contains(unlisted, player)
		if player.Participation == nil && (share > 0 || !named) && (share < 1 || !player.Leaver) {
			player.Participation = &share
		}
	}
}

// stay is one player's time in a match.
type stay struct {
	seat              *record.Seat
	from, until, away int64
}

// sharesOf returns the participation of everybody whom a result should name. A founder who never came has 0.
func sharesOf(m *record.Match) map[string]float64 {
	began, shares := max(m.StartedAt, m.FirstJoinAt), map[string]float64{}
	var stays []stay
	// A side's game is over when its last player goes, however long the result then takes. So a side that gives up
	// together loses at full weight, and nobody is measured against a score screen that only opponents sat through.
	sideEnds, lastEnd := map[string]int64{}, began
	for _, seat := range m.Seats {
		if s, came := stayOf(m, seat, began); came {
			stays = append(stays, s)
			sideEnds[seat.Side], lastEnd = max(sideEnds[seat.Side], s.until), max(lastEnd, s.until)
		} else if founder(seat) {
			shares[seat.PlayerId] = 0
		}
	}
	if outgrewResults(m) {
		// No result could name them all, and none is rated.
		clear(shares)
		stays = slices.DeleteFunc(stays, func(s stay) bool { return s.until < lastEnd })
	}
	for _, s := range stays {
		ended := sideEnds[s.seat.Side]
		if len(m.Sides) != 2 {
			// Here, leaving is what being eliminated looks like.
			ended, s.until, s.away = lastEnd, lastEnd, 0
		}
		shares[s.seat.PlayerId] = s.share(began, ended)
	}
	return shares
}

func stayOf(m *record.Match, seat *record.Seat, began int64) (s stay, came bool) {
	a := seat.Attendance
	s = stay{seat: seat, from: began, until: cmp.Or(a.GetGoneAt(), playStoppedAt(m)), away: a.GetAway()}
	switch {
	case a == nil:
		return s, played(m, seat) // They were sent by a release that kept no times.
	case a.SentAt == 0, a.NoShow, a.CameAt == 0 && m.FirstJoinAt != 0:
		return s, false
	case founder(seat):
		s.from = max(began, a.CameAt-max(loadingTime.Microseconds(), m.Rules.GetReservation()))
	default:
		s.from = max(began, a.SentAt, a.CameAt)
	}
	return s, true
}

// share is in hundredths, and never 0, which would make a leaver of somebody who may only have lost their connection.
func (s stay) share(began, ended int64) float64 {
	length, gone := ended-began, ended-s.until+s.away
	if length <= 0 {
		return 1
	}
	if gone <= min(max(length/2, minScoreScreen.Microseconds()), maxScoreScreen.Microseconds()) {
		gone = 0
	}
	return max(math.Round(100*float64(ended-s.from-gone)/float64(length)), 1) / 100
}
