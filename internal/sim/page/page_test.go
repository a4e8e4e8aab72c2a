package page

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUsersTextStaysText(t *testing.T) {
	const name = "\"><img src=x>\x1b[2J"
	series := []Series{{Name: name, Style: Line, Symbol: '*', Points: []Point{{0, 1}, {1, 2}}}, {Name: name, Style: Mark, Points: []Point{{1, 1}}}}
	p := Page{Title: name, Lead: name, Success: name, Verdict: []string{name}, Notes: []string{name}, Tiles: []Tile{{name, name, name}}, Sections: []Section{{
		Heading: name, Text: name, Code: name, Tables: []Table{{Labels: 1, Header: []string{name}, Rows: [][]string{{name}}}},
		Charts: []Chart{{Title: name, Series: series, Drawn: true}, {Title: name, Categories: []string{name, name}, Series: series}},
	}}}
	var html, text strings.Builder
	if err := p.WriteHTML(&html); err != nil {
		t.Fatal(err)
	}
	// The last is what html/template writes in place of a value that it cannot escape.
	for _, unwanted := range []string{"<img", "<script", "<link", "url(", "http:", "https:", "ZgotmplZ"} {
		if strings.Contains(html.String(), unwanted) {
			t.Errorf("the page has %s", unwanted)
		}
	}
	if !strings.Contains(html.String(), "<h1>&#34;&gt;&lt;img src=x&gt;") {
		t.Error("the title is lost")
	}
	if err := p.WriteText(&text); err != nil || strings.Contains(text.String(), "\x1b") || !strings.Contains(text.String(), `<img src=x>\x1b[2J`) {
		t.Errorf("got %q and %v", text.String(), err)
	}
}

func TestAChartPutsPointsWhereTheyBelong(t *testing.T) {
	chart := Chart{X: Axis{Title: "wait", Max: 50}, Y: Axis{Title: "spread"}, Series: []Series{
		{Name: "a", Style: Line, Points: []Point{{0, 3.5}, {25, 1}, {51, 900}}},
		{Name: "b", Style: Mark, Symbol: 'B', Points: []Point{{10, 2}}},
	}}
	if got := newPlot(chart).Series[0].Path; got != "0.00,12.50 50.00,75.00" {
		t.Errorf("got the path %s", got)
	}
	lines := strings.Split(chart.text(), "\n")
	want := []string{
		"     2 ┤            B",
		"       └┬───────────┬───────────┬───────────┬───────────┬───────────┬",
		"        0          10          20          30          40          50",
	}
	if diff := cmp.Diff(want, []string{lines[7], lines[14], lines[15]}); diff != "" {
		t.Error(diff)
	}
}

func TestFigures(t *testing.T) {
	got := []string{Figure(0), Figure(0.254), Figure(99.96), Figure(2e7), Percent(0), Percent(0.0001), Count(999), Count(1234567)}
	if diff := cmp.Diff([]string{"0", "0.25", "100", "20000000", "0.0%", "<0.1%", "999", "1,234,567"}, got); diff != "" {
		t.Error(diff)
	}
}
