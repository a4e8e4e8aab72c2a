package matchfile

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

// milliseconds is as fine as Read takes a time.
const milliseconds = "2006-01-02T15:04:05.000Z"

var (
	written = []field{matchID, playedAt, side, place, playerID, participation, leaver, score, mode, percentEncoded}
	// texts are the fields that hold what users chose.
	texts = []field{matchID, playerID, mode}
)

// Writer writes a history with a row for each participant, which Read gives back exactly.
type Writer struct {
	rows *csv.Writer
}

// NewWriter begins with the header.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{csv.NewWriter(out)}
	_ = w.write(fieldNames) // Flush reports it.
	return w
}

// Write adds one match.
func (w *Writer) Write(match result.Result) error {
	for i, team := range match.Sides {
		for _, p := range team.Players {
			r := row{
				matchID: match.MatchID, playedAt: match.PlayedAt.UTC().Format(milliseconds), side: strconv.Itoa(i + 1), place: strconv.Itoa(team.Place),
				playerID: p.ID, participation: formatNumber(p.Participation), leaver: strconv.FormatBool(p.Leaver), mode: match.Mode,
			}
			if p.Score != nil {
				r[score] = formatNumber(*p.Score)
			}
			if err := w.write(r.encoded()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush ends the file.
func (w *Writer) Flush() error {
	w.rows.Flush()
	return w.rows.Error()
}

func (w *Writer) write(r row) error {
	cells := make([]string, len(written))
	for i, f := range written {
		cells[i] = r[f]
	}
	return w.rows.Write(cells)
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// fragile reports whether a spreadsheet would take a text for a formula, or Read would change or refuse it. Some
// spreadsheets split a line at each semicolon, in quotes or not.
func fragile(f field, text string) bool {
	return text != "" && (strings.ContainsAny(text[:1], "=+-@") || text != strings.TrimSpace(text) || checkLabel(f, text) != nil ||
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(";\uFEFF\uFFFD", r) }))
}

// encoded percent-encodes all of a row's texts if one is fragile.
func (r row) encoded() row {
	if !slices.ContainsFunc(texts, func(f field) bool { return fragile(f, r[f]) }) {
		return r
	}
	r[percentEncoded] = "true"
	for _, f := range texts {
		if text := r[f]; fragile(f, text) {
			r[f] = fmt.Sprintf("%%%02X", text[0]) + percentEncode(text[1:])
		} else {
			r[f] = percentEncode(text)
		}
	}
	return r
}

func percentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// decoded undoes encoded. The row's percent_encoded is then empty unless it was ticked.
func (r row) decoded() (row, error) {
	ticked, err := parseTick(percentEncoded, r[percentEncoded])
	if !ticked {
		r[percentEncoded] = ""
		return r, err
	}
	for _, f := range texts {
		if r[f], err = url.PathUnescape(r[f]); err != nil {
			return r, fmt.Errorf("%s is not percent-encoded, as %s says: %w", fieldNames[f], fieldNames[percentEncoded], err)
		}
	}
	return r, nil
}

// checkID takes an encoded id at its word, since no spreadsheet made it.
func (r row) checkID(f field) error {
	if r[percentEncoded] != "" && result.CheckID(r[f]) == nil {
		return nil
	}
	return checkLabel(f, r[f])
}
