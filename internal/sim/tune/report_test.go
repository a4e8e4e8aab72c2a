package tune

import (
	"slices"
	"strings"
	"testing"

	"github.com/lineup-mm/lineup/mmf/widening"
)

func TestAMissedTargetHasOneFigureThroughoutThePage(t *testing.T) {
	for _, c := range []struct {
		seeds        []float64
		figure, says string
	}{
		{[]float64{19.1, 19.7}, "19.4 s", "p95 wait is 19.4 s, against 15.0 s."},
		{[]float64{12.2, 15.4}, "13.8 s", "p95 wait is 13.8 s on average, but over 15.0 s on 1 of 2 seeds."},
		{[]float64{15.01}, "15.0 s", "p95 wait is just over 15.0 s."},
	} {
		o := &Outcome{Asked: Target{P95: 15}, Target: Target{P95: 15}}
		var all []Figures
		for _, wait := range c.seeds {
			all = append(all, Figures{Matched: 1, P95Wait: wait})
			o.Confirmations = append(o.Confirmations, Confirmation{Figures: all[len(all)-1]})
		}
		o.Tuned.Figures = mean(all)
		p := o.Page(duel(widening.New()), "")
		if banner, tile, cell := p.Notes[0], p.Tiles[1].Value, p.Sections[2].Tables[1].Rows[1][2]; !strings.HasSuffix(banner, c.says) || tile != c.figure || cell != c.figure {
			t.Errorf("%v: the banner has %q, the tile %q and the table %q", c.seeds, banner, tile, cell)
		}
		if got := p.Tiles[2].Detail; got != "now –" {
			t.Errorf("ramps that made no match have the spread %q", got)
		}
		for _, s := range p.Sections {
			for _, table := range s.Tables {
				if len(slices.Compact(slices.Sorted(slices.Values(table.Header)))) < len(table.Header) {
					t.Errorf("%s has the headings %q", s.Heading, table.Header)
				}
			}
		}
	}
}
