package matchfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

var now = time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)

func read(text string, columns ...string) (*File, error) {
	return Read(strings.NewReader(text), Options{Columns: columns, Now: now})
}

// describe writes each result like "koth ada:1(12) bo:2", with the mode, places and scores, or else gives the error.
func describe(file *File, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var results []string
	for _, r := range file.Results {
		text := r.Mode
		for _, side := range r.Sides {
			for _, p := range side.Players {
				if text += fmt.Sprintf(" %s:%d", p.ID, side.Place); p.Score != nil {
					text += fmt.Sprintf("(%v)", *p.Score)
				}
			}
		}
		results = append(results, strings.TrimSpace(text))
	}
	return strings.Join(results, ", ")
}

// expect wants a whole description, or a part of an error.
func expect(t *testing.T, text, column, want string) {
	t.Helper()
	got := describe(read(text, strings.Fields(column)...))
	if part, fails := strings.CutPrefix(want, "error: "); got != want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		t.Errorf("%q with --column %q\ngives %s\nwant  %s", text, column, got, want)
	}
}

func TestPlacesOrOutcomesAreNeverGuessed(t *testing.T) {
	const adaWon, boWon, tied = "ada:1 bo:2", "ada:2 bo:1", "ada:1 bo:1"
	for _, c := range []struct{ header, ada, bo, column, want string }{
		{"won", "True", "False", "", adaWon},
		{"Win?", "no", "YES", "", boWon},
		{"result", "loss", "win", "", boWon},
		{"outcome", "0", "1", "", boWon},
		{"isWinner", "1.0", "0.0", "", adaWon},
		{"result", "0.5", `"0,5"`, "", tied},
		{"won", "T", "F", "", adaWon},
		{"result", "T", "T", "", tied},
		{"place", "T", "T", "", tied},
		{"place", "false", "true", "", boWon},
		{"place", "1", "1", "", tied},
		{"place", "1", "0", "", `error: line 3: place is "0", and the column "place" has nothing above 1, so it could be outcomes`},
		{"place", "0.5", "0.5", "", `error: --column "outcome=place"`},
		{"rank", "0", "1", "place=rank", `error: --column "outcome=rank"`},
		{"place", "0", "1", "outcome=place", boWon},
		{"won", "0", "1", "place=won", boWon},
		{"place", "0", "2", "", `error: line 2: place is "0"; it must be a whole number from 1`},
		{"won", "1", "2", "", `error: line 3: outcome is "2", and the column "won" has no 0, so it could be places`},
		{"result", "2nd", "1st", "outcome=result", `error: --column "place=result"`},
		{"won", "1", "2", "place=won", adaWon},
		{"result", "3", "0", "", `error: line 2: outcome is "3" in the column "result"`},
		{"result", "1", "-1", "", `error: line 3: outcome is "-1"`},
		{"result", "W", "F", "", `error: line 3: outcome is "F"`},
		{"won", "1", "", "", "error: line 3: outcome is empty"},
		{"won", "0", "0", "", "error: both sides lost"},
		{"place,won", "1,junk", "2,junk", "", adaWon},
		{"place,won", "1,no", "2,yes", "outcome=won", boWon},
		{"place,won", "1,no", "2,yes", "outcome=won place=place", "error: fields that no one file has"},
		{"rank", "1", "2", "", "error: no column for place (or outcome)"},
	} {
		expect(t, fmt.Sprintf("match_id,played_at,side,player_id,%s\n1,2024-01-31,a,ada,%s\n1,2024-01-31,b,bo,%s\n", c.header, c.ada, c.bo), c.column, c.want)
	}
}

func TestARowForEachMatch(t *testing.T) {
	const scored = "player1,player2,score1,score2\n"
	for _, c := range [][3]string{
		{"winner,loser\nbo,ada\nada,cy\n", "", "ada:2 bo:1, ada:1 cy:2"},
		{"Winner;Loser;Draw\nbo;ada;yes\nbo;ada;\n", "", "ada:1 bo:1, ada:2 bo:1"},
		{"w,l\nbo,ada\n", "winner=w loser=l", "ada:2 bo:1"},
		{scored + "ada,bo,9,10\nada,bo,0,0\nbo,ada,-2,-1.5\n", "", "ada:2 bo:1, ada:1 bo:1, ada:1 bo:2"},
		{"date,home_team,away_team,home_score,away_score,city\n2024-01-31,bo,ada,2,1,Oslo\n2024-02-01,bo,ada,NA,NA,Oslo\n", "", "ada:2 bo:1"},
		{"white,black,w,b\nada,bo,0,1\n", "player1=white player2=black score1=w score2=b", "ada:2 bo:1"},
		{"match_id,date,winner,loser\n10,2024-01-31,bo,ada\n9,2024-01-31,ada,bo\n", "", "ada:1 bo:2, ada:2 bo:1"},
		{"match_id,winner,loser\nz,bo,ada\na,ada,bo\n", "", "ada:2 bo:1, ada:1 bo:2"},
		{"date,winner,loser\n2024-01-30,ada,bo\n2024-01-31,ada,di\n2024-01-31,ada,cy\n", "", "ada:1 bo:2, ada:1 di:2, ada:1 cy:2"},
		{"date,winner,loser\n2024-01-31,ada,cy\n2024-01-31,ada,di\n2024-01-30,ada,bo\n", "", "ada:1 bo:2, ada:1 di:2, ada:1 cy:2"},
		{"winner,loser," + scored + "bo,ada,ada,bo,1,1\n", "", `error: give --column "score1=score1" or --column "winner=winner"`},
		{"winner,loser," + scored + "bo,ada,ada,bo,1,1\n", "winner=winner", "ada:2 bo:1"},
		{"winner,loser," + scored + "bo,ada,ada,bo,1,1\n", "score1=score1", "ada:1 bo:1"},
		{"winner,loser,result\nbo,ada,win\nbo,ada,Draw\nbo,ada,2-2\nbo,ada,KO\n", "", "ada:2 bo:1, ada:1 bo:1, ada:1 bo:1, ada:2 bo:1"},
		{"winner,loser,winner_score,loser_score\nbo,ada,2,1\nbo,ada,1,1\nbo,ada,,\n", "", "ada:2 bo:1, ada:1 bo:1, ada:2 bo:1"},
		{"winner,loser,winner_score,loser_score\nbo,ada,1,2\n", "", "error: line 2: winner_score is 1 and loser_score 2"},
		{"winner,loser,winner_score,loser_score,result\nbo,ada,2,1,draw\n", "", "error: line 2: winner_score is 2 and loser_score 1"},
		{"player1,player2,winner\nada,bo,ada\nada,bo,bo\nada,bo,tie\n", "", "ada:1 bo:2, ada:2 bo:1, ada:1 bo:1"},
		{"player1,player2,winner,draw\nada,bo,,x\n", "", "ada:1 bo:1"},
		{"player1,player2,winner\nada,bo,cy\n", "", `error: line 2: winner is "cy"; it must be "ada", "bo" or draw`},
		{"player1,player2,winner\nada,bo,\n", "", `error: line 2: winner is ""`},
		{"White,Black,Result\nada,bo,1-0\nada,bo,0-1\nada,bo,1/2-1/2\nada,bo,½–½\n", "", "ada:1 bo:2, ada:2 bo:1, ada:1 bo:1, ada:1 bo:1"},
		{"white,black,result\nada,bo,*\n", "", `error: line 2: match_result is "*"`},
		{"p1,p2,p1_score,p2_score\nada,bo,1,3\n", "", "ada:2 bo:1"},
		{"team_a,team_b,team_a_score,team_b_score,winner\nada,bo,3,1,A\n", "", "ada:1 bo:2"},
		{"player3,player4," + scored, "", `error: line 1: the column "player3" would be ignored`},
		{"player1,player2,score1,goals\n", "", "error: no column for score2"},
		{scored + "ada,bo,1,\n", "", `error: line 2: score2 is ""`},
		{scored + "ada,bo,,\n", "", "error: no matches that were played"},
		{scored + "ada,bo,\"1,200\",950\n", "", `error: line 2: score1 is "1,200", which could be 1.2 or 1200`},
		{scored + "ada,ada,1,2\n", "", `error: line 2: "ada" is both player1 and player2`},
		{"winner,loser\nada,\n", "", "error: line 2: loser is empty"},
		{"winner,loser\nada,NULL\n", "", "error: line 2: loser is NULL"},
		{"winner,loser\nDraw,ada\n", "", `error: line 2: winner is "Draw"`},
		{"date,winner,loser\n,ada,bo\n", "", "error: line 2: played_at is empty"},
		{"match_id,winner,loser\n,ada,bo\n", "", "error: line 2: match_id is empty"},
		{"match_id,winner,loser\n1,ada,bo\n1,cy,di\n", "", `error: line 3: match "1" is on line 2 too`},
	} {
		expect(t, c[0], c[1], c[2])
	}
}

func TestDerivedIDsSurviveSortingAndNewRows(t *testing.T) {
	for _, date := range [][2]string{{"date,", "2024-01-31,"}, {}} {
		receipts := func(header string, rows ...string) (all []string) {
			file, err := read(date[0] + header + "\n" + date[1] + strings.Join(rows, "\n"+date[1]))
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range file.Results {
				all = append(all, fmt.Sprintf("%s %x", r.MatchID, r.Digest()))
			}
			return slices.Compact(slices.Sorted(slices.Values(all)))
		}
		first := receipts("winner,loser", "ada,bo", "bo,ada", "ada,bo")
		sorted := receipts("home,away,home_score,away_score", "ada,bo,0,1", "bo,ada,2,3", "ada,bo,5,0")
		if len(first) != 3 || !slices.Equal(first, sorted) {
			t.Errorf("three games are %q, and in another order and layout %q", first, sorted)
		}
		more := receipts("winner,loser", "bo,ada", "cy,ada", "ada,bo", "bo,ada", "ada,bo")
		if added := slices.DeleteFunc(more, func(r string) bool { return slices.Contains(first, r) }); len(added) != 2 {
			t.Errorf("two more games add %q", added)
		}
	}
}

// Stores hold these ids, so a change to one would rate its match again.
func TestDerivedIDsNeverChange(t *testing.T) {
	for text, want := range map[string]string{
		"date,winner,loser\n2024-01-31,bo,ada\n": "row-36c8c39f096b7e248e878383-1",
		"date,winner,loser\n31/01/2024,bo,ada\n": "row-36c8c39f096b7e248e878383-1",
		"winner,loser\nbo,ada\n":                 "row-0dd4f560058b274bbb50fae7-1",
	} {
		if file, err := read(text); err != nil || file.Results[0].MatchID != want {
			t.Errorf("%q gives %+v and %v, want %s", text, file, err, want)
		}
	}
}

func TestDoubtfulRowsAreNamed(t *testing.T) {
	for text, want := range map[string][]string{
		"date,winner,loser\n2024-01-31,bo,ada\n2024-01-31,ada,bo\n": nil,
		"date,winner,loser\n2024-01-31,bo,ada\n2024-01-31,bo,ada\n": {"line 3: an earlier row has the same time, names and winner"},
		"match_id,team1,team2,score1,score2\n1,a,b,1,0\n2,a,b,,\n":  {"line 3: the match has no scores", "no played_at column"},
		"winner,loser\nbo,ada\nbo,ada\n":                            {"no played_at column", "add new rows to this same file"},
	} {
		file, err := read(text)
		if err != nil || !slices.EqualFunc(file.Warnings, want, strings.Contains) {
			t.Fatalf("%q gives %+v and %v, want the warnings %q", text, file, err, want)
		}
		if at := file.Results[0].PlayedAt; at.Equal(now) == strings.HasPrefix(text, "date") {
			t.Errorf("%q is dated %v; only a file with no dates is played now", text, at)
		}
	}
}

func withScores(header, ada, bo string) string {
	return fmt.Sprintf("match_id;played_at;side;place;player_id;%s\n1;2024-01-31;a;1;ada;%s\n1;2024-01-31;b;2;bo;%s\n", header, ada, bo)
}

func TestScoresAndModes(t *testing.T) {
	for _, c := range []struct{ header, ada, bo, column, want string }{
		{"score", "-7", "", "", "ada:1(-7) bo:2"},
		{"score", "−1e15", "0", "", "ada:1(-1e+15) bo:2(0)"},
		{"score", "1,234", "0,5", "", "ada:1(1.234) bo:2(0.5)"},
		{"score", "1.234", "0.950", "", "ada:1(1.234) bo:2(0.95)"},
		{"Mode;Score", ";1", "koth;2", "", "koth ada:1(1) bo:2(2)"},
		{"+/-;type;score", "+3;koth;A", "-3;koth;B", "score=+/- mode=type", "koth ada:1(3) bo:2(-3)"},
		{"score", "2", "1", "place=score", "ada:2 bo:1"},
		{"mode", "easy", "hard", "", "ada:1 bo:2"},
	} {
		text := withScores(c.header, c.ada, c.bo)
		expect(t, text, c.column, c.want)
		if file, err := read(text, strings.Fields(c.column)...); err != nil || file.ScoresErr != nil || file.HasScores != strings.Contains(c.want, "(") {
			t.Errorf("%q gives %+v and %v", text, file, err)
		}
	}
}

func TestBadScoresStopOnlyThoseWhoAskForThem(t *testing.T) {
	for _, c := range []struct{ header, ada, bo, want string }{
		{"score", "3", "3-1", `line 3: score is "3-1"`},
		{"score", "NaN", "1", `line 2: score is "NaN"`},
		{"score", "1", "-2e15", `line 3: score is "-2e15"; it must be a number from -1e+15 to 1e+15`},
		{"score", "1,234", "987", `line 2: score is "1,234", which could be 1.234 or 1234`},
		{"score", "1.234", "987", `line 2: score is "1.234", which could be 1.234 or 1234`},
		{"score;score", "1;2", "3;4", `line 1: two columns are named "score"`},
		{"score;mode", "1;easy", "2;hard", `line 3: mode is "hard", and an earlier row of match "1" has "easy"`},
		{"score;mode", "1;" + strings.Repeat("x", 129), "2;", "line 2: mode is 129 bytes long"},
	} {
		text := withScores(c.header, c.ada, c.bo)
		expect(t, text, "", "ada:1 bo:2")
		expect(t, text, "score=score", "error: "+c.want)
		if file, err := read(text); err != nil || file.HasScores || !strings.Contains(fmt.Sprint(file.ScoresErr), c.want) {
			t.Errorf("%q gives %+v and %v, want the scores' fault %s", text, file, err, c.want)
		}
	}
}
