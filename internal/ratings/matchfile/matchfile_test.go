package matchfile

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/internal/ratings/result"
)

const (
	columns = "match_id,played_at,side,place,player_id\n"
	clean   = `match_id,played_at,side,place,player_id,participation,leaver
9,2024-01-31,a,1,ada,0.5,false
9,2024-01-31,b,2,Zoë,1,true
10,2024-01-31,a,1,ada,1,false
10,2024-01-31,b,1,cy,1,false
`
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	solo := func(place int, id string, share float64, leaver bool) result.Side {
		return result.Side{Place: place, Players: []result.Player{{ID: id, Participation: share, Leaver: leaver}}}
	}
	want := &File{Results: []result.Result{
		{MatchID: "9", PlayedAt: day, Sides: []result.Side{solo(2, "Zoë", 1, true), solo(1, "ada", 0.5, false)}},
		{MatchID: "10", PlayedAt: day, Sides: []result.Side{solo(1, "ada", 1, false), solo(1, "cy", 1, false)}},
	}}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t"))
	lines := strings.Split(strings.TrimSpace(clean), "\n")
	var backwards []string
	for _, line := range lines {
		cells := strings.Split(line, ",")
		slices.Reverse(cells)
		backwards = append(backwards, strings.Join(cells, ","))
	}
	for name, c := range map[string]struct {
		text    string
		columns []string
	}{
		"clean":                   {text: clean},
		"BOM and CRLF":            {text: "\uFEFF" + replace("\n", "\r\n")},
		"UTF-16 with tabs":        {text: utf16},
		"semicolons, 0,5":         {text: "sep=;\n" + replace(",", ";", "0.5", "0,5")},
		"spaces and quotes":       {text: replace(",ada", `, "ada"`, ",b,", " , b , ")},
		"title and blank rows":    {text: "Season 1, \"final\n,,\n" + replace("\n", "\n\n  \n,,,\n")},
		"letter case":             {text: replace("match_id", "Match ID", "played_at", "playedAt", "place", "PLACE", "true", "TRUE")},
		"columns backwards":       {text: strings.Join(backwards, "\n")},
		"rows shuffled":           {text: strings.Join([]string{lines[0], lines[4], lines[1], lines[3], lines[2]}, "\n")},
		"two files joined":        {text: replace("10,2024-01-31,a", "\uFEFF"+lines[0]+"\n10,2024-01-31,a")},
		"defaults left empty":     {text: replace(",1,false", "", "0.5,false", "50%,", "true", "yes")},
		"W, L and D":              {text: replace("a,1,ada,0", "a,W,ada,0", "b,2", "b,loss", "a,1,ada,1", "a,D,ada,1", "b,1", "b,d")},
		"ordinals and 1.0":        {text: replace("b,2", "b,2nd", "a,1", "a,1.0")},
		"other headers":           {replace("place", "Win?", "side", `"team, name"`), []string{"place=win?", "side=team, name"}},
		"other headers, one flag": {replace("place", "rank", "side", "team"), []string{"place=rank,team=side"}},
	} {
		got, err := Read(strings.NewReader(c.text), Options{Columns: c.columns})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func dated(dates ...string) string {
	text := columns
	for i, date := range dates {
		text += string(rune('a'+i)) + `,"` + date + "\",1,1,ada\n"
	}
	return text
}

func TestDateSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-31T00:00:00Z": {
			"2024-01-31", "2024/1/31", "2024.01.31", "20240131", "31/01/2024", "1/31/2024", "31.01.2024", "31-Jan-24", "1/31/24",
			"31 January 2024", "Wednesday, January 31st, 2024", "Jan. 31, 2024", "2024年1月31日", "45322", "1/31/2024 12:00 AM",
		},
		"2024-01-31T18:30:00Z": {
			"2024-01-31T18:30:00Z", "2024-01-31 18:30", "2024-01-31 18:30:00 UTC", "2024-02-01T00:00:00+05:30", "2024-01-31 13:30:00-0500",
			"2024-01-31 19:30:00+01", "2024-01-31 19:30:00 +0100 CET", "20240131T183000Z", "20240131183000", "1/31/2024 6:30:00\u202fPM",
			"Wed, 31 Jan 2024 18:30:00 GMT", "Wed Jan 31 18:30:00 UTC 2024", "Wed Jan 31 2024 19:30:00 GMT+0100 (Central European Time)",
			"January 31, 2024 at 6:30 p.m.", "1706725800", "1706725800000", "1706725800000000", "1706725800000000000", "45322,770833333",
		},
		"2024-01-31T18:30:00.25Z": {"2024-01-31T18:30:00.250000Z", "2024-01-31 18:30:00,25", "1706725800.25"},
		"1872-11-30T00:00:00Z":    {"1872-11-30", "30/11/1872", "-3063744000", "-3063744000000"},
	} {
		for _, spelling := range spellings {
			file, err := Read(strings.NewReader(dated(spelling)), Options{})
			if err != nil {
				t.Errorf("%s: %v", spelling, err)
			} else if got := file.Results[0].PlayedAt.Format(time.RFC3339Nano); got != want {
				t.Errorf("%s is read as %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestDayOrMonthFirstIsNeverGuessed(t *testing.T) {
	for _, c := range []struct {
		dates       []string
		order, want string
	}{
		{[]string{"01/02/2024"}, "", `line 2: played_at "01/02/2024" could be 1 February 2024 or 2 January 2024, and no date in the file settles it; give --date-order dmy`},
		{[]string{"01/02/2024"}, "dmy", "2024-02-01"},
		{[]string{"01/02/2024"}, "mdy", "2024-01-02"},
		{[]string{"01/02/2024", "13/02/2024"}, "", "2024-02-01"},
		{[]string{"01/02/2024", "02/13/2024"}, "", "2024-01-02"},
		{[]string{"02/02/2024"}, "", "2024-02-02"},
		{[]string{"24/01/13"}, "", "--date-order ymd"},
		{[]string{"13/02/2024", "02/13/2024"}, "", `line 3: played_at "02/13/2024" is not a date in the order dmy (day first), which "13/02/2024" on line 2 has`},
		{[]string{"13/02/2024"}, "mdy", "which --date-order asks for"},
		{[]string{"2024-01-02"}, "dmy", "2024-01-02"},
		{[]string{"2024-01-02"}, "european", "it must be dmy, mdy or ymd"},
	} {
		var got string
		if file, err := Read(strings.NewReader(dated(c.dates...)), Options{DateOrder: c.order}); err != nil {
			got = err.Error()
		} else {
			got = file.Results[0].PlayedAt.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q with order %q gives %s, want %s", c.dates, c.order, got, c.want)
		}
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	const first = columns + "1,2024-01-31,a,1,ada\n"
	for _, c := range [][2]string{
		{"\n", "the file is empty"},
		{columns, "a header and no matches"},
		{"Title\nmatch_id,when,side,place,player_id\n", "line 2: the header has no column for played_at"},
		{"side," + columns, `two columns are named "side"`},
		{"Title\n\n" + first + "1,2024-01-31,b,,bo\n", "line 5: place is empty"},
		{first + "1,2024-01-31,b,0,bo\n", `line 3: place is "0"`},
		{first + "1,2024-01-31,b,NaN,bo\n", `place is "NaN"`},
		{first + "1,2024-01-31,b,L,bo\n", "both numbered places and W, L or D"},
		{first + "1,2024-01-31,a,2,bo\n", `side "a" of match "1" has another place on line 2`},
		{first + "1,2024-01-31,b,2,ada\n", `player "ada" is in match "1" twice`},
		{first + "1,2024-03-01,b,2,bo\n", "each match needs an id of its own"},
		{first + "1,2024-01-31,b,2,bo, jr\n", "there are 6 values, and the header has 5"},
		{first + "1,2024-01-31,b,2,\"bo\n2,2024-01-31,a,1,cy\n", "line 3: a quote is out of place"},
		{first + "1,2024-01-31,b,2,#N/A\n", "spreadsheet error"},
		{first + "1,2024-01-31,NULL,2,bo\n", "missing value"},
		{first + "1,2024-01-31,b,2,7.65612E+16\n", "a spreadsheet has rounded"},
		{first + "1,2024-01-31,b,2,Zo\xeb\n", "line 3 is not UTF-8"},
		{first + "1,2024-01-31,b,2," + strings.Repeat("x", 129), "player_id is 129 bytes long"},
		{first + strings.Repeat("Total,,3,3,\n", 12), "12 faults; the first 10"},
		{strings.Replace(clean, "0.5", "50", 1), `line 2: participation is "50"`},
		{strings.Replace(clean, "true", "maybe", 1), `line 3: leaver is "maybe"`},
		{dated("2023-02-29"), `played_at is "2023-02-29"`},
		{dated("2024-01-31 18:30 CST"), "played_at is"},
		{dated("2024-01-31 25:00"), "played_at is"},
		{dated("1e300"), "played_at is"},
	} {
		if _, err := Read(strings.NewReader(c[0]), Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q gives %v, want %s", c[0], err, c[1])
		}
	}
	for column, want := range map[string]string{"kills=points": "FIELD=HEADER", "leaver=quit": `leaver (given as "quit")`} {
		if _, err := Read(strings.NewReader(first), Options{Columns: []string{column}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--column %s gives %v, want %s", column, err, want)
		}
	}
}

func TestDoubtfulMatchesAreNamed(t *testing.T) {
	file, err := Read(strings.NewReader(columns+`m1,2024-01-31,a,L,ada
m1,2024-01-31,b,L,bo
m2,2024-01-31,a,W,ada
m2,2024-01-31,b,D,bo
m3,2024-01-31,a,W,ada
m3,2024-01-31,b,L,bo
m3,2024-01-31,b,L,cy
`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		`line 2: match "m1" is left out: both sides lost`,
		`line 4: match "m2" is left out: only one side drew`,
		`line 6: match "m3" has sides of different sizes, and is rated as it stands (matches like it: 1)`,
	}
	if diff := cmp.Diff(want, file.Warnings); diff != "" || len(file.Results) != 1 {
		t.Errorf("%d results, and warnings (-want +got):\n%s", len(file.Results), diff)
	}
}

func TestDoubtfulIDsAreNamedAndKept(t *testing.T) {
	file, err := Read(strings.NewReader(columns+"7.0,2024-01-31,a,1,Zo\u00eb\n7.0,2024-01-31,b,2,zoe\u0308\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		`every match_id ends in .0, like "7.0"; ids are text, so that is not the same as "7"`,
		`the ids "Zo\u00eb" and "zoe\u0308" look alike, and are rated as two players (pairs like it: 1)`,
	}
	if diff := cmp.Diff(want, file.Warnings); diff != "" || file.Results[0].MatchID != "7.0" {
		t.Errorf("%+v, and warnings (-want +got):\n%s", file.Results, diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add(withScores("score;mode", "1,5;a", "-2;"))
	f.Add("date,home,away,score1,score2\n2024-01-31,a,b,1,0\n")
	f.Add("winner,loser,draw\na,b,x\n")
	f.Add(dated("Wed Jan 31 2024 7:30:00 pm GMT+0100", "13/02/24"))
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(strings.NewReader(text), Options{})
		if err != nil {
			return
		}
		for _, r := range file.Results {
			ids := r.PlayerIDs()
			if year := r.PlayedAt.Year(); len(ids) != len(slices.Compact(ids)) || result.CheckID(r.MatchID) != nil || year < 1 || year > 9999 {
				t.Errorf("accepted %+v", r)
			}
		}
	})
}
