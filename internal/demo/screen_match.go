package demo

import (
	"fmt"
	"slices"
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

func (s *screen) result(l lineup, winner int, result *lineupv1.RateResultResponse) {
	changes := map[string]*lineupv1.RatingChange{}
	for _, change := range result.Players {
		changes[change.PlayerId] = change
	}
	s.headline(result.RatedAt, s.paint(bold, "Result")+"       "+l.match.Sides[winner].Name+" wins, and the ratings move")
	for i, side := range l.match.Sides {
		var cells []string
		for _, seat := range side.Players {
			change := changes[seat.Id]
			after := change.GetAfter().GetRating()
			moved, way := after-change.GetBefore().GetRating(), green
			if moved < 0 {
				way = yellow
			}
			cells = append(cells, fmt.Sprintf("%-6s %4.0f %s", seat.Id, after, s.paint(way, pad(fmt.Sprintf("(%+.0f)", moved), 6))))
		}
		s.printf("%s%s %s", indent, s.sideName(l.match, i), strings.Join(cells, "     "))
	}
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
