package matchfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// addDuel reads a row that is a whole match between two names.
func (c *collector) addDuel(line int, r row) error {
	names := c.head.layout.required[:2]
	if c.head.has(score1) && unscored(r[score1]) && unscored(r[score2]) && r[player1] != "" && r[player2] != "" {
		c.unplayed = append(c.unplayed, line)
		return nil
	}
	for _, f := range []field{names[0], names[1], playedAt} {
		if c.head.has(f) && r[f] == "" {
			return fmt.Errorf("%s is empty; every row below the header must be one match", fieldNames[f])
		}
	}
	if r[names[0]] == r[names[1]] {
		return fmt.Errorf("%.40q is both %s and %s", r[names[0]], fieldNames[names[0]], fieldNames[names[1]])
	}
	if other := c.byID[r[matchID]]; other != nil {
		return fmt.Errorf("match %q is on line %d too; a row that is a whole match needs an id of its own", other.id, other.line)
	}
	lead, err := c.lead(r)
	if err != nil {
		return err
	}
	sides := []team{{finish: drew + finish(lead)}, {finish: drew - finish(lead)}}
	for i, name := range names {
		player, err := c.player(name, r)
		if err != nil {
			return err
		}
		sides[i].players = []result.Player{player}
	}
	m, err := c.match(line, r)
	if err == nil {
		m.sides = sides
	}
	return err
}

// unscored is true of the score of a fixture that is still to be played.
func unscored(cell string) bool { return cell == "" || cell == "NA" || standsForMissing(cell) }

// lead is 1 if a row's first name won, -1 if its second did, and 0 for a draw.
func (c *collector) lead(r row) (int, error) {
	if c.head.has(score1) {
		return c.compareScores(score1, score2, r)
	}
	stated, readable := parseMatchResult(r[matchResult])
	ticked, err := parseTick(draw, r[draw])
	tied := ticked || readable && stated == 0
	switch {
	case err != nil:
		return 0, err
	case c.head.has(loser):
		return c.winnersLead(r, tied)
	case !c.head.has(winner) && !readable:
		return 0, fmt.Errorf("match_result is %.40q; it must be like 1-0, 0-1 or 1/2-1/2, or draw", r[matchResult])
	case !c.head.has(winner):
		return stated, nil
	case tied:
		return 0, nil
	case r[winner] == r[player1]:
		return 1, nil
	case r[winner] == r[player2]:
		return -1, nil
	case saysDraw(r[winner]):
		return 0, nil
	}
	return 0, fmt.Errorf("winner is %.40q; it must be %.40q, %.40q or draw", r[winner], r[player1], r[player2])
}

// winnersLead is lead for a winner and a loser. Such a file has nowhere else to put the names of those who drew.
func (c *collector) winnersLead(r row, tied bool) (int, error) {
	for _, f := range []field{winner, loser} {
		if strings.EqualFold(r[f], "draw") || strings.EqualFold(r[f], "tie") {
			return 0, fmt.Errorf("%s is %q; for a draw, give both names, and true in a column named draw", fieldNames[f], r[f])
		}
	}
	said := 1
	if tied {
		said = 0
	}
	if unscored(r[winnerScore]) || unscored(r[loserScore]) {
		return said, nil
	}
	lead, err := c.compareScores(winnerScore, loserScore, r)
	if err == nil && lead != 0 && lead != said {
		err = fmt.Errorf("winner_score is %s and loser_score %s, which is not how the row says the match ended", r[winnerScore], r[loserScore])
	}
	return lead, err
}

func (c *collector) compareScores(a, b field, r row) (int, error) {
	first, firstErr := c.numbers.parse(a, r)
	second, secondErr := c.numbers.parse(b, r)
	return cmp.Compare(first, second), cmp.Or(firstErr, secondErr)
}

var resultSpellings = strings.NewReplacer("1/2", "0.5", "½", "0.5", "–", "-", ":", "-", " ", "")

// parseMatchResult reads the lead from a word for a draw, or from two sides' points such as 1-0.
func parseMatchResult(cell string) (lead int, ok bool) {
	left, right, _ := strings.Cut(resultSpellings.Replace(cell), "-")
	first, firstOK := parseNumber(left)
	second, secondOK := parseNumber(right)
	return cmp.Compare(first, second), firstOK && secondOK || saysDraw(cell)
}

// saysDraw passes over a lone T, which could be true.
func saysDraw(cell string) bool {
	word := strings.ToLower(cell)
	return outcomeWords[word] == drew && word != "t"
}

// deriveIDs names each match by its time, its two names, who won, and how many rows before it say the same.
// Rows that say the same are interchangeable, so sorting a file leaves its set of ids as it was, and a new row only
// adds one. Receipts keep these ids for ever, so the recipe must never change.
func (c *collector) deriveIDs() (warnings []string) {
	seen := map[string]int{}
	var repeats []*match
	for _, m := range c.matches {
		a, b := m.sides[0], m.sides[1]
		if a.players[0].ID > b.players[0].ID {
			a, b = b, a
		}
		var at int64
		if c.head.has(playedAt) {
			at = m.at.UnixMilli()
		}
		// No id holds a zero byte.
		says := fmt.Sprintf("%d\x00%s\x00%s\x00%d", at, a.players[0].ID, b.players[0].ID, a.finish-drew)
		if seen[says]++; seen[says] > 1 && c.head.has(playedAt) {
			repeats = append(repeats, m)
		}
		// It is a hash so that no name stays in a receipt when its player is erased.
		sum := sha256.Sum256([]byte(says))
		m.id = fmt.Sprintf("row-%x-%d", sum[:12], seen[says])
	}
	if len(repeats) > 0 {
		warnings = append(warnings, fmt.Sprintf("line %d: an earlier row has the same time, names and winner, and both are rated (rows like it: %d)", repeats[0].line, len(repeats)))
	}
	return warnings
}
