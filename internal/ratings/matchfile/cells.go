package matchfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// finish is a place from 1, or one of the outcomes that stand for a place.
type finish int

const (
	won finish = -1 - iota
	drew
	lost
)

func parseFinish(cell string) (finish, error) {
	word := strings.ToLower(cell)
	switch word {
	case "w", "win", "won", "winner", "victory":
		return won, nil
	case "d", "draw", "drew", "t", "tie", "tied":
		return drew, nil
	case "l", "loss", "lost", "lose", "loser", "defeat":
		return lost, nil
	}
	number, ok := parseNumber(withoutOrdinal(word))
	if !ok || number < 1 || number > math.MaxInt32 || number != math.Trunc(number) {
		return 0, fmt.Errorf("place is %.40q; it must be a whole number from 1, which is best, or W, L or D", cell)
	}
	return finish(number), nil
}

func withoutOrdinal(word string) string {
	for _, ending := range []string{"st", "nd", "rd", "th"} {
		if number, ok := strings.CutSuffix(word, ending); ok {
			return number
		}
	}
	return word
}

// parseNumber reads a finite number with a decimal point or comma.
func parseNumber(cell string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func parseParticipation(cell string) (float64, error) {
	if cell == "" {
		return 1, nil
	}
	digits, percent := strings.CutSuffix(cell, "%")
	share, ok := parseNumber(strings.TrimSpace(digits))
	if percent {
		share /= 100
	}
	if !ok || share < 0 || share > 1 {
		return 0, fmt.Errorf("participation is %.40q; it must be from 0 to 1, or a percentage with its %% sign", cell)
	}
	return share, nil
}

func parseLeaver(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "", "false", "f", "no", "n", "falsch", "faux", "falso":
		return false, nil
	case "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero", "verdadeiro", "vero":
		return true, nil
	}
	if number, ok := parseNumber(cell); ok && (number == 0 || number == 1) {
		return number == 1, nil
	}
	return false, fmt.Errorf("leaver is %.40q; it must be true or false, yes or no, 1 or 0, or empty", cell)
}

var (
	spreadsheetError = regexp.MustCompile(`^#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|ERROR)!)$`)
	// A spreadsheet does this to long numeric ids, and different players then share one.
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+[1-9]\d$`)
)

// checkLabel refuses an id or a side's name that would silently merge or split what it names.
func checkLabel(f field, cell string) error {
	err := result.CheckID(cell)
	switch {
	case err != nil:
	case spreadsheetError.MatchString(cell):
		err = fmt.Errorf("is the spreadsheet error %s", cell)
	case roundedNumber.MatchString(cell):
		err = fmt.Errorf("is %s, a long number that a spreadsheet has rounded; export the column as text", cell)
	case strings.ContainsRune(cell, 0):
		err = errors.New("contains a zero byte; the file is damaged")
	case f != playerID && (cell == "NaN" || cell == "NULL" || cell == `\N` || strings.EqualFold(cell, "n/a")):
		err = fmt.Errorf("is %s, which stands for a missing value", cell)
	}
	if err != nil {
		return fmt.Errorf("%s %w", fieldNames[f], err)
	}
	return nil
}
