package matchfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// field is one thing that a row says.
type field int

const (
	matchID field = iota
	playedAt
	side
	place
	playerID
	participation
	leaver
	outcome
	score
	mode
	player1
	player2
	score1
	score2
	winner
	loser
	draw
	winnerScore
	loserScore
	matchResult
	percentEncoded
	fieldCount
)

// row holds a text for each field.
type row [fieldCount]string

var fieldNames = row{
	"match_id", "played_at", "side", "place", "player_id", "participation", "leaver", "outcome", "score", "mode",
	"player1", "player2", "score1", "score2", "winner", "loser", "draw", "winner_score", "loser_score", "match_result",
	"percent_encoded",
}

// aliases are the other headers that a field goes by, likeliest first.
var aliases = [fieldCount][]string{
	playedAt:    {"datetime", "timestamp", "date", "match_date", "game_date"},
	outcome:     {"won", "won?", "win", "win?", "is_win", "is_winner", "winner", "victory", "w/l", "result"},
	player1:     {"player_a", "home_team", "home", "team1", "team_a", "p1", "white"},
	player2:     {"player_b", "away_team", "away", "team2", "team_b", "p2", "black"},
	score1:      {"score_a", "player1_score", "home_score", "home_goals", "team1_score", "team_a_score", "player_a_score", "p1_score", "white_score"},
	score2:      {"score_b", "player2_score", "away_score", "away_goals", "team2_score", "team_b_score", "player_b_score", "p2_score", "black_score"},
	winner:      {"winner_id", "winner_name"},
	loser:       {"loser_id", "loser_name"},
	draw:        {"is_draw", "tie"},
	matchResult: {"result", "outcome"},
}

func (f field) headers() []string { return append([]string{fieldNames[f]}, aliases[f]...) }

// layout is one way to lay a history out. The first that a header satisfies is the file's.
type layout struct {
	required, optional []field
}

var layouts = []layout{
	{[]field{matchID, playedAt, side, place, playerID}, []field{participation, leaver, score, mode, percentEncoded}},
	{[]field{matchID, playedAt, side, outcome, playerID}, []field{participation, leaver, score, mode, percentEncoded}},
	{[]field{player1, player2, score1, score2}, []field{matchID, playedAt, mode}},
	{[]field{winner, loser}, []field{matchID, playedAt, draw, winnerScore, loserScore, matchResult, mode}},
	{[]field{player1, player2, winner}, []field{matchID, playedAt, draw, matchResult, mode}},
	{[]field{player1, player2, matchResult}, []field{matchID, playedAt, mode}},
}

func (l layout) has(f field) bool {
	return slices.Contains(l.required, f) || slices.Contains(l.optional, f)
}

// takes reports whether the layout has every field that --column names.
func (l layout) takes(given row) bool {
	for f := range fieldCount {
		if given[f] != "" && !l.has(f) {
			return false
		}
	}
	return true
}

// parseColumns returns the header that --column gives each field, which is empty for the rest.
func parseColumns(pairs []string) (row, error) {
	var names row
	for _, list := range pairs {
		// A comma separates pairs, unless it is part of a header.
		parts := strings.Split(list, ",")
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, "=") }) {
			parts = []string{list}
		}
		for _, pair := range parts {
			name, header, _ := strings.Cut(pair, "=")
			if fieldNamed(name) < 0 {
				name, header = header, name
			}
			f := fieldNamed(name)
			if f < 0 || strings.TrimSpace(header) == "" {
				return names, fmt.Errorf("--column is %q; it must be FIELD=HEADER, where FIELD is one of %s", pair, strings.Join(fieldNames[:], ", "))
			}
			names[f] = strings.TrimSpace(header)
		}
	}
	if !slices.ContainsFunc(layouts, func(l layout) bool { return l.takes(names) }) {
		return names, fmt.Errorf("--column names fields that no one file has: %s. A row has place or outcome for one player, "+
			"or else winner and loser, or else player1 and player2 with score1 and score2, winner or match_result", strings.Join(pairs, ", "))
	}
	return names, nil
}

func fieldNamed(name string) int {
	return slices.IndexFunc(fieldNames[:], func(known string) bool { return plain(known) == plain(name) })
}

// plain makes "Match ID", "matchId" and "match_id" the same.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
