package matchfile_test

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lineup-mm/lineup/internal/ratings/matchfile"
	"github.com/lineup-mm/lineup/internal/ratings/result"
)

func TestAWrittenHistoryReadsBackExactlyAndHoldsNoFormula(t *testing.T) {
	var file strings.Builder
	var want []result.Result
	w := matchfile.NewWriter(&file)
	for i, text := range []string{
		"ada", " ada", "ada\u00a0", "=1+1", "%3D1%2B1", "+44", "-7", "@bo", "x;=1", "\tx", "a\r\nb", "a\x00b", "\uFEFFx", "#N/A", "NULL", "1E+15",
		`say "hi", Zoë`, "100%", "é\n", "match_id", strings.Repeat("=", result.MaxIDBytes),
	} {
		r := result.Result{MatchID: text, Mode: text, PlayedAt: time.UnixMilli(1.7e12 + int64(i)), Sides: []result.Side{
			{Place: 2, Players: []result.Player{{ID: text, Participation: 1.0 / 3, Leaver: true, Score: new(-1.234)}}},
			{Place: 1, Players: []result.Player{{ID: "50% off", Participation: 1}}},
		}}
		if err := w.Write(r); err != nil {
			t.Fatal(err)
		}
		r.Sort()
		want = append(want, r)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	got, err := matchfile.Read(strings.NewReader(file.String()), matchfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.Results); diff != "" {
		t.Error(diff)
	}
	rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	if err != nil || rows[1][4] != "ada" {
		t.Fatalf("a plain id should stay as it is: %v\n%s", err, &file)
	}
	for _, row := range rows {
		for _, cell := range []string{row[0], row[4], row[8]} {
			if strings.ContainsAny(cell[:1], "=+-@\t\r") || strings.Contains(cell, ";") {
				t.Errorf("a spreadsheet could run %q", cell)
			}
		}
	}
}

func TestABadPercentEncodingNamesItsLine(t *testing.T) {
	_, err := matchfile.Read(strings.NewReader("match_id,played_at,side,place,player_id,percent_encoded\nm,2024-01-31,a,1,100%,true\n"), matchfile.Options{})
	if err == nil || !strings.HasPrefix(err.Error(), "line 2: player_id is not percent-encoded") {
		t.Errorf("got %v", err)
	}
}
