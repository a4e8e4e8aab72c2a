package demo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// The board shows this many rows from each end, so that it fits one screen with what follows it.
const (
	topRows    = 7
	bottomRows = 3
	plotWidth  = 26
)

// standing is a row of Lineup's leaderboard, beside the truth.
type standing struct {
	*lineupv1.LeaderboardEntry
	skill float64
}

func (d *demo) readStandings(ctx context.Context) ([]standing, error) {
	board, err := d.Client.Ratings.GetLeaderboard(ctx, &lineupv1.GetLeaderboardRequest{Playlist: playlistID, PageSize: int32(len(d.cast.skill))})
	if err != nil {
		return nil, fmt.Errorf("read the leaderboard: %w", err)
	}
	standings := make([]standing, len(board.Entries))
	for i, entry := range board.Entries {
		standings[i] = standing{entry, d.cast.skill[entry.PlayerId]}
	}
	return standings, nil
}

// agreement is the share of all pairs of players in which the one ranked higher has the greater skill.
func agreement(standings []standing) float64 {
	var right, pairs float64
	for i, above := range standings {
		for _, below := range standings[i+1:] {
			pairs++
			if above.skill > below.skill {
				right++
			}
		}
	}
	return right / max(pairs, 1)
}

func (s *screen) leaderboard(standings []standing) {
	var games int32
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, row := range standings {
		games += row.Games
		lowest, highest = min(lowest, row.Rating, row.skill), max(highest, row.Rating, row.skill)
	}
	column := func(value float64) int {
		return int(math.Round((value - lowest) / (highest - lowest) * (plotWidth - 1)))
	}

	s.printf("")
	s.printf("  %s after %d matches, ranked by rating less twice its deviation", s.paint(bold, "Leaderboard"), games/seats)
	s.printf("")
	s.printf("  %s %s %s %s %s", s.paint(dim, " #  player  games      rating  hidden skill    "),
		s.paint(cyan, "●"), s.paint(dim, "rating "), s.paint(yellow, "○"), s.paint(dim, "hidden skill"))
	for i, row := range standings {
		switch {
		case i < topRows || i >= len(standings)-bottomRows:
			plot := slices.Repeat([]string{s.paint(dim, "·")}, plotWidth)
			plot[column(row.skill)] = s.paint(yellow, "○")
			plot[column(row.Rating)] = s.paint(cyan, "●")
			s.printf("  %2d  %-6s  %5d  %s %s  %s     %s", row.Rank, row.PlayerId, row.Games,
				s.paint(cyan, fmt.Sprintf("%5.0f", row.Rating)), s.paint(dim, pad(fmt.Sprintf("±%.0f", row.Deviation), 4)),
				s.paint(yellow, fmt.Sprintf("%12.0f", row.skill)), strings.Join(plot, ""))
		case i == topRows:
			s.printf("      %s", s.paint(dim, fmt.Sprintf("%d more", len(standings)-topRows-bottomRows)))
		}
	}
	s.printf("")
	s.printf("  The board has %s of all pairs of players in their true order. Chance is 50%%.",
		s.paint(bold, fmt.Sprintf("%.0f%%", 100*agreement(standings))))
}
