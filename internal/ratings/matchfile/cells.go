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

// parseTruth reads the lower-case words that people and spreadsheets have for true and false.
func parseTruth(word string) (truth, ok bool) {
	switch word {
	case "false", "f", "no", "n", "falsch", "faux", "falso":
		return false, true
	case "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero":
		return true, true
	}
	return false, false
}

// parseTick reads a column that is ticked in some rows, and may be empty in the rest.
func parseTick(f field, cell string) (bool, error) {
	word := strings.ToLower(cell)
	if truth, ok := parseTruth(word); ok || word == "" || word == "x" {
		return truth || word == "x", nil
	}
	if number, ok := parseNumber(cell); ok && (number == 0 || number == 1) {
		return number == 1, nil
	}
	return false, fmt.Errorf("%s is %.40q; it must be true or false, yes or no, 1 or 0, or empty", fieldNames[f], cell)
}

func standsForMissing(cell string) bool {
	return cell == "NaN" || cell == "NULL" || cell == `\N` || strings.EqualFold(cell, "n/a")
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
	case f != playerID && standsForMissing(cell):
		err = fmt.Errorf("is %s, which stands for a missing value", cell)
	}
	if err != nil {
		return fmt.Errorf("%s %w", fieldNames[f], err)
	}
	return nil
}
