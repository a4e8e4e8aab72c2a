package demo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// indent is the width of the clock's column.
const indent = "         "

var sideStyles = []style{red, blue}

func (s *screen) headline(at *timestamppb.Timestamp, text string) {
	s.printf("%s  %s", s.paint(dim, fmt.Sprintf("%7s", s.clock(at))), text)
}

func (s *screen) sideName(m *lineupv1.Match, side int) string {
	return s.paint(sideStyles[side%len(sideStyles)], pad(m.Sides[side].Name, 5))
}

// names shows a ticket's players, with brackets round a party.
func names(t *lineupv1.Ticket) string {
	ids := make([]string, len(t.Players))
	for i, player := range t.Players {
		ids[i] = player.Id
	}
	if len(ids) == 1 {
		return ids[0]
	}
	return "[" + strings.Join(ids, " + ") + "]"
}

func (s *screen) match(l lineup, rated int64) {
	m := l.match
	var longest time.Duration
	for _, t := range slices.Concat(l.tickets...) {
		longest = max(longest, m.CreatedAt.AsTime().Sub(t.QueuedAt.AsTime()))
	}
	facts := fmt.Sprintf("region %s · %s · longest wait %s", m.Region, m.Map, seconds(longest))
	s.printf("")
	s.headline(m.CreatedAt, s.paint(bold, "Match found")+"  "+pad(facts, 41)+s.paint(dim, fmt.Sprintf("%16s", fmt.Sprintf("%d played", rated))))
	for i, tickets := range l.tickets {
		var groups []string
		for _, t := range tickets {
			groups = append(groups, names(t))
		}
		predicted := l.prediction.Sides[i]
		s.printf("%s%s %s %s %4.0f   %s %2.0f%%", indent, s.sideName(m, i), pad(strings.Join(groups, "  "), 35),
			s.paint(dim, "rating"), predicted.Rating, s.paint(dim, "win chance"), 100*predicted.WinChance)
	}
}

func (s *screen) result(m *lineupv1.Match, winner int, result *lineupv1.RateResultResponse, leavers []*lineupv1.Seat) {
	changes := map[string]*lineupv1.RatingChange{}
	for _, change := range result.Players {
		changes[change.PlayerId] = change
	}
	s.headline(result.RatedAt, s.paint(bold, "Result")+"       "+m.Sides[winner].Name+" wins, and the ratings move")
	for i, side := range m.Sides {
		var cells []string
		for _, seat := range side.Players {
			cells = append(cells, s.ratingChange(changes[seat.Id]))
		}
		s.printf("%s%s %s", indent, s.sideName(m, i), strings.Join(cells, "     "))
	}
	for _, seat := range leavers {
		s.printf("%s%s %s     %s", indent, s.paint(yellow, "left "), s.ratingChange(changes[seat.Id]), s.paint(dim, "a leaver loses, whoever wins"))
	}
}

func (s *screen) ratingChange(change *lineupv1.RatingChange) string {
	after := change.GetAfter().GetRating()
	moved, way := after-change.GetBefore().GetRating(), green
	if moved < 0 {
		way = yellow
	}
	return fmt.Sprintf("%-6s %4.0f %s", change.GetPlayerId(), after, s.paint(way, pad(fmt.Sprintf("(%+.0f)", moved), 6)))
}

// headcount shows how many players each side has, as in 2v3.
func headcount(m *lineupv1.Match) string {
	heads := make([]string, len(m.Sides))
	for i, side := range m.Sides {
		heads[i] = strconv.Itoa(len(side.Players))
	}
	return strings.Join(heads, "v")
}

func (s *screen) left(m *lineupv1.Match) {
	seat := m.LastEvent.Players[0]
	s.headline(m.LastEvent.At, fmt.Sprintf("%s       %s walks out on %s, and it is %s", s.paint(bold, s.paint(yellow, "Leaver")), seat.Id, seat.Side, headcount(m)))
}

func (s *screen) replaced(r replacement) {
	seat, waited := r.added.Players[0], r.added.At.AsTime().Sub(r.ticket.QueuedAt.AsTime())
	s.headline(r.added.At, fmt.Sprintf("%s     %s joins %s after %s in the queue, and it is %s",
		s.paint(bold, s.paint(green, "Backfill")), seat.Id, seat.Side, seconds(waited), headcount(r.match)))
}

func (s *screen) decline(m *lineupv1.Match, fates []fate) {
	var culprits []string
	for _, seat := range m.LastEvent.Players {
		culprits = append(culprits, seat.Id)
	}
	s.headline(m.EndedAt, s.paint(bold, s.paint(yellow, "Declined"))+"     "+strings.Join(culprits, ", ")+" says no, so the match is off")
	for _, f := range fates {
		step, outcome := f.event.GetStep(), s.paint(yellow, "leaves   ")
		var details []string
		if step == lineupv1.TicketEvent_REQUEUED {
			outcome, details = s.paint(green, "requeued "), []string{"keeps its place from " + s.clock(f.ticket.QueuedAt)}
		}
		for _, player := range f.ticket.Players {
			if cooldown, has := f.cooldowns[player.Id]; has {
				details = append(details, fmt.Sprintf("%s has a %v cooldown", player.Id, cooldown.Round(time.Second)))
			} else if step != lineupv1.TicketEvent_REQUEUED {
				details = append(details, player.Id+" has none")
			}
		}
		s.printf("%s%s %s %s", indent, pad(names(f.ticket), 18), outcome, strings.Join(details, ", "))
	}
}
